package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestWorkerSettings(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("settings"))
	r.cmd.Env = append(r.cmd.Env, "JULIA_PROJECT=/nowhere", "JULIA_LOAD_PATH=/nowhere", "REMOVED=kept")
	output := text(r.exits(1).item("reports its settings", result.Passed).Output)
	r.contains(output, `threads = 1, bounds = 0, init = false, given = nothing, removed = "kept", project = nothing`, "at info level")
	r.lacks(output, "at debug level")
	r.contains(text(r.item("calls something deprecated", result.Passed).Output), "is deprecated")
	r.contains(text(r.item("overwrites a method", result.Passed).Output), "overwritten")
	r.contains(messagesOf(r.item("has a test set that only counts", result.Failed)), "Counting counted 1 failures")
	r.contains(messagesOf(r.item("is stopped by a failure that is discarded", result.Errored)), "did not run")
	if messages := r.item("stops a test set at its first failure", result.Failed).Messages; len(messages) != 1 {
		t.Errorf("want one message: %s", asJSON(messages))
	}

	// On 1.6, since other flags would make a later Julia precompile the worker again.
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{"init.jl": "const INITIALISED = true\n"})
	r = prepare(t, "1.6", fault("settings"), "--name=reports|calls", "--threads=2,1", "--check-bounds=yes", "--log-level=debug",
		"--worker-init="+filepath.Join(dir, "init.jl"), "--env=GIVEN=a=b", `--env-json={"REMOVED": null, "JULIA_PROJECT": "given"}`,
		"--julia-arg=--depwarn=error", "--gc-between-testitems")
	r.cmd.Env = append(r.cmd.Env, "REMOVED=kept")
	output = text(r.exits(1).item("reports its settings", result.Passed).Output)
	r.contains(output, `threads = 2, bounds = 1, init = true, given = "a=b", removed = nothing, project = "given"`, "at debug level")
	r.contains(messagesOf(r.item("calls something deprecated", result.Errored)), "is deprecated")

	r = prepare(t, "1.12", fault("settings"), "--name=reports", "--log-level=warn").exits(0)
	r.lacks(text(r.item("reports its settings", result.Passed).Output), "at info level")
}

func TestWhenWorkersAreReplaced(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]int{"--memory-threshold=1": 1, "--memory-threshold=0.000001": 3, "--isolate": 3} {
		r := prepare(t, "1.12", fault("processes"), flag).exits(0)
		processes := map[string]bool{}
		for _, name := range []string{"one", "two", "three"} {
			processes[text(r.item(name, result.Passed).Output)] = true
		}
		if len(processes) != want {
			t.Errorf("%s: %d processes, want %d", flag, len(processes), want)
		}
	}
}

func TestFailFastAndDryRun(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("processes"), "--env=FAIL=1", "--failfast").exits(1)
	r.item("one", result.Passed)
	r.item("two", result.Failed)
	r.contains(messagesOf(r.item("three", result.Skipped)), "--failfast")

	r = prepare(t, "1.12", fault("processes"), "--env=FAIL=1", "--dry-run").exits(0)
	r.contains(messagesOf(r.item("two", result.Skipped)), "--dry-run")
}

func TestSeveralJuliasAreProfiles(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.10", fault("processes"), "--julia-cmd="+testjulia.Path(t, "1.12")).exits(0)
	for _, item := range r.results.Items {
		if len(item.Profiles) != 2 {
			t.Fatalf("want two results: %s", asJSON(item))
		}
		r.contains(asJSON(item.Profiles), "Julia 1.10.", "Julia 1.12.", "~"+r.results.Legs[0].Arch+":"+r.results.Legs[0].OS)
	}
}

func TestNeverFalselyGreen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	newPackage(t, filepath.Join(dir, "P"), map[string]string{
		"src/P.jl":                     "\"doc\"\nmodule P\nexport T\nstruct T end\nmacro testitem(_...) end\n@testitem \"documented\" begin @test false end\nend\n",
		"test/t.jl":                    "@testitem \"x\" begin @test repr(T()) == \"P.T()\" end\n",
		"test/syntax.jl":               "@testitem \"b\" begin f(1, ; end\n",
		".julia/packages/Dep/src/a.jl": "@testitem \"vendored\" begin @test false end\n",
	})
	testjulia.WriteFiles(t, filepath.Join(dir, "Q"), map[string]string{
		"Project.toml":     project(t, "Q"),
		"src/Q.jl":         "module Q\nexport T\nstruct T end\nend\n",
		"test/runtests.jl": "using Q\n",
		"test/t.jl":        "@testitem \"x\" begin @test repr(T()) == \"T()\"; @test haskey(ENV, \"FIXED\") end\n",
	})
	statuses := func(r *run) string {
		var list []string
		for _, item := range r.results.Items {
			if item.Name != "b" {
				list = append(list, item.ID[:1]+" "+item.Name+" "+string(item.Profiles[0].Status))
			}
		}
		return strings.Join(list, ", ")
	}

	r := prepare(t, "1.12", dir, "--max-workers=2").exits(1)
	if got := statuses(r); got != "P documented failed, P x passed, Q x failed" {
		t.Errorf("got %s\n%s", got, r.output.String())
	}
	r.contains(r.output.String(), "syntax.jl:1", "--failed")

	r = prepare(t, "1.12", dir, "--failed", "--env=FIXED=1", "--skip-tag=none").exits(1)
	if got := statuses(r); got != "P documented failed, Q x passed" {
		t.Errorf("--failed gave %s", got)
	}

	r = prepare(t, "1.12", dir, "--fail-on-detection-error").exits(1)
	r.contains(messagesOf(r.item("documented", result.Skipped)), "definition errors")

	r = prepare(t, "1.12", filepath.Join(dir, "Q"), `--filter=name == "nothing"`).exits(1)
	r.contains(r.output.String(), "ound 1, selected 0")
	prepare(t, "1.12", filepath.Join(dir, "Q"), "--name=nothing", "--allow-empty").exits(0)
}

// Each of these has one fault beside an item that passes, so nothing else can give the exit code.
func TestEachFaultAloneDecidesTheVerdict(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file, text, shown string
		code              int
	}{
		"a syntax error":           {"test/syntax.jl", "@testitem \"b\" begin f(1, ; end\n", "syntax.jl:1", 1},
		"a failing item in src":    {"src/P.jl", "module P\nmacro testitem(_...) end\n@testitem \"b\" begin @test false end\nend\n", "P.jl:3", 1},
		"a test set outside items": {"test/runtests.jl", "using Test\n@testset \"outside\" begin @test false end\n", "outside  test/runtests.jl:2", 1},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newPackage(t, t.TempDir(), map[string]string{"Project.toml": project(t, "P") + testjulia.TestTarget, "test/a.jl": `@testitem "a" begin end`, c.file: c.text})
			r := prepare(t, "1.10", dir).exits(c.code)
			r.item("a", result.Passed)
			r.contains(r.output.String(), c.shown)
		})
	}
}

func TestReTestItemsSemantics(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":            "module P\nexport T\nstruct T end\nend\n",
		"test/Project.toml":   "[deps]\nReTestItems = \"817f1d60-ba6b-4fd5-9520-3cf149f6a823\"\n",
		"test/Manifest.toml":  "[[ReTestItems]]\npath = \"../.stand-in\"\nuuid = \"817f1d60-ba6b-4fd5-9520-3cf149f6a823\"\nversion = \"1.0.0\"\n",
		"test/s_testsetup.jl": "@testsetup module S\nconst ready = Ref(false)\n__init__() = (ready[] = true)\nend\n",
		"test/runtests.jl":    "using ReTestItems, P\nruntests(P)\n",
		"test/sub/a_tests.jl": "@testitem \"a\" setup=[S] begin\n@test S.ready[]\nn = 0; for i in 1:3; n += i; end; @test n == 6\n@test basename(pwd()) == \"test\"\n@test repr(T()) == \"T()\"\nend\n",

		// Only its name among the test dependencies matters: jlci never loads it.
		".stand-in/Project.toml":       "name = \"ReTestItems\"\nuuid = \"817f1d60-ba6b-4fd5-9520-3cf149f6a823\"\nversion = \"1.0.0\"\n",
		".stand-in/src/ReTestItems.jl": "module ReTestItems end\n",
	})
	prepare(t, "1.10", dir).exits(0).item("a", result.Passed)
}

func TestBadUsage(t *testing.T) {
	t.Parallel()
	for flag, says := range map[string]string{
		"--timeout=soon":             `expected seconds, or 0 or none`,
		"--timeout=-1":               `expected seconds, or 0 or none`,
		"--retries=-1":               "--retries -1",
		"--max-workers=-2":           "--max-workers -2",
		"--memory-threshold=90":      "fraction from 0 to 1",
		"--threads=many":             `--threads "many"`,
		"--check-bounds=off":         `"auto","yes"`,
		"--env=NOVALUE":              "expected NAME=VALUE",
		"--env-json=[1]":             "--env-json",
		"--worker-init=absent.jl":    "absent.jl: no such file",
		"--julia-cmd=absent":         "no Julia",
		"--juliaup-channel=1.1":      "quote a version",
		"--juliaup-channel=1.12~x86": "started a Julia for",
		"--no-such-flag":             "unknown flag",
	} {
		r := prepare(t, "1.12", fault("processes"), flag).exits(2)
		r.contains(r.output.String(), says)
		r.lacks(r.output.String(), "goroutine")
		if _, err := os.Stat(r.file("results.json")); err == nil {
			t.Errorf("%s: results were written", flag)
		}
	}
}

func TestJuliaThatWillNotStart(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("processes"), "--julia-arg=--no-such-option").exits(2)
	r.contains(r.output.String(), "--no-such-option")
	if r.item("one", result.Skipped); r.results.Legs[0].Complete {
		t.Error("the leg is marked complete")
	}
}

func TestFailedRunsEachJuliasOwnFailures(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{"test/a.jl": `
@testitem "old" begin @test VERSION >= v"1.12" end
@testitem "new" begin @test VERSION < v"1.12" end
@testitem "both" begin @test false end
@testitem "neither" begin end
`})
	older, log := "--julia-cmd="+testjulia.Path(t, "1.10"), filepath.Join(t.TempDir(), "events.jsonl")
	ran := func(r *run, want string) {
		t.Helper()
		var got []string
		for _, item := range r.results.Items {
			for _, outcome := range item.Profiles {
				version, _, _ := strings.Cut(outcome.ProfileName, "~")
				got = append(got, fmt.Sprint(item.Name, " ", outcome.Status, " on ", strings.TrimRight(version, "0123456789")))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("ran %q, want %s", got, want)
		}
	}
	prepare(t, "1.12", dir, older).exits(1)
	r := prepare(t, "1.12", dir, older, "--failed", "--report=jsonl="+log, "--format=tap").exits(1)
	ran(r, "old failed on Julia 1.10., new failed on Julia 1.12., both failed on Julia 1.12., both failed on Julia 1.10.")
	r.contains(r.output.String(), "1..4\n", "0 passed, 4 failed")
	replay := prepare(t, "", dir)
	replay.cmd.Args = []string{replay.cmd.Path, "replay", log, "--results-json=" + replay.file("results.json")}
	if replay.exits(1).read("results.json") != r.read("results.json") || !r.results.Legs[0].Complete {
		t.Errorf("the log replays as %s", replay.read("results.json"))
	}
	ran(prepare(t, "1.12", dir, "--failed").exits(1), "new failed on Default, both failed on Default")
	if r = prepare(t, "1.12", dir, older, "--failed", "--name=old").exits(1); len(r.results.Legs) != 1 {
		t.Errorf("a Julia with nothing to run is a leg: %s", asJSON(r.results.Legs))
	}
}

func TestJuliasTakeTurnsAtABuild(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"deps/build.jl": `write("product", string(VERSION))`,
		"test/a.jl":     `@testitem "a" begin sleep(2); @test read("../deps/product", String) == string(VERSION) end`,
	})
	r := prepare(t, "1.12", dir, "--julia-cmd="+testjulia.Path(t, "1.10"), "--max-workers=2").exits(0)
	if len(r.results.Warnings) > 0 {
		t.Error(asJSON(r.results.Warnings))
	}
}

func TestRelativeLoadPathHoldsInEveryFolder(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"site/OnTheLoadPath.jl": "__precompile__(false)\nmodule OnTheLoadPath end\n",
		"test/a.jl":             `@testitem "a" begin using OnTheLoadPath end`,
	})
	r := prepare(t, "1.12", dir, "--env=JULIA_LOAD_PATH="+string(os.PathListSeparator)+"site")
	r.cmd.Dir = dir
	r.exits(0).item("a", result.Passed)
}
