package merge

import (
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// emptyLegs records which files have no items, which the merged results would otherwise not show.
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

// record marks the legs that ran nothing in normal, which is the normalized result of file. mayFail is for a file that names no leg.
func (e emptyLegs) record(normal *result.Result, file File, mayFail bool) {
	switch {
	case hasItems(file):
	case file.Kind == ingest.KindJUnit && !e.anyItems && len(normal.DefinitionErrors) == 0:
		normal.Legs = nil
	case file.Kind != ingest.KindResults:
	case len(normal.Legs) == 0 && e.anyItems && !file.Result.Merged:
		normal.Legs = []result.Leg{{Name: file.Path, Complete: true, AllowFailure: mayFail}}
	default:
		for i := range normal.Legs {
			leg := &normal.Legs[i]
			emptyShard := leg.Shard != nil && leg.Shard.Selected > 0
			leg.Empty = leg.Complete && !emptyShard && !e.hasJUnit(*leg)
		}
	}
}

// hasJUnit reports whether another tool's tests were counted as the leg's.
func (e emptyLegs) hasJUnit(leg result.Leg) bool {
	return slices.ContainsFunc(e.files, func(file File) bool {
		return file.Kind == ingest.KindJUnit && hasItems(file) && slices.ContainsFunc(file.Result.Legs, func(other result.Leg) bool {
			return other.Name == leg.Name && other.Path == leg.Path && other.JuliaVersion == leg.JuliaVersion
		})
	})
}
