package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// The two parts share a depot, since the first has to fill it. Julia 1.6 does that soonest.
func TestColdAndThenDamagedDepot(t *testing.T) {
	t.Parallel()
	depot := t.TempDir()
	testjulia.AddEmptyRegistry(t, depot)
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":  "module P\nwhile haskey(ENV, \"HOLD\") && !isfile(ENV[\"SCRATCH\"] * \"/named\")\nsleep(0.1)\nend\nend\n",
		"test/a.jl": "@testitem \"a\" begin end\n",
	})
	inDepot := func(flags ...string) *run {
		r := prepare(t, "1.6", dir, flags...)
		r.cmd.Env = append(testjulia.Env(depot), "JLCI_TEST_SCRATCH="+r.scratch)
		return r
	}

	log := filepath.Join(t.TempDir(), "events.jsonl")
	r := inDepot("--env=HOLD=1", "--report=jsonl="+log).start()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if events, _ := os.ReadFile(log); strings.Contains(string(events), `"P to precompile (`) {
			break
		}
	}
	testjulia.WriteFiles(t, r.scratch, map[string]string{"named": ""})
	r.contains(r.exits(0).output.String(), "Waiting for P to precompile (")

	cutShort := func(pattern ...string) []string {
		files, _ := filepath.Glob(filepath.Join(append([]string{depot}, pattern...)...))
		if len(files) == 0 {
			t.Fatalf("nothing matches %v", pattern)
		}
		for _, file := range files {
			if err := os.Truncate(file, 100); err != nil {
				t.Fatal(err)
			}
		}
		return files
	}
	cutShort("scratchspaces", "*", "jlci", "worker", "*", "JLCIWorker", "src", "*.jl")
	cutShort("scratchspaces", "*", "jlci", "worker", "*", "JLCIWorker", "Project.toml")
	cutShort("compiled", "v1.6", "JLCIWorker", "*.ji")
	inDepot().exits(0).item("a", result.Passed)

	damaged := cutShort("compiled", "v1.6", "P", "*.ji")
	r = inDepot().exits(1)
	r.contains(messagesOf(r.item("a", result.Errored)), damaged...)
	r.lacks(messagesOf(r.item("a", result.Errored)), "JLCIWorker")
}
