package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestARunIntoAClosedPipeFinishes(t *testing.T) {
	t.Parallel()
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer closed.Close()
	r := prepare(t, "1.12", fault("processes"), "--env=FAIL=1")
	r.cmd.Stdout = closed
	r.exits(1).item("three", result.Passed)
	r.lacks(r.output.String(), "jlci:")
}

func TestResultsThatAreAlsoTheTimings(t *testing.T) {
	t.Parallel()
	// The item sees the file as a jlci that is killed would leave it.
	dir := newPackage(t, t.TempDir(), map[string]string{"test/t.jl": `@testitem "a" begin cp(ENV["KEPT"], joinpath(ENV["SCRATCH"], "meanwhile.json")) end`})
	kept := filepath.Join(dir, "kept.json")
	const green = `{"testitems": [{"id": "old", "profiles": [{"profile_name": "Default", "status": "passed", "duration": 1234}]}]}`
	testjulia.WriteFiles(t, dir, map[string]string{"kept.json": green})
	run := func(flags ...string) *run {
		return prepare(t, "1.12", dir, append(flags, "--shard=1/1", "--timings="+kept, "--report=results="+kept, "--env=KEPT="+kept)...)
	}
	run("--filter=nosuch(").exits(2)
	if content, _ := os.ReadFile(kept); string(content) != green {
		t.Errorf("the timings are now %q", content)
	}
	r := run().exits(0)
	r.contains(r.read("meanwhile.json"), `"duration": 1234`, `"complete": false`)
	content, _ := os.ReadFile(kept)
	r.contains(string(content), `"name": "a"`, `"complete": true`)
}

func TestABadFilterLeavesNoGreenResults(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("processes")).exits(0)
	prepare(t, "1.12", fault("processes"), "--filter=nosuch(", "--report=results="+r.file("results.json")).exits(2)
	if _, err := os.Stat(r.file("results.json")); err == nil {
		t.Error("the earlier results are still there")
	}
}
