package runner

import (
	"fmt"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// How a task ends, or goes back into its queue. Every path that ends one leads to finish.

// enqueue queues a task, unless its outcome is known without a worker.
func (d *dispatcher) enqueue(t *task) {
	if d.skipReason != "" {
		d.skip(t, d.skipReason)
		return
	}
	if t.Job.Skip.Text == "true" {
		d.skip(t, "skip=true")
		return
	}
	for _, name := range t.Job.Setups {
		if t.Job.Package.Setups[name] == nil {
			text := fmt.Sprintf("The setup %s does not exist: %s has no @testmodule, @testsnippet or @testsetup of that name", name, t.Job.Package.Name)
			d.failWithoutRunning(t, &worker.Reply{Messages: []result.Message{t.message(text)}})
			return
		}
	}
	d.queues.add(t)
}

func (d *dispatcher) hasRetries(t *task) bool {
	return len(t.failures) < max(t.Job.Retries, d.plan.Retries)
}

// retryOrFinish decides what follows an attempt.
func (d *dispatcher) retryOrFinish(t *task, reply worker.Reply, workerWasUsed bool) {
	if t.Choice != nil {
		reply = d.judgePart(t, reply)
	}
	d.warn(reply.Warnings...)
	attempt := d.attemptBy(t, reply)
	t.counts = reply.Counts
	failing := reply.Status.Failing() || t.cases.current.failure() != ""
	switch {
	// A new worker that dies like this would do so for ever, so then it counts against the job.
	case reply.NotStarted && workerWasUsed && t.cases.current.count == 0:
		d.warn(reply.NotStartedWarning())
		d.requeue(t)
	case d.plan.Repeat > 0:
		d.repeatOrFinish(t, reply, attempt, failing)
	// Once the processes of a split have parted, no retry could show that its results add up.
	case failing && d.hasRetries(t) && d.skipReason == "" && !reply.Interrupted && len(t.part.ending.Problems) == 0:
		attempt = t.cases.recordFailure(attempt)
		attempt.Circumstances = d.circumstancesOf(t)
		t.failures = append(t.failures, attempt)
		d.emit(event.Event{Type: event.AttemptFailed, Item: t.Job.ID, Profile: t.Profile, Attempt: len(t.failures), Failure: &attempt,
			OutputFile: d.longOutputs.save(attempt, t.logFile)})
		d.requeue(t)
	default:
		d.emitHeldCases(t)
		d.finishWithReply(t, reply, attempt)
	}
}

// finishWithReply ends a task whose attempt will not be retried.
func (d *dispatcher) finishWithReply(t *task, reply worker.Reply, attempt result.Attempt) {
	switch {
	// Whatever ended the job, it has failed if one of its cases has.
	case !reply.Status.Failing() && t.cases.current.failure() != "":
		attempt.Status = t.cases.current.failure()
		d.finishAsSumOfCases(t, attempt, reply.Perf)
	case reply.Status == result.Passed && (t.cases.carryEarlierFailures() || t.part.ending.IsIdle && len(t.failures) == 0):
		d.finishAsSumOfCases(t, attempt, reply.Perf)
	case reply.Interrupted && !reply.Status.Failing():
		if len(t.failures) > 0 {
			d.skip(t, reasonInterrupted)
			return
		}
		attempt.Messages = []result.Message{t.message(reasonInterrupted)}
		d.finish(t, t.outcome(attempt, 1), false)
	case reply.Status == result.Skipped && len(t.failures) > 0:
		d.skip(t, "")
	case reply.Status == result.Skipped:
		d.finish(t, t.outcome(attempt, 0), false)
	default:
		outcome := t.outcome(attempt, len(t.failures)+1)
		outcome.Perf = reply.Perf
		d.finish(t, outcome, false)
		d.noteFailedSetup(t.queue, reply)
	}
}

func (d *dispatcher) noteFailedSetup(q *queue, reply worker.Reply) {
	if reply.FailedSetup != "" {
		q.setupFailures[reply.FailedSetup] = &reply
		d.failThoseThatCannotRun(q)
	}
}

// finishAsSumOfCases ends a task whose outcome is fully described by its cases, so the job is not listed itself.
func (d *dispatcher) finishAsSumOfCases(t *task, last result.Attempt, perf *result.Perf) {
	if last.Output != nil {
		d.processOutput(t.process, t.Profile, *last.Output)
	}
	outcome := t.outcome(result.Attempt{Status: last.Status, Duration: last.Duration, Seed: last.Seed}, len(t.failures)+1)
	outcome.Perf, t.counts = perf, t.cases.current.counts
	d.finish(t, outcome, true)
}

func (d *dispatcher) requeue(t *task) {
	if failure := t.queue.knownFailure(t); failure != nil {
		d.failWithoutRunning(t, failure)
		return
	}
	t.queue.pushFront(t)
}

func (d *dispatcher) failThoseThatCannotRun(q *queue) {
	var unaffected []*task
	for len(q.waiting) > 0 {
		t := q.pop()
		if failure := q.knownFailure(t); failure != nil {
			d.failWithoutRunning(t, failure)
		} else {
			unaffected = append(unaffected, t)
		}
	}
	q.waiting = unaffected
}

// failWithoutRunning ends a task that cannot run. Only the first task that a failure is given to carries its output.
func (d *dispatcher) failWithoutRunning(t *task, failure *worker.Reply) {
	if t.helps != nil {
		t.helps.part.split.fail(failure)
		d.adjustSplit(t.helps)
		return
	}
	errored := *failure
	errored.Status, errored.Duration, t.process, t.position = result.Errored, 0, "", 0
	attempt := d.attemptBy(t, errored)
	if !t.IsUnreported {
		failure.Output = ""
	}
	if t.repeats.job.Runs > 0 {
		t.repeats.job.add(attempt, result.TestCounts{})
		d.finishRepeats(t)
		return
	}
	d.finish(t, t.outcome(attempt, len(t.failures)), false)
}

// skip ends a task that will not be tried again. One that has failed stays failed.
func (d *dispatcher) skip(t *task, reason string) {
	if t.helps != nil {
		d.adjustSplit(t.helps)
		return
	}
	if t.repeats.job.Runs > 0 {
		d.finishRepeats(t)
		return
	}
	last, attempts := result.Attempt{Status: result.Skipped, Messages: []result.Message{t.message(reason)}, Seed: &d.plan.FirstSeed}, len(t.failures)
	if attempts > 0 {
		last, t.failures = t.failures[attempts-1], t.failures[:attempts-1]
	}
	d.finish(t, t.outcome(last, attempts), false)
}

func (d *dispatcher) finish(t *task, outcome *result.Outcome, sumOfCases bool) {
	if d.passTurn(t); t.IsUnreported {
		return
	}
	if outcome.Counts = &t.counts; t.part.hasRun {
		d.finishPart(t, outcome)
	}
	d.emit(event.Event{
		Type: event.ItemFinished, Item: t.Job.ID, Profile: t.Profile, Outcome: outcome, SumOfCases: sumOfCases,
		OutputFile: d.longOutputs.save(result.Attempt{Status: outcome.Status, Output: outcome.Output}, t.logFile),
	})
	if outcome.Status.Failing() && d.plan.FailFast && d.skipReason == "" {
		d.skipReason = reasonFailFast
	}
}

func (t *task) outcome(last result.Attempt, attempts int) *result.Outcome {
	return outcomeOf(t.Profile, t.failures, last, attempts)
}

func outcomeOf(profile string, failures []result.Attempt, last result.Attempt, attempts int) *result.Outcome {
	outcome := &result.Outcome{
		ProfileName: profile, Status: last.Status, Duration: last.Duration, Messages: last.Messages, Output: last.Output,
		Attempts: attempts, Flaky: last.Status == result.Passed && len(failures) > 0, EarlierAttempts: failures,
		Seed: last.Seed, Circumstances: last.Circumstances,
	}
	if outcome.Flaky {
		outcome.Seed, outcome.Circumstances = failures[len(failures)-1].Seed, failures[len(failures)-1].Circumstances
	}
	for _, earlier := range failures {
		outcome.Duration = addDurations(outcome.Duration, earlier.Duration)
	}
	return outcome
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
	return result.Message{Message: text, URI: result.FileURI(t.Job.File), Line: t.Job.Line, Column: 1}
}
