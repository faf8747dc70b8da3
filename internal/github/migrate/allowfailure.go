package migrate

import (
	"slices"
	"strings"
)

// carryAllowedFailures gives each leg that may fail the widest pattern that matches no leg that must pass.
func (m *migration) carryAllowedFailures() {
	var patterns []string
	sameAsDefault := true
	for _, leg := range m.legs {
		version := m.versionName(leg)
		if version == "" || leg.platform == "" {
			continue
		}
		sameAsDefault = sameAsDefault && leg.mayFail == slices.Contains(prereleases, version)
		if !leg.mayFail {
			continue
		}
		onVersion := func(other *oldLeg) bool { return !other.mayFail && m.versionName(other) == version }
		onPlatform := func(other *oldLeg) bool { return !other.mayFail && other.platform == leg.platform }
		os, arch, _ := strings.Cut(leg.platform, "-")
		platform := "~" + arch + ":" + strings.Replace(os, "linux", "ubuntu", 1) + "-*"
		switch {
		case !m.anyLeg(onVersion):
			patterns = append(patterns, version)
		case !m.anyLeg(onPlatform):
			patterns = append(patterns, "*"+platform)
		case !m.anyLeg(func(other *oldLeg) bool { return onVersion(other) && onPlatform(other) }):
			patterns = append(patterns, version+platform)
		default:
			m.note(leg.job.at(leg.job.line), "Julia %s on %s may fail in one leg and must pass in another. It is one leg now, which must pass.", version, leg.platform)
		}
	}
	if slices.Sort(patterns); len(patterns) == 0 {
		patterns = []string{"none"}
	}
	if !sameAsDefault {
		m.set("allow-failure", strings.Join(slices.Compact(patterns), ","))
	}
}

func (m *migration) versionName(leg *oldLeg) string {
	return m.versionNames[leg.version.text]
}
