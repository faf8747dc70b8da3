// Package format writes a run for people and for other programs. Each format has a file of its own
// and a line in the table below.
package format

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// Format is a stream or a document: exactly one of its two functions is set.
type Format struct {
	Name string
	// Stream writes as events come. It is given every event of a run, each after the Run has accepted it, or no event at all.
	Stream func(io.Writer, *Run, Options) event.Reporter
	// Document writes finished results, of one run or of many legs.
	Document func(io.Writer, *Document, Options) error
}

// All is every format.
var All = []Format{
	{Name: "human", Stream: newHuman},
	{Name: "jsonl", Stream: func(w io.Writer, _ *Run, _ Options) event.Reporter { return event.NewLogWriter(w) }},
	{Name: "tap", Stream: newTAP},
	{Name: "teamcity", Stream: newTeamCity},
	{Name: "results", Document: writeResults},
	{Name: "json", Document: writeSummary},
	{Name: "junit", Document: writeJUnit},
	{Name: "lcov", Document: writeLCOV},
	{Name: "markdown", Document: writeMarkdown},
}

// Options say how a format is written.
type Options struct {
	// Compact puts JSON on one line.
	Compact bool
	// Marked has results, JUnit and LCOV say that a report wrote them.
	Marked bool
	// Quiet leaves out the human format's line for each item that did not fail.
	Quiet bool
	Color bool
	// Batch lets the human format write the lines of passing test sets a moment later, from another goroutine.
	Batch bool
	// BarWidth gives the columns of a terminal to draw a progress bar on. It is nil for no bar.
	BarWidth func() int
}

// Document is finished results with their verdict.
type Document struct {
	Result    *result.Result
	Verdict   result.Verdict
	RunID     string
	StartedAt time.Time
	Duration  time.Duration
	// Markdown renders the summary. The caller supplies it, since it takes a whole report.
	Markdown func() string
	// LintErrors are the findings that Verdict counts.
	LintErrors []result.Diagnostic
}

// Run collects the events of one run for all its formats, so that it is judged once.
type Run struct {
	event.Collector
	document *Document
}

// Document is for a run that has finished. It has no Markdown.
func (r *Run) Document() *Document {
	if r.document == nil {
		r.document = &Document{Result: r.Result(), RunID: r.Run().ID}
		r.document.StartedAt, r.document.Duration = r.Span()
		r.document.Verdict = result.Judge(r.document.Result, r.Policy())
	}
	return r.document
}

// failingProblems are the runLevelProblems that fail the document.
func (d *Document) failingProblems() []result.Problem {
	return slices.DeleteFunc(runLevelProblems(d.Verdict), func(p result.Problem) bool { return p.Tolerated })
}

// Find picks a format by name from formats.
func Find(formats []Format, name string) (Format, error) {
	var names []string
	for _, format := range formats {
		if format.Name == name {
			return format, nil
		}
		names = append(names, format.Name)
	}
	return Format{}, fmt.Errorf("no format %q here; expected one of %s", name, strings.Join(names, ", "))
}

// Documents is the formats that need no events.
func Documents() []Format {
	return slices.DeleteFunc(slices.Clone(All), func(format Format) bool { return format.Document == nil })
}
