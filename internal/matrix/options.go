package matrix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jlci/jlci/internal/julia/juliaup"
)

// The inputs that choose stable versions other than by channel.
const (
	includeSmallest  = "include-smallest-compatible-minor-versions"
	includeAllMinors = "include-all-compatible-minor-versions"
)

const allowFailureInput = "allow-failure"

var (
	stableChannels     = []string{"lts", "release"}
	prereleaseChannels = []string{"rc", "beta", "alpha", "nightly"} // most stable first
)

var defaultLabels = map[string]string{
	"linux-x64":     "ubuntu-latest",
	"linux-x86":     "ubuntu-latest",
	"linux-aarch64": "ubuntu-24.04-arm",
	"windows-x64":   "windows-latest",
	"windows-x86":   "windows-latest",
	"macos-x64":     "macos-26-intel",
	"macos-aarch64": "macos-26",
}

// Options are the matrix inputs, with their defaults and the trigger's prefix applied.
type Options struct {
	// IsOn gives the value of an include-* input.
	IsOn                            func(input string) bool
	AllowFailure, Versions, Exclude string
	// TimeoutMinutes is 0 for GitHub's own limit.
	TimeoutMinutes int
	// Given has the inputs that win over the settings.
	Given map[string]bool
	// Plain and Variants are from the settings.
	Plain    Variant
	Variants []Variant
	// Shards is at least 1.
	Shards int
	// Labels are the runner labels that differ from the defaults, by platform name.
	Labels map[string]string
	// Locate says where an input was set, if that is known.
	Locate func(input string) Place
}

func channelInput(channel string) string { return "include-" + channel + "-versions" }

func platformInput(platform juliaup.Platform) string { return "include-" + platform.Name }

func (o Options) anyVersionIsOn() bool {
	return o.Versions != "" || len(o.Plain.Versions) > 0 || o.IsOn(includeSmallest) || o.IsOn(includeAllMinors) ||
		slices.ContainsFunc(slices.Concat(stableChannels, prereleaseChannels), func(channel string) bool { return o.IsOn(channelInput(channel)) })
}

func (o Options) platforms() []juliaup.Platform {
	return slices.DeleteFunc(slices.Clone(juliaup.Platforms), func(p juliaup.Platform) bool { return !o.IsOn(platformInput(p)) })
}

// label is what the names of a platform's legs end in.
func (o Options) label(platform juliaup.Platform) string {
	return cmp.Or(o.Labels[platform.Name], defaultLabels[platform.Name])
}

// checkLabelsDiffer keeps two legs from sharing a name, since the results of one could then be taken for those of the other.
func (o Options) checkLabelsDiffer() error {
	seen := map[[2]string]string{}
	for _, platform := range o.platforms() {
		key := [2]string{platform.Arch, o.label(platform)}
		if other, taken := seen[key]; taken {
			return fmt.Errorf("input runner-labels gives both %s and %s the label %q, so their legs would have the same names", other, platform.Name, key[1])
		}
		seen[key] = platform.Name
	}
	return nil
}
