package matrix

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/option"
)

// pattern is one glob of allow-failure, exclude or legs: <version or channel>~<arch>:<os>.
type pattern struct {
	text              string
	version, arch, os string
}

// CheckPatterns refuses a list that contains a malformed glob.
func CheckPatterns(list string) error {
	_, err := parsePatterns(list)
	return err
}

func parsePatterns(list string) ([]pattern, error) {
	var patterns []pattern
	for _, text := range option.SplitList(list) {
		if strings.EqualFold(text, "none") {
			continue
		}
		channel, os, _ := strings.Cut(text, ":")
		version, arch, _ := strings.Cut(channel, "~")
		parts := []string{version, arch, os}
		for i, part := range parts {
			parts[i] = cmp.Or(strings.TrimSpace(part), "*")
			if _, err := path.Match(parts[i], ""); err != nil {
				return nil, fmt.Errorf("%.80q is malformed; expected such as rc, 1.6, 1.[6-9], *~x86 or *:windows-*", text)
			}
		}
		patterns = append(patterns, pattern{text, parts[0], parts[1], parts[2]})
	}
	return patterns, nil
}

func (p pattern) matches(version, arch, os string) bool {
	return (glob(p.version, version) || glob(p.version+".*", version)) && glob(p.arch, arch) && glob(p.os, os)
}

// matchesLeg goes by the leg's name. A runner that is not in the name must be spelt out, so that a glob
// meant for ubuntu-24.04-arm does not match the old Julias.
func (p pattern) matchesLeg(leg Row) bool {
	return slices.ContainsFunc(append([]string{leg.Version}, leg.aliases...), func(version string) bool {
		// A glob such as *a was written for channels, and must not match release.
		isMeant := version == leg.Version || strings.EqualFold(version, p.version)
		return isMeant && (p.matches(version, leg.Arch, leg.label) || strings.EqualFold(p.os, leg.OS) && p.matches(version, leg.Arch, leg.OS))
	})
}

// includesLeg is matchesLeg for the key legs. There a prerelease channel with nothing newer takes the release, as juliaup would.
// For exclude or allow-failure, that would take the release's verdict away.
func (p pattern) includesLeg(leg Row) bool {
	leg.aliases = slices.Concat(leg.aliases, leg.fallbacks)
	return p.matchesLeg(leg)
}

// glob ignores letter case, as GitHub does in labels, and treats a slash in one like any other character.
func glob(pattern, text string) bool {
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "\x00") }
	matched, _ := path.Match(fold(pattern), fold(text))
	return matched
}

// patternWarnings names the patterns that look like mistakes. One that merely has no leg in this matrix,
// as rc has none by default, is not a mistake.
func patternWarnings(options Options, catalog *juliaup.Catalog, legs []Row) []Warning {
	var possible []Row
	for _, platform := range juliaup.Platforms {
		label := options.label(platform)
		for _, channel := range prereleaseChannels {
			possible = append(possible, Row{Version: channel, Arch: platform.Arch, OS: label, label: label, aliases: []string{"min", "lts", "release", "pre"}})
		}
		for _, version := range stableVersions(catalog) {
			possible = append(possible, Row{Version: version.String(), Arch: platform.Arch, OS: options.runner(platform, version), label: label})
		}
	}
	var warnings []Warning
	for _, l := range options.patternLists() {
		for _, p := range l.patterns() {
			switch hint := QuoteHint(p.text); {
			case slices.ContainsFunc(legs, p.matchesLeg):
			case hint != "":
				warnings = append(warnings, Warning{l.place(), fmt.Sprintf("%s: %s matches no leg. %s", l.key, p.text, hint)})
			case !slices.ContainsFunc(possible, p.matchesLeg):
				warnings = append(warnings, Warning{l.place(), fmt.Sprintf("%s: %.80q can match no leg. A pattern is <version>~<arch>:<runner label>, "+
					"such as *:ubuntu-*, and the version is a number or one of min, lts, release, pre, %s.", l.key, p.text, strings.Join(prereleaseChannels, ", "))})
			}
		}
	}
	return warnings
}

// QuoteHint explains the version that YAML makes of an unquoted 1.10, and is empty for any other.
func QuoteHint(version string) string {
	if version != "1.1" {
		return ""
	}
	return `YAML reads an unquoted 1.10 as 1.1; if you meant 1.10, put it in quotes: "1.10".`
}
