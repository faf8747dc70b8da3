package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/interrupt"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/suite"
)

type listCommand struct {
	session.Query `embed:""`

	Format  string `name:"format" enum:"table,json" default:"table" help:"What to print: table or json."`
	Compact bool   `name:"compact" help:"Write JSON on one line."`
}

// listing is what `jlci list --format json` prints.
type listing struct {
	Items            []listedItem       `json:"items"`
	DefinitionErrors []listedDiagnostic `json:"definition_errors"`
	Warnings         []listedDiagnostic `json:"warnings"`
}

type listedItem struct {
	ID      string      `json:"id"`
	Name    string      `json:"name"`
	File    string      `json:"file"`
	Line    int         `json:"line"`
	Tags    []string    `json:"tags"`
	Setup   []string    `json:"setup"`
	Package string      `json:"package"`
	Kind    result.Kind `json:"kind"`
	// Job is the id of a test set's script, and From is source or last_run. Both are empty for a job.
	Job  string `json:"job,omitempty"`
	From string `json:"from,omitempty"`
}

type listedDiagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (c *listCommand) Run(ctx context.Context, h *command.Host) error {
	// Nearly all that listing allocates is kept to the end, so collecting early frees little.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	var err error
	if c.Settings, err = h.FindSettings(c.SearchedPaths()...); err != nil {
		return err
	}
	s := session.New(h.SessionConfig())
	defer s.Close(ctx)
	found, err := s.List(ctx, c.Query)
	if err != nil {
		return err
	}
	// Printing may be stuck at a full pipe.
	err = interrupt.Do(ctx, func() error { return c.print(h, newListing(found), countLine(found)) })
	if err != nil {
		return err
	}
	return command.Verdict(len(found.Suite.Errors) == 0 && (len(found.Selected.Jobs) > 0 || found.Selected.AllowEmpty))
}

// newListing gives paths from the folder that was searched.
func newListing(found *session.Listing) listing {
	dir := paths.Folder(found.Path)
	prefix := dir + string(filepath.Separator)
	relative := func(path string) string {
		if inside, ok := strings.CutPrefix(path, prefix); ok {
			path = inside
		} else if outside, err := filepath.Rel(dir, path); err == nil {
			path = outside
		}
		return filepath.ToSlash(path)
	}
	place := func(diagnostics []result.Diagnostic) []listedDiagnostic {
		listed := make([]listedDiagnostic, len(diagnostics))
		for i, d := range diagnostics {
			listed[i] = listedDiagnostic{relative(filepath.FromSlash(result.URIPath(d.URI))), d.Line, d.Column, d.Message}
		}
		return listed
	}
	items := make([]listedItem, 0, len(found.Selected.Jobs))
	for _, item := range found.Selected.Jobs {
		job := listedItem{
			ID: item.ID, Name: item.Name, File: relative(item.File), Line: item.Line,
			Tags: neverNil(item.Tags), Setup: neverNil(item.Setups), Package: item.Package.Name, Kind: item.Kind(),
		}
		items = append(items, job)
		for _, set := range found.Sets[item] {
			listed := job
			listed.ID, listed.Name, listed.Job, listed.From = set.ID, set.Name, job.ID, "source"
			if set.File != "" {
				listed.File, listed.Line = relative(set.File), set.Line
			}
			if set.FromLastRun {
				listed.From = "last_run"
			}
			items = append(items, listed)
		}
	}
	return listing{items, place(found.Suite.Errors), place(slices.Concat(found.Suite.Warnings, found.Selected.Warnings))}
}

// neverNil keeps an empty list from being null in JSON.
func neverNil(names []string) []string {
	if names == nil {
		return []string{}
	}
	return names
}

// countLine names the kinds of job that were found.
func countLine(found *session.Listing) string {
	what, isScript := "Test items", func(job *suite.Job) bool { return job.Script != nil }
	if slices.ContainsFunc(found.Suite.Jobs, isScript) {
		what = "Test scripts"
		if slices.ContainsFunc(found.Suite.Jobs, func(job *suite.Job) bool { return !isScript(job) }) {
			what = "Test items and scripts"
		}
	}
	sets := 0
	for _, listed := range found.Sets {
		sets += len(listed)
	}
	line := fmt.Sprintf("%s: found %d, selected %d", what, len(found.Suite.Jobs), len(found.Selected.Jobs))
	if sets > 0 {
		line += ", with " + result.Plural(sets, "test set")
	}
	return line + ".\n"
}

func (c *listCommand) print(h *command.Host, list listing, count string) error {
	if c.Format == "json" {
		encoder := json.NewEncoder(h.Stdout)
		encoder.SetEscapeHTML(false)
		if !c.Compact {
			encoder.SetIndent("", "  ")
		}
		if len(list.Items) == 0 {
			fmt.Fprint(h.Stderr, count)
		}
		return encoder.Encode(list)
	}
	if err := writeItemTable(h.Stdout, list.Items); err != nil {
		return err
	}
	notes := bufio.NewWriter(h.Stderr)
	writeListedDiagnostics(notes, "warning", list.Warnings)
	writeListedDiagnostics(notes, "error", list.DefinitionErrors)
	fmt.Fprint(notes, count)
	return notes.Flush()
}
