//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

const reviseUUID, dUUID = "295af30f-e4ad-537b-8983-00126c2a3abe", "5d0c7e1a-94b3-4f68-a2d5-7c3e9b1f0a46"

// withRevise gives the run a default environment with a stand-in for Revise. That includes an edited file again, so it cannot
// delete a method. It needs D, of which the environment has a copy of its own.
func (r *run) withRevise() *run {
	depot := r.TempDir()
	testjulia.WriteFiles(r, filepath.Join(depot, "environments", "v1.10"), map[string]string{
		"Project.toml":        fmt.Sprintf("[deps]\nRevise = %q\n", reviseUUID),
		"Manifest.toml":       fmt.Sprintf("[[D]]\nuuid = %q\npath = \"D\"\n[[Revise]]\nuuid = %q\npath = \"Revise\"\ndeps = [\"D\"]\n", dUUID, reviseUUID),
		"D/Project.toml":      fmt.Sprintf("name = \"D\"\nuuid = %q\n", dUUID),
		"D/src/D.jl":          "module D\nvalue() = :default\nend\n",
		"Revise/Project.toml": fmt.Sprintf("name = \"Revise\"\nuuid = %q\n[deps]\nD = %q\n", reviseUUID, dUUID),
		"Revise/src/Revise.jl": `__precompile__(false)
module Revise
import D
const revision_queue = Set()
watch_package(id) = Base.root_module(id)
basedir(mod) = dirname(pathof(mod))
srcfiles(mod) = filter(!=(basename(pathof(mod))), readdir(basedir(mod)))
function revise(; throw)
    foreach(((mod, file),) -> Base.include(mod, joinpath(basedir(mod), file)), revision_queue)
    empty!(revision_queue)
end
end`,
	})
	r.cmd.Env = append(r.cmd.Env, "JULIA_DEPOT_PATH="+testjulia.SharedDepot(r)+":"+depot+":")
	return r
}

// watchRun is one run of a watch, from its jsonl.
type watchRun struct {
	event.Collector
	started           time.Time
	isFresh, isWhole  bool
	order, processIDs []string
}

// String has the kind of run, and each case with its status in the order of the results.
func (w *watchRun) String() string {
	var cases []string
	for _, item := range w.Result().Items {
		cases = append(cases, item.Name+" "+string(item.Profiles[0].Status))
	}
	return map[bool]string{true: "fresh: ", false: "provisional: "}[w.isFresh] + strings.Join(cases, ", ")
}

// watching is a jlci watch whose events are read.
type watching struct {
	*run
	dir  string
	keys io.Writer
	runs chan *watchRun
	// edited is when a file was last written.
	edited time.Time
	// waitsSeen is how often the log had keptProcessesWait by then.
	waitsSeen int
}

// asWatch leaves out the results file, with which every fresh run would take all tests.
func (r *run) asWatch() *run {
	r.cmd.Args[1] = "watch"
	r.cmd.Args = slices.DeleteFunc(r.cmd.Args, func(arg string) bool { return strings.HasPrefix(arg, "--results-json=") })
	return r
}

func (r *run) watch(dir string) *watching {
	r.Helper()
	r.asWatch()
	r.cmd.Args = append(r.cmd.Args, "--format=jsonl", "--debug")
	log, err := os.Create(r.file("debug.log"))
	if err != nil {
		r.Fatal(err)
	}
	defer log.Close()
	r.cmd.Stdout, r.cmd.Stderr = nil, log
	events, _ := r.cmd.StdoutPipe()
	keys, _ := r.cmd.StdinPipe()
	w := &watching{run: r.start(), dir: dir, keys: keys, runs: make(chan *watchRun, 100)}
	go func() {
		defer close(w.runs)
		current := &watchRun{}
		for lines := json.NewDecoder(bufio.NewReader(events)); ; {
			var e event.Event
			if lines.Decode(&e) != nil || current.Report(e) != nil {
				return
			}
			switch e.Type {
			case event.RunStarted:
				current.started = e.Time
			case event.ItemStarted:
				current.order, current.processIDs = append(current.order, result.NameInID(e.Item)), append(current.processIDs, e.Process)
			case event.RunFinished:
				current.isFresh, current.isWhole = *e.Fresh, *e.Complete
				w.runs <- current
				current = &watchRun{}
			}
		}
	}()
	return w
}

// keptProcessesWait is in the log of --debug once they are ready. On a busy machine, an edit before that gets no provisional run.
const keptProcessesWait = "the kept processes wait for an edit"

func (r *run) awaitKeptProcesses(log func() string, seen int) {
	r.Helper()
	r.eventually(keptProcessesWait, 5*time.Minute, func() bool { return strings.Count(log(), keptProcessesWait) > seen })
}

func (w *watching) awaitReady() {
	w.Helper()
	w.awaitKeptProcesses(func() string { return w.read("debug.log") }, w.waitsSeen)
}

// write saves a file as editors do that keep the old one until the new is whole.
func (w *watching) write(name, content string) {
	w.edited, w.waitsSeen = time.Now(), strings.Count(w.read("debug.log"), keptProcessesWait)
	testjulia.WriteFiles(w, w.dir, map[string]string{name: content})
}

func (w *watching) edit(name, old, replacement string) {
	w.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil || !strings.Contains(string(text), old) {
		w.Fatalf("%s has no %q; %v", name, old, err)
	}
	w.write(name, strings.Replace(string(text), old, replacement, 1))
}

// cycle gives the runs since the last edit that went to their end, up to a fresh one.
func (w *watching) cycle() (runs []*watchRun) {
	w.Helper()
	for {
		select {
		case run, isOpen := <-w.runs:
			if !isOpen {
				w.Fatal("the watch has ended, or its events are out of order")
			}
			if run.isWhole && run.started.After(w.edited) {
				if runs = append(runs, run); run.isFresh {
					return runs
				}
			}
		case <-time.After(5 * time.Minute):
			w.Fatalf("no fresh run came after %v", runs)
		}
	}
}

func (w *watching) expect(step string, want ...string) []*watchRun {
	w.Helper()
	runs := w.cycle()
	if got := fmt.Sprint(runs); got != fmt.Sprint(want) {
		w.Fatalf("%s: got %s, want %s", step, got, want)
	}
	return runs
}

func (w *watching) quit() {
	w.Helper()
	fmt.Fprint(w.keys, "q")
	for range w.runs {
	}
	if err := w.cmd.Wait(); err != nil {
		w.Error(err)
	}
}

func TestWatchReloadsAndConfirms(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, filepath.Join(t.TempDir(), "P"), map[string]string{
		"Project.toml":      project(t, "P") + fmt.Sprintf("[deps]\nD = %q\n", dUUID),
		"Manifest.toml":     fmt.Sprintf("[[D]]\npath = \"../D\"\nuuid = %q\nversion = \"0.1.0\"\n", dUUID),
		"../D/Project.toml": fmt.Sprintf("name = \"D\"\nuuid = %q\nversion = \"0.1.0\"\n", dUUID),
		"../D/src/D.jl":     "module D\ninclude(\"value.jl\")\nend\n", "../D/src/value.jl": "value() = 1\n",
		"src/P.jl": "module P\nconst LIMIT = 1\ninclude(\"f.jl\")\nend\n", "src/f.jl": "f(x) = 1\n",
		"test/s.jl": "@testmodule S begin\nconst expected = 1\nend\n",
		"test/t.jl": "@testitem \"a\" begin\n@test P.LIMIT == 1\nend\n@testitem \"b\" setup=[S] begin\n@test P.f(0) == S.expected\nend\n",
	})
	w := prepare(t, "1.10", dir).withRevise().watch(dir)
	kept := w.expect("the start", "fresh: a passed, b passed")[0].processIDs[0]
	w.awaitReady()

	w.edit("test/t.jl", "@test P.LIMIT == 1", "using D\n@test P.LIMIT == D.value()")
	runs := w.expect("an item, which gets the tests' D", "provisional: a passed", "fresh: a passed")
	if runs[0].processIDs[0] != kept || runs[1].processIDs[0] == kept {
		t.Errorf("%s was kept, and the runs were in %s and %s", kept, runs[0].processIDs, runs[1].processIDs)
	}

	w.edit("src/f.jl", "= 1", "= 2")
	w.expect("a function", "provisional: a passed, b failed", "fresh: a passed, b failed")
	w.write("src/f.jl", "f(x) = (2\n")
	w.expect("a syntax error", "fresh: a errored, b errored")
	w.write("src/f.jl", "f(x) = 2\nf(x::Int) = 1\n")
	if runs = w.expect("its mending", "provisional: a passed, b passed", "fresh: a passed, b passed"); runs[0].processIDs[0] != kept {
		t.Errorf("%s did not outlast a syntax error", kept)
	}

	w.edit("test/s.jl", "= 1", "= 2")
	w.expect("a setup", "provisional: b failed", "fresh: b failed")
	w.edit("../D/src/value.jl", "= 1", "= 1 + 0")
	if runs = w.expect("a dependency", "provisional: a passed, b failed", "fresh: a passed, b failed"); runs[0].order[0] != "b" || runs[1].order[0] != "a" {
		t.Errorf("what failed did not come first, or the fresh run is not in source order: %s and %s", runs[0].order, runs[1].order)
	}

	w.edit("src/f.jl", "f(x::Int) = 1\n", "")
	runs = w.expect("a method that stays behind", "provisional: a passed, b failed", "fresh: a passed, b passed")
	w.contains(asJSON(runs[1].Result().Warnings), `the results disagree: \"b\" failed provisionally, but passed in a fresh process`)

	w.edit("test/t.jl", "== S.expected", "== S.expected + 0")
	w.expect("the edit after a disagreement", "fresh: b passed")
	w.edit("src/P.jl", "LIMIT = 1", "LIMIT = 2")
	w.expect("a constant", "fresh: a failed, b passed")
	w.write("LocalPreferences.toml", "[P]\nfast = true\n")
	w.expect("a preference", "fresh: a failed, b passed")
	w.quit()
}

func TestWatchRunsThePartOfAScriptThatChanged(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"Project.toml": project(t, "P") + testjulia.TestTarget, "src/P.jl": "module P\nf() = 1\nend\n",
		"test/runtests.jl": "using P, Test\ninclude(\"sets.jl\")\n",
		"test/sets.jl":     "@testset \"a\" begin\n    @test P.f() == 1\nend\n@testset \"b\" begin\n    @test P.f() == 2\nend\n",
	})
	w := prepare(t, "1.12", dir, "--no-compile-cache").watch(dir)
	w.expect("the start", "fresh: a passed, b failed")
	w.edit("test/sets.jl", "== 1", "<= 2")
	w.expect("a set", "provisional: a passed", "fresh: a passed, b failed")
	w.edit("src/P.jl", "= 1", "= 2")
	w.expect("the package, without Revise", "provisional: b passed", "fresh: a passed, b passed")
	w.quit()
}

func TestAWatchsFreshVerdictAndFilesAreTheWholeSuites(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":  "module P\nconst ready = Ref(false)\nend\n",
		"test/t.jl": "@testitem \"a\" begin P.ready[] = true end\n@testitem \"b\" begin @test !P.ready[] end\n@testitem \"c\" begin 1 end\n",
	})
	w := prepare(t, "1.10", dir).watch(dir)
	w.expect("the start", "fresh: a passed, b failed, c passed")
	w.awaitReady()
	w.edit("test/t.jl", "1 end", "2 end")
	w.expect("an item", "provisional: c passed", "fresh: b passed, c passed")
	w.expect("the doubt about b", "fresh: a passed, b failed, c passed")

	report := func() string { text, _ := os.ReadFile(filepath.Join(dir, "junit.xml")); return string(text) }
	w.write("jlci.toml", "[jlci]\njunit-xml = 'junit.xml'\n")
	w.cycle()
	w.awaitReady()
	w.edit("test/t.jl", "2 end", "3 end")
	w.expect("an item, with a report", "provisional: c passed", "fresh: a passed, b failed, c passed")
	w.contains(report(), `tests="3"`)

	w.edit("jlci.toml", "junit.xml", "test/t.jl")
	w.eventually("the report of an earlier run is gone", time.Minute, func() bool { return report() == "" })
	w.edit("test/t.jl", "3 end", "4 end")
	w.quit()
}

// Each edit changes one number, adds or drops a test, or breaks a file until its next edit.
func TestAWatchEndsEachEditAsANewRunWould(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(17, 2))
	sources := map[string]string{
		"src/P.jl":         "module P\nconst BASE = #\ninclude(\"f.jl\")\nconst EARLY = f()\nend\n",
		"src/f.jl":         "f() = #\n",
		"test/setup.jl":    "@testmodule S begin\nconst stored = parse(Int, read(joinpath(@__DIR__, \"data.txt\"), String)) * #\nend\n",
		"test/data.txt":    "#",
		"test/items.jl":    "@testitem \"f\" begin\n@test P.f() == #\nend\n@testitem \"early\" setup=[S] begin\n@test P.EARLY == S.stored\nend\n",
		"test/more/new.jl": "@testitem \"new #\" begin\n@test P.BASE == 1\nend\n",
		"test/runtests.jl": "using P, Test\n@testset \"base\" begin\n@test P.BASE == #\nend\n@testset \"sum\" begin\n@test P.BASE + P.f() == 2\nend\n",
	}
	files, names := map[string]string{"Project.toml": project(t, "P") + testjulia.TestTarget}, slices.Sorted(maps.Keys(sources))
	for name, source := range sources {
		files[name] = strings.ReplaceAll(source, "#", "1")
	}
	dir := newPackage(t, t.TempDir(), files)
	// With one mode of bounds checks, the items and the script share what is precompiled.
	const flag, steps = "--check-bounds=auto", 10
	w, known := prepare(t, "1.10", dir, flag).withRevise().watch(dir), map[string]result.Status{}
	for step, edits := 0, []string{"the start"}; step <= steps; step++ {
		runs := w.cycle()
		last, again := runs[len(runs)-1], prepare(t, "1.10", dir, flag, "--no-compile-cache").start()
		for _, item := range last.Result().Items {
			known[item.Name] = item.Profiles[0].Status
		}
		// exits holds a new run to the verdict.
		for _, item := range again.exits(map[bool]int{true: 1}[result.Judge(last.Result(), last.Policy()).Failed]).results.Items {
			if status := item.Profiles[0].Status; known[item.Name] != status {
				t.Fatalf("after %q, %s is %s in the watch and %s in a new run", edits, item.Name, known[item.Name], status)
			}
		}
		for count := 1 + random.IntN(2); count > 0 && step < steps; count-- {
			name, number := names[random.IntN(len(names))], fmt.Sprint(1+random.IntN(3)/2)
			switch text := strings.ReplaceAll(sources[name], "#", number); random.IntN(8) {
			case 0:
				w.write(name, text+"(")
				number = "broken"
			case 1:
				if err := os.RemoveAll(filepath.Join(dir, "test", "more")); err != nil {
					t.Fatal(err)
				}
				fallthrough
			default:
				w.write(name, text)
			}
			edits = append(edits, name+" "+number)
			time.Sleep(time.Duration(random.IntN(2)*count*100) * time.Millisecond)
		}
	}
	w.quit()
}

func TestWatchOnATerminal(t *testing.T) {
	t.Parallel()
	const notesProcesses = `write(joinpath(ENV["SCRATCH"], "jlci.pid"), string(ccall(:getppid, Cint, ()))); write(joinpath(ENV["SCRATCH"], "julia.pid"), string(getpid()))`
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/t.jl": "@testitem \"good\" begin\nwrite(\"log-$(time_ns()).txt\", \"\")\nend\n@testitem \"bad\" begin\n@test 1 == 2\nend\n",
	})
	write := func(text string) { testjulia.WriteFiles(t, dir, map[string]string{"test/t.jl": text}) }
	terminal := prepare(t, "1.10", dir, "--debug").asWatch().onTerminal()
	defer terminal.closes()
	terminal.shows("FAILED in", "Keys: a all", "the tests seem to write ", "log-")
	terminal.awaitKeptProcesses(terminal.screen, 0)
	terminal.types("f").shows("the tests that failed", "Running 1 test item", "FAILED provisionally", `Confirmed in a fresh process: FAILED: "bad"`)
	terminal.types("t(\r").shows("The filter stays as it was: error parsing regexp")
	terminal.types("tgox\x7fo\r").shows(`name matches "goo"`, "PASSED provisionally", "Confirmed in a fresh process: PASSED", `with the name filter "goo"`)
	terminal.types("a").shows("all tests", "Running 2 test items", "Watching for changes. ")

	write("@testitem \"good\" begin\n")
	terminal.shows("t.jl changed", "definition error", "Watching for changes")
	write("@testitem \"hangs\" begin\n" + notesProcesses + "\nsleep(600)\nend\n")
	terminal.waitUntilStuck()
	waitsSeen := strings.Count(terminal.screen(), keptProcessesWait)
	write("@testitem \"ends\" begin end\n")
	terminal.shows("t.jl changed", "t.jl changed", "PASSED", "Watching for changes").leftNothing("julia")
	terminal.lacks(terminal.screen(), "interrupted")

	terminal.awaitKeptProcesses(terminal.screen, waitsSeen)
	// Whatever is kept goes with a jlci that is killed.
	write("@testitem \"notes\" begin\nisfile(joinpath(ENV[\"SCRATCH\"], \"noted\")) || (" + notesProcesses + ")\ntouch(joinpath(ENV[\"SCRATCH\"], \"noted\"))\nend\n")
	terminal.shows("PASSED provisionally", "Watching for changes").signals(syscall.SIGKILL)
	terminal.leftNothing("julia")
}

func TestQuittingAWatchLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{"test/t.jl": `@testitem "a" begin write(joinpath(ENV["SCRATCH"], "julia.pid"), string(getpid())) end`})
	for keys, code := range map[string]int{"q": 0, ctrlC: 130} {
		terminal := prepare(t, "1.10", dir).asWatch().onTerminal()
		terminal.shows("Watching for changes").types(ctrlZ).shows("The shell is back.").types(keys).ends(code)
		terminal.leftNothing("julia")
		terminal.closes()
	}
}

func TestAnIdleWatchBuildsTheCompileCache(t *testing.T) {
	t.Parallel()
	c := cached{t, "1.10", newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl": "module P\ntotal(::Val{N}) where N = sum(sort!(map(x -> x * N, [3, 2, 1])))\nend\n",
		// No image is built for only a few methods.
		"test/t.jl": `@testitem "a" begin foreach(n -> P.total(Val(n)), 1:80) end`,
	})}
	// The shared depot may have images from an earlier run of this test.
	earlier := c.imageFiles()
	w := c.command("run").watch(c.dir)
	w.expect("the start", "fresh: a passed")
	// It is built at the lowest priority, beside the other tests.
	w.eventually("an image is finished", 15*time.Minute, func() bool {
		return slices.ContainsFunc(c.imageFiles(), func(file string) bool {
			image := filepath.Dir(file)
			index, _ := os.ReadFile(filepath.Join(image, "..", "index.json"))
			return !slices.Contains(earlier, file) && strings.Contains(string(index), filepath.Base(image))
		})
	})
	w.quit()
	if use := c.command("run").exits(0).cacheUse(); use.Reused == 0 {
		t.Errorf("the next run used %+v", use)
	}
}
