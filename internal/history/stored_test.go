package history

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/testjulia"
)

// An earlier jlci wrote this file. Every later release must open it, so it is never written again.
func TestStoredHistoryOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	// Its name is a digest of the checkout's path.
	testjulia.WriteFiles(t, cache, map[string]string{"history/7b8603e15497ec88f2690288.json": string(stored)})
	if diff := cmp.Diff(History{
		"Demo@0c5f4e1a/test/t.jl::flaky":  {Duration: 416924000, Day: 20813},
		"Demo@0c5f4e1a/test/t.jl::slow":   {Duration: 12015607000, Day: 20813},
		"Demo@0c5f4e1a/test/t.jl::throws": {Duration: 557306500, Failed: true, Day: 20813},
	}, Load(cache, "/srv/Demo")); diff != "" {
		t.Error(diff)
	}
}
