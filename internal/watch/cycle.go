package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/session"
)

// cycle is the runs for one change, and then the building of the compile cache.
type cycle struct {
	cancel context.CancelFunc
	// ended gets one value when the tests have, unless the cycle is stopped first. It is an error if the watch cannot go on.
	ended chan error
	done  chan struct{}
}

// start needs the last cycle to have been stopped. title is "" for the first.
func (w *watcher) start(title string) {
	if title != "" {
		w.screen.heading(title)
	}
	ctx, cancel := context.WithCancel(w.ctx)
	c := &cycle{cancel: cancel, ended: make(chan error, 1), done: make(chan struct{})}
	w.cycle, w.began, w.isOwed, w.settled, w.resumed, w.isIdle = c, time.Now(), true, nil, nil, false
	go func() {
		defer close(c.done)
		end := sync.OnceFunc(func() {
			if ctx.Err() == nil {
				w.screen.waiting(w.nameFilter)
				c.ended <- nil
			}
		})
		switch err := w.runCycle(ctx, title == "", end); {
		case ctx.Err() != nil:
		case err != nil && !w.hasStarted && title == "":
			c.ended <- err
		default:
			if err != nil {
				// An earlier report would be taken for this run's.
				_ = w.outputs.Prepare()
				w.screen.problem(err)
			}
			end()
		}
	}()
}

// stop returns once no test is running.
func (w *watcher) stop() {
	if c := w.cycle; c != nil {
		c.cancel()
		<-c.done
		w.cycle, w.isOwed = nil, w.isOwed && len(c.ended) == 0
	}
}

// runCycle calls end as soon as the fresh run has been reported.
func (w *watcher) runCycle(ctx context.Context, isFirst bool, end func()) error {
	run, err := w.request(isFirst)
	if err != nil {
		return err
	}
	var provisional *report
	if !isFirst {
		if provisional, err = w.runProvisional(ctx, run); err != nil {
			return err
		}
	}
	if err := w.runFresh(ctx, run, provisional, end); !errors.Is(err, errInDoubt) {
		return err
	}
	w.screen.heading("all tests, since one that failed has passed without an edit, and may depend on the others")
	w.due.wantAll()
	return w.runFresh(ctx, run, nil, end)
}

// errInDoubt ends a fresh run of only some tests, whose verdict may not be that of all.
var errInDoubt = errors.New("a test has passed without an edit")

func (w *watcher) runFresh(ctx context.Context, run command.Run, provisional *report, end func()) error {
	runCtx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	fresh, err := w.newReport(ctx, run)
	if err != nil {
		return err
	}
	fresh.isFresh, fresh.provisional, fresh.knownFailures = true, provisional, w.lastFailures
	fresh.onClose = func() {
		if w.hasStarted = true; !fresh.isComplete {
			return
		}
		isInDoubt := w.due.noteFreshRun(fresh.outcomes())
		// Of a script, that may have run only a part.
		if w.lastFailures = fresh.failed; run.Selection.Failed {
			clear(w.due.passed)
		}
		if fresh.disagreements > 0 {
			w.session.DropWorkers(ctx)
		}
		if isInDoubt {
			stop(errInDoubt)
		} else {
			end()
		}
	}
	// A report file is expected to have the whole suite.
	if len(run.Outputs.Files()) > 0 {
		clear(w.due.passed)
	}
	run.Round = &session.Round{Choose: w.due.beginFresh(), Rank: w.due.rank, Uses: w.files.add, Writes: written(run)}
	return cmp.Or(w.session.Run(runCtx, run.Request, fresh), context.Cause(runCtx))
}

// written are the real paths of a run's reports and logs.
func written(run command.Run) (paths []string) {
	if settled, _ := run.Settled(""); settled.Workers.LogDir != "" {
		paths = append(paths, output.Resolve(settled.Workers.LogDir))
	}
	for _, file := range run.Outputs.Files() {
		paths = append(paths, file.Path)
	}
	return paths
}

// runProvisional gives nil if a fresh run would be as quick.
func (w *watcher) runProvisional(ctx context.Context, run command.Run) (*report, error) {
	r, err := w.newReport(ctx, run)
	if err != nil {
		return nil, err
	}
	run.Round = &session.Round{IsProvisional: true, Choose: w.due.chooseProvisional, Rank: w.due.rank, Focus: w.due.focus, Uses: w.files.add, Writes: written(run)}
	err = w.session.Run(ctx, run.Request, r)
	if notHot := new(session.NotHotError); errors.As(err, &notHot) {
		if notHot.Reason != "" {
			w.screen.note("Using a fresh process: " + notHot.Reason + ".")
		}
		return nil, nil
	}
	if r.isComplete {
		w.due.noteRun(r.outcomes())
	}
	return r, errors.Join(err, ctx.Err())
}

// request reads the settings again, since they may be what has changed.
func (w *watcher) request(isFirst bool) (command.Run, error) {
	w.returnToFolder()
	run, host := w.options, *w.host
	host.Given = maps.Collect(maps.All(host.Given))
	// Otherwise nothing would be selected once they pass.
	if !isFirst {
		run.Selection.Failed = false
		delete(host.Given, "failed")
	}
	if w.nameFilter != "" {
		run.Selection.Name, host.Given["name"] = []string{w.nameFilter}, true
	}
	if run.Running.Seed == "" {
		run.Running.Seed = w.seed
	}
	w.files.add(run.SearchedPaths()...)
	err := run.TakeSettings(&host)
	if file := run.Settings.File; file != nil {
		w.files.add(file.Path)
	}
	if err := cmp.Or(err, run.CheckOutputs()); err != nil {
		return run, err
	}
	run.CoverIfReported()
	w.outputs = run.Outputs.Options
	w.files.ignore(written(run))
	return run, nil
}

func (w *watcher) returnToFolder() {
	if _, err := os.Getwd(); err != nil {
		_ = os.Chdir(w.folder)
	}
}

func (w *watcher) newReport(ctx context.Context, run command.Run) (*report, error) {
	w.returnToFolder()
	r := &report{ctx: ctx, screen: w.screen, onClose: func() {}}
	for audience, reporter := range map[output.Audience]**output.Reporter{output.People: &r.people, output.Programs: &r.programs, output.Files: &r.files} {
		all, err := run.Outputs.Open(w.host.Console, w.host.Terminal(), run.Selection.Timings)
		if err != nil {
			return nil, err
		}
		*reporter = all.Only(audience)
	}
	return r, nil
}
