// Package matrix turns a compat bound, the matrix inputs and juliaup's versions into the legs of a CI run.
// It reads and writes nothing.
package matrix

import (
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
	allowFailure, err := parsePatterns(options.AllowFailure)
	if err != nil {
		return nil, fmt.Errorf("input allow-failure takes globs: %w", err)
	}
	if err := options.checkLabelsDiffer(); err != nil {
		return nil, err
	}
	versions := chooser{bound: bound, options: options, catalog: catalog}
	versions.choose()
	m := &Matrix{Legs: []Row{}, Profiles: []Profile{}, intro: describeBound(pkg.File, bound) + ". " + describeCatalog(catalog) + "."}
	for _, julia := range versions.chosen {
		for _, platform := range options.platforms() {
			if why := whyUnavailable(platform, julia, catalog); why != "" {
				m.Omitted = append(m.Omitted, Omission{julia.channel + " on " + platform.Name, why})
			} else {
				m.add(julia, platform, options, allowFailure)
			}
		}
	}
	m.Omitted = append(m.Omitted, versions.omitted...)
	for _, platform := range juliaup.Platforms {
		if !options.IsOn(platformInput(platform)) {
			m.Omitted = append(m.Omitted, Omission{platform.Name, platformInput(platform) + " is off"})
		}
	}
	if bound == nil {
		m.Warnings = append(m.Warnings, Warning{Message: describeBound(pkg.File, bound) +
			`, so no stable version but release and LTS is tested. Add one under [compat], such as julia = "1.10".`})
	}
	m.Warnings = slices.Concat(m.Warnings, patternWarnings(allowFailure, options, catalog, m.Legs), everyLegMayFail(m.Legs, pkg, bound, options, catalog))

	switch {
	case !options.anyVersionIsOn():
		m.Notice = "No tests run, because every Julia version is switched off."
	case len(options.platforms()) == 0:
		m.Notice = "No tests run, because every platform is switched off."
	case len(m.Legs) == 0:
		return nil, fmt.Errorf("%s, which leaves nothing to test with these inputs:\n%s",
			describeBound(pkg.File, bound), strings.TrimRight(m.omissionTable().text(), "\n"))
	case len(m.Legs) > maxLegs:
		return nil, fmt.Errorf("the matrix has %d legs and GitHub allows %d; test fewer versions or platforms, or lower shards (now %d)",
			len(m.Legs), maxLegs, options.Shards)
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

func (m *Matrix) add(julia *choice, platform juliaup.Platform, options Options, allowFailure []pattern) {
	leg := Row{
		Slug:     "julia-" + julia.channel + "-" + platform.Name,
		OS:       options.runner(platform, julia.version),
		Channel:  julia.channel + "~" + platform.Arch,
		Version:  julia.channel,
		Arch:     platform.Arch,
		Platform: platform.Name,
		label:    options.label(platform),
		reason:   strings.Join(julia.reasons, ", "),
	}
	leg.Name = "Julia " + leg.Channel + ":" + leg.label
	leg.JobName = leg.Name
	leg.AllowFailure = slices.ContainsFunc(allowFailure, func(p pattern) bool { return p.matchesLeg(leg) })
	profile := Profile{Name: leg.Name, AllowFailure: leg.AllowFailure}
	if options.Shards > 1 {
		profile.Shards = options.Shards
	}
	m.Profiles = append(m.Profiles, profile)
	for index := 1; index <= options.Shards; index++ {
		m.Legs = append(m.Legs, leg.shard(index, options.Shards))
	}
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
