package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// request says which files the report reads and writes.
func (c *Report) request() ingest.Request {
	request := ingest.Request{
		Results: c.Paths, AllowedFailures: c.AllowedFailureResultsPath, Lint: c.LintResultsPath,
		Exclude: []string{c.Baseline},
	}
	kinds := map[string]report.Kind{"results": report.KindResults, "junit": report.KindJUnit, "lcov": report.KindLCOV}
	for _, file := range c.Outputs.Files() {
		request.Outputs = append(request.Outputs, ingest.Output{Path: file.Name, Kind: kinds[file.Format]})
	}
	return request
}

// PrepareOutputs is output.Options.Prepare for a command whose inputs are found by a search. A file that may be
// one of them stays, and ingest.Read decides about it.
func (c *Report) PrepareOutputs(ctx context.Context) error {
	// A search that was cut off would not know an input.
	ctx = context.WithoutCancel(ctx)
	var refusal error
	for _, file := range c.Outputs.Files() {
		isInput, err := file.Check(nil)
		if err == nil && format.IsEventLog(file.Head()) {
			err = file.Refuse("a run's event log")
		}
		if err == nil && paths.IsRegularFile(file.Path) {
			isInput, err = c.checkBaseline(ctx, file)
			isInput = isInput || ingest.Needs(ctx, c.request(), file.Path)
		}
		if refusal = cmp.Or(refusal, err); err == nil && !isInput {
			file.RemoveEarlierReport()
		}
	}
	return refusal
}

// checkBaseline lets a report's results be the next one's baseline, and nothing else replace a baseline.
func (c *Report) checkBaseline(ctx context.Context, file output.File) (isInput bool, err error) {
	if c.Baseline == "" {
		return false, nil
	}
	if paths.Within(output.Resolve(c.Baseline), file.Path) {
		if earlier, err := ingest.ReadResults(file.Path); err == nil {
			if file.Format == "results" && (earlier.IsMerged() || c.rollsBaseline(ctx, file, earlier)) {
				return true, nil
			}
			return true, file.Refuse("the baseline")
		}
	}
	if ingest.Needs(ctx, ingest.Request{Results: []string{c.Baseline}}, file.Path) {
		return true, file.Refuse("the baseline")
	}
	return false, nil
}

// rollsBaseline reports whether file is the very file that was named as the baseline, and no failed leg among the inputs.
func (c *Report) rollsBaseline(ctx context.Context, file output.File, earlier *result.Result) bool {
	request := c.request()
	request.Exclude = nil
	return output.SameFile(output.Resolve(c.Baseline), file.Path) &&
		(len(result.Adopt(earlier, "").FailedLegs()) == 0 || !ingest.Needs(ctx, request, file.Path))
}

// Mark has the files say that a report wrote them, where a later report could take them for a leg's.
func (c *Report) Mark(targets *output.Targets) {
	targets.Mark(append(slices.Clone(c.Paths), c.AllowedFailureResultsPath))
}
