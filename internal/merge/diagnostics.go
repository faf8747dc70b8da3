package merge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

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
