package result

import (
	"cmp"
	"slices"
	"sort"
)

// Merge combines results, each of which has been through Adopt. It is associative and its arguments' order
// does not matter. It does not change them, and shares their messages and text.
func Merge(results ...*Result) *Result {
	merged := &Result{Legs: mergeLegs(results), ProcessOutputs: mergeProcessOutputs(results)}
	roots := RootsOf(merged.Legs)
	merged.Items = mergeItems(results, roots)
	merged.Coverage = mergeCoverage(results, roots)
	merged.DefinitionErrors = mergeDiagnostics(results, roots, func(r *Result) []Diagnostic { return r.DefinitionErrors })
	merged.Warnings = mergeDiagnostics(results, roots, func(r *Result) []Diagnostic { return r.Warnings })
	if unreadable := mergeDiagnostics(results, roots, func(r *Result) []Diagnostic { return r.Unreadable }); len(unreadable) > 0 {
		merged.Unreadable = unreadable
	}
	return merged
}

// Identity is what makes an item the same on another leg or in another run:
// its id or, lacking one, its repository path and name.
func (item *Item) Identity(roots *Roots) string {
	if item.ID != "" {
		return item.ID
	}
	path, _ := roots.Relative(item.URI)
	return "\x00" + path + "\x00" + item.Name
}

func mergeItems(results []*Result, roots *Roots) []Item {
	type entry struct {
		Item
		identity, path string
		outcomes       int
	}
	// Outcomes are most of the memory, so a first pass counts them and the second copies each just once.
	var entries []*entry
	byIdentity := map[string]*entry{}
	targets := make([][]*entry, len(results))
	for i, r := range results {
		targets[i] = make([]*entry, len(r.Items))
		for k := range r.Items {
			item := &r.Items[k]
			identity := item.Identity(roots)
			target := byIdentity[identity]
			if target == nil {
				target = &entry{Item: Item{Name: item.Name, ID: item.ID, Tags: item.Tags}, identity: identity}
				byIdentity[identity] = target
				entries = append(entries, target)
			}
			target.describeWith(item)
			target.outcomes += len(item.Profiles)
			targets[i][k] = target
		}
	}
	for _, e := range entries {
		e.Profiles = make([]Outcome, 0, e.outcomes)
		e.path, _ = roots.Relative(e.URI)
	}
	for _, i := range inProfileOrder(results) {
		for k, target := range targets[i] {
			target.Profiles = append(target.Profiles, results[i].Items[k].Profiles...)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name), cmp.Compare(a.identity, b.identity))
	})
	items := make([]Item, len(entries))
	for i, e := range entries {
		e.Profiles = onePerProfile(e.Profiles)
		items[i] = e.Item
	}
	return items
}

// inProfileOrder is an order of results in which outcomes mostly arrive sorted.
func inProfileOrder(results []*Result) []int {
	order, names := make([]int, len(results)), make([]string, len(results))
	for i, r := range results {
		order[i] = i
		if len(r.Legs) > 0 {
			names[i] = r.Legs[0].Name
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(names[a], names[b]) })
	return order
}

// describeWith settles what two legs say of one item, by rules that favour neither.
func (item *Item) describeWith(other *Item) {
	item.Name = min(item.Name, other.Name)
	item.URI = preferredURI(item.URI, other.URI)
	item.Line = max(item.Line, other.Line)
	if item.Tags == nil && len(other.Tags) == 0 {
		item.Tags = other.Tags
	} else if !slices.Equal(item.Tags, other.Tags) {
		item.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(item.Tags, other.Tags))))
	}
}

// preferredURI chooses one spelling of a file: a file: URI before a path, and either before nothing.
func preferredURI(a, b string) string {
	if a == b || cmp.Or(compareBools(b != "", a != ""), compareBools(isFileURI(b), isFileURI(a)), cmp.Compare(a, b)) < 0 {
		return a
	}
	return b
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// On is a merged item's outcome on a profile, or nil.
func (item *Item) On(profile string) *Outcome {
	at := sort.Search(len(item.Profiles), func(i int) bool { return item.Profiles[i].ProfileName >= profile })
	if at == len(item.Profiles) || item.Profiles[at].ProfileName != profile {
		return nil
	}
	return &item.Profiles[at]
}
