package action

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestNoActionBuildsAfterItsTests(t *testing.T) {
	for _, env := range [][]string{nil, {"CI="}, {"CI=false"}} {
		a := action{Host: &command.Host{Env: env}, inputs: inputs.Values{"cpu-target": ""}}
		if a.runHost(io.Discard).SessionConfig().BuildAfterTests != nil {
			t.Errorf("it does with %q", env)
		}
	}
}

func TestPrecompileThatCannotStartKeepsTheReports(t *testing.T) {
	for _, c := range []struct {
		input, value string
		code         int
	}{
		{"compile-cache", "false", command.ExitPassed},
		{"check-bounds", "off", command.ExitUsage},
		{"julia-cmd", "no-such-julia", command.ExitUsage},
	} {
		dir := writeLegPackage(t, `@testitem "a" begin end`)
		results := filepath.Join(dir, "results.json")
		testjulia.WriteFiles(t, dir, map[string]string{"results.json": "earlier"})
		step := runActionWith(t, nil, "precompile", dir, map[string]string{"test-path": dir, "results-path": results, c.input: c.value})
		if text, _ := os.ReadFile(results); step.code != c.code || string(text) != "earlier" {
			t.Errorf("with %s, the results are %q: %+v", c.input, text, step)
		}
	}
}

// The inputs are the workflow's defaults: coverage, and bounds checks.
func TestPrecompileBuildsWhatARunRecordedForTheRunAfterAnEdit(t *testing.T) {
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "a" begin @test sort!(Int16[2, 1]; by=abs) == [1, 2] end`)
	lcov := filepath.Join(dir, "lcov.info")
	given := map[string]string{"test-path": dir, "julia-cmd": testjulia.Path(t, "1.10"), "coverage-lcov-path": lcov}
	want := func(name, log, outputs string) legStep {
		t.Helper()
		step := runLegStep(t, name, dir, given)
		if step.code != command.ExitPassed || !regexp.MustCompile(log).MatchString(step.log) || !strings.Contains(step.outputs, outputs) {
			t.Fatalf("%s: want %q and the output %q: %+v", name, log, outputs, step)
		}
		return step
	}
	want("run-testitems", "PASSED", "")
	testjulia.WriteFiles(t, dir, map[string]string{"lcov.info": "earlier"})
	if step := want("precompile", "up to date", "\ntrue\n"); strings.Contains(step.log, "PASSED") {
		t.Errorf("the tests ran again:\n%s", step.log)
	}
	want("precompile", "up to date", "\nfalse\n")
	if text, _ := os.ReadFile(lcov); string(text) != "earlier" {
		t.Errorf("the LCOV became %q", text)
	}
	testjulia.WriteFiles(t, dir, map[string]string{"lib/Leg/src/Leg.jl": "module Leg\nf() = 1\nend\n"})
	want("run-testitems", "Compile cache: reused [1-9]", "")
}
