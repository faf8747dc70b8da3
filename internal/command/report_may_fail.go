package command

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// whyLegsMayFail points at the package's bound on Julia if only prereleases ran, else at the workflow, if there is one.
func whyLegsMayFail(legs []result.Leg, workspace string, github actions.Context) report.Place {
	stable := func(leg result.Leg) bool {
		version := cmp.Or(leg.JuliaVersion, "release")
		return !strings.Contains(version, "-") && !slices.Contains([]string{"rc", "beta", "alpha", "nightly"}, version)
	}
	if !slices.ContainsFunc(legs, stable) {
		if pkg, err := project.Load(filepath.Join(workspace, legs[0].Path)); err == nil && pkg.JuliaBoundLine() > 0 {
			return report.Place{Path: path.Join(legs[0].Path, filepath.Base(pkg.File)), Line: pkg.JuliaBoundLine(), InRepository: true}
		}
	}
	if github.WorkflowFile == "" {
		return report.Place{}
	}
	return report.Place{Path: ".github/workflows/" + github.WorkflowFile, Line: 1, InRepository: true}
}
