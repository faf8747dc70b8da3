package command

import (
	"context"
	"fmt"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// LocalBaseline merges the results at path, a file or a folder.
func LocalBaseline(ctx context.Context, path, workspace string) (*report.Baseline, error) {
	found, err := ingest.Read(ctx, ingest.Request{Results: []string{path}, Workspace: workspace})
	if err != nil {
		return nil, err
	}
	usable := false
	for _, file := range found.Files {
		// Against part of a run, all the rest would seem to be new.
		if file.Err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, file.Err)
		}
		usable = usable || file.Result != nil
	}
	if !usable {
		return nil, fmt.Errorf("there are no results at %s", path)
	}
	return &report.Baseline{Result: ForComparison(report.Merge(report.Input{Files: found.Files, Workspace: workspace})), Label: path}, nil
}

// ForComparison drops what neither a comparison nor the balancing of shards looks at. Baselines are read
// before this run's files, so that those reuse the memory.
func ForComparison(r *result.Result) *result.Result {
	r.ProcessOutputs = nil
	for i := range r.Items {
		for k := range r.Items[i].Profiles {
			outcome := &r.Items[i].Profiles[k]
			outcome.Output, outcome.Perf, outcome.EarlierAttempts = nil, nil, nil
		}
	}
	return r
}

// NoBaseline is the notice for a baseline that could not be had, or "" for no error.
func NoBaseline(cause error) string {
	if cause == nil {
		return ""
	}
	return fmt.Sprintf("No baseline: %v.", cause)
}
