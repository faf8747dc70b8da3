package report

import (
	"slices"
	"sync"

	"github.com/jlci/jlci/internal/result"
)

// Baseline is an earlier run.
type Baseline struct {
	// Result is merged.
	Result *result.Result
	// Branch is the branch that it ran on, if that is known.
	Branch string
	// Label names it in a few words, such as "run 1234" or a path, and URL is its page, if it has one.
	Label string
	URL   string
}

// Age says whether the base branch has a failure too. Failures are listed in this order.
type Age int

// The ages.
const (
	// New failures are not on the base branch.
	New Age = iota
	// PartlyNew failures are on the base branch, but reach more items or legs here.
	PartlyNew
	// Unknown is for a failure that there is nothing to compare with.
	Unknown
	// Old failures are on the base branch too.
	Old
)

// alignedRun is an earlier run, with its legs matched to those of this one.
type alignedRun struct {
	*view
	*Baseline
	// match has, for each leg of this run, the position of the same leg in the earlier one, or -1.
	match []int
	items map[string]*result.Item
}

func alignBaseline(baseline *Baseline, now *view) *alignedRun {
	if baseline == nil || baseline.Result == nil {
		return nil
	}
	merged := baseline.Result
	// The baseline is judged only to learn which of its legs were incomplete. That does not affect this run's verdict.
	e := &alignedRun{view: newView(merged, result.Judge(merged, result.Policy{})), Baseline: baseline, items: map[string]*result.Item{}}
	for i := range merged.Items {
		e.items[merged.Items[i].Identity(e.roots)] = &merged.Items[i]
	}
	for _, leg := range now.legs {
		e.match = append(e.match, matchLeg(leg, now.legs, e.legs))
	}
	return e
}

// matchLeg finds a leg by Julia minor, architecture, OS and variant. Names decide among several such, and where those are not known.
func matchLeg(leg LegSummary, siblings, candidates []LegSummary) int {
	if leg.Missing {
		return -1
	}
	alike := func(other LegSummary) bool {
		return !other.Missing && other.minor == leg.minor && other.Arch == leg.Arch && other.OS == leg.OS && other.variant == leg.variant
	}
	used := func(other LegSummary) bool {
		return slices.ContainsFunc(siblings, func(sibling LegSummary) bool { return sibling.Name == other.Name && sibling.minor == other.minor })
	}
	if at := slices.IndexFunc(candidates, func(other LegSummary) bool { return other.Name == leg.Name && !other.Missing }); at >= 0 {
		if other := candidates[at]; alike(other) || leg.minor == "" || other.minor == "" {
			return at
		}
	}
	// One of the two runs may have qualified this profile's name with each Julia.
	for _, fits := range []func(LegSummary) bool{
		func(other LegSummary) bool { return alike(other) && other.Julia == leg.Julia },
		func(other LegSummary) bool { return alike(other) && !used(other) },
		func(other LegSummary) bool { return !other.Missing && other.minor == "" },
	} {
		if at := slices.IndexFunc(candidates, func(other LegSummary) bool { return other.profile == leg.profile && fits(other) }); at >= 0 {
			return at
		}
	}
	if leg.minor == "" {
		return -1
	}
	return slices.IndexFunc(candidates, func(other LegSummary) bool { return alike(other) && !used(other) })
}

// outcome is the earlier result of an item on what is now the given leg, or nil.
func (e *alignedRun) outcome(item *result.Item, leg int) *result.Outcome {
	if item == nil || e.match[leg] < 0 {
		return nil
	}
	return item.On(e.legs[e.match[leg]].Name)
}

// history knows which failures the base branch has. Its runs are in order, the newest first.
type history struct {
	now  *view
	runs []*alignedRun
	// failures caches the signatures of the failures in each earlier outcome.
	failures map[*result.Outcome]map[string]bool
}

func newHistory(now *view, runs ...*alignedRun) *history {
	runs = slices.DeleteFunc(runs, func(run *alignedRun) bool { return run == nil })
	return &history{now, runs, map[*result.Outcome]map[string]bool{}}
}

// age goes by the newest run that ran the item on that leg, or would have. An item that failed there in another way has a new failure here.
func (h *history) age(identity string, leg int, o occurrence) Age {
	for _, run := range h.runs {
		item := run.items[identity]
		switch outcome := run.outcome(item, leg); {
		case outcome == nil:
			if run.covers(leg, h.now) && !run.wasCut(o.item, run.match[leg]) {
				return New
			}
		case outcome.Status == result.Skipped:
		case outcome.Status.Failing() && h.failuresOf(run, item, outcome)[o.signature()]:
			return Old
		default:
			return New
		}
	}
	return Unknown
}

func (h *history) failuresOf(run *alignedRun, item *result.Item, outcome *result.Outcome) map[string]bool {
	if h.failures[outcome] == nil {
		h.failures[outcome] = map[string]bool{}
		for _, o := range run.parser.occurrences(item, outcome.Status, outcome.Messages) {
			h.failures[outcome][o.signature()] = true
		}
	}
	return h.failures[outcome]
}

// fixed lists the items that passed here on a leg where the base branch last failed them, and that neither fail nor flake on any.
func (h *history) fixed() []ItemRef {
	if len(h.runs) == 0 {
		return nil
	}
	var fixed []ItemRef
	for i := range h.now.result.Items {
		item := &h.now.result.Items[i]
		if h.failedBefore(item) && !slices.ContainsFunc(item.Profiles, func(o result.Outcome) bool { return o.Status.Failing() || o.Flaky }) {
			fixed = append(fixed, h.now.itemRef(item))
		}
	}
	return append(fixed, h.fixedStandIns()...)
}

// fixedStandIns lists the stand-ins that failed in the newest run, and that a script which ran to its end no longer has.
func (h *history) fixedStandIns() []ItemRef {
	run := h.runs[0]
	present := sync.OnceValue(func() map[string]bool {
		ids := make(map[string]bool, len(h.now.result.Items))
		for i := range h.now.result.Items {
			ids[h.now.result.Items[i].ID] = true
		}
		return ids
	})
	var fixed []ItemRef
	for i := range run.result.Items {
		item := &run.result.Items[i]
		for leg := 0; item.Kind == result.TestSet && leg < len(h.now.legs); leg++ {
			then := run.outcome(item, leg)
			if then != nil && then.Status.Failing() && run.isStandIn(item, then, h.now, leg) && !h.now.wasCut(item, leg) && !present()[item.ID] {
				fixed = append(fixed, run.itemRef(item))
				break
			}
		}
	}
	return fixed
}

func (h *history) failedBefore(item *result.Item) bool {
	identity := item.Identity(h.now.roots)
	if !slices.ContainsFunc(h.runs, func(run *alignedRun) bool {
		then := run.items[identity]
		return then != nil && slices.ContainsFunc(then.Profiles, func(o result.Outcome) bool { return o.Status.Failing() })
	}) {
		return false
	}
	for _, outcome := range item.Profiles {
		if outcome.Status != result.Passed {
			continue
		}
		leg := h.now.index[outcome.ProfileName]
		for _, run := range h.runs {
			if then := run.outcome(run.items[identity], leg); then != nil && then.Status != result.Skipped {
				// A set around the one that ended the script may not have got to the test that failed.
				if then.Status.Failing() && (!h.now.wasCut(item, leg) || !ranFewerTests(&outcome, then)) {
					return true
				}
				break
			}
		}
	}
	return false
}
