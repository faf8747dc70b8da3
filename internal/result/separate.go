package result

import (
	"cmp"
	"slices"
	"strings"
)

// setting is a leg's Julia, OS and architecture, as they appear in its name. Each is "" where it is not known.
type setting [3]string

func (leg Leg) setting() setting {
	if leg.JuliaVersion == "" {
		return setting{"", leg.OS, leg.Arch}
	}
	return setting{"Julia " + leg.JuliaVersion, leg.OS, leg.Arch}
}

// ProfileName is the name that the leg ran under.
func (leg Leg) ProfileName() string {
	return cmp.Or(leg.Profile, leg.Name)
}

// nameWith is the leg's profile name with the parts of its setting whose bits are set in parts.
func (leg Leg) nameWith(parts int) string {
	var words []string
	for i, word := range leg.setting() {
		if parts&(1<<i) != 0 && word != "" {
			words = append(words, word)
		}
	}
	if words == nil {
		return leg.ProfileName()
	}
	return leg.ProfileName() + " (" + strings.Join(words, ", ") + ")"
}

// MayBeCalled reports whether name is one that SeparateLegs can give the leg.
func (leg Leg) MayBeCalled(name string) bool {
	for parts := range 1 << len(setting{}) {
		if leg.nameWith(parts) == name {
			return true
		}
	}
	return false
}

// SeparateLegs renames the legs of adopted results that share a profile name but not their Julia, OS or
// architecture, as in "Default (Julia 1.6.7)". It changes each Result and its legs, but copies its items.
func SeparateLegs(results []*Result) {
	differing := differingParts(results)
	for _, r := range results {
		names := map[string]string{}
		for _, leg := range r.Legs {
			name := leg.nameWith(differing[leg.ProfileName()])
			if earlier, seen := names[leg.Name]; leg.Missing || seen && earlier != name {
				// Outcomes that were merged under one name cannot be taken apart again.
				name = leg.Name
			}
			names[leg.Name] = name
		}
		r.rename(names)
	}
}

// differingParts has, for each profile name, a bit for each part of the setting in which its legs differ.
// A name that spells out its Julia is one leg, even if the channel moved on between its shards.
func differingParts(results []*Result) map[string]int {
	differing, first := map[string]int{}, map[string]setting{}
	for _, r := range results {
		for _, leg := range r.Legs {
			name := leg.ProfileName()
			if profileName.MatchString(name) {
				continue
			}
			known := first[name]
			for i, word := range leg.setting() {
				if known[i] = cmp.Or(known[i], word); word != "" && word != known[i] {
					differing[name] |= 1 << i
				}
			}
			first[name] = known
		}
	}
	return differing
}

func (r *Result) rename(names map[string]string) {
	if !slices.ContainsFunc(r.Legs, func(leg Leg) bool { return names[leg.Name] != leg.Name }) {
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
