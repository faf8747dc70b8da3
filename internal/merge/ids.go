package merge

import (
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// fillMissingIDs gives an item that has no id the one that other files have for its path and name, if they have just one.
func fillMissingIDs(results []*result.Result) {
	lacksID := func(item result.Item) bool { return item.ID == "" }
	if !slices.ContainsFunc(results, func(r *result.Result) bool { return slices.ContainsFunc(r.Items, lacksID) }) {
		return
	}
	type key struct{ path, name string }
	ids := map[key]string{}
	for _, r := range results {
		roots := r.Roots()
		for _, item := range r.Items {
			if item.ID == "" {
				continue
			}
			path, _ := roots.Relative(item.URI)
			k := key{path, item.Name}
			if id, seen := ids[k]; !seen {
				ids[k] = item.ID
			} else if id != item.ID {
				ids[k] = ""
			}
		}
	}
	for _, r := range results {
		if len(ids) == 0 || !slices.ContainsFunc(r.Items, lacksID) {
			continue
		}
		roots := r.Roots()
		r.Items = slices.Clone(r.Items)
		for i := range r.Items {
			if item := &r.Items[i]; item.ID == "" {
				path, _ := roots.Relative(item.URI)
				item.ID = ids[key{path, item.Name}]
			}
		}
	}
}
