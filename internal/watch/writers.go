package watch

import (
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// Tests may write into the checkout, and nothing says who wrote a file. A change while the watch is idle is the user's.
// Any other is taken for the user's too, until the same file has changed in run after run, and at the same point of each.

// patience is how often in a row a file may restart the run, and how often it may then start another after a run's end.
type patience struct {
	restarts, reruns int
}

var (
	forUsersFile = patience{10, 3}
	forOtherCode = patience{3, 2}
	// A test's temporary file would be left behind if the run were cut off.
	forNewCode, forData = patience{0, 2}, patience{0, 1}
)

// maxRestarts ends a row of restarts however irregular.
const maxRestarts = 100

// writers decides which changes start a run, and when.
type writers struct {
	// streaks and byTests are by the pattern of a change.
	streaks map[string]*streak
	byTests map[string]bool
	// byUser has the paths that have changed while the watch was idle.
	byUser map[string]bool
	// waiting are by path.
	waiting map[string]change
}

// streak counts the runs in a row during which a file has changed.
type streak struct {
	restarts, reruns int
	// regular counts the latest restarts that came about as far into their runs, which was last at offset.
	regular int
	offset  time.Duration
}

func newWriters() *writers {
	return &writers{streaks: map[string]*streak{}, byTests: map[string]bool{}, byUser: map[string]bool{}, waiting: map[string]change{}}
}

// pattern stands for all new files of a kind in a folder, since tests often name each after the time. With a new folder it is the one above.
func (c change) pattern() string {
	if c.before != nil && c.after != nil {
		return c.path
	}
	return filepath.Join(c.within, "*"+filepath.Ext(c.path))
}

// whileIdle gives the changes that are to start a run, with any that were waiting.
func (w *writers) whileIdle(changes []change) []change {
	for _, c := range slices.DeleteFunc(changes, func(c change) bool { return c.isIgnored }) {
		delete(w.byTests, c.pattern())
		w.waiting[c.path], w.byUser[c.path] = w.waiting[c.path].then(c), true
		clear(w.streaks)
	}
	return w.take()
}

// duringRun is whileIdle for changes that came offset after a run began. It gives none if they are to wait for its end.
func (w *writers) duringRun(changes []change, offset time.Duration) []change {
	restarts := map[string]bool{}
	for _, c := range changes {
		earlier, isWaiting := w.waiting[c.path]
		whole := earlier.then(c)
		pattern := whole.pattern()
		if c.isSame() || w.byTests[pattern] || c.isIgnored && !isWaiting {
			continue
		}
		if w.waiting[c.path] = whole; !restarts[pattern] && w.streakOf(pattern).restart(w.patienceFor(whole), offset) {
			restarts[pattern] = true
		}
	}
	if len(restarts) == 0 {
		return nil
	}
	return w.take()
}

func (w *writers) streakOf(pattern string) *streak {
	if w.streaks[pattern] == nil {
		w.streaks[pattern] = &streak{}
	}
	return w.streaks[pattern]
}

// restart counts one, unless there have been enough. A person does not save like clockwork.
func (s *streak) restart(p patience, offset time.Duration) bool {
	if s.regular >= p.restarts || s.restarts >= maxRestarts {
		return false
	}
	if (offset - s.offset).Abs() > max(offset, s.offset)/4+300*time.Millisecond {
		s.regular = 0
	}
	s.restarts, s.regular, s.offset = s.restarts+1, s.regular+1, offset
	return true
}

func (w *writers) patienceFor(c change) patience {
	before, after := c.sides()
	switch {
	case c.isTracked || w.byUser[c.path] || after.hasItems:
		return forUsersFile
	case !isCode(c.path):
		return forData
	case c.before == nil:
		return forNewCode
	case before.hasTests || after.hasTests || isIn(c.path, "src", "ext"):
		return forUsersFile
	}
	return forOtherCode
}

func (w *writers) take() []change {
	defer clear(w.waiting)
	return slices.Collect(maps.Values(w.waiting))
}

// afterRun names the files that the tests turn out to write. Any other change that has waited is left for take.
// isDoubtful says that one of those has waited before.
func (w *writers) afterRun() (byTests []string, isDoubtful bool) {
	maps.DeleteFunc(w.waiting, func(_ string, c change) bool { return c.isSame() })
	before := w.streaks
	w.streaks = map[string]*streak{}
	for _, path := range slices.Sorted(maps.Keys(w.waiting)) {
		c := w.waiting[path]
		pattern := c.pattern()
		if w.streaks[pattern] == nil {
			w.streaks[pattern] = before[pattern]
			w.streakOf(pattern).reruns++
		}
		if reruns := w.streaks[pattern].reruns; reruns > w.patienceFor(c).reruns {
			w.byTests[pattern], w.byTests[path], byTests = true, true, append(byTests, path)
			delete(w.waiting, path)
		} else if reruns > 1 {
			isDoubtful = true
		}
	}
	return byTests, isDoubtful
}
