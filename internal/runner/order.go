package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/suite"
)

// longItem is the duration above which starting an item late could leave other workers idle at the end.
const longItem = 200 * time.Millisecond

// ByDuration orders items for the quickest news and the earliest finish: past failures, then long items
// with the longest first, then the rest with those that share setups together.
func ByDuration(items []*suite.Job, past func(id string) (duration time.Duration, failed bool)) []*suite.Job {
	type ranked struct {
		item     *suite.Job
		tier     int
		duration time.Duration
		group    int
	}
	groups := map[string]int{}
	ranking := make([]ranked, len(items))
	for i, item := range items {
		setups := strings.Join(slices.Sorted(slices.Values(item.Setups)), " ")
		if _, seen := groups[setups]; !seen {
			groups[setups] = len(groups)
		}
		ranking[i] = ranked{item: item, tier: 1, group: groups[setups]}
		duration, failed := past(item.ID)
		if failed {
			ranking[i].tier = 0
		}
		if duration >= longItem {
			ranking[i].duration = duration
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int {
		return cmp.Or(a.tier-b.tier, cmp.Compare(b.duration, a.duration), a.group-b.group)
	})
	ordered := make([]*suite.Job, len(items))
	for i, r := range ranking {
		ordered[i] = r.item
	}
	return ordered
}
