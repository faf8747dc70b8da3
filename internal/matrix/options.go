package matrix

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jlci/jlci/internal/julia/juliaup"
)

// MaxLegs is GitHub's limit on the jobs of one matrix.
const MaxLegs = 256

// The inputs that choose stable versions other than by channel.
const (
	includeSmallest  = "include-smallest-compatible-minor-versions"
	includeAllMinors = "include-all-compatible-minor-versions"
)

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

// Options are the matrix inputs.
type Options struct {
	on           map[string]bool // by the name of an include-* input
	allowFailure []pattern
	shards       int
	labels       map[string]string // by platform name
}

func channelInput(channel string) string { return "include-" + channel + "-versions" }

func platformInput(platform juliaup.Platform) string { return "include-" + platform.Name }

func versionInputs() []string {
	names := []string{includeSmallest, includeAllMinors}
	for _, channel := range slices.Concat(stableChannels, prereleaseChannels) {
		names = append(names, channelInput(channel))
	}
	return names
}

// ParseOptions reads the inputs through value, which has applied the defaults and the trigger's prefix,
// and spells a switch that is on as "true". An error starts with the input's name.
func ParseOptions(value func(name string) string) (*Options, error) {
	options := &Options{on: map[string]bool{}}
	for _, name := range versionInputs() {
		options.on[name] = value(name) == "true"
	}
	for _, platform := range juliaup.Platforms {
		options.on[platformInput(platform)] = value(platformInput(platform)) == "true"
	}
	var err error
	if options.allowFailure, err = parsePatterns(value("allow-failure")); err != nil {
		return nil, fmt.Errorf("allow-failure: %w", err)
	}
	if options.shards, err = strconv.Atoi(value("shards")); err != nil || options.shards < 1 || options.shards > MaxLegs {
		return nil, fmt.Errorf("shards: found %.40q; expected a whole number from 1 to %d", value("shards"), MaxLegs)
	}
	if options.labels, err = parseLabels(value("runner-labels")); err == nil {
		err = options.checkLabelsDiffer()
	}
	if err != nil {
		return nil, fmt.Errorf("runner-labels: %w", err)
	}
	return options, nil
}

// Sharded reports whether each Julia's items are split over several legs.
func (o *Options) Sharded() bool { return o.shards > 1 }

func (o *Options) platforms() []juliaup.Platform {
	return slices.DeleteFunc(slices.Clone(juliaup.Platforms), func(p juliaup.Platform) bool { return !o.on[platformInput(p)] })
}

func parseLabels(text string) (map[string]string, error) {
	labels := maps.Clone(defaultLabels)
	if strings.TrimSpace(text) == "" {
		return labels, nil
	}
	var given map[string]string
	if json.Unmarshal([]byte(text), &given) != nil {
		return nil, fmt.Errorf(`found %.80q; expected a JSON object with one label for a platform, such as {"linux-x64": "ubuntu-22.04"}`, text)
	}
	for _, platform := range slices.Sorted(maps.Keys(given)) {
		label := strings.TrimSpace(given[platform])
		if labels[platform] == "" {
			return nil, fmt.Errorf("%.40q is not a platform; expected %s", platform, strings.Join(slices.Sorted(maps.Keys(labels)), ", "))
		}
		if label == "" || strings.ContainsFunc(label, unicode.IsControl) {
			return nil, fmt.Errorf("%.40q cannot be the label of %s", label, platform)
		}
		labels[platform] = label
	}
	return labels, nil
}

// checkLabelsDiffer keeps two legs from sharing a name, under which one's results could stand in for the other's.
func (o *Options) checkLabelsDiffer() error {
	seen := map[[2]string]string{}
	for _, platform := range o.platforms() {
		key := [2]string{platform.Arch, o.labels[platform.Name]}
		if other, taken := seen[key]; taken {
			return fmt.Errorf("%s and %s both have the label %q, so their legs would have the same names", other, platform.Name, key[1])
		}
		seen[key] = platform.Name
	}
	return nil
}
