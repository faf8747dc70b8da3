package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func TestWhatAnEditIsAbout(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "test", "a.jl")
	read := func(text string) *file {
		testjulia.WriteFiles(t, dir, map[string]string{"Project.toml": "", "test/a.jl": text})
		info, _ := os.Stat(path)
		return readFile(path, info)
	}
	const text = "f() = 1\n@testitem \"a\" begin\n    @test true\nend\n\n@testset \"b\" begin\n    @test 1 == 1\nend\n"
	for edited, want := range map[string]string{
		strings.Replace(text, "true", "false", 1):                                            "true [3]",
		strings.Replace(text, "\n\n", "\n@testitem \"c\" begin end\n\n", 1):                  "true [5]",
		strings.Replace(text, "@testitem", "# Why.\n\n@testitem", 1):                         "true [2]",
		strings.Replace(text, "f() = 1", "f() = 2", 1):                                       "false [1]",
		strings.Replace(text, "    @test 1 == 1\n", "    x = 1\n\n    @test x\n", 1):         "false [7 9]",
		strings.Replace(text, "    @test 1 == 1\n", "", 1):                                   "false [7]",
		"\uFEFF" + strings.ReplaceAll(strings.Replace(text, "1 == 1", "2", 1), "\n", "\r\n"): "false [7]",
	} {
		c := change{path: path, before: read(text), after: read(edited)}
		if got := fmt.Sprint(c.isInItems(), c.lines()); got != want {
			t.Errorf("%q: got %s, want %s", edited, got, want)
		}
	}
}

func TestADeletedFileOfItemsMayHaveBeenIncluded(t *testing.T) {
	if (change{before: &file{isCode: true, hasItems: true}}).isInItems() {
		t.Error("only its items would be called for")
	}
}
