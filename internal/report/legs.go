package report

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/jlci/jlci/internal/result"
)

// LegSummary describes and counts all the result.Leg entries of one name, such as a leg's shards.
type LegSummary struct {
	Name string
	// Julia is the version or channel in the leg's name, or else the version that ran.
	Julia string
	// OS is as people write it. It, Julia and Arch are empty where they are not known.
	OS   string
	Arch string
	// Variant is empty in a report without variants. In one with some, a leg without one has result.PlainVariant.
	Variant string

	MayFail bool
	// Missing is set if nothing arrived, and Partial if what arrived is not the whole.
	Missing, Partial               bool
	Passed, Failed, Skipped, Flaky int
	Tests                          result.TestTotal
	// EndedEarly is set if a script did not run to its end.
	EndedEarly bool

	// minor is the Julia minor version that ran, and series the shortest name for Julia among this report's legs.
	minor, series string
	// profile is the name that it ran under, and variant is empty if it had none.
	profile, filter, variant string
}

// Platform is the leg's system and architecture.
func (l LegSummary) Platform() string {
	if l.OS == "" || l.Arch == "" {
		return l.OS + l.Arch
	}
	return l.OS + " " + l.Arch
}

var (
	osNames     = map[string]string{"linux": "Linux", "windows": "Windows", "macos": "macOS", "freebsd": "FreeBSD"}
	versionHead = regexp.MustCompile(`^((\d+)\.(\d+))(?:\.(\d+))?`)
)

func minorOf(version string) string {
	if match := versionHead.FindStringSubmatch(version); match != nil {
		return match[1]
	}
	return version
}

// compareJulias puts versions in order, and channels after them.
func compareJulias(a, b string) int {
	numbers := func(version string) []int {
		match := versionHead.FindStringSubmatch(version)
		if match == nil {
			return []int{1 << 30, slices.Index([]string{"lts", "release", "rc", "beta", "alpha", "nightly", ""}, version)}
		}
		parts := make([]int, 3)
		for i := range parts {
			parts[i], _ = strconv.Atoi(match[i+2])
		}
		return parts
	}
	if a == b {
		return 0
	}
	return cmp.Or(slices.Compare(numbers(a), numbers(b)), cmp.Compare(a, b))
}

// CompareJulias orders legs by their Julia.
func CompareJulias(a, b LegSummary) int {
	return compareJulias(a.Julia, b.Julia)
}

// ComparePlatforms orders legs by system, then by architecture.
func ComparePlatforms(a, b LegSummary) int {
	order := []string{"FreeBSD", "macOS", "Windows", "Linux", "aarch64", "x86", "x64"}
	rank := func(name string) int { return -slices.Index(order, name) }
	return cmp.Or(cmp.Compare(rank(a.OS), rank(b.OS)), cmp.Compare(a.OS, b.OS), cmp.Compare(rank(a.Arch), rank(b.Arch)), cmp.Compare(a.Arch, b.Arch))
}

// describeLegs lists a result's profiles in reading order, each with its counts.
func describeLegs(r *result.Result, verdict result.Verdict) []LegSummary {
	var legs []LegSummary
	mayFail := r.MayFail()
	for start := 0; start < len(r.Legs); {
		end := start + 1
		for end < len(r.Legs) && r.Legs[end].Name == r.Legs[start].Name {
			end++
		}
		leg := describeLeg(r.Legs[start:end])
		leg.MayFail = mayFail[leg.Name]
		legs = append(legs, leg)
		start = end
	}
	slices.SortFunc(legs, func(a, b LegSummary) int {
		return cmp.Or(cmp.Compare(a.Variant, b.Variant), compareJulias(a.Julia, b.Julia), ComparePlatforms(a, b), cmp.Compare(a.Name, b.Name))
	})
	for i := range legs {
		leg := &legs[i]
		if leg.variant = leg.Variant; legs[len(legs)-1].Variant != "" {
			leg.Variant = cmp.Or(leg.Variant, result.PlainVariant)
		}
		leg.series = minorOf(leg.Julia)
		if slices.ContainsFunc(legs, func(other LegSummary) bool {
			return other.Julia != leg.Julia && len(other.Julia) > len(leg.series) && other.Julia[:len(leg.series)+1] == leg.series+"."
		}) {
			leg.series = leg.Julia
		}
	}
	index := IndexLegs(legs)
	for _, problem := range verdict.Problems {
		switch problem.Kind {
		case result.MissingShard, result.IncompleteLeg, result.InconsistentShards:
			legs[index[problem.Subject]].Partial = true
		}
	}
	for i := range r.Items {
		for k := range r.Items[i].Profiles {
			outcome := &r.Items[i].Profiles[k]
			legs[index[outcome.ProfileName]].count(&r.Items[i], outcome)
		}
	}
	return legs
}

// describeLeg sums up the entries that share a name. A field in which they differ is left empty.
func describeLeg(entries []result.Leg) LegSummary {
	arrived := slices.DeleteFunc(slices.Clone(entries), func(entry result.Leg) bool { return entry.Missing })
	missing := len(arrived) == 0
	if missing {
		arrived = entries
	}
	commonValue := func(field func(result.Leg) string) string {
		value := ""
		for _, entry := range arrived {
			if next := field(entry); value == "" {
				value = next
			} else if next != "" && next != value {
				return ""
			}
		}
		return value
	}
	named := result.NamedLeg(arrived[0].Name)
	version := commonValue(func(l result.Leg) string { return l.JuliaVersion })
	os := cmp.Or(commonValue(func(l result.Leg) string { return l.OS }), named.OS)
	var filters []string
	for _, entry := range arrived {
		filters = append(filters, entry.Filter)
	}
	return LegSummary{
		Name: named.Name, Julia: cmp.Or(named.JuliaVersion, version), minor: minorOf(cmp.Or(version, named.JuliaVersion)),
		OS: cmp.Or(osNames[os], os), Arch: cmp.Or(commonValue(func(l result.Leg) string { return l.Arch }), named.Arch),
		Variant: cmp.Or(commonValue(func(l result.Leg) string { return l.Variant }), named.Variant),
		Missing: missing, profile: arrived[0].ProfileName(), filter: slices.Max(filters),
	}
}

func (l *LegSummary) count(item *result.Item, outcome *result.Outcome) {
	l.Tests.Include(outcome.Tests())
	l.EndedEarly = l.EndedEarly || item.Job != "" && outcome.EndedScript()
	switch outcome.Status {
	case result.Passed:
		l.Passed++
		if outcome.Flaky {
			l.Flaky++
		}
	case result.Skipped:
		l.Skipped++
	default:
		l.Failed++
	}
}

// IndexLegs maps each leg's name to its position.
func IndexLegs(legs []LegSummary) map[string]int {
	index := make(map[string]int, len(legs))
	for i, leg := range legs {
		index[leg.Name] = i
	}
	return index
}
