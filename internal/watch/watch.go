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
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/session"
)

// settleTime is how long after a run a change may still be that of a test, or of a pipe that logs jlci's output.
const settleTime = 300 * time.Millisecond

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

	// cycle is nil if none is under way. isOwed says that the last one was stopped before its end, or that a change has waited.
	cycle  *cycle
	isOwed bool
	// settled fires settleTime after a cycle's tests, and is nil from then until the next cycle.
	settled <-chan time.Time
	isIdle  bool
	// noJobSince is as in moment, or nil.
	noJobSince atomic.Pointer[time.Time]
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
		ctx: ctx, host: h, options: command.Run(*c), session: session.New(config), files: newNotifier(treeFor(&first, h), system, err),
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

// treeFor leaves out what a run writes.
func treeFor(run *command.Run, h *command.Host) *tree {
	t := &tree{ignored: install.DepotDirs(h.Env)}
	if cache, err := install.CacheDir(h.Env); err == nil {
		t.ignored = append(t.ignored, output.Resolve(cache))
	}
	if settled, _ := run.Settled(""); settled.Workers.LogDir != "" {
		t.ignored = append(t.ignored, output.Resolve(settled.Workers.LogDir))
	}
	for _, file := range run.Outputs.Files() {
		t.ignored = append(t.ignored, file.Path)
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
			w.isOwed, w.settled = false, time.After(settleTime)
			w.tellOfPolling()
		case <-w.settled:
			w.onSettled()
		case changes := <-w.files.changes:
			at := moment{isIdle: w.isIdle}
			if since := w.noJobSince.Load(); since != nil {
				at.noJobSince = *since
			}
			w.runFor(w.writers.sort(changes, at))
		case key := <-keys:
			if !w.onKey(key) {
				return nil
			}
		}
	}
}

func (w *watcher) tellOfPolling() {
	select {
	case reason := <-w.files.cannotFollow:
		w.screen.warn("the system cannot tell of changes (" + reason.Error() + "), so jlci looks for them now and then, which is slower." +
			" On Linux, raise fs.inotify.max_user_watches or max_user_instances.")
	default:
	}
}

func (w *watcher) onSettled() {
	changes, byTests := w.writers.afterRun()
	if w.settled, w.isIdle = nil, true; len(byTests) > 0 {
		w.screen.warn("the tests seem to write " + describeFiles(byTests) + ". From now on, such a change starts a run only between runs.")
		w.settled, w.isIdle = time.After(settleTime), false
	}
	w.runFor(changes)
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
	var names []string
	for _, c := range changes {
		names = append(names, c.path)
	}
	slices.Sort(names)
	w.start(describeFiles(names) + " changed")
}

// runWhatIsLeft is for a key that has stopped a cycle, and then asks for nothing.
func (w *watcher) runWhatIsLeft(note string) {
	if w.screen.note(note); w.isOwed {
		w.start("the tests that were left")
	} else {
		w.settled, w.isIdle = time.After(settleTime), false
	}
}
