package command

import (
	"context"
	"fmt"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// LocalBaseline merges the results at path, a file or a folder.
func LocalBaseline(ctx context.Context, path, workspace string) (*report.Baseline, error) {
	found, err := ingest.Read(ctx, ingest.Request{Results: []string{path}, Workspace: workspace})
	if err != nil {
		return nil, err
	}
	options := merge.Options{Workspace: workspace}
	files, err := merge.Reconcile(found.Files, options)
	if err != nil {
		return nil, err
	}
	usable := false
	for _, file := range files {
		// If a part of the baseline were missing, its items would seem to be new.
		if file.Err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, file.Err)
		}
		usable = usable || file.Result != nil
	}
	if !usable {
		return nil, fmt.Errorf("there are no results at %s", path)
	}
	return &report.Baseline{Result: ForComparison(merge.Files(files, options).Result, workspace), Label: path}, nil
}

// ForComparison gives r the form of merged results, and keeps only what a comparison and the balancing of shards need.
// Baselines are read before this run's files, so that those reuse the memory.
func ForComparison(r *result.Result, workspace string) *result.Result {
	r.ProcessOutputs, r.ProcessOrders = nil, nil
	for i := range r.Items {
		for k := range r.Items[i].Profiles {
			outcome := &r.Items[i].Profiles[k]
			outcome.Output, outcome.Perf, outcome.EarlierAttempts, outcome.Seed, outcome.Circumstances = nil, nil, nil, nil, nil
		}
	}
	return merge.Results(ingest.Normalize(r, workspace))
}

// NoBaseline is the notice for a baseline that could not be read, or "" for no error.
func NoBaseline(cause error) string {
	if cause == nil {
		return ""
	}
	return fmt.Sprintf("No baseline: %v.", cause)
}
