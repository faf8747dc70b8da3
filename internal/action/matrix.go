package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/matrix"
)

func buildMatrixAction(ctx context.Context, a *action) error {
	prepScript := a.inputs.String("github_job_prep_script")
	if prepScript != "" {
		if info, err := os.Stat(prepScript); err != nil || info.IsDir() {
			return fmt.Errorf("input github_job_prep_script is %q, which is not a file; it takes the path of a Julia script in the repository", prepScript)
		}
	}
	m, err := new(command.Catalog).BuildMatrix(ctx, a.Host, ".", a.inputs.String("project-path"), callerOf(a.github).MatrixOptions(a.inputs, a.Given))
	if err != nil {
		return err
	}
	for i := range m.Warnings {
		warning := &m.Warnings[i]
		if inside, err := filepath.Rel(a.github.Workspace, warning.File); err == nil && warning.File != "" {
			warning.File = inside
		}
		a.step.Annotate(actions.Annotation{Level: actions.Warning, Message: warning.Message, File: filepath.ToSlash(warning.File), Line: warning.Line})
	}
	if m.Notice != "" {
		a.step.Log(actions.Notice, m.Notice)
	}
	timingsPath := ""
	if slices.ContainsFunc(m.Legs, func(leg matrix.Row) bool { return leg.Shard != "" }) {
		if timingsPath, err = fetchTimings(ctx, a); err != nil {
			return err
		}
	}
	legs, legsErr := json.Marshal(m.Legs)
	profiles, profilesErr := json.Marshal(m.Profiles)
	toPrecompile, precompileErr := json.Marshal(worthPrecompiling(m.Legs))
	if err := cmp.Or(legsErr, profilesErr, precompileErr); err != nil {
		return err
	}
	return cmp.Or(
		a.step.Verbatim(func(log io.Writer) error {
			_, err := io.WriteString(log, m.Text())
			return err
		}),
		a.step.AppendSummary(m.Markdown()),
		a.step.SetOutputs(map[string]string{
			"test-matrix":            string(legs),
			"expected-profiles":      string(profiles),
			"has-legs":               strconv.FormatBool(len(m.Legs) > 0),
			"precompile-matrix":      string(toPrecompile),
			"timings-path":           timingsPath,
			"github_job_prep_script": prepScript,
		}),
	)
}

// worthPrecompiling leaves out a Julia that has no compile cache, one that is replaced daily, legs that may not even build,
// and those of a downstream package.
func worthPrecompiling(legs []matrix.Row) []matrix.Row {
	kept := []matrix.Row{}
	for _, leg := range legs {
		// A channel such as rc is no number, and is always new enough.
		version, err := semver.NewVersion(leg.Version)
		isTooOld := err == nil && version.Major() == 1 && version.Minor() < 10
		if !isTooOld && leg.Version != "nightly" && !leg.AllowFailure && !leg.IsDownstream {
			kept = append(kept, leg)
		}
	}
	return kept
}

// fetchTimings gives the path of the results that shards are balanced by, or "" if there are none.
func fetchTimings(ctx context.Context, a *action) (string, error) {
	// A job may use the action twice.
	dir, err := os.MkdirTemp(a.github.TempDir, "jlci-timings-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "timings.json")
	found, notice := a.fetchBaseline(ctx, path)
	if found || ctx.Err() != nil {
		return path, ctx.Err()
	}
	if notice != "" {
		a.step.Log(actions.Notice, notice+" Shards are split without timings.")
	}
	return "", nil
}
