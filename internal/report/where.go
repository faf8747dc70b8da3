package report

import (
	"slices"
	"strconv"
	"strings"
)

// legSet has a 1 at the position of each leg in it.
type legSet []byte

func (s legSet) has(leg int) bool { return s[leg] == 1 }

// listedLegs is the most versions or names that a list of legs spells out.
const listedLegs = 6

// locator says where something happened in the fewest true words.
type locator struct {
	legs  []LegSummary
	heard legSet
	known map[string]string
}

func newLocator(legs []LegSummary) *locator {
	l := &locator{legs: legs, heard: make(legSet, len(legs)), known: map[string]string{}}
	for i, leg := range legs {
		if !leg.Missing {
			l.heard[i] = 1
		}
	}
	return l
}

func (l *locator) none() legSet {
	return make(legSet, len(l.legs))
}

// where describes the legs in set; ran are those that ran the items concerned. With a single leg there is nothing to say.
func (l *locator) where(set, ran legSet) string {
	key := string(set) + string(ran)
	words, ok := l.known[key]
	if !ok {
		words = l.describe(set, ran)
		l.known[key] = words
	}
	return words
}

func (l *locator) describe(set, ran legSet) string {
	switch {
	case len(l.legs) == 1:
		return ""
	case !slices.Contains(set, 0):
		return "every leg"
	case slices.Equal(set, l.heard):
		return "every leg that reported"
	}
	others := l.none()
	for i := range others {
		others[i] = l.heard[i] &^ set[i]
	}
	var candidates []string
	if name := l.name(set); name != "" {
		candidates = append(candidates, name+" only")
	}
	if slices.Equal(set, ran) {
		candidates = append(candidates, "every leg that ran it")
	}
	// A missing leg may have passed, so "every leg but" needs all of them.
	if name := l.name(others); name != "" && !slices.Contains(l.heard, 0) {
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

// trait is something that legs have in common, or "" where it is not known.
type trait func(LegSummary) string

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
func (l *locator) name(set legSet) string {
	var candidates []string
	for _, version := range [][]trait{nil, {julia}} {
		for _, platform := range [][]trait{nil, {system}, {wordSize}, {architecture}, {wordSize, system}, {LegSummary.Platform}} {
			values, exact := l.project(set, slices.Concat(version, platform))
			if !exact {
				continue
			}
			var parts []string
			if version != nil {
				parts, values = append(parts, "Julia "+enumerate(values[0])), values[1:]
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

// project lists the values that set has of each trait, and whether those values pick out set and no more.
func (l *locator) project(set legSet, traits []trait) (values [][]string, exact bool) {
	values = make([][]string, len(traits))
	for t, of := range traits {
		for i, leg := range l.legs {
			if value := of(leg); set.has(i) && !slices.Contains(values[t], value) {
				values[t] = append(values[t], value)
			}
		}
		if slices.Contains(values[t], "") || len(values[t]) == 0 || len(values[t]) > listedLegs {
			return nil, false
		}
	}
	for i, leg := range l.legs {
		fits := l.heard.has(i)
		for t, of := range traits {
			fits = fits && slices.Contains(values[t], of(leg))
		}
		if fits != set.has(i) {
			return nil, false
		}
	}
	return values, true
}

// list names the legs version by version: "Julia 1.6 on Windows; Julia 1.10".
func (l *locator) list(set legSet) string {
	var parts []string
	counted, done := 0, l.none()
	for i, leg := range l.legs {
		if !set.has(i) || done.has(i) {
			continue
		}
		if len(parts) == listedLegs {
			counted++
			continue
		}
		same := l.none()
		for k, other := range l.legs {
			if set.has(k) && leg.series != "" && other.series == leg.series {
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
