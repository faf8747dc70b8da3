//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func prepareRepl(t *testing.T, version, path string, flags ...string) *run {
	t.Helper()
	r := prepare(t, "", "")
	r.cmd.Args = append([]string{r.cmd.Args[0], "repl", path, "--env=SCRATCH=" + r.scratch, "--julia-cmd=" + testjulia.Path(t, version)}, flags...)
	return r
}

// reads gives a REPL its script, and waits for it to end with code.
func (r *run) reads(script string, code int) *run {
	r.Helper()
	r.cmd.Stdin = strings.NewReader(script)
	if _ = r.cmd.Run(); r.cmd.ProcessState.ExitCode() != code {
		r.Fatalf("%v, want exit code %d\n%.5000s", r.cmd.ProcessState, code, r.output.String())
	}
	return r
}

// evaluates types a line at Julia's prompt. The prompt is drawn again for each key, so only a new line's counts.
func (t *pseudoTerminal) evaluates(line string, answers ...string) {
	t.Helper()
	t.types(line+"\n").shows(answers...).shows("\n", "julia> ")
}

// depotWithTool has a default environment, whose stand-in for Revise needs P, and whose own P is another than the one under test.
func depotWithTool(t *testing.T, version string) string {
	t.Helper()
	uuid := func(name string) string {
		return regexp.MustCompile(`uuid = (.*)`).FindStringSubmatch(project(t, name))[1]
	}
	depot := t.TempDir()
	testjulia.WriteFiles(t, filepath.Join(depot, "environments", "v"+version), map[string]string{
		"Project.toml":  fmt.Sprintf("[deps]\nP = %s\nRevise = %s\n", uuid("P"), uuid("Revise")),
		"Manifest.toml": fmt.Sprintf("[[P]]\nuuid = %s\npath = \"P\"\n[[Revise]]\nuuid = %s\npath = \"Revise\"\ndeps = [\"P\"]\n", uuid("P"), uuid("Revise")),
		"P/src/P.jl":    "module P; origin() = :global; end",
		"Revise/src/Revise.jl": `module Revise
			using P
			const revision_queue = []
			watch_package(id) = Base.root_module(id)
			basedir(package) = pkgdir(package)
			srcfiles(package) = ["Project.toml", "src/P.jl"]
		end`,
	})
	return depot
}

func TestReplAtItsPrompt(t *testing.T) {
	t.Parallel()
	const setups = "@testmodule Shared begin\n include(\"data.jl\"); export base\n println(\"defining \", base)\nend\n@testsnippet Local begin\n offset = %d\nend\n"
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":       "module P; export origin; origin() = :tested; end",
		"test/setups.jl": fmt.Sprintf(setups, 1),
		"test/data.jl":   "const base = 10",
		"test/a.jl":      "@testitem \"other\" begin end\n@testitem \"sums\" setup=[Shared, Local] begin\n stale = total = base + offset\n @test total == 22\nend\n",
		"init.jl":        "from_init = 7",
	})
	r := prepareRepl(t, "1.10", filepath.Join(dir, "test", "a.jl:4"), "--worker-init="+filepath.Join(dir, "init.jl"), "--depwarn=error", "--seed=5", "--", "word")
	separator := string(os.PathListSeparator)
	r.cmd.Env = append(r.cmd.Env, "JULIA_DEPOT_PATH="+testjulia.SharedDepot(t)+separator+depotWithTool(t, "1.10")+separator)
	repl := r.onTerminal().shows("with seed 5", `rerun() runs "sums"`, "defining 10", "julia> ")
	repl.evaluates(`println(base + offset, origin(), from_init, ARGS[1], basename(pwd()), Base.JLOptions().depwarn, @isdefined(total))`, "11tested7wordtest2false")
	repl.evaluates("rerun(); println(total * 3)", "a.jl:4", "11 == 22", "FAILED  sums  (1 failed)", "33")

	testjulia.WriteFiles(t, dir, map[string]string{"test/a.jl": "@testitem \"sums\" setup=[Shared, Local] begin\n"})
	repl.evaluates("rerun();", "definition error", "a.jl:1")
	testjulia.WriteFiles(t, dir, map[string]string{
		"test/setups.jl": fmt.Sprintf(setups, 2),
		"test/data.jl":   "const base = 20",
		"test/a.jl":      "\n\n\n\n@testitem \"sums\" setup=[Shared, Local] begin\n total = base + offset\n @test total == 22 && !@isdefined(stale)\nend\n@testitem \"other\" begin end\n",
	})
	repl.evaluates("rerun(); println(Shared.base, stale)", "defining 20", "passed  sums  (1 passed)", "20nothing")
	if count := strings.Count(repl.screen(), "defining"); count != 2 {
		t.Errorf("the setup module was evaluated %d times", count)
	}

	// User holds Shared, which is evaluated again for an item that does not name User.
	testjulia.WriteFiles(t, dir, map[string]string{
		"test/b.jl": "@testmodule User begin\n using ..Shared; const held = base\nend\n@testitem \"holds\" setup=[Shared, User] begin\n @test User.held == base\nend\n",
	})
	repl.evaluates(`rerun("holds");`, "passed  holds")
	testjulia.WriteFiles(t, dir, map[string]string{"test/data.jl": "const base = 30", "src/P.jl": "module P; export origin; origin() = :edited; end"})
	repl.evaluates(`rerun("sums"); rerun("holds");`, "defining 30", "passed  holds")

	repl.evaluates(`println(repr(parentmodule(rerun).tidy("thrown\nStacktrace:\n [1] f()\n   @ JLCIWorker a.jl:1\nin expression starting at stdin:1")))`, `"thrown\nin expression`)
	repl.evaluates("using Revise; println(Revise.P.origin(), last.(Revise.revision_queue))", `tested["src/P.jl"]`)

	repl.types(`println("Sleep", "ing"); sleep(1000)`+"\n").shows("Sleeping").types(ctrlC).shows("InterruptException", "julia> ")
	repl.types(ctrlZ).shows("The shell is back.", "julia> ")
	repl.types(ctrlD).ends(0)
	repl.closes()
}

func TestTerminatedReplLeavesNothing(t *testing.T) {
	t.Parallel()
	repl := prepareRepl(t, "1.12", filepath.Join("testdata", "Faults")).onTerminal().shows(`rerun("NAME")`, "julia> ")
	repl.evaluates(`Faults.note_process("julia", getpid()); Faults.note_process("jlci", ccall(:getppid, Cint, ())); println(6 * 7)`, "42")
	repl.signals(syscall.SIGTERM)
	repl.ends(130)
	repl.leftNothing("julia")
	repl.closes()
}

func TestReplReadsAScript(t *testing.T) {
	t.Parallel()
	place := fault("random") + ":5"
	inRun := text(prepare(t, "1.12", place, "--seed=3").exits(1).item("draws", result.Failed).Output)
	if !strings.HasPrefix(inRun, "drew 0.") {
		t.Fatalf("the run printed %q", inRun)
	}
	// A failure counts even if the script goes on, and exits with 0.
	r := prepareRepl(t, "1.12", place, "--seed=3").reads(`rerun(); rerun(); rerun(seed=4); println("went on"); exit(0)`, 1)
	if output := r.output.String(); strings.Count(output, inRun) != 2 || strings.Count(output, "drew") != 3 {
		t.Errorf("the run printed %q, and the REPL:\n%s", inRun, output)
	}
	r.contains(r.output.String(), "went on")

	r = prepareRepl(t, "1.12", fault("random")+":1", "--seed=3")
	r.contains(r.reads("", 2).output.String(), "this line is in no test", `"draws"`)

	r = prepareRepl(t, "1.12", filepath.Join("testdata", "Faults")).reads("@test T(1).value == 1\nerror(\"thrown\")\nprintln(\"went on\")", 1)
	r.contains(r.output.String(), "thrown", "stdin:2")
	r.lacks(r.output.String(), "went on")
	r.lacks(r.output.String(), "JLCIWorker")
}
