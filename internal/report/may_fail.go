package report

import (
	"slices"

	"github.com/jlci/jlci/internal/result"
)

const everyLegMayFail = "Every leg may fail, so nothing can fail the run. Test on a stable Julia too, or narrow allow-failure."

// warnIfNothingCanFail keeps the warning in r.Result if it is true now, and removes any that came from merged files.
func (r *Report) warnIfNothingCanFail(firstFile string, options Options) {
	merged := r.Result
	merged.Warnings = slices.DeleteFunc(merged.Warnings, func(d result.Diagnostic) bool { return d.Message == everyLegMayFail })
	if options.Policy.SingleRun || !merged.EveryLegMayFail() {
		return
	}
	var place Place
	if options.WhyLegsMayFail != nil {
		place = options.WhyLegsMayFail(merged.Legs)
	}
	if place.Path == "" && firstFile != "" {
		place = Place{Path: firstFile, Line: 1}
	}
	r.NothingCanFail = &Note{Level: result.LevelWarning, Place: place, Message: everyLegMayFail}
	merged.Warnings = slices.Insert(merged.Warnings, 0, result.Diagnostic{Message: everyLegMayFail, URI: place.Path, Line: place.Line})
}
