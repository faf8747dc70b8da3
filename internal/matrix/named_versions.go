package matrix

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/option"
)

// The Julias that versions adds.

const namedReason = "in versions"

// numberedPrereleases are the prerelease channels but nightly, the most stable first.
var numberedPrereleases = []string{"rc", "beta", "alpha"}

var versionName = regexp.MustCompile(`^(1(\.\d{1,3}){0,2}|lts|release|min|pre|rc|beta|alpha|nightly)$`)

// CheckVersions refuses a list that has something other than versions and channels.
func CheckVersions(names string) error {
	for _, name := range option.SplitList(names) {
		if !versionName.MatchString(strings.ToLower(name)) {
			return fmt.Errorf("%.80q is not a version; expected such as 1.11, 1.11.3, min, lts, release, pre, rc, beta, alpha or nightly", name)
		}
	}
	return nil
}

// addNamed adds each number, and switches on the input of each channel.
func (c *chooser) addNamed(names list) error {
	for _, name := range option.SplitList(strings.ToLower(strings.Join(names.texts, ","))) {
		switch name {
		case "min":
			if c.bound == nil {
				return errors.New(Warning{names.place(), "versions has min, but the package has no julia bound under [compat]"}.String())
			}
			c.named[includeSmallest] = true
		case "1":
			c.named[channelInput("release")] = true
		case "pre":
			c.named[channelInput(c.newestChannel())] = true
		default:
			if name[0] != '1' {
				c.named[channelInput(name)] = true
			} else if err := c.addNumber(name, names); err != nil {
				return err
			}
		}
	}
	return nil
}

// newestChannel is the most stable of those that have the newest Julia, nightly aside.
func (c *chooser) newestChannel() string {
	newest := "release"
	for _, channel := range numberedPrereleases {
		if version := c.catalog.Channels[channel]; version != nil && version.GreaterThan(c.catalog.Channels[newest]) {
			newest = channel
		}
	}
	return newest
}

// addNumber adds the newest release that has this number, and is within the bound.
func (c *chooser) addNumber(number string, names list) error {
	matching := slices.DeleteFunc(stableVersions(c.catalog), func(v *semver.Version) bool { return !strings.HasPrefix(v.String()+".", number+".") })
	if len(matching) == 0 {
		return errors.New(Warning{names.place(), "versions has " + number + ", which is not a released Julia; for the next one, write pre"}.String())
	}
	if c.bound != nil {
		matching = slices.DeleteFunc(matching, func(v *semver.Version) bool { return !c.bound.Admits(v) })
	}
	if len(matching) == 0 {
		text := strings.TrimSpace("versions has " + number + ", which is outside the package's julia bound, so it is not tested. " + QuoteHint(number))
		c.warnings = append(c.warnings, Warning{names.place(), text})
		return nil
	}
	c.add(matching[len(matching)-1], namedReason)
	return nil
}

// isOn is Options.IsOn, with the channels that are named.
func (c *chooser) isOn(input string) bool {
	return c.options.IsOn(input) || c.named[input]
}

// reason says why an input's Julia is tested.
func (c *chooser) reason(input, what string) string {
	if c.options.IsOn(input) {
		return what
	}
	return what + ", " + namedReason
}

// aliasesOf are the other names by which a pattern knows a version.
func (c *chooser) aliasesOf(version *semver.Version) (aliases []string) {
	for _, channel := range stableChannels {
		if other := c.catalog.Channels[channel]; other != nil && other.Equal(version) {
			aliases = append(aliases, channel)
		}
	}
	if c.bound != nil {
		if minors, _ := c.minors(); len(minors) > 0 && minors[0].Equal(version) {
			aliases = append(aliases, "min")
		}
	}
	if version.Prerelease() != "" && version.Prerelease() != "DEV" {
		aliases = append(aliases, "pre")
	}
	return aliases
}

// fallbacksTo are the prerelease channels that give this version, for lack of a newer one.
func (c *chooser) fallbacksTo(version *semver.Version) (channels []string) {
	for _, channel := range numberedPrereleases {
		if other := c.catalog.Channels[channel]; other != nil && other.Equal(version) {
			channels = append(channels, channel)
		}
	}
	if c.catalog.Channels[c.newestChannel()].Equal(version) {
		channels = append(channels, "pre")
	}
	return channels
}
