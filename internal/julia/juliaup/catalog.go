// Package juliaup knows which Julia versions juliaup can install on which platform.
package juliaup

import (
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Platform is a system that Julia is built for.
type Platform struct {
	Name    string
	Arch    string // as in a channel's suffix
	Triplet string // as in its database's file name
}

// Platforms are those that GitHub hosts runners for.
var Platforms = []Platform{
	{"linux-x64", "x64", "x86_64-unknown-linux-gnu"},
	{"linux-x86", "x86", "i686-unknown-linux-gnu"},
	{"linux-aarch64", "aarch64", "aarch64-unknown-linux-gnu"},
	{"windows-x64", "x64", "x86_64-pc-windows-msvc"},
	{"windows-x86", "x86", "i686-pc-windows-msvc"},
	{"macos-x64", "x64", "x86_64-apple-darwin"},
	{"macos-aarch64", "aarch64", "aarch64-apple-darwin"},
}

// namedChannels leaves out nightly, which is in no database.
var namedChannels = []string{"release", "lts", "rc", "beta", "alpha"}

// Catalog has the stable versions from 1.0 up, and those that the named channels point at.
type Catalog struct {
	Database string                     // juliaup's version of its databases
	Date     string                     // when the built-in table was made; empty for any other catalog
	Channels map[string]*semver.Version // release and lts always; rc, beta and alpha where they exist

	builds map[string][]string // platform names by version
}

func newCatalog() *Catalog {
	return &Catalog{Channels: map[string]*semver.Version{}, builds: map[string][]string{}}
}

// Has reports whether version is built for platform.
func (c *Catalog) Has(version *semver.Version, platform Platform) bool {
	return slices.Contains(c.builds[version.String()], platform.Name)
}

// Versions lists what is built for any platform, oldest first.
func (c *Catalog) Versions() []*semver.Version {
	var versions []*semver.Version
	for version := range c.builds {
		versions = append(versions, semver.MustParse(version))
	}
	slices.SortFunc(versions, (*semver.Version).Compare)
	return versions
}
