package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/matrix"
)

func (s *matrixSite) legs(args ...string) []matrix.Row {
	s.t.Helper()
	stdout, stderr, _ := s.jlci(append([]string{"matrix", s.dir, "--offline", "--format=json"}, args...)...)
	var legs []matrix.Row
	if err := json.Unmarshal([]byte(stdout), &legs); err != nil || len(legs) == 0 || stderr != "" {
		s.t.Fatalf("%q: %v\n%s%s", args, err, stdout, stderr)
	}
	return legs
}

func TestBuiltinTableHasJulia113AsTheRelease(t *testing.T) {
	legs := newMatrixSite(t, "1.13").legs()
	if len(legs) != 6 || legs[0].AllowFailure {
		t.Errorf("got %+v", legs)
	}
}

func TestOldJuliasRunOnAnOlderUbuntuUnderTheirUsualNames(t *testing.T) {
	site := newMatrixSite(t, "1")
	const older, latest = "ubuntu-24.04", "ubuntu-latest"
	for version, linux := range map[string]string{
		"1.0.5": older, "1.6.7": older, "1.8.5": older, "1.9.4": older, "1.10.0": older, "1.10.8": older, "1.11.0": older, "1.11.3": older,
		"1.10.9": latest, "1.10.12": latest, "1.11.4": latest, "1.12.0": latest,
	} {
		site.write("Project.toml", commandtest.ProjectWithBound("="+version))
		for _, leg := range site.legs("--with=include-linux-aarch64=true") {
			_, named, _ := strings.Cut(leg.Name, ":")
			runner := named
			if leg.Platform == "linux-x64" || leg.Platform == "linux-x86" {
				named, runner = latest, linux
			}
			name := "Julia " + version + "~" + leg.Arch + ":" + named
			if leg.OS != runner || leg.Name != name || leg.JobName != name || leg.Slug != "julia-"+version+"-"+leg.Platform {
				t.Errorf("want %s on %s, got %+v", name, runner, leg)
			}
		}
	}
}

func TestOldJuliasKeepTheirPatternsAndOwnLabels(t *testing.T) {
	site := newMatrixSite(t, "1.9")
	for pattern, want := range map[string]bool{
		"*:ubuntu-latest": true, "1.9~x64:*-latest": true, "*:Ubuntu-24.04": true, "*:ubuntu-24*": false, "*:windows-*": false,
	} {
		if leg := site.legs("--with=allow-failure=" + pattern)[0]; leg.OS != "ubuntu-24.04" || leg.AllowFailure != want {
			t.Errorf("%s: got %+v", pattern, leg)
		}
	}
	for _, label := range []string{"mine", "ubuntu-latest"} {
		legs := site.legs(`--with=runner-labels={"linux-x64": "` + label + `"}`)
		if legs[0].OS != label || legs[0].Name != "Julia 1.9.4~x64:"+label || legs[1].OS != "ubuntu-24.04" {
			t.Errorf("%s: got %+v", label, legs[:2])
		}
	}
}

const nothingCanFail = "Every leg may fail, so nothing can fail the run"

var noStableVersions = []string{"include-release-versions: false", "include-lts-versions: false", "include-smallest-compatible-minor-versions: false"}

func TestMatrixWarnsWhenEveryLegMayFail(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	for _, c := range []struct {
		bound  string
		inputs []string
		flags  string
		place  string
	}{
		{"1.13", []string{"include-rc-versions: true"}, "", "Project.toml:4"},
		{"1.14", []string{"include-nightly-versions: true"}, "--format=json", "Project.toml:4"},
		{"1.6", []string{`allow-failure: "*"`}, "", "ci.yml:7"},
		{"1.6", []string{"allow-failure: rc", `PR-Allow-Failure: "1.6, 1.10, 1.12"`}, "--trigger=pr", "ci.yml:8"},
		{"1.6", []string{`allow-failure: "*~x64, *~x86, *:macos-*"`}, "--with=shards=2", "ci.yml:7"},
		{"1.6", append([]string{"include-nightly-versions: true"}, noStableVersions...), "", "ci.yml:7"},
		{"1.6", []string{"allow-failure: none"}, "--with=allow-failure=1", "--with allow-failure"},
		{"1.13", []string{"include-rc-versions: true", "allow-failure: none"}, "", ""},
		{"1.6", []string{"include-rc-versions: true", `pr-allow-failure: "*"`}, "--trigger=main", ""},
		{"1.6", noStableVersions, "", ""},
	} {
		site.write("Project.toml", commandtest.ProjectWithBound(c.bound))
		args := []string{"matrix", site.dir, "--job=ci", "--workflow", site.write("ci.yml", commandtest.CallerWith(c.inputs...))}
		_, stderr, code := site.jlci(slices.Concat(args, strings.Fields(c.flags))...)
		warned := strings.HasPrefix(stderr, "warning: ") && strings.Contains(stderr, c.place+": "+nothingCanFail)
		if code != command.ExitPassed || c.place != "" && !warned || c.place == "" && stderr != "" {
			t.Errorf("%+v: exit %d\n%s", c, code, stderr)
		}
	}
}
