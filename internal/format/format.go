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
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// Format is a stream or a document: exactly one of its two functions is set.
type Format struct {
	Name string
	// Stream writes as events come. It is given a whole run that an event.Collector accepts, or no event at all.
	Stream func(io.Writer, Options) event.Reporter
	// Document writes finished results, of one run or of many legs.
	Document func(io.Writer, *Document, Options) error
}

// All is every format.
var All = []Format{
	{Name: "human", Stream: newHuman},
	{Name: "jsonl", Stream: func(w io.Writer, _ Options) event.Reporter { return event.NewLogWriter(w) }},
	{Name: "tap", Stream: newTAP},
	{Name: "teamcity", Stream: newTeamCity},
	{Name: "results", Document: writeResults},
	{Name: "json", Document: writeSummary},
	{Name: "junit", Document: writeJUnit},
	{Name: "lcov", Document: writeLCOV},
	{Name: "markdown", Document: writeMarkdown},
}

// Options say how to write, where events say what.
type Options struct {
	// Compact puts JSON on one line.
	Compact bool
	// Marked has results, JUnit and LCOV say that a report wrote them.
	Marked bool
	// Quiet leaves out the human format's line for each item that did not fail.
	Quiet bool
	Color bool
	// BarWidth gives the columns of a terminal to draw a progress bar on. It is nil for no bar.
	BarWidth func() int
}

// Document is finished results with their verdict.
type Document struct {
	Result    *result.Result
	Failed    bool
	RunID     string
	StartedAt time.Time
	Duration  time.Duration
	// Markdown is the summary of a merged report. Where it is empty, one is made of Result and Policy.
	Markdown string
	Policy   result.Policy
	// LintErrors are the findings that Policy counts.
	LintErrors []report.Note
}

// DocumentOf is the document of a run that has started.
func DocumentOf(run *event.Collector) *Document {
	document := &Document{Result: run.Result(), RunID: run.Run().ID, Policy: run.Policy()}
	document.StartedAt, document.Duration = run.Span()
	document.Failed = result.Judge(document.Result, document.Policy).Failed
	return document
}

// failingProblems are the runProblems that fail the document.
func (d *Document) failingProblems() []result.Problem {
	if !d.Failed {
		return nil
	}
	return slices.DeleteFunc(runProblems(result.Judge(d.Result, d.Policy)), func(p result.Problem) bool { return p.Tolerated })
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
