package merge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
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

// mergeDiagnostics lists each diagnostic once, wherever its legs had their roots.
func mergeDiagnostics(results []*result.Result, roots *result.Roots, of func(*result.Result) []result.Diagnostic) []result.Diagnostic {
	type key struct {
		path         string
		line, column int
		message      string
	}
	found := map[key]result.Diagnostic{}
	for _, r := range results {
		for _, d := range of(r) {
			path, _ := roots.Relative(d.URI)
			k := key{path, d.Line, d.Column, roots.Strip(d.Message)}
			if other, ok := found[k]; ok {
				d.URI = result.PreferredURI(d.URI, other.URI)
				d.Message = min(d.Message, other.Message)
				d.AllowFailure = d.AllowFailure && other.AllowFailure
			}
			found[k] = d
		}
	}
	merged := make([]result.Diagnostic, 0, len(found))
	for _, k := range slices.SortedFunc(maps.Keys(found), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column), cmp.Compare(a.message, b.message))
	}) {
		merged = append(merged, found[k])
	}
	return merged
}

var outputSuffix = regexp.MustCompile(` #[0-9a-f]{12}$`)

// mergeProcessOutputs keeps every process's output. Where different texts share an id, each id gains a digest of its text.
func mergeProcessOutputs(results []*result.Result) map[string]string {
	texts := map[string][]string{}
	for _, r := range results {
		for id, text := range r.ProcessOutputs {
			id = outputSuffix.ReplaceAllString(id, "")
			texts[id] = append(texts[id], text)
		}
	}
	merged := map[string]string{}
	for id, all := range texts {
		slices.Sort(all)
		if all = slices.Compact(all); len(all) == 1 {
			merged[id] = all[0]
			continue
		}
		for _, text := range all {
			digest := sha256.Sum256([]byte(text))
			merged[fmt.Sprintf("%s #%x", id, digest[:6])] = text
		}
	}
	return merged
}

// mergeProcessOrders needs no labels, since each run names its processes at random.
func mergeProcessOrders(results []*result.Result) map[string][]string {
	var merged map[string][]string
	for _, r := range results {
		for process, order := range r.ProcessOrders {
			if merged == nil {
				merged = map[string][]string{}
			}
			if slices.Compare(order, merged[process]) > 0 {
				merged[process] = order
			}
		}
	}
	return merged
}
