package report

import (
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// emptyLegs keeps a file without items from vanishing among the others when they are merged.
type emptyLegs struct {
	files    []File
	anyItems bool
}

func newEmptyLegs(files []File) emptyLegs {
	return emptyLegs{files, slices.ContainsFunc(files, hasItems)}
}

func hasItems(file File) bool {
	return file.Result != nil && len(file.Result.Items) > 0
}

// record notes in adopted, which is file's result, the legs that ran nothing. mayFail is for a file that names no leg.
func (e emptyLegs) record(adopted *result.Result, file File, mayFail bool) {
	switch {
	case hasItems(file):
	case file.Kind == KindJUnit && !e.anyItems && len(adopted.DefinitionErrors) == 0:
		adopted.Legs = nil
	case file.Kind != KindResults:
	case len(adopted.Legs) == 0 && e.anyItems && !file.Result.Merged:
		adopted.Legs = []result.Leg{{Name: file.Path, Complete: true, AllowFailure: mayFail}}
	default:
		for i := range adopted.Legs {
			leg := &adopted.Legs[i]
			emptyShard := leg.Shard != nil && leg.Shard.Selected > 0
			leg.Empty = leg.Complete && !emptyShard && !e.hasJUnit(*leg)
		}
	}
}

// hasJUnit reports whether another tool's tests were counted as the leg's.
func (e emptyLegs) hasJUnit(leg result.Leg) bool {
	return slices.ContainsFunc(e.files, func(file File) bool {
		return file.Kind == KindJUnit && hasItems(file) && slices.ContainsFunc(file.Result.Legs, func(other result.Leg) bool {
			return other.Name == leg.Name && other.Path == leg.Path && other.JuliaVersion == leg.JuliaVersion
		})
	})
}
