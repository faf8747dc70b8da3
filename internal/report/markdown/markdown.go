// Package markdown renders a report as GitHub-flavoured Markdown, within a size limit.
package markdown

import (
	"fmt"

	"github.com/jlci/jlci/internal/report"
)

// GitHub's limits. A comment's is in characters, of which a text never has more than it has bytes.
const (
	SummaryLimit = 1 << 20
	CommentLimit = 65536
)

// Options say what the Markdown is for.
type Options struct {
	// Limit is the most bytes to write; 0 means SummaryLimit.
	Limit int
	// Comment leaves out the folded appendices, and links to the run's summary instead.
	Comment bool
}

// Render writes the report.
func Render(r *report.Report, options Options) string {
	text := fmt.Sprintf("## %d passed, %d failed\n", r.Verdict.Counts.Passed, r.Verdict.Counts.Failed)
	for _, problem := range r.Verdict.Problems {
		text += "- " + problem.String() + "\n"
	}
	return text
}
