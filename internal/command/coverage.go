package command

import (
	"context"
	"path/filepath"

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

// RequireMeasuredFiles makes patch unknown if the coverage is of no file under root, or has a changed file by another path.
// Its paths then start somewhere else, and it would seem that no line of code had changed.
func RequireMeasuredFiles(patch *result.Patch, merged *result.Result, root string) {
	if patch == nil || patch.Unknown != "" || len(merged.Coverage) == 0 {
		return
	}
	roots := merged.Roots()
	var absent []string
	for _, file := range merged.Coverage {
		if path, inside := roots.Relative(file.URI); !inside || !paths.Exists(filepath.Join(root, path)) {
			absent = append(absent, path)
		}
	}
	if len(absent) == len(merged.Coverage) {
		patch.Unknown = "none of the measured files, such as " + absent[0] + ", is in this repository"
	} else if measured, changed := patch.Lookalike(merged, absent); measured != "" {
		patch.Unknown = "the coverage has " + measured + ", which is not in this repository and may mean " + changed +
			"; its paths must start at the top of the repository"
	}
}
