package matrix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
)

// choice is a Julia to test, on whichever platforms have it.
type choice struct {
	channel string // a version number, or a prerelease channel
	version *semver.Version
	reasons []string
	// aliases are its other names, such as lts. fallbacks are the prerelease channels that have nothing newer.
	aliases, fallbacks []string
}

// chooser picks the Julias, and records why it left out the others.
type chooser struct {
	bound   *project.Bound // nil if the project has none
	options Options
	catalog *juliaup.Catalog
	chosen  []*choice
	omitted []Omission
	// named has the inputs that versions switches on.
	named    map[string]bool
	warnings []Warning
}

func (c *chooser) choose(versions []list) error {
	c.named = map[string]bool{}
	for _, names := range versions {
		if err := c.addNamed(names); err != nil {
			return err
		}
	}
	for _, channel := range stableChannels {
		if version := c.catalog.Channels[channel]; c.wants(channel, version) {
			c.add(version, c.reason(channelInput(channel), channel))
		}
	}
	if c.bound != nil {
		c.chooseMinors()
	}
	slices.SortFunc(c.chosen, func(a, b *choice) int { return a.version.Compare(b.version) })
	for _, channel := range prereleaseChannels {
		c.choosePrerelease(channel)
	}
	for _, julia := range c.chosen {
		julia.aliases, julia.fallbacks = c.aliasesOf(julia.version), c.fallbacksTo(julia.version)
	}
	return nil
}

// wants reports whether a channel is switched on and within the bound.
func (c *chooser) wants(channel string, version *semver.Version) bool {
	switch {
	case !c.isOn(channelInput(channel)):
		c.omit(describe(channel, version), channelInput(channel)+" is off")
	case c.bound != nil && !c.bound.Admits(version):
		c.omit(describe(channel, version), "outside the bound")
	default:
		return true
	}
	return false
}

func (c *chooser) chooseMinors() {
	minors, outside := c.minors()
	if len(outside) > 0 {
		c.omit(strings.Join(outside, ", "), "outside the bound")
	}
	var others []string
	for i, version := range minors {
		switch {
		case i == 0 && c.isOn(includeSmallest):
			c.add(version, c.reason(includeSmallest, "smallest compatible minor"))
		case c.find(version) != nil:
		case c.options.IsOn(includeAllMinors):
			c.add(version, "compatible minor")
		case i == 0:
			c.omit(version.String(), includeSmallest+" is off")
		default:
			others = append(others, version.String())
		}
	}
	if len(others) > 0 {
		c.omit(strings.Join(others, ", "), includeAllMinors+" is off")
	}
}

// minors gives the newest patch within the bound of each minor that has one, and the names of the other minors.
func (c *chooser) minors() (newest []*semver.Version, outside []string) {
	var names []string
	admitted := map[string]*semver.Version{}
	for _, version := range stableVersions(c.catalog) {
		name := fmt.Sprintf("%d.%d", version.Major(), version.Minor())
		names = append(names, name)
		if c.bound.Admits(version) {
			admitted[name] = version
		}
	}
	for _, name := range slices.Compact(names) {
		if version := admitted[name]; version != nil {
			newest = append(newest, version)
		} else {
			outside = append(outside, name)
		}
	}
	return newest, outside
}

func (c *chooser) choosePrerelease(channel string) {
	version := c.catalog.Channels[channel]
	if channel == "nightly" {
		known := c.catalog.Versions()
		newest := known[len(known)-1]
		version = semver.New(newest.Major(), newest.Minor()+1, 0, "DEV", "")
	}
	if version == nil {
		c.omit(channel, "juliaup has no such channel")
		return
	}
	if !c.wants(channel, version) {
		return
	}
	if same := c.find(version); same != nil {
		c.omit(describe(channel, version), "already tested as "+same.channel)
		return
	}
	c.chosen = append(c.chosen, &choice{channel: channel, version: version, reasons: []string{c.reason(channelInput(channel), describe(channel, version))}})
}

func (c *chooser) add(version *semver.Version, reason string) {
	if same := c.find(version); same != nil {
		same.reasons = slices.Compact(append(same.reasons, reason))
		return
	}
	c.chosen = append(c.chosen, &choice{channel: version.String(), version: version, reasons: []string{reason}})
}

func (c *chooser) find(version *semver.Version) *choice {
	for _, chosen := range c.chosen {
		if chosen.version.Equal(version) {
			return chosen
		}
	}
	return nil
}

func (c *chooser) omit(what, why string) {
	c.omitted = append(c.omitted, Omission{what, why})
}

func describe(channel string, version *semver.Version) string {
	return fmt.Sprintf("%s (%s)", channel, version)
}

func stableVersions(catalog *juliaup.Catalog) []*semver.Version {
	return slices.DeleteFunc(catalog.Versions(), func(v *semver.Version) bool { return v.Prerelease() != "" })
}
