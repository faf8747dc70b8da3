package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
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
		options.Patch = a.patchOfTestedFiles(ctx, run.SearchedPaths()[0])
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
// into a folder of their workspace, and LCOV files whose paths start in a package's folder.
func refuseMisplacedCoverage(patch *result.Patch, merged *result.Result) {
	roots, changed := merged.Roots(), patch.Changed()
	var doubtful []string
	for _, file := range merged.Coverage {
		if path, _ := roots.Relative(file.URI); !slices.Contains(changed, path) {
			doubtful = append(doubtful, path)
		}
	}
	if measured, _ := patch.Lookalike(merged, doubtful); measured != "" {
		patch.Unknown = "the coverage has " + measured + ", which may not be a path from the top of the repository; check out into the workspace itself, in every job"
	}
}

// patchOfTestedFiles is the pull request's, for a run of the tests at path.
func (a *action) patchOfTestedFiles(ctx context.Context, path string) *result.Patch {
	checkout := a.checkoutAround(ctx, path)
	patch := a.pullRequestPatch(ctx, checkout)
	if checkout != nil {
		return patch
	}
	// Without git, nothing says where the repository's top is. GitHub's names are of use only if it is the workspace.
	for _, name := range patch.Changed() {
		if strings.HasSuffix(name, ".jl") && !paths.Exists(filepath.Join(a.github.Workspace, name)) {
			return &result.Patch{Base: patch.Base, Unknown: "the pull request changes " + name + ", which is not in the workspace; install git before actions/checkout, or check out into the workspace itself"}
		}
	}
	return patch
}

// percentOutput rounds down, so that 100 means every line.
func percentOutput(lines result.Lines) string {
	if lines.Total == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(10000*int64(lines.Covered)/int64(lines.Total))/100, 'f', 2, 64)
}
