package result

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// CoverageChecks are what was asked of the coverage. A minimum is a percentage, and 0 is none.
type CoverageChecks struct {
	Minimum      float64 `json:"minimum,omitempty"`
	PatchMinimum float64 `json:"patch_minimum,omitempty"`
	// Patch is nil if there is no base.
	Patch *Patch `json:"patch,omitempty"`
}

// minimumKind has the option that sets a minimum, and what that is a minimum of.
type minimumKind struct{ option, what string }

var (
	ofAll   = minimumKind{"min-coverage", "coverage"}
	ofPatch = minimumKind{"min-patch-coverage", "coverage of changed lines"}
)

const noCoverageData = "there is no coverage data"

// checkCoverage fails a minimum that cannot be checked, as it does one that is not met.
func (j *judge) checkCoverage() {
	checks := j.policy.Coverage
	j.Coverage = j.result.SummarizeCoverage()
	if checks.Patch != nil {
		j.Patch = j.coverageOf(checks.Patch)
	}
	if j.Coverage == nil {
		j.checkMinimum(ofAll, checks.Minimum, Lines{}, noCoverageData)
		j.checkMinimum(ofPatch, checks.PatchMinimum, Lines{}, noCoverageData)
		return
	}
	j.checkMinimum(ofAll, checks.Minimum, j.Coverage.Lines, "")
	patch := cmp.Or(j.Patch, &PatchCoverage{Unknown: "there is no base to compare with"})
	j.checkMinimum(ofPatch, checks.PatchMinimum, patch.Lines, patch.Unknown)
}

func (j *judge) coverageOf(patch *Patch) *PatchCoverage {
	unknown := func(why string) *PatchCoverage { return &PatchCoverage{Base: patch.Base, Unknown: why} }
	switch {
	case patch.Unknown != "":
		return unknown(patch.Unknown)
	case j.Coverage == nil:
		return unknown(noCoverageData)
	}
	roots := j.result.Roots()
	for _, file := range j.result.Coverage {
		if path, _ := roots.Relative(file.URI); slices.Contains(patch.Unlisted, path) {
			return unknown("the changes to " + path + " were too large to be listed")
		}
	}
	changed := map[string][]LineRange{}
	for path, lines := range patch.Files {
		changed[comparablePath(path)] = lines
	}
	summary := j.result.summarize(func(path string) []LineRange { return changed[comparablePath(path)] })
	return &PatchCoverage{Base: patch.Base, CoverageSummary: *summary}
}

// comparablePath undoes what an LCOV file or JSON may have done to an odd name.
func comparablePath(path string) string {
	return pathSpellings.Replace(strings.ToValidUTF8(path, "\uFFFD"))
}

var pathSpellings = strings.NewReplacer(`\`, "/", "\n", "\uFFFD", "\r", "\uFFFD")

func (j *judge) checkMinimum(kind minimumKind, minimum float64, lines Lines, unknown string) {
	// A report's coverage is that of all legs together, so no leg excuses it.
	mayFail := j.policy.SingleRun && j.result.EveryLegMayFail()
	wanted := strconv.FormatFloat(minimum, 'f', -1, 64) + "%"
	switch {
	case minimum <= 0:
	case unknown != "":
		j.add(LowCoverage, kind.option, mayFail, "%s cannot be checked against the minimum of %s: %s", kind.what, wanted, unknown)
	case lines.Total > 0 && lines.Percent() < minimum:
		j.add(LowCoverage, kind.option, mayFail, "%s is %s (%d of %s), below the minimum of %s",
			kind.what, lines.Share(), lines.Covered, Plural(lines.Total, "line"), wanted)
	}
}
