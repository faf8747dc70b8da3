package report

import (
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// Merge is the merged results alone, for a caller that needs no report of them.
func Merge(in Input) *result.Result {
	return merge(new(Report).admit(in.Files), in)
}

// merge combines the files that count, and records in the result what was expected and did not come.
func merge(files []File, in Input) *result.Result {
	absent := &result.Result{}
	said := map[string]bool{}
	for _, expected := range in.Expected {
		leg := result.NamedLeg(expected.Name)
		leg.Missing = true
		if expected.AllowFailure != nil {
			leg.AllowFailure, said[leg.Name] = *expected.AllowFailure, *expected.AllowFailure
		}
		if expected.Shards > 1 {
			leg.Shard = &result.Shard{Count: expected.Shards}
		}
		absent.Legs = append(absent.Legs, leg)
	}
	results := []*result.Result{absent}
	empty := newEmptyLegs(files)
	for _, file := range files {
		switch {
		case file.Err != nil:
			allowed, known := said[OwnerOf(file.Path, in.Expected)]
			absent.Unreadable = append(absent.Unreadable,
				result.Diagnostic{URI: file.Path, Message: file.Err.Error(), AllowFailure: allowed || !known && file.AllowFailure})
		case file.Result != nil:
			adopted := result.Adopt(file.Result, in.Workspace)
			if len(adopted.Legs) == 0 && len(adopted.DefinitionErrors) > 0 && !file.AllowFailure {
				// With no leg of their own, these errors would be forgiven where all the other legs may fail.
				adopted.Legs = []result.Leg{{Name: file.Path, Complete: true}}
			}
			empty.record(adopted, file, said[OwnerOf(file.Path, in.Expected)])
			settleAllowFailure(adopted, said, file.AllowFailure)
			results = append(results, adopted)
		}
	}
	result.SeparateLegs(results)
	lendIDs(results)
	return result.Merge(results...)
}

// settleAllowFailure asks expected-profiles, then the file's folder, then the leg itself.
func settleAllowFailure(r *result.Result, said map[string]bool, folder bool) {
	all, revoked := len(r.Legs) > 0 || folder, false
	for i := range r.Legs {
		leg := &r.Legs[i]
		allowed, known := said[leg.Name]
		if !known {
			allowed, known = said[leg.ProfileName()]
		}
		if !known {
			allowed = folder || leg.AllowFailure
		}
		revoked = revoked || leg.AllowFailure && !allowed
		leg.AllowFailure = allowed
		all = all && allowed
	}
	r.DefinitionErrors = slices.Clone(r.DefinitionErrors)
	for i := range r.DefinitionErrors {
		d := &r.DefinitionErrors[i]
		d.AllowFailure = all || d.AllowFailure && !revoked
	}
}

// lendIDs gives an item that has no id the one that other files have for its path and name, if they have just one.
func lendIDs(results []*result.Result) {
	lacksID := func(item result.Item) bool { return item.ID == "" }
	if !slices.ContainsFunc(results, func(r *result.Result) bool { return slices.ContainsFunc(r.Items, lacksID) }) {
		return
	}
	type key struct{ path, name string }
	ids := map[key]string{}
	for _, r := range results {
		roots := result.RootsOf(r.Legs)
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
		roots := result.RootsOf(r.Legs)
		r.Items = slices.Clone(r.Items)
		for i := range r.Items {
			if item := &r.Items[i]; item.ID == "" {
				path, _ := roots.Relative(item.URI)
				item.ID = ids[key{path, item.Name}]
			}
		}
	}
}
