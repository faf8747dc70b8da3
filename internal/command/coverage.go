package command

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
)

// MeasuresCoverage reports whether any option turns coverage on.
func (c *Run) MeasuresCoverage() bool {
	return c.Request.MeasuresCoverage() || c.Outputs.WantsCoverage()
}

// CoverageChecks are those that options ask for in the work tree around path.
func (h *Host) CoverageChecks(ctx context.Context, options *session.CoverageOptions, path string) (result.CoverageChecks, error) {
	path, err := paths.Real(path)
	if err != nil {
		return result.CoverageChecks{}, err
	}
	return options.Checks(ctx, paths.Folder(path), h.RepositoryRoot(path), h.Env)
}

// RequireMeasuredFiles makes patch unknown if the coverage is of no file under root. Its paths then start somewhere else,
// and it would seem that no line of code had changed.
func RequireMeasuredFiles(patch *result.Patch, merged *result.Result, root string) {
	if patch == nil || patch.Unknown != "" || len(merged.Coverage) == 0 {
		return
	}
	roots := merged.Roots()
	if !slices.ContainsFunc(merged.Coverage, func(file result.FileCoverage) bool {
		path, inside := roots.Relative(file.URI)
		return inside && paths.Exists(filepath.Join(root, path))
	}) {
		example, _ := roots.Relative(merged.Coverage[0].URI)
		patch.Unknown = "none of the measured files, such as " + example + ", is in this repository"
	}
}
