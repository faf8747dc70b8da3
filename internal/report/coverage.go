package report

import (
	"fmt"

	"github.com/jlci/jlci/internal/result"
)

// PlaceOf is a file of a coverage summary, at a line or at 0.
func PlaceOf(file result.CoveredFile, line int) Place {
	return Place{file.Path, line, file.InRepository}
}

// annotateCoverage passes to add each minimum that failed, and each range of changed lines that no leg ran.
func (r *Report) annotateCoverage(add func(Annotation, Place)) {
	for _, problem := range r.Verdict.Problems {
		if problem.Kind == result.LowCoverage && !problem.Tolerated {
			add(Annotation{Level: result.LevelError, Title: "Coverage", Message: problem.Message}, Place{})
		}
	}
	if r.Verdict.Patch == nil {
		return
	}
	for _, file := range r.Verdict.Patch.Incomplete {
		for _, lines := range file.Missed {
			a := Annotation{Level: result.LevelWarning, Title: "Not covered", Message: fmt.Sprintf("Line %s changed, and no test ran it.", lines)}
			if lines.Last > lines.First {
				a.EndLine, a.Message = lines.Last, fmt.Sprintf("Lines %s changed, and no test ran them.", lines)
			}
			add(a, PlaceOf(file, lines.First))
		}
	}
}
