package runner

import (
	"slices"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/worker"
)

// What an attempt is given, and what is kept of that for a failure.

// attemptsMade counts those that have ended.
func (t *task) attemptsMade() int {
	return len(t.failures) + t.repeats.job.Runs
}

// seedOf is that of the task's running attempt, or of its next.
func (d *dispatcher) seedOf(t *task) int64 {
	return seed.After(d.plan.FirstSeed, t.attemptsMade())
}

// noteOrder adds a task to the order of the process that is about to run it. Attempts in a row are listed once.
func (d *dispatcher) noteOrder(t *task, process string) {
	order := d.orders[process]
	t.process, t.position = process, len(order)
	if len(order) == 0 || order[len(order)-1] != t.Job.ID {
		d.orders[process] = append(order, t.Job.ID)
	}
}

// attemptBy is attemptOf with the seed, and for a failure the circumstances, of the task's running attempt.
func (d *dispatcher) attemptBy(t *task, reply worker.Reply) result.Attempt {
	attempt, used := d.attemptOf(reply), d.seedOf(t)
	attempt.Seed = &used
	if attempt.Status.Failing() {
		attempt.Circumstances = d.circumstancesOf(t)
	}
	return attempt
}

func (d *dispatcher) circumstancesOf(t *task) *result.Circumstances {
	before := d.orders[t.process][max(t.position-result.MaxListed, 0):t.position]
	return &result.Circumstances{Flags: t.Flags, Upstream: t.Upstream, Process: t.process, Position: t.position, RanAfter: slices.Clip(before), Part: t.partKind()}
}
