package matrix

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/juliaup/juliauptest"
	"github.com/jlci/jlci/internal/julia/project"
)

const (
	defaultVersions  = "release lts smallest-compatible-minor"
	defaultPlatforms = "linux-x64 linux-x86 windows-x64 windows-x86 macos-x64 macos-aarch64"
	noBound          = "absent"
)

// request lists what is switched on, by the middle of the input's name. What it leaves empty has its default.
type request struct {
	bound, versions, platforms string
	allowFailure               string
	shards                     int
	labels                     map[string]string
}

func (r request) build(catalog *juliaup.Catalog) (*Matrix, error) {
	pkg := &project.Project{File: "Project.toml", Compat: map[string]string{"julia": cmp.Or(r.bound, "1.6")}}
	if r.bound == noBound {
		pkg.Compat = nil
	}
	on := strings.Fields(cmp.Or(r.versions, defaultVersions) + " " + cmp.Or(r.platforms, defaultPlatforms))
	isOn := func(input string) bool {
		return slices.Contains(on, strings.TrimSuffix(strings.TrimPrefix(input, "include-"), "-versions"))
	}
	nowhere := func(string) Place { return Place{} }
	return Build(pkg, Options{IsOn: isOn, Locate: nowhere, AllowFailure: r.allowFailure, Shards: max(r.shards, 1), Labels: r.labels}, catalog)
}

func (r request) mustBuild(t *testing.T, catalog *juliaup.Catalog) *Matrix {
	t.Helper()
	m, err := r.build(catalog)
	if err != nil {
		t.Fatalf("%+v: %v", r, err)
	}
	return m
}

func catalogOf(t *testing.T, releases juliauptest.Releases) *juliaup.Catalog {
	catalog, err := juliaup.ReadFolder(releases.Folder(t))
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func versionsOf(legs []Row) string {
	var versions []string
	for _, leg := range legs {
		versions = append(versions, leg.Version)
	}
	return strings.Join(slices.Compact(versions), " ")
}

func TestVersions(t *testing.T) {
	catalog := catalogOf(t, juliauptest.Default())
	for _, c := range []struct {
		request
		want     string
		legs     int
		omission Omission
	}{
		{request{bound: "1.6"}, "1.6.7 1.10.12 1.12.7", 17, Omission{"1.6.7 on macos-aarch64", "juliaup has no such build"}},
		{request{bound: "1.10"}, "1.10.12 1.12.7", 12, Omission{"1.11.9", includeAllMinors + " is off"}},
		{request{bound: "1.10, 1.11"}, "1.10.12 1.12.7", 12, Omission{"1.0, 1.1, 1.4, 1.6, 1.7, 1.9", "outside the bound"}},
		{request{bound: "0.7, 1"}, "1.0.5 1.10.12 1.12.7", 17, Omission{"linux-aarch64", "include-linux-aarch64 is off"}},
		{request{bound: "≥ 0.7.0"}, "1.0.5 1.10.12 1.12.7", 17, Omission{"rc (1.13.0-rc3)", "include-rc-versions is off"}},
		{request{bound: "=1.10.2"}, "1.10.2", 6, Omission{"lts (1.10.12)", "outside the bound"}},
		{request{bound: "1.6 - 1.9"}, "1.6.7", 5, Omission{"release (1.12.7)", "outside the bound"}},
		{request{bound: "1.4"}, "1.4.2 1.10.12 1.12.7", 16, Omission{"1.4.2 on macos-x64", "Julia 1.4 does not work on GitHub's macOS runners"}},
		{request{bound: "1.7"}, "1.7.3 1.10.12 1.12.7", 17, Omission{"1.7.3 on macos-aarch64", "juliaup has no such build"}},
		{request{bound: "1.9 - 1.10.10", versions: "all-compatible-minor"}, "1.9.4 1.10.9", 12, Omission{"lts (1.10.12)", "include-lts-versions is off"}},
		{request{versions: "release"}, "1.12.7", 6, Omission{"1.6.7", includeSmallest + " is off"}},
		{request{bound: "1.11", versions: "lts rc beta alpha nightly"}, "rc nightly", 12, Omission{"beta (1.13.0-rc3)", "already tested as rc"}},
		{request{bound: "1.12 - 1.13", versions: "beta nightly"}, "beta", 6, Omission{"nightly (1.14.0-DEV)", "outside the bound"}},
		{request{bound: "1.14", versions: "rc nightly", platforms: "linux-aarch64"}, "nightly", 1, Omission{"rc (1.13.0-rc3)", "outside the bound"}},
		{request{bound: noBound, versions: defaultVersions + " all-compatible-minor rc"}, "1.10.12 1.12.7 rc", 18, Omission{"linux-aarch64", "include-linux-aarch64 is off"}},
	} {
		m := c.mustBuild(t, catalog)
		if got := versionsOf(m.Legs); got != c.want || len(m.Legs) != c.legs || !slices.Contains(m.Omitted, c.omission) {
			t.Errorf("%+v: got\n%s", c, m.Text())
		}
		if warned := strings.Contains(fmt.Sprint(m.Warnings), "no julia bound"); warned != (c.bound == noBound) {
			t.Errorf("%+v: warnings %q", c, m.Warnings)
		}
	}
}

func TestBetweenPrereleases(t *testing.T) {
	releases := juliauptest.Default()
	releases.Versions = slices.DeleteFunc(releases.Versions, func(v string) bool { return v == "1.13.0-rc3" })
	releases.Channels["rc"], releases.Channels["beta"], releases.Channels["alpha"] = "1.12.7", "1.12.7", "1.12.7"
	catalog := catalogOf(t, releases)
	for versions, want := range map[string]string{"release rc beta alpha nightly": "1.12.7 nightly", "lts rc beta": "1.10.12 rc"} {
		if got := versionsOf(request{bound: "1.10 - 1.13", versions: versions}.mustBuild(t, catalog).Legs); got != want {
			t.Errorf("%s: got %s, want %s", versions, got, want)
		}
	}
}

func TestCandidateWithoutEveryBuild(t *testing.T) {
	releases := juliauptest.Default()
	releases.NotBuilt["linux-x64"] = []string{"1.13.0-rc3"}
	m := request{versions: "rc"}.mustBuild(t, catalogOf(t, releases))
	if len(m.Legs) != 5 || m.Omitted[0] != (Omission{"rc on linux-x64", "juliaup has no such build"}) {
		t.Error(m.Text())
	}
}

func TestErrors(t *testing.T) {
	catalog := catalogOf(t, juliauptest.Default())
	for _, c := range []struct {
		request
		want string
	}{
		{request{bound: "1.6-1.9"}, `Project.toml: julia = "1.6-1.9" is not a bound`},
		{request{bound: "> 1.6"}, `Project.toml: julia = "> 1.6" is not a bound`},
		{request{bound: "0.7"}, `Project.toml has julia = "0.7", which leaves nothing to test`},
		{request{bound: "1.13"}, "include-rc-versions is off"},
		{request{bound: "~1.6", platforms: "macos-aarch64"}, "juliaup has no such build"},
		{request{bound: noBound, versions: "smallest-compatible-minor"}, "has no julia bound, which leaves nothing to test"},
		{request{shards: 16}, "272 legs and GitHub allows 256"},
		{request{allowFailure: "rc, 1.[6"}, `"1.[6" is malformed`},
		{request{labels: map[string]string{"windows-x64": "ubuntu-latest"}}, "both linux-x64 and windows-x64"},
	} {
		if _, err := c.build(catalog); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	if m := (request{versions: "lts", platforms: "linux-x64", shards: 256}).mustBuild(t, catalog); len(m.Legs) != 256 {
		t.Errorf("got %d legs", len(m.Legs))
	}
}

func TestSwitchingEverythingOffIsNotAnError(t *testing.T) {
	catalog := catalogOf(t, juliauptest.Default())
	for want, r := range map[string]request{"every Julia version": {versions: "none"}, "every platform": {platforms: "none"}} {
		if m := r.mustBuild(t, catalog); len(m.Legs) != 0 || !strings.Contains(m.Notice, want) {
			t.Errorf("%s: got\n%s", want, m.Text())
		}
	}
}

func TestAllowFailure(t *testing.T) {
	catalog := catalogOf(t, juliauptest.Default())
	const (
		ltsLinux, ltsWindows = "1.10.12~x64:pool/a", "1.10.12~x86:windows-latest"
		rcLinux, rcWindows   = "rc~x64:pool/a", "rc~x86:windows-latest"
	)
	for _, c := range []struct {
		patterns string
		want     []string
		warning  string
	}{
		{"rc,beta,alpha,nightly", []string{rcLinux, rcWindows}, ""},
		{"none", nil, ""},
		{"1.10", []string{ltsLinux, ltsWindows}, ""},
		{"1", []string{ltsLinux, ltsWindows}, ""},
		{"1, rc", []string{ltsLinux, ltsWindows, rcLinux, rcWindows}, "nothing can fail the run"},
		{"1.10.12~x64", []string{ltsLinux}, ""},
		{"*~x86", []string{ltsWindows, rcWindows}, ""},
		{"*:Windows-*", []string{ltsWindows, rcWindows}, ""},
		{":pool*", []string{ltsLinux, rcLinux}, ""},
		{" RC~x64 \r\n\n1.1[0-2]:windows-latest,", []string{ltsWindows, rcLinux}, ""},
		{"1.6, *:macos-26-intel", nil, ""},
		{"1.1", nil, `put it in quotes: "1.10"`},
		{"windows", nil, `"windows" can match no leg`},
	} {
		m := request{versions: "lts rc", platforms: "linux-x64 windows-x86", labels: map[string]string{"linux-x64": "pool/a"}, allowFailure: c.patterns}.mustBuild(t, catalog)
		var got []string
		for i, leg := range m.Legs {
			if leg.AllowFailure && m.Profiles[i].AllowFailure {
				got = append(got, leg.Channel+":"+leg.OS)
			}
		}
		warnings := fmt.Sprint(m.Warnings)
		if !slices.Equal(got, c.want) || !strings.Contains(warnings, c.warning) || c.warning == "" && m.Warnings != nil {
			t.Errorf("%q: got %q, warnings %q", c.patterns, got, warnings)
		}
	}
	if m := (request{bound: "1.1", allowFailure: "1.1"}).mustBuild(t, catalog); !m.Legs[0].AllowFailure || m.Warnings != nil {
		t.Errorf("a 1.1 that is meant: %s%q", m.Text(), m.Warnings)
	}
}

func TestEveryLegIsInstallableWithinTheBoundAndDistinct(t *testing.T) {
	catalog := catalogOf(t, juliauptest.Default())
	random := rand.New(rand.NewPCG(1, 0))
	some := func(words string) string {
		return "- " + strings.Join(slices.DeleteFunc(strings.Fields(words), func(string) bool { return random.IntN(2) == 0 }), " ")
	}
	checked := 0
	for range 300 {
		r := request{
			bound:     fmt.Sprintf("1.%d - 1.%d.%d, ~1.%d", random.IntN(13), random.IntN(15), random.IntN(13), random.IntN(15)),
			versions:  some(defaultVersions + " all-compatible-minor rc beta alpha"),
			platforms: some(defaultPlatforms + " linux-aarch64"),
			shards:    1 + random.IntN(3),
		}
		m, err := r.build(catalog)
		if err != nil {
			if !strings.Contains(err.Error(), "nothing to test") {
				t.Fatal(err)
			}
			continue
		}
		bound, _ := project.ParseBound(r.bound)
		seen := map[string]bool{}
		for _, leg := range m.Legs {
			version := catalog.Channels[leg.Version]
			if version == nil {
				version = semver.MustParse(leg.Version)
			}
			platform := juliaup.Platform{Name: leg.Platform}
			build := fmt.Sprint(version, leg.Platform, leg.Shard)
			if !bound.Admits(version) || !catalog.Has(version, platform) || seen[build] || seen[leg.Slug] || seen[leg.JobName] || !slugForm.MatchString(leg.Slug) {
				t.Fatalf("%+v: bad leg %+v", r, leg)
			}
			seen[build], seen[leg.Slug], seen[leg.JobName] = true, true, true
			checked++
		}
		if len(m.Legs) != len(m.Profiles)*r.shards {
			t.Fatalf("%+v: %d legs for %d profiles", r, len(m.Legs), len(m.Profiles))
		}
	}
	if checked < 1000 {
		t.Errorf("only %d legs were checked", checked)
	}
}

var slugForm = regexp.MustCompile(`^[a-z0-9.-]+$`)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	m := request{platforms: "linux-x64", labels: map[string]string{"linux-x64": "a|b <i> *c* ~d~ `e`\n[f](g)"}}.mustBuild(t, catalogOf(t, juliauptest.Default()))
	var html strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(m.Markdown()), &html); err != nil {
		t.Fatal(err)
	}
	const want = "<td>Julia 1.10.12~x64:a|b &lt;i&gt; *c* ~d~ `e` [f](g)</td>\n<td>lts</td>"
	if !strings.Contains(html.String(), want) || strings.Count(html.String(), "<table>") != 2 {
		t.Error(html.String())
	}
}
