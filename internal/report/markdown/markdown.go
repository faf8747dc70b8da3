// Package markdown renders a report as GitHub-flavoured Markdown, within a size limit.
package markdown

import (
	"cmp"
	"math"
	"strings"

	"github.com/jlci/jlci/internal/report"
)

// SummaryLimit is GitHub's limit on a step's summary, in bytes.
const SummaryLimit = 1 << 20

// Options say what the Markdown is for.
type Options struct {
	// Limit is the most bytes to write; 0 means SummaryLimit.
	Limit int
	// Comment leaves out the folded appendices, and links to the run's summary instead.
	Comment bool
}

// page is a report being rendered. Its parts are written in order of importance, each taking from the space that is left.
type page struct {
	*report.Report
	left    int
	omitted omissions
}

// omissions counts what was left out: rows of lists and tables, and bytes of messages and output.
type omissions struct {
	rows, bytes int
}

// take takes the space for text, or gives "" if there is too little.
func (p *page) take(text string) string {
	if len(text) > p.left {
		p.omitted.rows++
		return ""
	}
	p.left -= len(text)
	return text
}

// withShare writes a part that may take at most a share of the space that is left.
func (p *page) withShare(share int, write func() string) string {
	kept := p.left - p.left/share
	p.left -= kept
	defer func() { p.left += kept }()
	return write()
}

// Render writes the report. Space goes first to naming every failure, then to their messages, then to their output.
func Render(r *report.Report, options Options) string {
	p := &page{Report: r, left: cmp.Or(options.Limit, SummaryLimit)}
	headline := p.take(p.headline())
	reserved := p.take(p.footer(options.Comment, omissions{math.MaxInt, math.MaxInt}))
	problems := p.withShare(8, p.problems)
	grid := p.withShare(4, p.grid)
	filters, notices := p.withShare(16, p.filters), p.withShare(16, p.notices)

	failures := newFailureList(p)
	definitions := p.withShare(4, p.definitionErrors)
	failures.addMessages()
	flaky, changes := p.withShare(4, p.flaky), p.withShare(4, p.changes)
	lint, warnings := p.withShare(4, p.lint), p.withShare(4, p.warnings)
	patch, coverage, slowest := p.withShare(4, p.patchCoverage), p.withShare(4, p.coverage), p.slowest()
	failures.addContext()
	var files, processes, items string
	if !options.Comment {
		files = p.withShare(4, p.files)
	}
	failures.addOutput()
	if !options.Comment {
		processes = p.withShare(2, p.processOutput)
		items = p.items()
	}
	footer := ""
	if reserved != "" {
		footer = p.footer(options.Comment, omissions{p.omitted.rows + failures.omitted.rows, p.omitted.bytes + failures.omitted.bytes})
	}
	parts := []string{headline, problems, grid, filters, definitions, failures.text, flaky, changes, lint, warnings, patch, coverage, slowest, notices, items, processes, files, footer}
	return strings.TrimSuffix(strings.Join(parts, ""), "\n")
}

// footer points to where the rest is.
func (p *page) footer(comment bool, omitted omissions) string {
	var sentences, amounts []string
	if omitted.rows > 0 {
		amounts = append(amounts, plural(omitted.rows, "row"))
	}
	if omitted.bytes > 0 {
		amounts = append(amounts, plural(omitted.bytes, "byte")+" of messages and output")
	}
	if len(amounts) > 0 {
		subject := "The merged results hold"
		if p.Links.LogsArtifact != "" {
			subject = "The merged results and the " + code(p.Links.LogsArtifact) + " artifact hold"
		}
		sentences = append(sentences, "Left out for space: "+strings.Join(amounts, " and ")+". "+subject+" everything.")
	}
	if comment && p.Links.Run != "" {
		sentences = append(sentences, link("Full report", p.Links.Run))
	}
	if len(sentences) == 0 {
		return ""
	}
	return strings.Join(sentences, " ") + "\n\n"
}

// countBytes is the space that a list keeps for counting what it leaves out.
const countBytes = 48

// list is rows between a head and a tail, such as a table or a fold.
type list struct {
	head, tail string
	rows       int
	row        func(i int) string
	// limit is the most rows to show, if it is not 0.
	limit int
}

// write takes as many rows as fit, and counts the rest. An empty list is not written.
func (p *page) write(l list) string {
	room := p.left - len(l.head) - len(l.tail) - countBytes
	if l.rows == 0 || room < 0 {
		p.omitted.rows += l.rows
		return ""
	}
	var rows strings.Builder
	shown := 0
	for ; shown < min(l.rows, cmp.Or(l.limit, l.rows)); shown++ {
		row := l.row(shown)
		if rows.Len()+len(row) > room {
			p.omitted.rows += l.rows - shown
			break
		}
		rows.WriteString(row)
	}
	if shown < l.rows {
		rows.WriteString("\n… and " + number(l.rows-shown) + " more.\n")
	}
	return p.take(l.head + strings.TrimRight(rows.String(), "\n") + "\n\n" + l.tail)
}
