package report

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// Lines counts lines of code, and those of them that ran.
type Lines struct {
	Covered, Total int
}

// Percent is the share of lines that ran.
func (l Lines) Percent() float64 {
	return 100 * float64(l.Covered) / float64(l.Total)
}

// Coverage is the line coverage of all legs together.
type Coverage struct {
	Lines
	// Incomplete holds the files with lines that never ran, the least covered first.
	Incomplete []CoveredFile
}

// CoveredFile is one file's coverage.
type CoveredFile struct {
	Place Place
	Lines
}

func summarizeCoverage(r *result.Result) *Coverage {
	roots := r.Roots()
	var all Coverage
	for _, file := range r.Coverage {
		var lines Lines
		for _, hits := range file.Coverage {
			if hits != nil {
				lines.Total++
				if *hits > 0 {
					lines.Covered++
				}
			}
		}
		all.Covered += lines.Covered
		all.Total += lines.Total
		if lines.Covered < lines.Total {
			all.Incomplete = append(all.Incomplete, CoveredFile{locate(roots, file.URI, 0), lines})
		}
	}
	if all.Total == 0 {
		return nil
	}
	slices.SortStableFunc(all.Incomplete, func(a, b CoveredFile) int {
		return cmp.Or(cmp.Compare(a.Percent(), b.Percent()), cmp.Compare(b.Total, a.Total))
	})
	return &all
}
