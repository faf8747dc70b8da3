package result

import (
	"slices"
	"strings"
)

// A report that writes JUnit or LCOV into a folder that it reads starts the file with one of these, to recognise it next time.
const (
	JUnitMark = "<!-- Merged by jlci report -->"
	LCOVMark  = "TN:jlci_report"
)

// ProcessLabel stands between a leg's name and the id of one of its processes, in merged results.
const ProcessLabel = ", process "

// IsMerged reports whether a report, and not a run, is known to have written r. A file that is not marked as Merged is
// recognised by the fields that only a merge sets. If it was merged from a single run, it may have none of them.
func (r *Result) IsMerged() bool {
	if r.Merged || len(r.Unreadable) > 0 {
		return true
	}
	for id := range r.ProcessOutputs {
		if strings.Contains(id, ProcessLabel) {
			return true
		}
	}
	hasVariants := slices.ContainsFunc(r.Legs, func(leg Leg) bool { return leg.Variant != "" })
	return slices.ContainsFunc(r.Legs, func(leg Leg) bool {
		// One run has several legs only for variants, or on several Julias, and then each leg is named after its Julia.
		named := NamedLeg(leg.Name)
		ownName := hasVariants || named.JuliaVersion != "" && named.JuliaVersion == leg.JuliaVersion && strings.HasSuffix(leg.Name, ":"+leg.OS)
		return leg.Missing || leg.Empty || leg.ShardOrZero().Items > 0 || len(r.Legs) > 1 && !ownName
	})
}

// FailedLegs lists the legs of normalized results that must pass, sent results, and did not pass.
func (r *Result) FailedLegs() []Leg {
	failed := map[string]bool{}
	for i := range r.Items {
		for _, outcome := range r.Items[i].Profiles {
			failed[outcome.ProfileName] = failed[outcome.ProfileName] || outcome.Status.Failing()
		}
	}
	hasDefinitionErrors := slices.ContainsFunc(r.DefinitionErrors, func(d Diagnostic) bool { return !d.AllowFailure })
	return slices.DeleteFunc(slices.Clone(r.Legs), func(leg Leg) bool {
		return leg.AllowFailure || leg.Missing || leg.Complete && !hasDefinitionErrors && !failed[leg.Name]
	})
}
