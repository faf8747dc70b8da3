package watch

import (
	"fmt"
	"testing"
	"time"
)

// runsUntilQuiet counts the runs that start while each one's tests make a change. The first is the user's.
func runsUntilQuiet(w *writers, byTests func(run int) change) (runs int) {
	for runs = 1; runs < 100; runs++ {
		if w.sort([]change{byTests(runs)}, moment{}) == nil {
			if again, _ := w.afterRun(); again == nil {
				break
			}
		}
	}
	return runs
}

func rewritten(path string, hasTests bool, version int) change {
	return change{
		path: path, within: "/p", before: &file{isCode: isCode(path), hasTests: hasTests, content: digest{byte(version)}},
		after: &file{isCode: isCode(path), hasTests: hasTests, content: digest{byte(version + 1)}, modified: time.Now()},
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
		"a file of tests": {func(run int) change { return rewritten("/p/generated.jl", true, run) }, 13},
		"the same each run": {func(int) change {
			return change{path: "/p/a.jl", before: &file{isCode: true}, after: &file{isCode: true}}
		}, 1},
	} {
		w := newWriters()
		if first, later := runsUntilQuiet(w, c.change), runsUntilQuiet(w, c.change); first != c.want || later != 1 {
			t.Errorf("%s: %d runs, and then %d; want %d, and then 1", name, first, later, c.want)
		}
		if w.sort([]change{c.change(0)}, moment{isIdle: true}) == nil {
			t.Errorf("%s: a change between runs starts none", name)
		}
	}
}

func TestSavesDuringRunsKeepStartingRuns(t *testing.T) {
	w := newWriters()
	for save := range 500 {
		// Now and then a save comes before the first test has started.
		at := moment{}
		if save%restartsForSource == 0 {
			at.noJobSince = time.Now().Add(-time.Second)
		}
		if w.sort([]change{rewritten("/p/a.jl", true, save)}, at) == nil {
			t.Fatalf("save %d starts no run", save)
		}
	}
}

func TestATemporaryFileStartsNoRun(t *testing.T) {
	w, temporary := newWriters(), &file{isCode: true}
	started := append(w.sort([]change{{path: "/p/t.jl", after: temporary}}, moment{}), w.sort([]change{{path: "/p/t.jl", before: temporary}}, moment{})...)
	if again, byTests := w.afterRun(); len(started)+len(again)+len(byTests) > 0 {
		t.Errorf("got %v, %v and %v", started, again, byTests)
	}
}
