package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// These tests run on real Julia, and `make race` runs them under the race detector.

// fixture is a package called P, and a session to test it in.
type fixture struct {
	*testing.T
	session *Session
	dir     string
	// request is for one worker, in source order.
	request Request
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	t.Helper()
	request := option.Defaults[Request]()
	request.Julia.Commands = []string{testjulia.Path(t, "1.10")}
	request.Running.MaxWorkers, request.Schedule = 1, "contiguous"
	t.Parallel()
	top, err := paths.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	request.Paths = []string{filepath.Join(top, "P")}
	f := &fixture{T: t, session: New(Config{Env: testjulia.Env(testjulia.SharedDepot(t))}), dir: request.Paths[0], request: request}
	t.Cleanup(func() { f.session.Close(context.Background()) })
	testjulia.WriteFiles(t, f.dir, map[string]string{"Project.toml": f.project("P"), "src/P.jl": "module P end\n"})
	testjulia.WriteFiles(t, f.dir, files)
	return f
}

// uuid is the test's own, so that parallel tests share no precompile cache.
func (f *fixture) uuid(name string) string {
	return fmt.Sprintf("7a1d3c58-90be-4f26-a4c7-%.6x", sha256.Sum256([]byte(f.Name()+name)))
}

func (f *fixture) project(name string) string {
	return fmt.Sprintf("name = %q\nuuid = %q\nversion = \"0.1.0\"\n", name, f.uuid(name))
}

func (f *fixture) write(name, content string) {
	testjulia.WriteFiles(f.T, f.dir, map[string]string{name: content})
}

// observer collects a run, and shows each event to watch.
type observer struct {
	event.Collector
	// processes are those that jobs started in, each once.
	processes []string
	fresh     bool
	watch     func(event.Event)
	close     func() error
}

func (o *observer) Close() error {
	if o.close == nil {
		return nil
	}
	return o.close()
}

func (o *observer) Report(e event.Event) error {
	if e.Type == event.ItemStarted && !slices.Contains(o.processes, e.Process) {
		o.processes = append(o.processes, e.Process)
	}
	o.fresh = e.Fresh == nil
	if o.watch != nil {
		o.watch(e)
	}
	return o.Collector.Report(e)
}

func (o *observer) statuses() string {
	var list []string
	for _, item := range o.Result().Items {
		list = append(list, item.Name+" "+string(item.Profiles[0].Status))
	}
	return strings.Join(list, ", ")
}

// output is what the first item printed.
func (o *observer) output() string {
	if output := o.Result().Items[0].Profiles[0].Output; output != nil {
		return *output
	}
	return ""
}

func (f *fixture) run(request Request) *observer {
	f.Helper()
	o := &observer{}
	if err := f.session.Run(f.Context(), request, o); err != nil {
		f.Fatal(err)
	}
	return o
}

// printsPID is the start of an item whose output is the id of its process.
const printsPID = `@testitem "a" begin print(getpid()); `

func TestASecondRunReusesTheProcessUntilTheProjectChanges(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": printsPID + `atexit(() -> touch(joinpath(ENV["ENDED"], string(getpid())))) end`})
	ended := t.TempDir()
	f.request.Julia.Env = []string{"ENDED=" + ended}
	first, second := f.run(f.request), f.run(f.request)
	if first.output() == "" || second.output() != first.output() || second.statuses() != "a passed" || paths.Exists(filepath.Join(ended, first.output())) {
		t.Fatalf("the runs were in the processes %q and %q: %s", first.output(), second.output(), second.statuses())
	}

	f.write("Project.toml", f.project("P")+"[deps]\nDates = \"ade2ca70-3891-5945-98fb-dc099432e06a\"\n")
	third := f.run(f.request)
	if third.output() == first.output() || third.statuses() != "a passed" || !paths.Exists(filepath.Join(ended, first.output())) {
		t.Errorf("after the change, the run was in the process %q, and before it in %q: %s", third.output(), first.output(), third.statuses())
	}

	f.session.Close(t.Context())
	if !paths.Exists(filepath.Join(ended, third.output())) {
		t.Error("a worker outlived its session")
	}
}

func TestAKeptWorkerNeverRunsOldCode(t *testing.T) {
	f := newFixture(t, nil)
	// The package is in a folder of a repository. Its dependency and the files that options name are outside.
	outside := f.dir
	f.dir = filepath.Join(outside, "repository", "P")
	testjulia.WriteFiles(t, f.dir, map[string]string{
		"Project.toml":         f.project("P") + fmt.Sprintf("[deps]\nD = %q\n", f.uuid("D")),
		"Manifest.toml":        fmt.Sprintf("[[D]]\npath = \"../../D\"\nuuid = %q\nversion = \"0.1.0\"\n", f.uuid("D")),
		"src/P.jl":             "module P\nusing D\nown() = 1\ninclude(\"../../.shared/s.jl\")\nend\n",
		"test/setup.jl":        "@testmodule S begin\nconst own = 1\nconst stored = read(joinpath(@__DIR__, \"value.txt\"), String)\nend\n",
		"test/value.txt":       "1",
		"test/a.jl":            `@testitem "a" setup=[S] begin print(P.own(), P.shared(), P.D.own(), Main.initial, S.own, S.stored) end`,
		"../.git":              "",
		"../.shared/s.jl":      "shared() = 1\n",
		"../../D/Project.toml": f.project("D"),
		"../../D/src/D.jl":     "module D\nown() = 1\nend\n",
		"../../init.jl":        "initial = 1\n",
	})
	f.request.Paths, f.request.Workers.WorkerInit = []string{f.dir}, filepath.Join(outside, "init.jl")
	want := f.run(f.request).output()
	for _, name := range []string{"src/P.jl", "../.shared/s.jl", "../../D/src/D.jl", "../../init.jl", "test/setup.jl", "test/value.txt"} {
		text, err := os.ReadFile(filepath.Join(f.dir, name))
		if err != nil {
			t.Fatal(err)
		}
		f.write(name, strings.Replace(string(text), "1", "2", 1))
		want = strings.Replace(want, "1", "2", 1)
		if got := f.run(f.request).output(); got != want || len(got) != 6 {
			t.Errorf("after an edit of %s the item printed %q, want %q", name, got, want)
		}
	}
}

func TestAWorkerIsNotReusedInASandboxThatATestHasChanged(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": printsPID + `
    preferences = joinpath(dirname(Base.active_project()), "LocalPreferences.toml")
    @test !isfile(preferences)
    write(preferences, "[P]\nfast = true\n")
end`})
	if first, second := f.run(f.request), f.run(f.request); second.statuses() != "a passed" || second.output() == first.output() {
		t.Errorf("%s, in the processes %s and %s", second.statuses(), first.output(), second.output())
	}
}

func TestAPassInAReusedWorkerDoesNotEraseAFailure(t *testing.T) {
	f := newFixture(t, map[string]string{
		"src/P.jl":  "module P\nconst ready = Ref(false)\nend\n",
		"test/a.jl": "@testitem \"needs\" begin @test P.ready[] end\n@testitem \"sets\" begin P.ready[] = true end\n",
	})
	first, second := f.run(f.request), f.run(f.request)
	if first.statuses() != "needs failed, sets passed" || !first.fresh || second.statuses() != "needs passed, sets passed" || second.fresh {
		t.Errorf("first %s, fresh: %v; then %s, fresh: %v", first.statuses(), first.fresh, second.statuses(), second.fresh)
	}
	f.request.Selection.Failed = true
	if listing, err := f.session.List(t.Context(), f.request.Query); err != nil || len(listing.Selected.Jobs) != 1 {
		t.Errorf("the failure is no longer on record; %v", err)
	}
}

func TestReportsAreClosedBeforeTheHistoryIsSaved(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": `@testitem "a" begin @test false end`})
	failures := func() int {
		query := f.request.Query
		query.Selection.Failed = true
		listing, err := f.session.List(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		return len(listing.Selected.Jobs)
	}
	atClose := -1
	err := f.session.Run(t.Context(), f.request, &observer{close: func() error { atClose = failures(); return io.ErrShortWrite }})
	if !errors.Is(err, io.ErrShortWrite) || atClose != 0 || failures() != 1 {
		t.Errorf("%d failures were on record at the close, and %d after it; %v", atClose, failures(), err)
	}
}

func TestTheErrorsOfARunAndOfItsReportsAreBothReturned(t *testing.T) {
	request := option.Defaults[Request]()
	request.Paths = []string{filepath.Join(t.TempDir(), "absent")}
	err := New(Config{}).Run(t.Context(), request, &observer{close: func() error { return io.ErrShortWrite }})
	if !errors.Is(err, io.ErrShortWrite) || !strings.Contains(err.Error(), "no such file") {
		t.Error(err)
	}
}

func TestWhichRequestsShareAWorker(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": printsPID + `end`})
	for name, c := range map[string]struct {
		change func(*Request)
		shares bool
	}{
		"another selection": {func(r *Request) { r.Selection.Name, r.Running.Retries, r.ProfileName = []string{"a"}, 2, "other" }, true},
		"another variable":  {func(r *Request) { r.Julia.Env = []string{"A=1"} }, false},
		"another log level": {func(r *Request) { r.Workers.LogLevel = "debug" }, false},
		"isolation":         {func(r *Request) { r.Running.Isolate = true }, false},
	} {
		usual, request := f.run(f.request).output(), f.request
		c.change(&request)
		if got := f.run(request).output(); (got == usual) != c.shares {
			t.Errorf("%s: in the process %s, and without it in %s", name, got, usual)
		}
	}
}

func TestAWorkerThatDiesBetweenRunsFailsNoItem(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": printsPID + `end`})
	var pid int
	if _, err := fmt.Sscan(f.run(f.request).output(), &pid); err != nil {
		t.Fatal(err)
	}
	if process, err := os.FindProcess(pid); err != nil || process.Kill() != nil {
		t.Fatal("cannot kill the worker")
	}
	if second := f.run(f.request); second.statuses() != "a passed" || second.output() == fmt.Sprint(pid) {
		t.Errorf("%s, in the process %s", second.statuses(), second.output())
	}
}

func TestRunsAtOnce(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": `
@testitem "meets" begin
    touch(joinpath(ENV["MEETING"], string(getpid())))
    while length(readdir(ENV["MEETING"])) < 2; sleep(0.05); end
end
@testitem "fails" begin println("printed"); @test false end
@testitem "crashes" begin exit(3) end
@testitem "hangs" timeout=1 begin sleep(600) end
@testitem "passes" begin end
`})
	f.request.Julia.Env = []string{"MEETING=" + t.TempDir()}
	f.request.Running.Timeout = option.Seconds(5 * time.Minute)
	streamed, parallel := f.request, f.request
	streamed.Running.Stream, parallel.Running.MaxWorkers = true, 2
	var runs sync.WaitGroup
	observers := []*observer{{}, {}}
	for i, request := range []Request{streamed, parallel} {
		runs.Add(1)
		go func() {
			defer runs.Done()
			err := f.session.Run(t.Context(), request, observers[i])
			if got := observers[i].statuses(); err != nil || got != "meets passed, fails failed, crashes crash, hangs timeout, passes passed" {
				t.Errorf("%s; %v", got, err)
			}
		}()
	}
	runs.Wait()
	if slices.ContainsFunc(observers[0].processes, func(name string) bool { return slices.Contains(observers[1].processes, name) }) {
		t.Errorf("the runs shared a process: %v and %v", observers[0].processes, observers[1].processes)
	}
}

func TestASessionGoesOnAfterAnInterruptedRun(t *testing.T) {
	f := newFixture(t, map[string]string{"test/a.jl": "@testitem \"hangs\" begin sleep(600) end\n@testitem \"passes\" begin end\n"})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := &observer{watch: func(e event.Event) {
		if e.Type == event.ItemStarted {
			interrupt()
		}
	}}
	if err := f.session.Run(ctx, f.request, interrupted); err == nil || interrupted.Result().Legs[0].Complete {
		t.Errorf("the run is complete: %s", interrupted.statuses())
	}
	f.request.Selection.Name = []string{"passes"}
	if next := f.run(f.request); next.Result().Items[0].Profiles[0].Status != result.Passed {
		t.Error(next.statuses())
	}
}

func TestARequestIsCheckedWhoeverMadeIt(t *testing.T) {
	request := option.Defaults[Request]()
	request.Running.Retries = -1
	for want, request := range map[string]Request{"--retries -1: expected": request, `--runtests "": expected auto, always or never`: {}} {
		var run observer
		if err := New(Config{}).Run(t.Context(), request, &run); err == nil || !strings.Contains(err.Error(), want) || run.Run() != nil {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
