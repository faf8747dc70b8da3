package report

import (
	"slices"
	"strconv"
	"strings"
)

// legSet has a 1 at the position of each leg in it.
type legSet []byte

func (s legSet) has(leg int) bool { return s[leg] == 1 }

// maxListedLegs is the most versions or names that a list of legs spells out.
const maxListedLegs = 6

// legDescriber describes a set of legs exactly, in as few words as it can.
type legDescriber struct {
	legs    []LegSummary
	arrived legSet
	known   map[string]string
}

func newLegDescriber(legs []LegSummary) *legDescriber {
	l := &legDescriber{legs: legs, arrived: make(legSet, len(legs)), known: map[string]string{}}
	for i, leg := range legs {
		if !leg.Missing {
			l.arrived[i] = 1
		}
	}
	return l
}

func (l *legDescriber) none() legSet {
	return make(legSet, len(l.legs))
}

// where describes the legs in set; ran are those that ran the items concerned. With a single leg there is nothing to say.
func (l *legDescriber) where(set, ran legSet) string {
	key := string(set) + string(ran)
	words, ok := l.known[key]
	if !ok {
		words = l.describe(set, ran)
		l.known[key] = words
	}
	return words
}

func (l *legDescriber) describe(set, ran legSet) string {
	switch {
	case len(l.legs) == 1:
		return ""
	case !slices.Contains(set, 0):
		return "every leg"
	case slices.Equal(set, l.arrived):
		return "every leg that reported"
	}
	others := l.none()
	for i := range others {
		others[i] = l.arrived[i] &^ set[i]
	}
	var candidates []string
	if name := l.name(set); name != "" {
		candidates = append(candidates, name+" only")
	}
	if slices.Equal(set, ran) {
		candidates = append(candidates, "every leg that ran it")
	}
	// A missing leg may have passed, so "every leg but" needs all of them.
	if name := l.name(others); name != "" && !slices.Contains(l.arrived, 0) {
		candidates = append(candidates, "every leg but "+name)
	}
	if len(candidates) == 0 {
		return l.list(set)
	}
	return fewestWords(candidates)
}

func fewestWords(candidates []string) string {
	return slices.MinFunc(candidates, func(a, b string) int { return strings.Count(a, " ") - strings.Count(b, " ") })
}

// attribute is something that legs have in common, or "" where it is not known.
type attribute func(LegSummary) string

func variant(l LegSummary) string      { return l.Variant }
func julia(l LegSummary) string        { return l.series }
func system(l LegSummary) string       { return l.OS }
func architecture(l LegSummary) string { return l.Arch }

func wordSize(l LegSummary) string {
	switch l.Arch {
	case "x86":
		return "32-bit"
	case "x64", "aarch64":
		return "64-bit"
	}
	return ""
}

// name is the shortest phrase that fits exactly the legs in set, among those that reported, or "".
func (l *legDescriber) name(set legSet) string {
	var candidates []string
	// Where a variant and a platform both fit, the variant is the likelier cause.
	if values, exact := l.valuesOf(set, []attribute{variant}); exact {
		candidates = append(candidates, enumerate(values[0]))
	}
	for _, by := range []struct{ variant, julia bool }{{}, {julia: true}, {variant: true}, {true, true}} {
		var leading []attribute
		var labels []string
		if by.variant {
			leading, labels = append(leading, variant), append(labels, "")
		}
		if by.julia {
			leading, labels = append(leading, julia), append(labels, "Julia ")
		}
		for _, platform := range [][]attribute{nil, {system}, {wordSize}, {architecture}, {wordSize, system}, {LegSummary.Platform}} {
			values, exact := l.valuesOf(set, slices.Concat(leading, platform))
			if !exact {
				continue
			}
			var parts []string
			for _, label := range labels {
				parts, values = append(parts, label+enumerate(values[0])), values[1:]
			}
			if len(values) == 1 {
				slices.SortFunc(values[0], func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
				parts = append(parts, enumerate(values[0]))
			} else if len(values) == 2 {
				if len(values[0]) > 1 || len(values[1]) > 1 {
					continue
				}
				parts = append(parts, values[0][0]+" "+values[1][0])
			}
			candidates = append(candidates, strings.Join(parts, " on "))
		}
	}
	if len(candidates) > 0 {
		return fewestWords(candidates)
	}
	if first := slices.Index(set, 1); first >= 0 && !slices.Contains(set[first+1:], 1) {
		return l.legs[first].Name
	}
	return ""
}

// valuesOf lists the values that set has of each attribute, and whether those values pick out set and no more.
func (l *legDescriber) valuesOf(set legSet, attributes []attribute) (values [][]string, exact bool) {
	values = make([][]string, len(attributes))
	for t, of := range attributes {
		for i, leg := range l.legs {
			if value := of(leg); set.has(i) && !slices.Contains(values[t], value) {
				values[t] = append(values[t], value)
			}
		}
		if slices.Contains(values[t], "") || len(values[t]) == 0 || len(values[t]) > maxListedLegs {
			return nil, false
		}
	}
	for i, leg := range l.legs {
		fits := l.arrived.has(i)
		for t, of := range attributes {
			fits = fits && slices.Contains(values[t], of(leg))
		}
		if fits != set.has(i) {
			return nil, false
		}
	}
	return values, true
}

// list names the legs version by version: "Julia 1.6 on Windows; Julia 1.10".
func (l *legDescriber) list(set legSet) string {
	var parts []string
	counted, done := 0, l.none()
	for i, leg := range l.legs {
		if !set.has(i) || done.has(i) {
			continue
		}
		if len(parts) == maxListedLegs {
			counted++
			continue
		}
		same := l.none()
		for k, other := range l.legs {
			if set.has(k) && leg.series != "" && other.series == leg.series && other.Variant == leg.Variant {
				same[k] = 1
			}
		}
		name := l.name(same)
		if name == "" {
			name, same = leg.Name, nil
		}
		for k := range same {
			done[k] |= same[k]
		}
		parts = append(parts, name)
	}
	if counted > 0 {
		parts = append(parts, strconv.Itoa(counted)+" more")
	}
	return strings.Join(parts, "; ")
}

func enumerate(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
