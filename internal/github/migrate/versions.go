package migrate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/matrix"
)

// versionInputs has the input that tests each name. Any other name goes into versions.
var versionInputs = map[string]string{
	"min": "include-smallest-compatible-minor-versions", "lts": "include-lts-versions", "release": "include-release-versions",
	"rc": "include-rc-versions", "beta": "include-beta-versions", "alpha": "include-alpha-versions", "nightly": "include-nightly-versions",
}

var (
	// latest has the ranges that setup-julia answers with the newest stable Julia.
	latest       = regexp.MustCompile(`^(release|v?1(\.[x*]){0,2}|(\^|>= *)1(\.\d+){0,2})$`)
	latestOfAny  = regexp.MustCompile(`^\^1\.[\d.]+-0$`)
	exactVersion = regexp.MustCompile(`^[v=]?(1\.\d+\.\d+)$`)
	minorVersion = regexp.MustCompile(`^[~v=]?(1\.\d+)(\.[\dx*]+(-[\w.]+)?)?$`)
)

// nameOf is jlci's name for a version as setup-julia takes it, or "". A number stays one, and a channel stays a channel,
// so that each goes on to mean what it did.
func (j *julias) nameOf(version string) string {
	switch {
	case isPrerelease(version) || version == "lts":
		return version
	case latestOfAny.MatchString(version):
		return "pre"
	case latest.MatchString(version):
		return "release"
	case version == "min" || version == "min-minor":
		return "min"
	case version == "min-patch":
		return j.oldestPatch()
	case exactVersion.MatchString(version):
		return exactVersion.ReplaceAllString(version, "$1")
	case minorVersion.MatchString(version):
		return minorVersion.ReplaceAllString(version, "$1")
	}
	return ""
}

// juliaOf names the Julia of a leg, or notes that jlci has no leg for it.
func (m *migration) juliaOf(version written) string {
	switch name := m.julias.nameOf(version.text); {
	case version.text == "?":
		m.note(version.at, "The Julia version could not be evaluated, so jlci's usual ones are taken. Check the include- inputs and versions.")
	case strings.HasSuffix(version.text, "-nightly"):
		m.note(version.at, "jlci has no leg for Julia %s. The nearest is pre, in the input versions.", quote(version.text))
	case len(m.julias.platformsOf(name)) == 0:
		m.note(version.at, "Julia %s is not a released version within the julia bound under [compat], so no leg tests it. %s",
			quote(version.text), cmp.Or(matrix.QuoteHint(name), "Correct the bound, or "+useTheAction+"."))
	default:
		if minorVersion.MatchString(version.text) && version.text[0] != '~' && strings.Contains(version.text, "-") {
			m.note(version.at, "jlci tests the newest patch of %s in place of %s. To test that one, %s.", name, version.text, useTheAction)
		}
		return name
	}
	return ""
}

// carryVersions makes these the Julias of every variant, and of the legs without one.
func (m *migration) carryVersions(names []string) {
	for name, input := range versionInputs {
		m.setSwitch(input, slices.Contains(names, name))
	}
	m.set("versions", strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return versionInputs[name] != "" }), ","))
}

// compareNames puts older Julias first, as far as their names tell.
func compareNames(a, b string) int {
	order := []string{"min", "lts", "", "release", "pre", "rc", "beta", "alpha", "nightly"}
	rank := func(name string) (int, *semver.Version) {
		if number, err := semver.NewVersion(name); err == nil {
			return slices.Index(order, ""), number
		}
		return slices.Index(order, name), &semver.Version{}
	}
	rankA, numberA := rank(a)
	rankB, numberB := rank(b)
	return cmp.Or(rankA-rankB, numberA.Compare(numberB), cmp.Compare(a, b))
}
