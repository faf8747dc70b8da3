package markdown

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// Each range is a link of a hundred bytes or more.
const (
	coveredFiles = 50
	missedRanges = 12
)

// patchCoverage is not folded unless it is long, since it is what the author of a change can act on.
func (p *page) patchCoverage() string {
	c := p.Verdict.Patch
	switch {
	case c == nil:
		return ""
	case c.Unknown != "":
		return p.take("> ℹ️ The coverage of changed lines is not known: " + sentence(c.Unknown) + "\n\n")
	case c.Total == 0:
		return p.take("No line of measured code changed since " + code(c.Base) + ".\n\n")
	}
	title := "<b>Changed lines " + c.Share() + "</b>, " + linesOf(c.Lines) + " since "
	switch {
	case len(c.Incomplete) == 0:
		return p.take(title + code(c.Base) + "\n\n")
	case len(c.Incomplete) <= unfoldedRows:
		return p.missedLines(title+code(c.Base)+"\n\n", "", c.Incomplete)
	}
	return p.missedLines(openDetails(title+tag(c.Base)), closeDetails, c.Incomplete)
}

func (p *page) coverage() string {
	c := p.Verdict.Coverage
	if c == nil {
		return ""
	}
	summary := "<b>Coverage " + c.Share() + "</b>"
	if p.Changes != nil && p.Changes.CoverageBefore != nil {
		if change := c.Percent() - p.Changes.CoverageBefore.Percent(); math.Abs(change) < 0.005 {
			summary += " (no change)"
		} else {
			summary += fmt.Sprintf(" (%+.2f points)", change)
		}
	}
	summary += ", " + linesOf(c.Lines)
	if len(c.Incomplete) == 0 {
		return p.take(summary + "\n\n")
	}
	return p.missedLines(openDetails(summary), closeDetails, c.Incomplete)
}

func linesOf(lines result.Lines) string {
	return number(lines.Covered) + " of " + plural(lines.Total, "line")
}

func (p *page) missedLines(head, tail string, files []result.CoveredFile) string {
	head += "|Least covered|Coverage|Lines missed|Not run|\n|:-|-:|-:|:-|\n"
	return p.write(list{head: head, tail: tail, rows: len(files), limit: coveredFiles, row: func(i int) string {
		file := files[i]
		return tableRow(p.place(report.PlaceOf(file, 0)), file.Share(), number(file.Total-file.Covered), p.ranges(file))
	}})
}

func (p *page) ranges(file result.CoveredFile) string {
	var shown []string
	for _, lines := range file.Missed[:min(len(file.Missed), missedRanges)] {
		address := p.Links.To(report.PlaceOf(file, lines.First))
		if address != "" && lines.Last > lines.First {
			address += "-L" + strconv.Itoa(lines.Last)
		}
		shown = append(shown, link(lines.String(), address))
	}
	if rest := len(file.Missed) - len(shown); rest > 0 {
		return strings.Join(shown, ", ") + " and " + number(rest) + " more"
	}
	return strings.Join(shown, ", ")
}
