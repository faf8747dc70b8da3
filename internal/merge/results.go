package merge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// Results combines results, each of which has been through ingest.Normalize.
// It is associative and commutative. It does not change its arguments, and shares their messages and text.
func Results(results ...*result.Result) *result.Result {
	merged := &result.Result{Legs: mergeLegs(results), ProcessOutputs: mergeProcessOutputs(results), ProcessOrders: mergeProcessOrders(results)}
	var coverage []result.FileCoverage
	for _, r := range results {
		merged.InferredRoots, coverage = append(merged.InferredRoots, r.InferredRoots...), append(coverage, r.Coverage...)
	}
	slices.Sort(merged.InferredRoots)
	merged.InferredRoots = slices.Compact(merged.InferredRoots)
	roots := merged.Roots()
	merged.Items = mergeItems(results, roots)
	merged.Coverage = result.SumCoverage(roots, coverage)
	merged.DefinitionErrors = mergeDiagnostics(results, roots, func(r *result.Result) []result.Diagnostic { return r.DefinitionErrors })
	merged.Warnings = mergeDiagnostics(results, roots, func(r *result.Result) []result.Diagnostic { return r.Warnings })
	if unreadable := mergeDiagnostics(results, roots, func(r *result.Result) []result.Diagnostic { return r.Unreadable }); len(unreadable) > 0 {
		merged.Unreadable = unreadable
	}
	return merged
}

func mergeItems(results []*result.Result, roots *result.Roots) []result.Item {
	type entry struct {
		result.Item
		identity, path, sortName string
		outcomes                 int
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
				target = &entry{Item: result.Item{Name: item.Name, ID: item.ID, Tags: item.Tags}, identity: identity}
				byIdentity[identity] = target
				entries = append(entries, target)
			}
			mergeDescription(&target.Item, item)
			target.outcomes += len(item.Profiles)
			targets[i][k] = target
		}
	}
	for _, e := range entries {
		e.Profiles = make([]result.Outcome, 0, e.outcomes)
		e.path, _ = roots.Relative(e.URI)
		e.sortName = sortName(&e.Item)
	}
	for _, i := range inProfileOrder(results) {
		for k, target := range targets[i] {
			target.Profiles = append(target.Profiles, results[i].Items[k].Profiles...)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.sortName, b.sortName), cmp.Compare(a.identity, b.identity))
	})
	items := make([]result.Item, len(entries))
	for i, e := range entries {
		e.Profiles = onePerProfile(e.Profiles)
		items[i] = e.Item
	}
	return items
}

var digits = regexp.MustCompile(`\d+`)

// sortName puts the test sets of a loop, which share a line, in the order of their numbers: n=9 before n=10.
func sortName(item *result.Item) string {
	if item.Kind != result.TestSet {
		return item.Name
	}
	return digits.ReplaceAllStringFunc(item.Name, func(number string) string { return fmt.Sprintf("%020s", number) })
}

// inProfileOrder is an order of results in which outcomes mostly arrive sorted.
func inProfileOrder(results []*result.Result) []int {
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

// mergeDescription takes other's name, kind, place and tags into item, by rules that do not depend on which came first.
func mergeDescription(item, other *result.Item) {
	item.Name = min(item.Name, other.Name)
	item.URI = result.PreferredURI(item.URI, other.URI)
	item.Line, item.Job = max(item.Line, other.Line), max(item.Job, other.Job)
	item.Kind = max(item.Kind, other.Kind)
	if item.JobURI != other.JobURI {
		item.JobURI = result.PreferredURI(item.JobURI, other.JobURI)
	}
	if item.Tags == nil && len(other.Tags) == 0 {
		item.Tags = other.Tags
	} else if !slices.Equal(item.Tags, other.Tags) {
		item.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(item.Tags, other.Tags))))
	}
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
