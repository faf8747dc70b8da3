package matrix

import (
	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/juliaup"
)

// olderUbuntu is the last image with a glibc before 2.41, which refuses a library that asks for an executable stack.
const olderUbuntu = "ubuntu-24.04"

// runner is the label that a Julia runs on. A label that the user chose is never replaced.
func (o Options) runner(platform juliaup.Platform, version *semver.Version) string {
	if o.Labels[platform.Name] == "" && o.label(platform) == "ubuntu-latest" && needsOlderGlibc(version) {
		return olderUbuntu
	}
	return o.label(platform)
}

// needsOlderGlibc is true before 1.10.9 and 1.11.4, the first builds whose libopenlibm asks for no
// executable stack (JuliaLang/julia issue 57250).
func needsOlderGlibc(version *semver.Version) bool {
	firstFixed := semver.New(1, 10, 9, "", "")
	if version.Minor() == 11 {
		firstFixed = semver.New(1, 11, 4, "", "")
	}
	return version.LessThan(firstFixed)
}
