package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// request says which files the report reads and writes.
func (c *reportCommand) request() ingest.Request {
	request := ingest.Request{
		Results: c.Paths, AllowedFailures: c.AllowedFailureResultsPath, Lint: c.LintResultsPath,
		Exclude: []string{c.Baseline},
	}
	kinds := map[string]report.Kind{"results": report.KindResults, "junit": report.KindJUnit, "lcov": report.KindLCOV}
	for _, output := range c.outputPaths() {
		request.Outputs = append(request.Outputs, ingest.Output{Path: output.name, Kind: kinds[output.format]})
	}
	return request
}

// prepareOutputs is that of the flags, for a command whose inputs are found by a search. A file that may be
// one of them stays, and ingest.Read decides about it.
func (c *reportCommand) prepareOutputs(ctx context.Context) error {
	// A search that was cut off would not know an input.
	ctx = context.WithoutCancel(ctx)
	var refusal error
	for _, output := range c.outputPaths() {
		isInput, err := output.check(nil)
		if err == nil && format.IsEventLog(output.opening()) {
			err = output.refuse("a run's event log")
		}
		if err == nil && paths.IsRegularFile(output.path) {
			isInput, err = c.checkBaseline(ctx, output)
			isInput = isInput || ingest.Needs(ctx, c.request(), output.path)
		}
		if refusal = cmp.Or(refusal, err); err == nil && !isInput {
			output.removeEarlierReport()
		}
	}
	return refusal
}

// checkBaseline lets a report's results be the next one's baseline, and nothing else replace a baseline.
func (c *reportCommand) checkBaseline(ctx context.Context, output outputPath) (isInput bool, err error) {
	if c.Baseline == "" {
		return false, nil
	}
	if paths.Within(resolveReportPath(c.Baseline), output.path) {
		if earlier, err := ingest.ReadResults(output.path); err == nil {
			if output.format == "results" && (earlier.IsMerged() || c.rollsBaseline(ctx, output, earlier)) {
				return true, nil
			}
			return true, output.refuse("the baseline")
		}
	}
	if ingest.Needs(ctx, ingest.Request{Results: []string{c.Baseline}}, output.path) {
		return true, output.refuse("the baseline")
	}
	return false, nil
}

// rollsBaseline reports whether output is the very file that was named as the baseline, and no failed leg among the inputs.
func (c *reportCommand) rollsBaseline(ctx context.Context, output outputPath, earlier *result.Result) bool {
	request := c.request()
	request.Exclude = nil
	return sameFile(resolveReportPath(c.Baseline), output.path) &&
		(len(result.Adopt(earlier, "").FailedLegs()) == 0 || !ingest.Needs(ctx, request, output.path))
}

// mark has the files say that a report wrote them: results always, and the others where the next search will find them.
func (c *reportCommand) mark(targets *targets) {
	for i, target := range targets.list {
		given, _ := filepath.Abs(target.name)
		searched := slices.ContainsFunc(append(slices.Clone(c.Paths), c.AllowedFailureResultsPath), func(path string) bool {
			folder, _ := filepath.Abs(path)
			return path != "" && (paths.Within(folder, given) || paths.Within(resolveReportPath(path), target.path))
		})
		targets.list[i].marked = target.replaceable() && (searched || target.format.Name == "results")
	}
}
