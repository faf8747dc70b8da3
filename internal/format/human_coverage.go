package format

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/jlci/jlci/internal/result"
)

// The most files and ranges that a terminal shows, so that the failures above them stay on the screen.
const (
	maxCoveredFiles = 10
	maxMissedRanges = 8
	maxPathColumns  = 48
)

func (h *human) coverage(verdict result.Verdict) {
	all, patch := verdict.Coverage, verdict.Patch
	if all != nil {
		limit := maxCoveredFiles
		if patch != nil && len(patch.Incomplete) > 0 {
			limit /= 2
		}
		h.coverageSummary("Coverage", all, limit)
	}
	if patch == nil {
		return
	}
	switch title := "Changed lines since " + oneLine(patch.Base); {
	case patch.Unknown != "":
		h.line(h.options.paint(yellow, title+": not known: "+oneLine(patch.Unknown)))
	case patch.Total == 0:
		h.line(title + ": none with measured code")
	default:
		h.coverageSummary(title, &patch.CoverageSummary, maxCoveredFiles)
	}
}

func (h *human) coverageSummary(title string, summary *result.CoverageSummary, limit int) {
	h.line(fmt.Sprintf("%s: %s (%d of %s)", title, summary.Share(), summary.Covered, result.Plural(summary.Total, "line")))
	shown, columns := summary.Incomplete[:min(len(summary.Incomplete), limit)], 0
	for _, file := range shown {
		columns = max(columns, min(uniseg.StringWidth(oneLine(file.Path)), maxPathColumns))
	}
	for _, file := range shown {
		path := oneLine(file.Path)
		padding := strings.Repeat(" ", max(columns-uniseg.StringWidth(path), 0))
		h.line(fmt.Sprintf("%8s  %s%s  %s %s", file.Share(), path, padding, h.options.paint(faint, "not run:"), missedRanges(file.Missed)))
	}
	if rest := len(summary.Incomplete) - len(shown); rest > 0 {
		h.line(h.options.paint(faint, "          … and "+result.Plural(rest, "more file")))
	}
}

func missedRanges(missed []result.LineRange) string {
	var shown []string
	for _, lines := range missed[:min(len(missed), maxMissedRanges)] {
		shown = append(shown, lines.String())
	}
	if rest := len(missed) - len(shown); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), rest)
	}
	return strings.Join(shown, ", ")
}
