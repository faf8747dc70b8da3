package command

import (
	"context"
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/paths"
)

// Refused is what is known of a command whose flags or inputs were invalid.
type Refused struct {
	// Command is run, replay, report, or "" if that is not known.
	Command string
	// Reports are its outputs, as FORMAT=PATH.
	Reports []string
	// Paths and Baseline may name its inputs.
	Paths    []string
	Baseline string
}

// RemoveEarlierReports removes the reports at the command's outputs, which would be mistaken for its own, but none that it may read.
func (r Refused) RemoveEarlierReports(ctx context.Context) {
	c := Report{Paths: r.Paths, Baseline: r.Baseline, Outputs: output.Options{Report: r.Reports}}
	// As in `jlci report --results-json results.json`, the input may have been given as the first output.
	if files := c.Outputs.Files(); len(files) > 0 && !slices.ContainsFunc(c.Paths, paths.Exists) && r.mayRead(files[0]) {
		c.Paths = append(c.Paths, files[0].Path)
	}
	// An output that would replace an input is refused later, once the rest is right.
	if r.Command == "report" {
		_ = c.PrepareOutputs(ctx)
		return
	}
	var inputs []output.Input
	for _, path := range append(c.Paths, c.Baseline) {
		inputs = append(inputs, output.Input{Path: path})
	}
	_ = c.Outputs.Prepare(inputs...)
}

// mayRead reports whether file is more likely an input of the command than its earlier output.
func (r Refused) mayRead(file output.File) bool {
	switch {
	case r.Command == "replay":
		return file.Format == "jsonl"
	case r.Command != "report":
		return false
	case file.Format == "results":
		earlier, err := ingest.ReadResults(file.Path)
		return err == nil && !earlier.IsMerged()
	}
	return file.Format == "junit" || file.Format == "lcov"
}
