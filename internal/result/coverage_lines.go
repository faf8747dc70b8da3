package result

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Lines counts lines of code, and those of them that ran.
type Lines struct {
	Covered, Total int
}

// Percent is the share of lines that ran.
func (l Lines) Percent() float64 {
	return 100 * float64(l.Covered) / float64(l.Total)
}

// Share is Percent for a reader. It rounds down, so that only full coverage reads 100%.
func (l Lines) Share() string {
	return fmt.Sprintf("%.1f%%", float64(int64(l.Covered)*1000/int64(l.Total))/10)
}

// LineRange is the lines from First to Last, counted from 1.
type LineRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

func (r LineRange) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return strconv.Itoa(r.First) + "-" + strconv.Itoa(r.Last)
}

// CoverageSummary is the coverage of some lines, over all legs.
type CoverageSummary struct {
	Lines
	// Incomplete holds the files with lines that never ran, the least covered first.
	Incomplete []CoveredFile
}

// CoveredFile is one file's part of a CoverageSummary.
type CoveredFile struct {
	// Path starts at the repository root if the file is InRepository.
	Path         string
	InRepository bool
	Lines
	// Missed has the lines that never ran. A range goes on across lines without code.
	Missed []LineRange
}

// SummarizeCoverage covers every line. It is nil without any line of code.
func (r *Result) SummarizeCoverage() *CoverageSummary {
	if all := r.summarize(func(string) []LineRange { return []LineRange{WholeFile} }); all.Total > 0 {
		return all
	}
	return nil
}

// summarize covers the lines that chosen gives for each path, in ascending order.
func (r *Result) summarize(chosen func(path string) []LineRange) *CoverageSummary {
	roots := r.Roots()
	var all CoverageSummary
	for _, measured := range r.Coverage {
		var file CoveredFile
		file.Path, file.InRepository = roots.Relative(measured.URI)
		file.count(measured.Coverage, chosen(file.Path))
		all.Covered += file.Covered
		all.Total += file.Total
		if file.Covered < file.Total {
			all.Incomplete = append(all.Incomplete, file)
		}
	}
	slices.SortStableFunc(all.Incomplete, func(a, b CoveredFile) int {
		return cmp.Or(cmp.Compare(a.Percent(), b.Percent()), cmp.Compare(b.Total, a.Total))
	})
	return &all
}

func (f *CoveredFile) count(hitsByLine []*int64, chosen []LineRange) {
	previousMissed := false
	for i, hits := range hitsByLine {
		if hits == nil {
			continue
		}
		line := i + 1
		for len(chosen) > 0 && chosen[0].Last < line {
			chosen = chosen[1:]
		}
		counts := len(chosen) > 0 && chosen[0].First <= line
		if counts {
			f.Total++
			switch {
			case *hits > 0:
				f.Covered++
			case previousMissed:
				f.Missed[len(f.Missed)-1].Last = line
			default:
				f.Missed = append(f.Missed, LineRange{line, line})
			}
		}
		previousMissed = counts && *hits <= 0
	}
}
