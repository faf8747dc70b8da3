package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
)

// noPatchToJudge is for a workflow that pushes trigger as well. Failing each of them would make the input useless.
const noPatchToJudge = "min-patch-coverage was not checked, since this run is not for a pull request."

// findChangedLines gives a run the changes since its base, or else those of the pull request.
// The step's report gets the same ones, though a test may edit a file meanwhile.
func (a *action) findChangedLines(ctx context.Context, run *command.Run, log io.Writer) error {
	options := &run.Coverage
	// A leg leaves the pull request to the report of all legs, unless it has a minimum of its own.
	// A shard would mark the lines that other shards run.
	_, shards, _ := option.ParseShard(run.Selection.Shard)
	wanted := options.PatchMinimum > 0 || a.reportsOwnRun && run.MeasuresCoverage() && shards <= 1
	switch {
	case options.Base != "" || !wanted:
	case a.github.PullRequest != nil:
		options.Patch = a.pullRequestPatch(ctx, a.checkoutAround(ctx, run.SearchedPaths()[0]))
	case options.PatchMinimum > 0:
		options.PatchMinimum, run.Workers.Coverage = 0, true
		fmt.Fprintln(log, noPatchToJudge)
	}
	checks, err := a.CoverageChecks(ctx, options, run.SearchedPaths()[0])
	options.Patch, a.ownPatch = checks.Patch, checks.Patch
	return err
}

// coverageChecks are those of a report on merged. The error is that of a base which the user gave. The patch then says so too.
func (a *action) coverageChecks(ctx context.Context, c *command.Report, merged *result.Result) (checks result.CoverageChecks, notice string, err error) {
	checks = result.CoverageChecks{Minimum: c.Coverage.Minimum, PatchMinimum: c.Coverage.PatchMinimum}
	workspace := cmp.Or(a.github.Workspace, ".")
	switch base := c.Coverage.Base; {
	case base == "" && a.github.PullRequest == nil:
		if checks.PatchMinimum > 0 {
			checks.PatchMinimum, notice = 0, noPatchToJudge
		}
	case a.reportsOwnRun:
		checks.Patch = a.ownPatch
	case base != "":
		if checks, err = a.CoverageChecks(ctx, &c.Coverage, workspace); err != nil {
			checks.Patch = &result.Patch{Base: base, Unknown: err.Error()}
		}
		command.RequireMeasuredFiles(checks.Patch, merged, workspace)
	case len(merged.Coverage) > 0:
		checkout := a.checkoutAround(ctx, workspace)
		if checks.Patch = a.pullRequestPatch(ctx, checkout); checkout != nil {
			command.RequireMeasuredFiles(checks.Patch, merged, workspace)
		} else {
			refuseMisplacedCoverage(checks.Patch, merged)
		}
	}
	return checks, notice, err
}

// refuseMisplacedCoverage is command.RequireMeasuredFiles for a job without a checkout. It catches legs that checked out
// into a folder of their workspace, so that no changed file would seem to be measured.
func refuseMisplacedCoverage(patch *result.Patch, merged *result.Result) {
	changed := slices.Concat(slices.Sorted(maps.Keys(patch.Files)), patch.Unlisted)
	roots, misplaced := merged.Roots(), ""
	for _, file := range merged.Coverage {
		path, _ := roots.Relative(file.URI)
		if slices.Contains(changed, path) {
			return
		}
		if slices.ContainsFunc(changed, func(name string) bool { return strings.HasSuffix(path, "/"+name) }) {
			misplaced = path
		}
	}
	if misplaced != "" {
		patch.Unknown = "the coverage has " + misplaced + ", which may not be a path from the top of the repository; check out into the workspace itself, in every job"
	}
}

// percentOutput rounds down, so that 100 means every line.
func percentOutput(lines result.Lines) string {
	if lines.Total == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(10000*int64(lines.Covered)/int64(lines.Total))/100, 'f', 2, 64)
}
