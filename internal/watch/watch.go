// Package watch is the front end that runs tests again whenever a file is saved.
//
// One goroutine takes in changes and keys. Each of them stops the cycle that is under way and starts another, in a goroutine of
// its own: a provisional run where that is quicker, then a fresh one.
package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/session"
)

const (
	// settleTime is how long after a run a change may still be that of a test, or of a pipe that logs jlci's output.
	settleTime = 300 * time.Millisecond
	// doubtTime is spent idle before another run for a file that keeps changing. If it changes then, that is the user.
	doubtTime = time.Second
)

// Command takes the options of a run.
type Command command.Run

// watcher is the state of one watch.
type watcher struct {
	ctx     context.Context
	host    *command.Host
	options command.Run
	session *session.Session
	files   *notifier
	writers *writers
	screen  *screen
	// folder is the working folder, which a checkout may delete and make again.
	folder string
	// seed is for every run, so that only an edit changes an outcome.
	seed string

	// A cycle has these to itself until it is stopped.
	due          *due
	nameFilter   string
	lastFailures map[caseOnProfile]bool
	hasStarted   bool
	// outputs are those of the last run whose options were sound.
	outputs output.Options

	// cycle is nil if none is under way, and began is when the last one did. isOwed says that that was stopped before its end.
	cycle  *cycle
	began  time.Time
	isOwed bool
	// settled fires settleTime after a cycle's tests, and resumed when the changes that have waited are to start a run. Each may be nil.
	settled, resumed <-chan time.Time
	// isIdle says that nothing of jlci's can be writing a file. wasLoading says that a kept process could, at the last look.
	isIdle, wasLoading bool
	// typed is nil unless a name filter is being typed.
	typed []rune
}

// Run ends with no error when the user quits, whatever the last verdict.
func (c *Command) Run(ctx context.Context, h *command.Host) error {
	if c.Interactive {
		return errors.New("watch reads keys from the terminal, so it cannot go with --interactive")
	}
	first := command.Run(*c)
	if err := first.Prepare(h); err != nil {
		return err
	}
	people, err := first.Outputs.Open(h.Console, h.Terminal(), "")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	config := first.SessionConfig(h)
	config.SingleRun, config.Reloads, config.BuildAfterTests = false, true, nil
	out := people.Only(output.People).Console()
	system, err := fsnotify.NewWatcher()
	w := &watcher{
		ctx: ctx, host: h, options: command.Run(*c), session: session.New(config), files: newNotifier(treeFor(h), system, err),
		writers: newWriters(), due: newDue(), seed: fmt.Sprint(seed.ParseOrPick("")),
		screen: &screen{out: out, hasColor: h.Terminal().ShowsColor(out), hasKeys: h.Stdio.ReadsTerminal()},
	}
	w.folder, _ = os.Getwd()
	defer w.session.Close(ctx)
	go w.files.run(ctx)
	var keys <-chan rune
	if h.Stdio != nil {
		defer h.Stdio.ReadKeys()()
		keys = readKeys(h.Stdio.In)
	}
	defer w.stop()
	return w.loop(keys)
}

// treeFor leaves out what every run writes.
func treeFor(h *command.Host) *tree {
	t := &tree{ignored: install.DepotDirs(h.Env)}
	if cache, err := install.CacheDir(h.Env); err == nil {
		t.ignored = append(t.ignored, output.Resolve(cache))
	}
	if h.Stdio != nil {
		for _, stream := range []*os.File{h.Stdio.Out, h.Stdio.Err} {
			if info, err := stream.Stat(); err == nil {
				t.outputs = append(t.outputs, info)
			}
		}
	}
	return t
}

func (w *watcher) loop(keys <-chan rune) error {
	w.start("")
	for {
		var ended <-chan error
		if w.cycle != nil {
			ended = w.cycle.ended
		}
		select {
		case <-w.ctx.Done():
			return context.Cause(w.ctx)
		case err := <-ended:
			// Nothing that is saved would mend a wrong flag, or bring a missing Julia.
			if err != nil {
				return err
			}
			w.isOwed = false
			w.settleAgain()
			w.warnOfPolling()
		case <-w.settled:
			w.onSettled()
		case <-w.resumed:
			w.runFor(w.writers.take())
		case changes := <-w.files.changes:
			if w.askGit(changes); w.isIdle {
				w.runFor(w.writers.whileIdle(changes))
			} else {
				w.runFor(w.writers.duringRun(changes, time.Since(w.began)))
			}
		case key := <-keys:
			if !w.onKey(key) {
				return nil
			}
		}
	}
}

func (w *watcher) warnOfPolling() {
	select {
	case reason := <-w.files.cannotFollow:
		w.screen.warn("the system cannot tell of changes (" + reason.Error() + "), so jlci looks for them now and then, which is slower." +
			" On Linux, raise fs.inotify.max_user_watches or max_user_instances.")
	default:
	}
}

func (w *watcher) onSettled() {
	// The package may write as it loads.
	if isLoading := w.session.IsLoading(); isLoading || w.wasLoading {
		w.wasLoading = isLoading
		w.settleAgain()
		return
	}
	byTests, isDoubtful := w.writers.afterRun()
	if len(byTests) > 0 {
		w.screen.warn("the tests seem to write " + describeFiles(byTests) + ", so a change of it during a run now starts no other. If you saved it, press Enter.")
	}
	switch {
	case isDoubtful && len(byTests) == 0:
		w.settled, w.resumed, w.isIdle = nil, time.After(doubtTime), true
	case len(w.writers.waiting) > 0:
		w.runFor(w.writers.take())
	case len(byTests) > 0:
		w.settleAgain()
	default:
		w.settled, w.isIdle = nil, true
	}
}

// settleAgain is also for when jlci has printed something, which a pipe may write into the checkout.
func (w *watcher) settleAgain() {
	w.settled, w.isIdle = time.After(settleTime), false
}

func (w *watcher) runFor(changes []change) {
	if len(changes) == 0 {
		return
	}
	w.stop()
	w.due.noteChanges(changes)
	if w.isOwed = true; w.typed != nil {
		return
	}
	var names, gone []string
	for _, c := range changes {
		if c.after == nil {
			gone = append(gone, c.path)
		} else {
			names = append(names, c.path)
		}
	}
	names = append(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(gone))...)
	w.start(describeFiles(names) + " changed")
}

// runWhatIsLeft is for a key that has stopped a cycle, and then asks for nothing.
func (w *watcher) runWhatIsLeft(note string) {
	if w.screen.note(note); w.isOwed {
		w.start("the tests that have not run since the last change")
	} else {
		w.settleAgain()
	}
}
