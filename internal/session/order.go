package session

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/suite"
)

// OrderOptions change which items run before which.
type OrderOptions struct {
	Shuffle bool `name:"shuffle" input:"" workflow:"" help:"Start items in an order that the seed decides."`

	After []string `name:"after" setting:"-" sep:"none" placeholder:"FILE::NAME" help:"First run this item, or FILE:LINE, in the same process, without reporting it. Repeat it for several, in order."`

	SameOrder bool `name:"same-order" setting:"-" help:"Run each item that failed in the last failing run after the items that came before it in its process."`
}

// step is a job in a sequence, which is what one process is to run.
type step struct {
	job        *suite.Job
	isReported bool
}

// startOrder is the selected jobs in the order in which they should start.
func (p *planner) startOrder() []*suite.Job {
	jobs := p.scheduledOrder()
	if round := p.request.Round; round != nil && (round.IsProvisional || p.request.Schedule == "duration" && !p.request.Order.Shuffle) {
		return slices.SortedStableFunc(slices.Values(jobs), func(a, b *suite.Job) int { return cmp.Compare(round.Rank(a), round.Rank(b)) })
	}
	return jobs
}

func (p *planner) scheduledOrder() []*suite.Job {
	switch {
	case p.request.Order.Shuffle:
		return shuffled(p.Selected.Jobs, p.seed)
	case p.request.Schedule == "duration":
		return byDuration(p.Selected.Jobs, p.history())
	}
	return p.Selected.Jobs
}

// shuffled puts any two jobs in the same order whichever others are selected.
func shuffled(jobs []*suite.Job, runSeed int64) []*suite.Job {
	ranks := make(map[*suite.Job]int64, len(jobs))
	for _, job := range jobs {
		ranks[job] = seed.OfJob(runSeed, "order of "+job.ID)
	}
	return slices.SortedFunc(slices.Values(jobs), func(a, b *suite.Job) int { return cmp.Compare(ranks[a], ranks[b]) })
}

// byDuration takes a script that has never run for the longest job, which it usually is.
func byDuration(jobs []*suite.Job, past history.History) []*suite.Job {
	untimedScripts := map[string]bool{}
	for _, job := range jobs {
		if job.Script != nil && past[job.ID].Duration == 0 {
			untimedScripts[job.ID] = true
		}
	}
	return runner.ByDuration(jobs, func(id string) (time.Duration, bool) {
		if untimedScripts[id] {
			return math.MaxInt64, past[id].Failed
		}
		return past[id].Duration, past[id].Failed
	})
}

// findEarlierJobs looks up the places of --after.
func (p *planner) findEarlierJobs() error {
	for _, place := range p.afterPlaces {
		jobs, err := place.Jobs(p.Suite.Jobs)
		if err != nil {
			return fmt.Errorf("--after %w", err)
		}
		if jobs = slices.DeleteFunc(jobs, func(job *suite.Job) bool { return job.Script != nil }); len(jobs) == 0 {
			return fmt.Errorf("--after %s: there is no test item here, and a script shares its process with nothing", place.Given)
		}
		p.earlier = append(p.earlier, jobs...)
	}
	for _, earlier := range p.earlier {
		sharesProcess := func(job *suite.Job) bool { return job.Script == nil && job.Package == earlier.Package }
		if len(p.Selected.Jobs) > 0 && !slices.ContainsFunc(p.Selected.Jobs, sharesProcess) {
			return errors.New("--after: no item of " + earlier.Package.Name + " is selected, and only those could share a process with its items")
		}
	}
	return nil
}

// sequences takes out of jobs those that are to run on leg in a given order. The rest may run anywhere.
func (p *planner) sequences(jobs []*suite.Job, leg result.Leg) (sequences [][]step, rest []*suite.Job) {
	if p.request.Order.SameOrder {
		sequences, jobs = p.lastSequences(jobs, leg)
	}
	indexOf := map[*suite.Package]int{}
	for _, job := range jobs {
		at, started := indexOf[job.Package]
		if !started && job.Script == nil {
			if steps := p.earlierSteps(job.Package); steps != nil {
				at, started, indexOf[job.Package], sequences = len(sequences), true, len(sequences), append(sequences, steps)
			}
		}
		if started && job.Script == nil {
			sequences[at] = append(sequences[at], step{job, true})
		} else {
			rest = append(rest, job)
		}
	}
	return sequences, rest
}

func (p *planner) earlierSteps(pkg *suite.Package) (steps []step) {
	for _, job := range p.earlier {
		if job.Package == pkg {
			steps = append(steps, step{job: job})
		}
	}
	return steps
}

func (p *planner) jobsByID() map[string]*suite.Job {
	byID := make(map[string]*suite.Job, len(p.Suite.Jobs))
	for _, job := range p.Suite.Jobs {
		byID[job.ID] = job
	}
	return byID
}

func (p *planner) warn(text string) {
	p.Selected.Warnings = append(p.Selected.Warnings, result.Diagnostic{Message: text})
}
