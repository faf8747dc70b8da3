package report

import "github.com/jlci/jlci/internal/result"

// view is a merged result, with its indexes and caches.
type view struct {
	result    *result.Result
	roots     *result.Roots
	legs      []LegSummary
	index     map[string]int
	parser    *messageParser
	describer *legDescriber
	scripts   map[scriptOnLeg]*scriptRun
}

func newView(merged *result.Result, verdict result.Verdict) *view {
	roots, legs := merged.Roots(), describeLegs(merged, verdict)
	v := &view{result: merged, roots: roots, legs: legs, index: IndexLegs(legs), parser: newMessageParser(roots), describer: newLegDescriber(legs)}
	v.findScriptRuns()
	return v
}

func (v *view) itemRef(item *result.Item) ItemRef {
	return ItemRef{item.Name, locate(v.roots, item.URI, item.Line), item.Kind}
}

// addRan adds to set the legs that ran item.
func (v *view) addRan(set legSet, item *result.Item) {
	for i := range item.Profiles {
		if outcome := &item.Profiles[i]; outcome.Status != result.Skipped {
			set[v.index[outcome.ProfileName]] = 1
			// A leg that lacks a stand-in ran the same code, without the failure.
			for leg := 0; item.Kind == result.TestSet && leg < len(set); leg++ {
				if v.isStandIn(item, outcome, v, leg) && (item.Job == "" || !v.wasCut(item, leg)) {
					set[leg] = 1
				}
			}
		}
	}
}
