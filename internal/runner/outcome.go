package runner

import (
	"fmt"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// How a task ends, or goes back into the queue. Every path that ends one leads to finish.

// admit queues a task, unless its outcome is plain without a worker.
func (d *dispatcher) admit(t *task) {
	if d.halted != "" {
		d.skip(t, d.halted)
		return
	}
	if t.Item.Skip.Text == "true" {
		d.skip(t, "skip=true")
		return
	}
	for _, name := range t.Item.Setups {
		if t.Item.Package.Setups[name] == nil {
			text := fmt.Sprintf("The setup %s does not exist: %s has no @testmodule, @testsnippet or @testsetup of that name", name, t.Item.Package.Name)
			d.refuse(t, &worker.Reply{Messages: []result.Message{t.message(text)}})
			return
		}
	}
	l := d.queue.laneOf(t.Job)
	l.waiting = append(l.waiting, t)
}

// settle decides what follows an attempt.
func (d *dispatcher) settle(t *task, reply worker.Reply, workerProven bool) {
	l := d.queue.laneOf(t.Job)
	d.warn(reply.Warnings...)
	attempt := d.attemptOf(reply)
	switch {
	// A new worker that dies like this would do so for ever, so then it counts against the item.
	case reply.NotStarted && workerProven:
		d.warn(reply.AsWarning())
		d.requeue(l, t)
	case reply.Interrupted && !reply.Status.Failing():
		if len(t.failures) > 0 {
			d.skip(t, reasonInterrupted)
			return
		}
		attempt.Messages = []result.Message{t.message(reasonInterrupted)}
		d.finish(t, attempt, 1, nil)
	case reply.Status.Failing() && len(t.failures) < max(t.Item.Retries, d.plan.Retries) && d.halted == "" && !reply.Interrupted:
		t.failures = append(t.failures, attempt)
		d.emit(event.Event{Type: event.AttemptFailed, Item: t.Item.ID, Profile: t.Profile, Attempt: len(t.failures), Failure: &attempt,
			OutputFile: d.longOutputs.save(attempt, t.logFile)})
		d.requeue(l, t)
	case reply.Status == result.Skipped && len(t.failures) > 0:
		d.skip(t, "")
	case reply.Status == result.Skipped:
		d.finish(t, attempt, 0, nil)
	default:
		d.finish(t, attempt, len(t.failures)+1, reply.Perf)
		if reply.FailedSetup != "" {
			l.setupFailures[reply.FailedSetup] = &reply
			d.refuseKnownFailures(l)
		}
	}
}

func (d *dispatcher) requeue(l *lane, t *task) {
	if failure := l.knownFailure(t); failure != nil {
		d.refuse(t, failure)
		return
	}
	l.pushFront(t)
}

func (d *dispatcher) refuseKnownFailures(l *lane) {
	var unaffected []*task
	for _, t := range l.waiting {
		if failure := l.knownFailure(t); failure != nil {
			d.refuse(t, failure)
		} else {
			unaffected = append(unaffected, t)
		}
	}
	l.waiting = unaffected
}

// refuse ends a task that cannot run. Only the first task that a failure is given to carries its output.
func (d *dispatcher) refuse(t *task, failure *worker.Reply) {
	attempt := d.attemptOf(*failure)
	attempt.Status, attempt.Duration = result.Errored, nil
	failure.Output = ""
	d.finish(t, attempt, len(t.failures), nil)
}

// skip ends a task that will not be tried again. One that has failed stays failed.
func (d *dispatcher) skip(t *task, reason string) {
	if attempts := len(t.failures); attempts > 0 {
		last := t.failures[attempts-1]
		t.failures = t.failures[:attempts-1]
		d.finish(t, last, attempts, nil)
		return
	}
	d.finish(t, result.Attempt{Status: result.Skipped, Messages: []result.Message{t.message(reason)}}, 0, nil)
}

func (d *dispatcher) finish(t *task, last result.Attempt, attempts int, perf *result.Perf) {
	outcome := &result.Outcome{
		ProfileName: t.Profile, Status: last.Status, Duration: last.Duration, Messages: last.Messages, Output: last.Output,
		Perf: perf, Attempts: attempts, Flaky: last.Status == result.Passed && len(t.failures) > 0, EarlierAttempts: t.failures,
	}
	for _, earlier := range t.failures {
		outcome.Duration = addDurations(outcome.Duration, earlier.Duration)
	}
	d.emit(event.Event{Type: event.ItemFinished, Item: t.Item.ID, Profile: t.Profile, Outcome: outcome, OutputFile: d.longOutputs.save(last, t.logFile)})
	if outcome.Status.Failing() && d.plan.FailFast && d.halted == "" {
		d.halted = reasonFailFast
	}
}

func addDurations(a, b *float64) *float64 {
	if a == nil {
		return b
	}
	sum := *a
	if b != nil {
		sum += *b
	}
	return &sum
}

func (t *task) message(text string) result.Message {
	return result.Message{Message: text, URI: result.FileURI(t.Item.File), Line: t.Item.Line, Column: 1}
}
