// Package install describes a Julia that is installed on this machine.
package install

import (
	"fmt"
	"os/exec"
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Julia is a Julia command with the environment to run it in, and what Probe found out about it.
type Julia struct {
	// Path is absolute. It may be a launcher, such as juliaup's.
	Path string   `json:"-"`
	Env  []string `json:"-"`
	// LoadPath is the user's, from ParseLoadPath, which Pkg.test would take preferences from. Nil is the default one.
	LoadPath []string `json:"-"`

	Version *semver.Version
	// OS and Arch are in the terms of result.Leg.
	OS   string
	Arch string
	// Home is Sys.BINDIR.
	Home string
	// Build differs between any two builds of Julia, nightlies included.
	Build string
	// Depots is DEPOT_PATH.
	Depots []string
	// SystemImage has the UUIDs of the packages that are loaded before any code runs.
	SystemImage []string

	cacheFile string
}

// Command prepares a run of this Julia that reads none of the user's start-up files.
func (j *Julia) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(j.Path, append([]string{"--startup-file=no", "--history-file=no"}, args...)...)
	cmd.Env = slices.Clone(j.Env)
	return cmd
}

// MinorName is such as "v1.10", as in the names of Julia's folders.
func (j *Julia) MinorName() string {
	return fmt.Sprintf("v%d.%d", j.Version.Major(), j.Version.Minor())
}

// AtLeast reports whether this Julia is major.minor or later, counting prereleases of that minor.
func (j *Julia) AtLeast(major, minor uint64) bool {
	return j.Version.Major() > major || j.Version.Major() == major && j.Version.Minor() >= minor
}
