package migrate

import (
	"slices"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/julia/juliaup"
)

// cell is a Julia, by its name, on a platform.
type cell struct{ julia, platform string }

// placeLegs gives each leg its cells, and drops those that have none. What could not be evaluated gets jlci's defaults.
// So does what jlci lacks, if otherwise no leg would be left.
func (m *migration) placeLegs() {
	noJulia := !m.anyLeg(func(leg *oldLeg) bool { return leg.julia != "" })
	noPlatform := !m.anyLeg(func(leg *oldLeg) bool { return leg.platform != "" })
	for _, leg := range m.legs {
		names, platforms := []string{leg.julia}, []string{leg.platform}
		if noJulia || leg.version.text == "?" {
			names = []string{"min", "lts", "release"}
		}
		if noPlatform || leg.runnerIsUnknown {
			platforms = defaultPlatforms()
		}
		leg.cells = m.julias.grid(names, platforms)
		if len(leg.cells) == 0 && leg.julia != "" && leg.platform != "" {
			m.note(leg.version.at, "jlci has no Julia %s for %s, so no leg tests that.", leg.julia, leg.platform)
		}
	}
	m.legs = slices.DeleteFunc(m.legs, func(leg *oldLeg) bool { return len(leg.cells) == 0 })
}

func defaultPlatforms() (names []string) {
	for _, platform := range juliaup.Platforms {
		if input, _ := inputs.Workflow.Find("include-" + platform.Name); input.Default == "true" {
			names = append(names, platform.Name)
		}
	}
	return names
}

// grid has every one of the Julias on every one of the platforms that has it.
func (j *julias) grid(names, platforms []string) (cells []cell) {
	for _, name := range names {
		for _, platform := range j.platformsOf(name) {
			if slices.Contains(platforms, platform) {
				cells = append(cells, cell{name, platform})
			}
		}
	}
	return cells
}

// cellsOf has each cell of the legs once.
func cellsOf(legs []*oldLeg) (cells []cell) {
	for _, leg := range legs {
		cells = append(cells, without(leg.cells, cells)...)
	}
	return cells
}

func namesOf(cells []cell) (names []string) {
	for _, c := range cells {
		names = append(names, c.julia)
	}
	slices.SortFunc(names, compareNames)
	return slices.Compact(names)
}

func without[T comparable](all, unwanted []T) []T {
	return where(all, func(one T) bool { return !slices.Contains(unwanted, one) })
}

func where[T any](all []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !test(one) })
}
