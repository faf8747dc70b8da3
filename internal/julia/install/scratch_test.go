package install_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestPkgGCKeepsTheCache(t *testing.T) {
	depot := filepath.Join(t.TempDir(), "my dépôt")
	ours := install.ScratchSpace(depot)
	unclaimed := filepath.Join(filepath.Dir(ours), "unclaimed")
	testjulia.WriteFiles(t, ours, map[string]string{"history": ""})
	testjulia.WriteFiles(t, unclaimed, map[string]string{"history": ""})
	for range 2 {
		if err := install.KeepScratchSpace(ours); err != nil {
			t.Fatal(err)
		}
	}
	if log, _ := os.ReadFile(filepath.Join(depot, "logs", "scratch_usage.toml")); strings.Count(string(log), "[[") != 1 {
		t.Errorf("want one entry:\n%s", log)
	}
	gc := testjulia.Julia(t, "1.10", depot).Command("--compile=min", "-e", "import Pkg, Dates; for _ in 1:2 Pkg.gc(collect_delay=Dates.Day(0)) end")
	if output, err := gc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if _, err := os.Stat(unclaimed); err == nil {
		t.Error("Pkg.gc deleted nothing, so this shows nothing")
	}
	if _, err := os.Stat(filepath.Join(ours, "history")); err != nil {
		t.Error(err)
	}
}

// On Windows the key has a drive letter and backslashes.
func TestTheUsageLogNamesTheCacheInValidTOML(t *testing.T) {
	depot := filepath.Join(t.TempDir(), "new")
	ours := install.ScratchSpace(depot)
	if err := install.KeepScratchSpace(ours); err != nil {
		t.Fatal(err)
	}
	var usage map[string][]struct {
		Owners []string `toml:"parent_projects"`
	}
	_, err := toml.DecodeFile(filepath.Join(depot, "logs", "scratch_usage.toml"), &usage)
	if err != nil || len(usage[ours]) != 1 || !slices.Equal(usage[ours][0].Owners, []string{filepath.Join(ours, "owner")}) {
		t.Errorf("got %v, %v", usage, err)
	}
}
