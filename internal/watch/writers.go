package watch

import (
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// Tests may write into the checkout, and nothing says who wrote a file. A change while no test runs is the user's.
// Any other is taken for the user's too, until the same file has changed in run after run.

const (
	// A file that changes while the tests run restarts them this many times in a row. After that it waits for their end.
	restartsForSource, restartsForCode = 10, 3
	// Files that waited start this many further runs in a row. If they change in the last of those too, the tests write them.
	rerunsForCode, rerunsForData = 2, 1
)

// moment is what was going on when changes were noticed.
type moment struct {
	// isIdle says that the last run, and what it printed, ended a while ago.
	isIdle bool
	// noJobSince is zero while a job may be running.
	noJobSince time.Time
}

// writers decides which changes start a run, and when.
type writers struct {
	// restarts and byTests are by the pattern of a change.
	restarts map[string]int
	byTests  map[string]bool
	// waiting are by path.
	waiting map[string]change
	reruns  int
}

func newWriters() *writers {
	return &writers{restarts: map[string]int{}, byTests: map[string]bool{}, waiting: map[string]change{}}
}

// pattern stands for all new files of a kind in a folder, since tests often name each after the time. With a new folder it is the one above.
func (c change) pattern() string {
	if c.before != nil && c.after != nil {
		return c.path
	}
	return filepath.Join(c.within, "*"+filepath.Ext(c.path))
}

// sort gives the changes that are to start a run at once, with any that were waiting.
func (w *writers) sort(changes []change, at moment) []change {
	startsRun := false
	for _, c := range changes {
		whole := w.waiting[c.path].then(c)
		switch pattern := whole.pattern(); {
		case c.isUsers(at):
			delete(w.byTests, pattern)
			clear(w.restarts)
			w.reruns, startsRun = 0, true
		case c.isSame() || w.byTests[pattern]:
			continue
		case w.restarts[pattern] < whole.restartLimit():
			w.restarts[pattern]++
			startsRun = true
		}
		w.waiting[c.path] = whole
	}
	if !startsRun {
		return nil
	}
	return w.take()
}

func (c change) isUsers(at moment) bool {
	// Before the first job, a build script or the package as it loads may write.
	return at.isIdle || c.after != nil && isJulia(c.path) && !at.noJobSince.IsZero() && c.after.modified.After(at.noJobSince) && !isIn(c.path, "deps")
}

func (c change) restartLimit() int {
	before, after := c.sides()
	switch {
	// A test's temporary file would be left behind if the run ended now.
	case !isCode(c.path) || c.before == nil && !after.hasItems:
		return 0
	case before.hasTests || after.hasTests || isIn(c.path, "src", "ext"):
		return restartsForSource
	}
	return restartsForCode
}

func (w *writers) take() []change {
	defer clear(w.waiting)
	return slices.Collect(maps.Values(w.waiting))
}

// afterRun gives the changes that waited, if they are to start another run. Otherwise it may name the files that the tests turn out to write.
func (w *writers) afterRun() (changes []change, byTests []string) {
	changes = slices.DeleteFunc(w.take(), change.isSame)
	limit := rerunsForData
	if slices.ContainsFunc(changes, func(c change) bool { return isCode(c.path) }) {
		limit = rerunsForCode
	}
	if w.reruns++; len(changes) > 0 && w.reruns <= limit {
		return changes, nil
	}
	w.reruns = 0
	clear(w.restarts)
	for _, c := range changes {
		w.byTests[c.pattern()], w.byTests[c.path], byTests = true, true, append(byTests, c.path)
	}
	slices.Sort(byTests)
	return nil, byTests
}
