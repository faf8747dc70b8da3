package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// loadLastFailures also searches the files of the items that ran before those, which may be outside the paths.
func (p *planner) loadLastFailures(ctx context.Context) error {
	if p.lastFailures = history.LastFailures(p.cacheDir, p.historyKey()); p.lastFailures == nil {
		return nil
	}
	found, missing := p.jobsByID(), map[string]bool{}
	seen := map[string]int{}
	for _, item := range p.lastFailures.Items {
		for _, failure := range item.Profiles {
			process, at := placeInOrder(p.lastFailures, &failure, item.ID)
			for ; found[item.ID] != nil && seen[process] < at; seen[process]++ {
				if id := p.lastFailures.ProcessOrders[process][seen[process]]; found[id] == nil {
					missing[filepath.Join(found[item.ID].Package.Dir, result.PathInID(id))] = true
				}
			}
		}
	}
	before := len(p.searched)
	for file := range missing {
		if paths.IsRegularFile(file) {
			p.searched = append(p.searched, file)
		}
	}
	if len(p.searched) == before {
		return nil
	}
	return p.session.search(ctx, p.request.Query, p.Listing)
}

// lastSequences has a sequence for each process of the last failing run in which one of jobs failed, up to the last of those.
func (p *planner) lastSequences(jobs []*suite.Job, leg result.Leg) (sequences [][]step, rest []*suite.Job) {
	last := p.lastFailures
	if last == nil {
		p.warn("--same-order: no failing run of this checkout is on record")
		return nil, jobs
	}
	failures := map[string]*result.Outcome{}
	for i := range last.Items {
		failures[last.Items[i].ID] = failureOn(&last.Items[i], last.Legs, leg)
	}
	var processes []string
	reportedAt := map[string]map[int]bool{}
	for _, job := range jobs {
		process, at := placeInOrder(last, failures[job.ID], job.ID)
		if at < 0 && job.Script == nil && p.request.Selection.Failed {
			p.warn(fmt.Sprintf("--same-order: the last failing run has no order for %q", job.Name))
		}
		if at < 0 || job.Script != nil {
			rest = append(rest, job)
			continue
		}
		if reportedAt[process] == nil {
			processes, reportedAt[process] = append(processes, process), map[int]bool{}
		}
		reportedAt[process][at] = true
	}
	byID := p.jobsByID()
	for _, process := range processes {
		var steps []step
		for at, left := 0, len(reportedAt[process]); left > 0; at++ {
			id, isReported := last.ProcessOrders[process][at], reportedAt[process][at]
			if isReported {
				left--
			}
			if job := byID[id]; job != nil {
				steps = append(steps, step{job, isReported})
			} else {
				p.warn(fmt.Sprintf("--same-order: the earlier item %q was not found, and is left out", result.NameInID(id)))
			}
		}
		sequences = append(sequences, steps)
	}
	return sequences, rest
}

// failureOn is an item's failure on the same Julia as leg's, or else its first.
func failureOn(item *result.Item, legs []result.Leg, leg result.Leg) *result.Outcome {
	for _, earlier := range legs {
		at := slices.IndexFunc(item.Profiles, func(o result.Outcome) bool { return o.ProfileName == earlier.Name })
		if at >= 0 && earlier.JuliaVersion == leg.JuliaVersion && earlier.Arch == leg.Arch {
			return &item.Profiles[at]
		}
	}
	if len(item.Profiles) == 0 {
		return nil
	}
	return &item.Profiles[0]
}

// placeInOrder is the entry of a job's failure in the order of its process, or -1. A job that followed itself has the entry before its position.
func placeInOrder(r *result.Result, failure *result.Outcome, id string) (process string, at int) {
	if failure == nil || failure.Circumstances == nil {
		return "", -1
	}
	order := r.ProcessOrders[failure.Process]
	for _, at := range []int{failure.Position, failure.Position - 1} {
		if at >= 0 && at < len(order) && order[at] == id {
			return failure.Process, at
		}
	}
	return "", -1
}
