package runner

import (
	"slices"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/suite"
)

// What the simulation checks of seeds, repeats and sequences.

// fakeAttempt is what a worker really did.
type fakeAttempt struct {
	seed       int64
	failed     bool
	notStarted bool
	// before has the jobs that the worker had run, with those in a row listed once.
	before []*suite.Job
}

func (w *world) noteAttempt(key attemptKey, attempt fakeAttempt) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.attempts[key] = append(w.attempts[key], attempt)
}

func (w *world) attemptsAt(task Task) []fakeAttempt {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.attempts[attemptKey{task.Job, task.Profile}]
}

// addSequences moves some items of each environment into sequences, each with unreported jobs among its own.
func (w *world) addSequences(plan *Plan) {
	var inSequences []Task
	for sequence := 1; sequence <= 4 && len(plan.Tasks) > 0; sequence++ {
		environment := plan.Tasks[0].Environment
		for range 1 + w.random(4) {
			at := slices.IndexFunc(plan.Tasks, func(t Task) bool { return t.Environment == environment && t.Job.Script == nil })
			if at < 0 {
				break
			}
			task := plan.Tasks[at]
			task.Sequence, plan.Tasks = sequence, slices.Delete(plan.Tasks, at, at+1)
			for range w.random(3) {
				earlier, job := task, *task.Job
				job.ID += string(rune('a' + len(inSequences)))
				earlier.Job, earlier.IsUnreported = &job, true
				inSequences = append(inSequences, earlier)
			}
			inSequences = append(inSequences, task)
		}
	}
	plan.Isolate, plan.Tasks = false, append(inSequences, plan.Tasks...)
}

// checkSequence holds if no worker ended on the way. Otherwise the rest of the sequence shares a new one with nothing else.
func (w *world) checkSequence(plan *Plan, task Task) {
	var allowed []*suite.Job
	for _, other := range plan.Tasks {
		if other.Sequence == task.Sequence {
			if allowed = append(allowed, other.Job); other.Job == task.Job {
				break
			}
		}
	}
	for _, attempt := range w.attemptsAt(task) {
		ran := slices.DeleteFunc(slices.Clone(allowed), func(job *suite.Job) bool {
			return w.attemptsAt(Task{Job: job, Profile: task.Profile}) == nil || job == task.Job && !slices.Contains(attempt.before, job)
		})
		if len(attempt.before) > len(ran) || !slices.Equal(attempt.before, ran[len(ran)-len(attempt.before):]) {
			w.t.Errorf("%s ran after %d jobs that do not lead up to it in its sequence", task.Job.ID, len(attempt.before))
		}
	}
}

// checkFailures compares the seed and the order that each failure reports with those of the real attempt.
func (w *world) checkFailures(task Task, outcomes map[string]*result.Outcome, finished event.Event) {
	for id, outcome := range outcomes {
		if outcome.Seed == nil {
			w.t.Errorf("%s has no seed", id)
			continue
		}
		if outcome.Circumstances == nil || outcome.Process == "" {
			continue
		}
		isReal := func(attempt fakeAttempt) bool {
			sameID := func(job *suite.Job, id string) bool { return job.ID == id }
			// A kept worker has run the jobs of other runs before these.
			recent := attempt.before[max(len(attempt.before)-outcome.Position, 0):]
			return attempt.failed && attempt.seed == *outcome.Seed && slices.EqualFunc(recent, outcome.RanAfter, sameID)
		}
		if !slices.ContainsFunc(w.attemptsAt(task), isReal) || !slices.Equal(finished.ProcessOrders[outcome.Process][:outcome.Position], outcome.RanAfter) {
			w.t.Errorf("no attempt at %s failed with seed %d after %v", id, *outcome.Seed, outcome.RanAfter)
		}
	}
}

func (w *world) checkRepeats(plan *Plan, task Task, outcome *result.Outcome, wasCutShort bool) {
	attempts := slices.DeleteFunc(slices.Clone(w.attemptsAt(task)), func(a fakeAttempt) bool { return a.notStarted })
	var failedSeeds []int64
	for _, attempt := range attempts {
		if attempt.failed {
			failedSeeds = append(failedSeeds, attempt.seed)
		}
	}
	if len(failedSeeds) > 0 && !outcome.Status.Failing() || plan.FailFast && len(failedSeeds) > 1 || len(attempts) > plan.Repeat {
		w.t.Errorf("%s is %s after %d attempts, of which %d failed", task.Job.ID, outcome.Status, len(attempts), len(failedSeeds))
	}
	// The other attempts that count are those which could not start.
	if sums := outcome.Repeats; sums != nil && task.Job.Script == nil && len(attempts) == plan.Repeat && !wasCutShort && sums.Runs == plan.Repeat {
		if sums.Failed != len(failedSeeds) || !slices.Equal(sums.FailedSeeds, failedSeeds) {
			w.t.Errorf("%s has %+v, but failed with the seeds %v", task.Job.ID, sums, failedSeeds)
		}
		for i, attempt := range attempts {
			if sums.Failed == 0 && i > 0 && !plan.Isolate && len(attempts) == len(w.attemptsAt(task)) && !slices.Contains(attempt.before, task.Job) {
				w.t.Errorf("attempt %d at %s moved to another process", i, task.Job.ID)
			}
			if attempt.seed != seed.After(plan.FirstSeed, i) {
				w.t.Errorf("attempt %d at %s had the seed %d", i, task.Job.ID, attempt.seed)
			}
		}
	}
}
