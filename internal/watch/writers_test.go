package watch

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/paths"
)

// runsUntilQuiet counts the runs that start while each one's tests make a change, a second into it. The first is the user's.
func runsUntilQuiet(w *writers, byTests func(run int) change) (runs int) {
	for runs = 1; runs < 1000; runs++ {
		if w.duringRun([]change{byTests(runs)}, time.Second) == nil {
			if w.afterRun(); w.take() == nil {
				break
			}
		}
	}
	return runs
}

func rewritten(path string, hasTests bool, version int) change {
	return change{
		path: path, within: "/p", before: &file{isCode: isCode(path), hasTests: hasTests, content: digest{byte(version)}},
		after: &file{isCode: isCode(path), hasTests: hasTests, content: digest{byte(version + 1)}},
	}
}

func TestTestsThatWriteStartFewRuns(t *testing.T) {
	for name, c := range map[string]struct {
		change func(run int) change
		want   int
	}{
		"a log": {func(run int) change { return rewritten("/p/log.txt", false, run) }, 2},
		"a new log": {func(run int) change {
			return change{path: fmt.Sprintf("/p/%d/%[1]d.txt", run), within: "/p", after: &file{}}
		}, 2},
		"new code":        {func(run int) change { return change{path: fmt.Sprintf("/p/%d.jl", run), within: "/p", after: &file{}} }, 3},
		"code":            {func(run int) change { return rewritten("/p/generated.jl", false, run) }, 6},
		"a file of tests": {func(run int) change { return rewritten("/p/generated.jl", true, run) }, 14},
		"the same each run": {func(int) change {
			return change{path: "/p/a.jl", before: &file{isCode: true}, after: &file{isCode: true}}
		}, 1},
	} {
		w := newWriters()
		if first, later := runsUntilQuiet(w, c.change), runsUntilQuiet(w, c.change); first != c.want || later != 1 {
			t.Errorf("%s: %d runs, and then %d; want %d, and then 1", name, first, later, c.want)
		}
		if w.whileIdle([]change{c.change(0)}) == nil {
			t.Errorf("%s: a change between runs starts none", name)
		}
	}
}

func TestSavesDuringRunsKeepStartingRuns(t *testing.T) {
	w, random := newWriters(), rand.New(rand.NewPCG(1, 7))
	fixture := rewritten("/p/fixture.txt", false, 0)
	fixture.isTracked = true
	for save := range maxRestarts {
		offset := time.Duration(random.IntN(20_000)) * time.Millisecond
		if len(w.duringRun([]change{rewritten("/p/a.jl", true, save)}, offset))+len(w.duringRun([]change{fixture}, offset)) != 2 {
			t.Fatalf("save %d starts no run", save)
		}
	}
	if w.duringRun([]change{fixture}, time.Hour) != nil {
		t.Error("tests that write at random times would be restarted for ever")
	}
}

func TestEachFileHasItsOwnCount(t *testing.T) {
	w := newWriters()
	for _, path := range []string{"/p/a.txt", "/p/b.txt", "/p/a.txt"} {
		w.duringRun([]change{rewritten(path, false, 0)}, 0)
		if byTests, _ := w.afterRun(); byTests != nil || len(w.take()) != 1 {
			t.Fatalf("%s is taken for the tests'", path)
		}
	}
}

func TestTemporaryAndIgnoredFilesStartNoRun(t *testing.T) {
	w, temporary := newWriters(), &file{isCode: true}
	ignored := change{path: "/p/build/a.html", after: &file{}, isIgnored: true}
	started := slices.Concat(w.whileIdle([]change{ignored}), w.duringRun([]change{{path: "/p/t.jl", after: temporary}, ignored}, 0), w.duringRun([]change{{path: "/p/t.jl", before: temporary}}, 0))
	if byTests, _ := w.afterRun(); len(started)+len(w.take())+len(byTests) > 0 {
		t.Errorf("got %v and %v", started, byTests)
	}
}

func TestWhatGitSaysOfAFile(t *testing.T) {
	repository := gittest.New(t, map[string]string{"Project.toml": "", ".gitignore": "*.log\n*.toml\n", "kept [1].txt": ""})
	names := []string{"kept [1].txt", "new.txt", "a.log", "test/a.log", "Manifest.toml"}
	var changes []change
	for _, name := range names {
		repository.Write(map[string]string{name: "edited"})
		path, _ := paths.Real(filepath.Join(repository.Dir, name))
		changes = append(changes, change{path: path, within: filepath.Dir(path)})
	}
	(&watcher{ctx: t.Context(), host: &command.Host{Env: gittest.Env()}}).askGit(changes)
	for i, c := range changes {
		if c.isTracked != (i == 0) || c.isIgnored != (i == 2) {
			t.Errorf("%s: %+v", names[i], c)
		}
	}
}
