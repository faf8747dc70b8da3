package merge

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// separateLegs renames the legs of normalized results that share a profile name but not their Julia, OS or
// architecture, as in "Default (Julia 1.6.7)". It changes each Result and its legs, but copies its items.
func separateLegs(results []*result.Result) {
	differing := differingQualifiers(results)
	for _, r := range results {
		names := map[string]string{}
		for _, leg := range r.Legs {
			name := leg.QualifiedName(differing[leg.ProfileName()])
			if earlier, seen := names[leg.Name]; leg.Missing || seen && earlier != name {
				// Outcomes that were merged under one name cannot be taken apart again.
				name = leg.Name
			}
			names[leg.Name] = name
		}
		renameLegs(r, names)
	}
}

// differingQualifiers has, for each profile name, a bit for each of the Qualifiers in which its legs differ.
// A name that spells out its Julia is one leg, even if the channel moved on between its shards.
func differingQualifiers(results []*result.Result) map[string]int {
	differing, first := map[string]int{}, map[string]result.Qualifiers{}
	for _, r := range results {
		for _, leg := range r.Legs {
			name := leg.ProfileName()
			if result.NamedLeg(name).JuliaVersion != "" {
				continue
			}
			known := first[name]
			for i, word := range leg.Qualifiers() {
				if known[i] = cmp.Or(known[i], word); word != "" && word != known[i] {
					differing[name] |= 1 << i
				}
			}
			first[name] = known
		}
	}
	return differing
}

func renameLegs(r *result.Result, names map[string]string) {
	if !slices.ContainsFunc(r.Legs, func(leg result.Leg) bool { return names[leg.Name] != leg.Name }) {
		return
	}
	for i, leg := range r.Legs {
		if name := names[leg.Name]; name != leg.Name {
			r.Legs[i].Name, r.Legs[i].Profile = name, leg.ProfileName()
		}
	}
	r.Items = slices.Clone(r.Items)
	for i := range r.Items {
		outcomes := slices.Clone(r.Items[i].Profiles)
		for k := range outcomes {
			outcomes[k].ProfileName = names[outcomes[k].ProfileName]
		}
		r.Items[i].Profiles = outcomes
	}
}
