package runner

import (
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// Under --repeat a job makes many attempts, and it and each of its cases get one outcome that counts them.
// The attempts do not overlap: a job that ran beside itself could fail in ways that no real run does.

// repeatSums is what a task's attempts have given so far.
type repeatSums struct {
	job attemptSum
	// cases are in the order in which they first came.
	cases []*caseSum
	byID  map[string]*caseSum
}

// attemptSum sums up the attempts at a job or a case.
type attemptSum struct {
	result.Repeats
	// shown is the first attempt that failed, or else the last. counts are its tests.
	shown    result.Attempt
	counts   result.TestCounts
	duration *float64
}

type caseSum struct {
	event.Item
	attemptSum
}

func (r *attemptSum) add(attempt result.Attempt, counts result.TestCounts) {
	if r.Failed == 0 {
		r.shown, r.counts = attempt, counts
	}
	r.Runs, r.duration = r.Runs+1, addDurations(r.duration, attempt.Duration)
	if attempt.Status.Failing() {
		if r.Failed++; r.Failed <= result.MaxListed {
			r.FailedSeeds = append(r.FailedSeeds, *attempt.Seed)
		}
	}
}

func (r *attemptSum) outcome(profile string) *result.Outcome {
	outcome, sums := outcomeOf(profile, nil, r.shown, r.Runs), r.Repeats
	outcome.Duration, outcome.Repeats = r.duration, &sums
	return outcome
}

func (r *repeatSums) addCase(c *finishedCase) {
	sums := r.byID[c.ID]
	if sums == nil {
		if r.byID == nil {
			r.byID = map[string]*caseSum{}
		}
		sums = &caseSum{Item: c.Item}
		r.byID[c.ID], r.cases = sums, append(r.cases, sums)
	}
	sums.add(c.Attempt, c.counts)
}

// repeatOrFinish decides what follows an attempt under --repeat. One that was skipped or interrupted counts only if it failed.
func (d *dispatcher) repeatOrFinish(t *task, reply worker.Reply, attempt result.Attempt, failing bool) {
	ranWhole := reply.Status != result.Skipped && !reply.Interrupted
	if failing || ranWhole {
		for _, c := range t.cases.current.held {
			if c.Status != result.Skipped {
				t.repeats.addCase(c)
			}
		}
		if attempt.Status == result.Skipped {
			attempt.Status = result.Passed
		}
		t.repeats.job.add(attempt, reply.Counts)
	}
	switch {
	case t.repeats.job.Runs == 0:
		d.emitHeldCases(t)
		d.finishWithReply(t, reply, attempt)
	case ranWhole && t.repeats.job.Runs < d.plan.Repeat && reply.FailedSetup == "" && (!failing || !d.plan.FailFast):
		d.requeue(t)
	default:
		d.finishRepeats(t)
		d.noteFailedSetup(t.queue, reply)
	}
}

func (d *dispatcher) finishRepeats(t *task) {
	job := &t.repeats.job
	sumOfCases, worst, total := len(t.repeats.cases) > 0 && job.Failed == 0, result.Passed, result.TestCounts{}
	for _, c := range t.repeats.cases {
		outcome := c.outcome(t.Profile)
		outcome.Counts = &c.counts
		// An exception outside all sets is a case only in the runs that have it.
		if c.Failed > 0 {
			outcome.Repeats.Runs = job.Runs
		}
		d.emit(event.Event{
			Type: event.CaseFinished, Item: t.Job.ID, Profile: t.Profile, Case: &c.Item, Outcome: outcome, OutputFile: d.longOutputs.save(c.shown, ""),
		})
		worst = worse(worst, c.shown.Status)
		total.Add(c.counts)
	}
	outcome := job.outcome(t.Profile)
	t.counts, t.logFile = job.counts, ""
	if sumOfCases {
		if outcome.Output != nil {
			d.processOutput(t.process, t.Profile, *outcome.Output)
		}
		outcome.Status, outcome.Output, outcome.Repeats, t.counts = worst, nil, nil, total
	}
	d.finish(t, outcome, sumOfCases)
}
