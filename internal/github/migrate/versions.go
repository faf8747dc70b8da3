package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
)

const (
	smallest  = "smallest-compatible-minor"
	allMinors = "all-compatible-minor"
)

var prereleases = []string{"rc", "beta", "alpha", "nightly"}

// julias knows what the versions in a workflow stand for.
type julias struct {
	catalog *juliaup.Catalog
	// bound is nil if the package has none, and minors, which it admits, is then empty.
	bound  *project.Bound
	minors []string
}

func newJulias(pkg *project.Project) (*julias, error) {
	catalog, err := juliaup.Builtin()
	if err != nil {
		return nil, err
	}
	j := &julias{catalog: catalog}
	if j.bound, err = pkg.JuliaBound(); err != nil {
		return nil, err
	}
	for _, version := range catalog.Versions() {
		if j.bound != nil && version.Prerelease() == "" && j.bound.Admits(version) {
			j.minors = append(j.minors, minorOf(version))
		}
	}
	j.minors = slices.Compact(j.minors)
	return j, nil
}

func minorOf(version *semver.Version) string {
	return fmt.Sprintf("%d.%d", version.Major(), version.Minor())
}

// isLatest recognizes the ranges that setup-julia answers with the newest stable Julia.
func isLatest(version string) bool {
	return regexp.MustCompile(`^(release|v?1(\.[x*]){0,2}|(\^|>= *)1(\.\d+){0,2})$`).MatchString(version)
}

// classify gives the X of the input include-X-versions that tests a version, and the name of its legs: a minor version
// or a prerelease channel. Both are empty if no input does.
func (j *julias) classify(version string) (input, name string) {
	release, lts := minorOf(j.catalog.Channels["release"]), minorOf(j.catalog.Channels["lts"])
	number := regexp.MustCompile(`^[~v=]?(1\.\d+)(\.[\dx*]+(-[\w.]+)?)?$`).FindStringSubmatch(version)
	switch {
	case slices.Contains(prereleases, version):
		return version, version
	// juliaup's alpha falls back to beta, rc and the release, so like these it is the newest version of any kind.
	case version == "pre" || regexp.MustCompile(`^\^1\.[\d.]+-0$`).MatchString(version):
		return "alpha", "alpha"
	case isLatest(version):
		return j.channel("release"), release
	case version == "lts":
		return j.channel("lts"), lts
	case len(j.minors) > 0 && slices.Contains([]string{"min", "min-minor", "min-patch"}, version):
		return smallest, j.minors[0]
	case number == nil:
		return "", ""
	case len(j.minors) > 0 && number[1] == j.minors[0]:
		return smallest, number[1]
	case number[1] == lts:
		return j.channel("lts"), lts
	case number[1] == release:
		return j.channel("release"), release
	case slices.Contains(j.minors, number[1]):
		return allMinors, number[1]
	}
	return "", ""
}

func (j *julias) channel(name string) string {
	if j.bound != nil && !j.bound.Admits(j.catalog.Channels[name]) {
		return ""
	}
	return name
}

// carryVersions turns on the inputs that test the legs' versions. It leaves the stable ones' defaults if it knows none of those.
func (m *migration) carryVersions() {
	on, tested, between := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, leg := range m.legs {
		input, name := m.julias.classify(leg.version.text)
		if input == allMinors {
			between[name] = true
		} else if on[input] = true; input != "" {
			tested[name] = true
		}
	}
	// Every minor version is worth its runners only to a package that tested most of the rest.
	rest := slices.DeleteFunc(slices.Clone(m.julias.minors), func(minor string) bool { return tested[minor] })
	on[allMinors] = 2*len(between) > len(rest)
	if stable := []string{"release", "lts", smallest, allMinors}; slices.ContainsFunc(stable, func(input string) bool { return on[input] }) {
		for _, input := range stable {
			m.setSwitch("include-"+input+"-versions", on[input])
		}
	}
	for _, channel := range prereleases {
		m.setSwitch("include-"+channel+"-versions", on[channel])
	}
	for _, leg := range m.legs {
		m.noteVersion(leg.version, on[allMinors])
	}
}

func (m *migration) noteVersion(version written, testsAllMinors bool) {
	switch input, name := m.julias.classify(version.text); {
	case version.text == "?":
		m.note(version.at, "The Julia version could not be evaluated. Check the include- inputs.")
	case strings.HasSuffix(version.text, "-nightly"):
		m.note(version.at, "jlci has no leg for Julia %s. The nearest is include-rc-versions: true.", quote(version.text))
	case input == "":
		m.note(version.at, "Julia %s is not a released version within the julia bound under [compat], so no leg tests it. Correct the bound, or %s.", quote(version.text), useTheAction)
	case input == allMinors && !testsAllMinors:
		m.note(version.at, "No leg tests Julia %s, since jlci takes no list of versions. include-all-compatible-minor-versions: true tests it with all the others.", name)
	case version.text == "min-patch" || regexp.MustCompile(`^[v=]?1\.\d+\.\d+`).MatchString(version.text):
		m.note(version.at, "jlci tests the newest patch of %s in place of %s. To test that one, %s.", name, version.text, useTheAction)
	}
}
