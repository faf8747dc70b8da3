package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
)

// How the dispatcher gets workers and gives them up.

// reuseWorkers takes over the workers that the pool has kept for the queues' environments.
func (d *dispatcher) reuseWorkers() {
	environments := make([]pool.Environment, len(d.queues.all))
	for i, q := range d.queues.all {
		environments[i] = q.environment
	}
	needsFresh := d.plan.NeedsFresh || d.plan.Isolate || slices.ContainsFunc(d.plan.Tasks, func(t Task) bool { return t.Sequence > 0 })
	for i, group := range d.lease.Open(d.ctx, environments, needsFresh) {
		q := d.queues.all[i]
		q.environment, d.queues.byEnvironment[group.Environment] = group.Environment, q
		q.workers, q.ready, q.startWarnings = len(group.Workers), len(group.Workers) > 0, group.Warnings
		d.warn(group.Warnings...)
		if q.ready {
			d.fresh, q.cannotGrow = new(bool), d.plan.MakesDo
		}
	}
}

func (d *dispatcher) startWorker(q *queue) {
	name := d.lease.Reserve()
	ctx, cancel := context.WithCancel(d.ctx)
	q.starting[name] = cancel
	if !q.ready {
		d.beginWait(name, q.profile, "the environment of "+q.packageName+" to resolve, precompile and load", q.environment)
	}
	loadPackage := q.loadFailure == nil
	d.inBackground(func() any { return workerStarted{q, name, q.environment.Start(ctx, name, loadPackage)} })
}

func (d *dispatcher) onWorkerStarted(s workerStarted) {
	q := s.queue
	q.starting[s.name]()
	delete(q.starting, s.name)
	d.endWait(s.name)
	d.processOutput(s.name, q.profile, s.Output)
	d.warn(s.Warnings...)
	d.note(q.profile, s.Notes...)
	if s.Worker != nil {
		for _, warning := range s.Warnings {
			if !slices.Contains(q.startWarnings, warning) {
				q.startWarnings = append(q.startWarnings, warning)
			}
		}
		q.ready = true
		q.workers++
		d.lease.Put(&pool.Process{Worker: s.Worker, Name: s.name, Environment: q.environment})
		return
	}
	d.lease.Release()
	switch {
	case (s.Err != nil || s.Failure != nil) && q.hasProcesses():
		q.cannotGrow = true
		d.warn(result.Diagnostic{Message: "no more workers are added, since one could not start beside the others: " + whyNoWorker(s.Startup)})
	case s.SkipReason != "":
		for len(q.waiting) > 0 {
			d.skip(q.pop(), d.clean(s.SkipReason, maxMessageBytes))
		}
	case s.Err != nil:
		d.cancel(s.Err)
	case s.Failure != nil && s.OnlyLoadFailed:
		q.loadFailure = s.Failure
		d.failThoseThatCannotRun(q)
	case s.Failure != nil:
		for len(q.waiting) > 0 {
			d.failWithoutRunning(q.pop(), s.Failure)
		}
	}
}

func whyNoWorker(s pool.Startup) string {
	if s.Err != nil {
		return s.Err.Error()
	}
	var texts []string
	for _, message := range s.Failure.Messages {
		texts = append(texts, message.Message)
	}
	return strings.Join(texts, "\n")
}

func (d *dispatcher) stopWorker(process *pool.Process) {
	d.stopping++
	d.inBackground(func() any { return workerStopped{process, process.Stop(d.ctx)} })
}

func (d *dispatcher) stopIdleWorkers(q *queue) {
	belongs := func(process *pool.Process) bool { return process.Environment == q.environment }
	for process := d.lease.Take(belongs); process != nil; process = d.lease.Take(belongs) {
		d.stopWorker(process)
	}
}

func (d *dispatcher) onWorkerStopped(s workerStopped) {
	d.stopping--
	d.lease.Release()
	q := d.queues.of(s.process)
	q.workers--
	d.processOutput(s.process.Name, q.profile, s.process.TakeIdleOutput())
	d.warn(s.warnings...)
}

// finishBlockers finishes the queues that q waits for, as they run out of work.
func (d *dispatcher) finishBlockers(q *queue) {
	for earlier := q.blocker(); earlier != nil && len(q.waiting) > 0 && len(earlier.waiting) == 0; earlier = q.blocker() {
		d.stopIdleWorkers(earlier)
		if earlier.hasProcesses() {
			return
		}
		d.finishQueue(earlier)
	}
}

// shutDown is for when no task is left. It stops the workers that no later run can use.
func (d *dispatcher) shutDown() {
	for _, q := range d.queues.all {
		// After a failure to load, workers start without the package.
		if q.environment.Key() == "" || q.loadFailure != nil {
			d.stopIdleWorkers(q)
		}
		for _, cancel := range q.starting {
			cancel()
		}
	}
}

// finishQueue is for a queue whose workers are all idle. It leaves them to the pool or, if there is none,
// releases the environment and reports its coverage.
func (d *dispatcher) finishQueue(q *queue) {
	if q.finished {
		return
	}
	q.finished = true
	if q.workers > 0 {
		d.lease.Keep(q.environment, q.startWarnings)
		return
	}
	coverage, warnings := q.environment.Finish(d.ctx)
	d.warn(warnings...)
	if len(coverage) > 0 {
		d.emit(event.Event{Type: event.Coverage, Profile: q.profile, Coverage: coverage})
	}
}
