package command

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/paths"
)

// request says which files the report reads and writes.
func (c *Report) request() ingest.Request {
	request := ingest.Request{
		Results: c.Paths, AllowedFailures: c.AllowedFailureResultsPath, Lint: c.LintResultsPath,
		Exclude: []string{c.Baseline},
	}
	kinds := map[string]ingest.Kind{"results": ingest.KindResults, "junit": ingest.KindJUnit, "lcov": ingest.KindLCOV}
	for _, file := range c.Outputs.Files() {
		request.Outputs = append(request.Outputs, ingest.Output{Path: file.Name, Kind: kinds[file.Format]})
	}
	return request
}

// PrepareOutputs is output.Options.Prepare for a command whose inputs are found by a search. A file that may be
// one of them stays, and merge.Reconcile decides about it.
func (c *Report) PrepareOutputs(ctx context.Context) error {
	// A search that was cancelled could miss an input.
	ctx = context.WithoutCancel(ctx)
	request := c.request()
	withBaseline := request
	withBaseline.Exclude = nil
	isInput, isInputOrBaseline := searchOnce(ctx, request), searchOnce(ctx, withBaseline)
	isInBaseline := searchOnce(ctx, ingest.Request{Results: []string{c.Baseline}, Outputs: request.Outputs})
	var refusal error
	for _, file := range c.Outputs.Files() {
		keep, err := file.Check(nil)
		if err == nil && format.IsEventLog(file.Head()) {
			err = file.Refuse("a run's event log")
		}
		if err == nil && paths.IsRegularFile(file.Path) {
			keep, err = c.checkBaseline(file, isInBaseline, isInputOrBaseline)
			keep = keep || isInput(file)
		}
		if refusal = cmp.Or(refusal, err); err == nil && !keep {
			file.RemoveEarlierReport()
		}
	}
	return refusal
}

// searchOnce gives a test of whether an output is among request's inputs. The search is made at its first use.
func searchOnce(ctx context.Context, request ingest.Request) func(output.File) bool {
	inputs := sync.OnceValue(func() []os.FileInfo { return ingest.InputsAmongOutputs(ctx, request) })
	return func(file output.File) bool {
		info, err := os.Stat(file.Path)
		return err == nil && slices.ContainsFunc(inputs(), func(input os.FileInfo) bool { return os.SameFile(input, info) })
	}
}

// checkBaseline lets a report's results be the next one's baseline, and nothing else replace a baseline.
func (c *Report) checkBaseline(file output.File, isInBaseline, isInput func(output.File) bool) (isBaseline bool, err error) {
	if c.Baseline == "" {
		return false, nil
	}
	if baseline := output.Resolve(c.Baseline); paths.Within(baseline, file.Path) {
		if earlier, err := ingest.ReadResults(file.Path); err == nil {
			// Results that are not merged must be the very file that was named as the baseline, and not a failed leg among the inputs.
			if file.Format == "results" && (earlier.IsMerged() ||
				output.SameFile(baseline, file.Path) && (len(ingest.Normalize(earlier, "").FailedLegs()) == 0 || !isInput(file))) {
				return true, nil
			}
			return true, file.Refuse("the baseline")
		}
	}
	if isInBaseline(file) {
		return true, file.Refuse("the baseline")
	}
	return false, nil
}

// Mark has the files marked as written by a report, where a later report could mistake them for a leg's.
func (c *Report) Mark(targets *output.Targets) {
	targets.Mark(append(slices.Clone(c.Paths), c.AllowedFailureResultsPath))
}
