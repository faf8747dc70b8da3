package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// A change in timing is one that reaches both thresholds.
const (
	timingMilliseconds = 100
	timingShare        = 0.10
)

// Changes is what differs from the baseline, on the legs that both runs had.
type Changes struct {
	// Label and URL are the baseline's.
	Label, URL     string
	ComparedLegs   int
	Added, Removed []ItemRef
	// NotRun test sets are absent where their script failed, so they may not have been reached.
	NotRun []ItemRef
	// Skipped items ran in the baseline on a leg that now skips them.
	Skipped []ItemRef
	// Slower and Faster have the greatest change first.
	Slower, Faster []Timing
	// CoverageBefore is nil unless the two runs' coverage can be compared.
	CoverageBefore *result.Lines
	// Caveat is a sentence on what was left out of the comparison.
	Caveat string
}

// Timing is an item's mean duration over legs, in milliseconds.
type Timing struct {
	Item        ItemRef
	Before, Now float64
}

func compare(now *view, then *alignedRun, coverage *result.CoverageSummary) *Changes {
	c := &Changes{Label: then.Label, URL: then.URL}
	sameFilter, sameLegs := true, len(now.legs) == len(then.legs)
	for leg, at := range then.match {
		sameLegs = sameLegs && at >= 0 && !now.legs[leg].Partial && !then.legs[at].Partial
		if at >= 0 {
			c.ComparedLegs++
			sameFilter = sameFilter && now.legs[leg].filter == then.legs[at].filter
		}
	}
	if c.ComparedLegs == 0 {
		return c
	}
	present := make(map[string]bool, len(now.result.Items))
	for i := range now.result.Items {
		item := &now.result.Items[i]
		identity := item.Identity(now.roots)
		present[identity] = true
		if before := then.items[identity]; before != nil {
			c.compareTiming(now, then, item, before)
			if then.newlySkipped(now, item, before) {
				c.Skipped = append(c.Skipped, now.itemRef(item))
			}
		} else if then.wouldHaveRun(now, item) {
			c.Added = append(c.Added, now.itemRef(item))
		}
	}
	slices.SortStableFunc(c.Slower, byChange)
	slices.SortStableFunc(c.Faster, byChange)
	if !sameFilter {
		c.Caveat = "The two runs' filters differ, so removed items and the change in coverage are left out."
		return c
	}
	c.findRemoved(now, then, present)
	if before := then.result.SummarizeCoverage(); before != nil && coverage != nil {
		// Coverage is summed over legs, and cannot be taken apart again.
		if sameLegs {
			c.CoverageBefore = &before.Lines
		} else {
			c.Caveat = "The two runs' legs differ, so the change in coverage is left out."
		}
	}
	return c
}

// wouldHaveRun is whether the earlier run would have had a result for item, had the item existed.
func (e *alignedRun) wouldHaveRun(now *view, item *result.Item) bool {
	return slices.ContainsFunc(item.Profiles, func(outcome result.Outcome) bool {
		leg := now.index[outcome.ProfileName]
		return e.covers(leg, now) && !e.mayHaveMissed(item, e.match[leg]) && !now.isStandIn(item, &outcome, e.view, e.match[leg])
	})
}

func (e *alignedRun) newlySkipped(now *view, item, before *result.Item) bool {
	for i := range item.Profiles {
		if outcome := &item.Profiles[i]; outcome.Status == result.Skipped {
			leg := now.index[outcome.ProfileName]
			if was := e.outcome(before, leg); was != nil && was.Status != result.Skipped && !now.legs[leg].Partial {
				return true
			}
		}
	}
	return false
}

// covers is whether the earlier run ran all that this one selects on the given leg. An item that it lacks there did not exist then.
func (e *alignedRun) covers(leg int, now *view) bool {
	if e.match[leg] < 0 {
		return false
	}
	then := e.legs[e.match[leg]]
	return !then.Partial && (then.filter == "" || then.filter == now.legs[leg].filter)
}

func (c *Changes) findRemoved(now *view, then *alignedRun, present map[string]bool) {
	for i := range then.result.Items {
		item := &then.result.Items[i]
		if present[item.Identity(then.roots)] {
			continue
		}
		removed, notRun := false, false
		for leg := range now.legs {
			switch was := then.outcome(item, leg); {
			case was == nil || now.legs[leg].Partial || then.isStandIn(item, was, now, leg):
			case now.mayHaveMissed(item, leg):
				notRun = notRun || !now.isFolded(item, leg)
			default:
				removed = true
			}
		}
		if removed {
			c.Removed = append(c.Removed, then.itemRef(item))
		} else if notRun {
			c.NotRun = append(c.NotRun, then.itemRef(item))
		}
	}
}

func (c *Changes) compareTiming(now *view, then *alignedRun, item, before *result.Item) {
	var timing Timing
	legs := 0.0
	for i := range item.Profiles {
		outcome := &item.Profiles[i]
		leg := now.index[outcome.ProfileName]
		was := then.outcome(before, leg)
		// A set around the one that ended the script passes with the tests that it had got to.
		if !timed(outcome) || !timed(was) ||
			now.wasCut(item, leg) && ranFewerTests(outcome, was) || then.wasCut(before, then.match[leg]) && ranFewerTests(was, outcome) {
			continue
		}
		timing.Before += *was.Duration
		timing.Now += *outcome.Duration
		legs++
	}
	if legs == 0 {
		return
	}
	timing.Before, timing.Now = timing.Before/legs, timing.Now/legs
	if change := math.Abs(timing.Now - timing.Before); change < timingMilliseconds || change < timingShare*timing.Before {
		return
	}
	timing.Item = now.itemRef(item)
	if timing.Now > timing.Before {
		c.Slower = append(c.Slower, timing)
	} else {
		c.Faster = append(c.Faster, timing)
	}
}

// timed is whether an outcome's duration is that of one whole run of its item.
func timed(outcome *result.Outcome) bool {
	return outcome != nil && outcome.Status == result.Passed && !outcome.Flaky && outcome.Repeats == nil && outcome.Duration != nil
}

func byChange(a, b Timing) int {
	return cmp.Compare(math.Abs(b.Now-b.Before), math.Abs(a.Now-a.Before))
}
