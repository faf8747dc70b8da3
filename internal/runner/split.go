package runner

import (
	"context"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// An attempt at a split script is several processes. The task itself gets the first. For each further one a helper waits in its queue.

// splitRun is a task's split, with the attempt in progress.
type splitRun struct {
	*part.Split
	// walkers are the processes that are running it. There are none between attempts.
	walkers []*walker
	started time.Time
	// failure is that of a process which did not get as far as the script.
	failure *worker.Reply
}

// walker is a process that runs a part of a script.
type walker struct {
	task *task
	name string
	walk *part.Walk
	// shared is nil unless the script is split.
	shared *part.Process
	cancel context.CancelCauseFunc
	// isNeedless says that it has been cancelled, and that nothing it says counts.
	isNeedless bool
	hasAsked   bool
	background background
}

// The messages by which a walker's goroutine reaches the split.
type (
	setReached struct {
		*walker
		set    part.Reached
		answer chan<- claim
	}
	setLeft struct{ *walker }
	claim   struct {
		group  int
		isLeaf bool
	}
)

// Claim waits for the dispatcher's answer.
func (w *walker) Claim(set part.Reached) (group int, isLeaf bool) {
	answer := make(chan claim, 1)
	w.background.send(setReached{w, set, answer})
	given := <-answer
	return given.group, given.isLeaf
}

// Leave tells the dispatcher.
func (w *walker) Leave() {
	w.background.send(setLeft{w})
}

// newWalker returns the context that the process is to run in too.
func (d *dispatcher) newWalker(t *task, process *pool.Process) (*walker, context.Context) {
	w := &walker{task: t, name: process.Name, background: d.background}
	if t.Sharing == nil {
		w.walk = part.NewWalk(t.Choice, nil)
		return w, d.ctx
	}
	ctx, cancel := context.WithCancelCause(d.ctx)
	w.walk, w.shared, w.cancel = part.NewWalk(t.Choice, w), t.part.split.Join(), cancel
	t.part.split.walkers = append(t.part.split.walkers, w)
	return w, ctx
}

// beginSplit starts an attempt. A retry that runs only the sets which failed keeps the other cases of the last.
func (d *dispatcher) beginSplit(t *task, last attemptCases) {
	s := t.part.split
	if s == nil || d.plan.Repeat > 0 || !s.CanRetry() {
		s = &splitRun{Split: part.NewSplit(t.Choice, *t.Sharing, d.plan.workerCount(), time.Now)}
		t.part.split = s
	} else {
		t.cases.current.keep(t.Job.ID, last, s.Retry())
	}
	s.started, s.failure = time.Now(), nil
	d.splits = append(d.splits, t)
}

func (d *dispatcher) onSetReached(m setReached) {
	var given claim
	if !m.isNeedless {
		given.group, given.isLeaf = m.shared.Claim(m.set)
	}
	m.answer <- given
	if !m.hasAsked {
		m.hasAsked = true
		d.adjustSplit(m.task)
	}
}

func (d *dispatcher) onSharedCase(w *walker, c worker.Case) {
	if w.isNeedless {
		return
	}
	shared, isPassedOn := w.shared.Finished(c)
	if isPassedOn {
		w.task.process = w.name
		d.onCaseFinished(w.task, shared.Case, shared.Label)
	}
	if c.Status.Failing() && d.plan.FailFast {
		w.task.part.split.Stop()
	}
}

func (d *dispatcher) onSharedWithdrawn(w *walker, key int) {
	if w.isNeedless {
		return
	}
	if shared, wasPassedOn := w.shared.Withdrawn(key); wasPassedOn {
		d.onCaseWithdrawn(w.task, shared)
	}
}

func (d *dispatcher) onWalkerEnded(w *walker, reply worker.Reply) {
	t, s := w.task, w.task.part.split
	w.cancel(nil)
	s.walkers = slices.DeleteFunc(s.walkers, func(other *walker) bool { return other == w })
	w.shared.End(w.isNeedless || reply.Interrupted || reply.Status.Failing())
	if !w.isNeedless {
		d.warn(reply.Warnings...)
		d.processOutput(w.name, t.Profile, reply.Output)
		if reply.Status.Failing() {
			s.fail(&reply)
		}
	}
	d.adjustSplit(t)
}

func (s *splitRun) fail(failure *worker.Reply) {
	s.failure = failure
	s.Stop()
}

// adjustSplit queues or drops helpers, cancels the processes that are not needed, and ends the attempt once none is left.
// A script has a queue of its own.
func (d *dispatcher) adjustSplit(t *task) {
	s, q := t.part.split, t.queue
	wanted := s.Wanted()
	if d.skipReason != "" || d.ctx.Err() != nil {
		wanted = 0
	}
	for q.waiting = q.waiting[:min(len(q.waiting), wanted)]; len(q.waiting) < wanted; {
		q.waiting = append(q.waiting, &task{Task: t.Task, queue: q, rank: t.rank, helps: t})
	}
	needless := s.Needless()
	for _, w := range s.walkers {
		if slices.Contains(needless, w.shared) {
			w.isNeedless = true
			w.cancel(worker.ErrNotNeeded)
		}
	}
	if len(s.walkers) == 0 && wanted == 0 {
		d.endSplit(t)
	}
}

func (d *dispatcher) endSplit(t *task) {
	s := t.part.split
	d.splits = slices.DeleteFunc(d.splits, func(other *task) bool { return other == t })
	t.part.ending = s.End()
	for _, c := range t.part.ending.Cases {
		d.onCaseFinished(t, c.Case, c.Label)
	}
	reply := worker.Reply{Status: result.Passed, Duration: time.Since(s.started), Messages: t.part.ending.Problems}
	switch {
	case s.failure != nil:
		reply.Status, reply.Messages = result.Errored, slices.Concat(s.failure.Messages, reply.Messages)
	case len(reply.Messages) > 0:
		reply.Status = result.Errored
	case d.ctx.Err() != nil && t.part.ending.IsCutShort:
		reply.Status, reply.Interrupted = result.Skipped, true
	case !t.part.ending.IsCutShort || t.cases.current.failure() != "":
	case d.skipReason != "":
		reply.Status, reply.Messages = result.Skipped, []result.Message{t.message(d.skipReason)}
	default:
		reply.Status, reply.Messages = result.Errored, []result.Message{t.message("--failfast stopped the script at a failure that it then discarded, so some test sets did not run")}
	}
	d.retryOrFinish(t, reply, false)
}
