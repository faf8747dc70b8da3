// Package matrix turns a compat bound, the matrix inputs and juliaup's versions into the legs of a CI run.
// It reads and writes nothing.
package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
)

// maxLegs is GitHub's limit on the jobs of one matrix.
const maxLegs = 256

// Omission is something that is not tested, with the reason.
type Omission struct{ What, Why string }

// Profile is what the report should expect from a leg, or from all the shards of one.
type Profile struct {
	Name         string `json:"name"`
	AllowFailure bool   `json:"allowFailure"`
	Shards       int    `json:"shards,omitempty"`
}

// Matrix is the legs with their explanation. Legs and Profiles are never nil.
type Matrix struct {
	Legs     []Row
	Profiles []Profile
	Omitted  []Omission
	Warnings []Warning
	// Notice says why there are no legs, if the inputs switch everything off.
	Notice string

	// intro says which bound and which list of versions the matrix was made from.
	intro string
}

// Build makes the matrix of the package whose project file is pkg.
func Build(pkg *project.Project, options Options, catalog *juliaup.Catalog) (*Matrix, error) {
	bound, err := pkg.JuliaBound()
	if err != nil {
		return nil, err
	}
	if err := CheckPatterns(options.AllowFailure); err != nil {
		return nil, fmt.Errorf("input allow-failure takes globs: %w", err)
	}
	if err := options.checkLabelsDiffer(); err != nil {
		return nil, err
	}
	m := &Matrix{Legs: []Row{}, Profiles: []Profile{}, intro: describeBound(pkg.File, bound) + ". " + describeCatalog(catalog) + "."}
	b := &builder{Matrix: m, options: options, bound: bound, catalog: catalog}
	var groups []group
	for _, variant := range append([]Variant{options.Plain}, options.Variants...) {
		g, err := b.group(variant)
		if err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	if err := checkSize(groups); err != nil {
		return nil, err
	}
	if err := m.add(groups); err != nil {
		return nil, err
	}
	for _, platform := range juliaup.Platforms {
		if !options.IsOn(platformInput(platform)) {
			m.Omitted = append(m.Omitted, Omission{platform.Name, platformInput(platform) + " is off"})
		}
	}
	if bound == nil {
		m.Warnings = append(m.Warnings, Warning{Message: describeBound(pkg.File, bound) +
			`, so no stable version but release and LTS is tested. Add one under [compat], such as julia = "1.10".`})
	}
	m.Warnings = distinct(slices.Concat(m.Warnings, patternWarnings(options, catalog, b.all), everyLegMayFail(m.Legs, pkg, bound, options, catalog)))

	switch {
	case len(b.all) == 0 && !options.anyVersionIsOn():
		m.Notice = "No tests run, because every Julia version is switched off."
	case len(options.platforms()) == 0:
		m.Notice = "No tests run, because every platform is switched off."
	case len(m.Legs) == 0 && options.Plain.Legs != nil && len(options.Plain.Legs)+len(options.Variants) == 0:
		return nil, errors.New(Warning{options.Plain.Locate("plain"), "the legs without a variant are turned off, and there is no variant to test"}.String())
	case len(m.Legs) == 0:
		return nil, fmt.Errorf("%s, which leaves nothing to test with these inputs:\n%s",
			describeBound(pkg.File, bound), strings.TrimRight(m.omissionTable().text(), "\n"))
	}
	return m, nil
}

func whyUnavailable(platform juliaup.Platform, julia *choice, catalog *juliaup.Catalog) string {
	switch {
	case julia.channel == "nightly": // built for every platform, and listed for none
		return ""
	case !catalog.Has(julia.version, platform):
		return "juliaup has no such build"
	case platform.Name == "macos-x64" && julia.version.Major() == 1 && julia.version.Minor() == 4:
		return "Julia 1.4 does not work on GitHub's macOS runners"
	}
	return ""
}

func (m *Matrix) add(groups []group) error {
	bySlug := map[string]string{}
	for _, g := range groups {
		for _, leg := range g.legs {
			profile := Profile{Name: leg.Name, AllowFailure: leg.AllowFailure}
			if g.shards > 1 {
				profile.Shards = g.shards
			}
			m.Profiles = append(m.Profiles, profile)
			for index := 1; index <= g.shards; index++ {
				row := leg.shard(index, g.shards)
				if other := bySlug[row.Slug]; other != "" {
					return fmt.Errorf("%s and %s would write the same files; rename a variant", other, row.JobName)
				}
				m.Legs, bySlug[row.Slug] = append(m.Legs, row), row.JobName
			}
		}
	}
	return nil
}

func distinct(warnings []Warning) (kept []Warning) {
	for _, warning := range warnings {
		if !slices.Contains(kept, warning) {
			kept = append(kept, warning)
		}
	}
	return kept
}

func describeBound(file string, bound *project.Bound) string {
	if bound == nil {
		return file + " has no julia bound"
	}
	return fmt.Sprintf("%s has julia = %.200q", file, bound)
}

func describeCatalog(catalog *juliaup.Catalog) string {
	if catalog.Date != "" {
		return "Versions are from the built-in table of " + catalog.Date
	}
	return "Versions are from juliaup's database " + catalog.Database
}
