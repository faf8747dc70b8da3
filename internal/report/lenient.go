package report

import (
	"slices"

	"github.com/jlci/jlci/internal/result"
)

const everyLegMayFail = "Every leg may fail, so nothing can fail the run. Test on a stable Julia too, or narrow allow-failure."

// warnIfNothingCanFail keeps the warning in r.Result exactly while it holds, whatever merged files said before.
func (r *Report) warnIfNothingCanFail(files []File, in Input) {
	merged := r.Result
	merged.Warnings = slices.DeleteFunc(merged.Warnings, func(d result.Diagnostic) bool { return d.Message == everyLegMayFail })
	if in.Policy.SingleRun || !merged.EveryLegMayFail() {
		return
	}
	var place Place
	if in.WhyLegsMayFail != nil {
		place = in.WhyLegsMayFail(merged.Legs)
	}
	if at := slices.IndexFunc(files, func(file File) bool { return file.Result != nil }); place.Path == "" && at >= 0 {
		place = Place{Path: files[at].Path, Line: 1}
	}
	r.NothingCanFail = &Note{Level: LevelWarning, Place: place, Message: everyLegMayFail}
	merged.Warnings = slices.Insert(merged.Warnings, 0, result.Diagnostic{Message: everyLegMayFail, URI: place.Path, Line: place.Line})
}
