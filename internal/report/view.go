package report

import "github.com/jlci/jlci/internal/result"

// view is a merged result, with what it takes to find one's way in it.
type view struct {
	result  *result.Result
	roots   *result.Roots
	legs    []LegSummary
	index   map[string]int
	reader  *reader
	locator *locator
}

func newView(merged *result.Result, verdict result.Verdict) *view {
	roots, legs := merged.Roots(), describeLegs(merged, verdict)
	return &view{merged, roots, legs, IndexLegs(legs), newReader(roots), newLocator(legs)}
}

func (v *view) refer(item *result.Item) ItemRef {
	return ItemRef{item.Name, locate(v.roots, item.URI, item.Line)}
}

// addRan adds to set the legs that ran item.
func (v *view) addRan(set legSet, item *result.Item) {
	for i := range item.Profiles {
		if outcome := &item.Profiles[i]; outcome.Status != result.Skipped {
			set[v.index[outcome.ProfileName]] = 1
		}
	}
}
