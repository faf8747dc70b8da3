package merge

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// mergeLegs lists each leg once. A leg is no longer missing once any results of it have arrived,
// unless it was expected in shards and they are split in another way.
func mergeLegs(results []*result.Result) []result.Leg {
	type split struct {
		name   string
		shards int
	}
	legs, arrived := []result.Leg{}, map[split]bool{}
	for _, r := range results {
		legs = append(legs, r.Legs...)
		for _, leg := range r.Legs {
			if !leg.Missing {
				for _, name := range []string{leg.Name, leg.ProfileName()} {
					arrived[split{name, 0}], arrived[split{name, leg.ShardOrZero().Count}] = true, true
				}
			}
		}
	}
	legs = slices.DeleteFunc(legs, func(leg result.Leg) bool { return leg.Missing && arrived[split{leg.Name, leg.ShardOrZero().Count}] })
	slices.SortFunc(legs, compareLegs)
	return slices.CompactFunc(legs, func(a, b result.Leg) bool { return compareLegs(a, b) == 0 })
}

func compareLegs(a, b result.Leg) int {
	if order := cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path), cmp.Compare(a.ShardOrZero().Index, b.ShardOrZero().Index)); order != 0 {
		return order
	}
	return compareEncoded(a, b)
}
