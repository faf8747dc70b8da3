package discover

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLooseTestWarningsAreBounded(t *testing.T) {
	files := map[string]string{"test/z.jl": "@testitem \"a\" begin end\n@test false"}
	for i := range 40 {
		files[fmt.Sprintf("test/plain%d.jl", i)] = "@test true\n@test true"
	}
	warnings := mustFind(t, newPackage(t, files)).Warnings
	if len(warnings) != 25 || !strings.HasSuffix(warnings[24].URI, "z.jl") || !strings.Contains(fmt.Sprint(warnings), "in 16 more places") {
		t.Errorf("got %d: %v", len(warnings), warnings)
	}
}

// The file is in src, where mentionsDefinition decides whether it is scanned at all.
func TestOneOddCharacterLosesNoItem(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*seed, 0))
	odd := []rune(" \t\u00a0\u00ad\u034f\u180e\u200b\u200c\u200d\u200e\u202f\u2060\u3000\u3164\ufe0f\ufeff")
	files := map[string]string{}
	add := func(macro []rune) {
		files[fmt.Sprintf("src/%d.jl", len(files))] = "\n" + string(macro) + " \"a\" begin\n    @test false\nend\n"
	}
	for at, letter := range "@testitem" {
		add(slices.Replace([]rune("@testitem"), at, at+1, letter-'!'+'！'))
	}
	add([]rune("testitem"))
	for range 200 {
		add(slices.Insert([]rune("@testitem"), random.IntN(10), odd[random.IntN(len(odd))]))
	}
	dir := newPackage(t, files)
	found := render(mustFind(t, dir), dir)
	for name, text := range files {
		if !strings.Contains(found, name+":2:") {
			t.Errorf("%+q is neither found nor reported", text)
		}
	}
}
