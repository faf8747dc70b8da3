package matrix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
)

// Place is where a setting is written: a file, or a flag. Line is 0 where it is unknown.
type Place struct {
	File string
	Line int
}

// Warning is something that looks like a mistake. Its place may be empty.
type Warning struct {
	Place
	Message string
}

func (w Warning) String() string {
	switch {
	case w.File == "":
		return w.Message
	case w.Line == 0:
		return w.File + ": " + w.Message
	}
	return fmt.Sprintf("%s:%d: %s", w.File, w.Line, w.Message)
}

// everyLegMayFail warns of legs that are green whatever the tests do, and points at the setting that causes it.
func everyLegMayFail(legs []Row, pkg *project.Project, bound *project.Bound, options Options, catalog *juliaup.Catalog) []Warning {
	if len(legs) == 0 || slices.ContainsFunc(legs, func(leg Row) bool { return !leg.AllowFailure }) {
		return nil
	}
	var place Place
	var cause string
	switch first := legs[0].Version; { // stable versions come first
	case !slices.Contains(prereleaseChannels, first):
		place, cause = options.shared(allowFailureInput, "", options.Plain.AllowFailure).place(), "allow-failure matches them all. Narrow it, so that at least one leg must pass."
		for _, variant := range options.Variants {
			if variant.Name == legs[0].Variant {
				place = cmp.Or(placeIfSet(variant, allowFailureInput, variant.AllowFailure), place)
			}
		}
	case bound != nil && !slices.ContainsFunc(stableVersions(catalog), bound.Admits):
		cause = fmt.Sprintf("julia = %.200q admits only prereleases. Set allow-failure to none, or admit a stable Julia.", bound)
	default:
		place, cause = options.Locate(channelInput(first)), "only prereleases are tested. Set allow-failure to none, or switch a stable Julia on."
	}
	return []Warning{{cmp.Or(place, Place{pkg.File, pkg.JuliaBoundLine()}), "Every leg may fail, so nothing can fail the run: " + cause}}
}
