package migrate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/julia/juliaup"
)

func TestGapsInAMatrixWithoutVariants(t *testing.T) {
	const gaps = `{julia: [min, lts, 1], os: [ubuntu-latest, windows-latest], include: [{julia: 1, os: macos-15-intel}]}`
	plan := planOf(t, ".", texts{"ci.yml": testJob(gaps, "", "")})
	wantInputs(t, plan, "exclude", texts{"exclude": "min:macos-*,lts:macos-*"})
	wantSettings(t, plan, "")

	// Here min is the release, so to exclude it would drop that too.
	catalog, err := juliaup.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	plan = planOf(t, ".", texts{"ci.yml": testJob(gaps, "", ""), "Project.toml": strings.Replace(projectFile, "1.6", catalog.Channels["release"].String(), 1)})
	wantInputs(t, plan, "exclude", texts{})
	wantSettings(t, plan, "[jlci]\nlegs = [\"release\", \"*:ubuntu-*\", \"*:windows-*\"]\n")
}

func TestAPatchBesideItsMinorVersion(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{include: [{julia: "1.6.3"}, {julia: "1.6", os: windows-latest}]}`, "", "")})
	wantInputs(t, plan, "exclude", texts{"exclude": "1.6.3:windows-*,1.6.7:ubuntu-*"})
}

func TestPatternsAreTheFewest(t *testing.T) {
	// The pattern that matches most, *~x64, is in no shortest list.
	var cells []cell
	for _, name := range []string{"min", "lts"} {
		for _, platform := range []string{"linux-x64", "windows-x64", "macos-x64", "linux-x86"} {
			cells = append(cells, cell{name, platform})
		}
	}
	cells = append(cells, cell{"release", "linux-x64"})
	all := []pattern{{"*", "x64", ""}, {"min", "", ""}, {"lts", "", ""}, {"*", "x86", "linux"}, {"release", "", ""}}
	chosen, missed := chooser{func(c cell) string { return c.julia }}.fewest(all, append(cells, cell{"release", "windows-x86"}, cell{"pre", "windows-x86"}))
	if len(chosen) != 3 || len(missed) != 1 {
		t.Errorf("got %v, and missed %v", chosen, missed)
	}
}

func TestVariantNames(t *testing.T) {
	long := strings.Repeat("x", 60)
	for _, c := range []struct{ values, step, want string }{
		{`[Core, "Sparse Arrays"]`, `env: {GROUP: $V}`, "core sparse-arrays"},
		{`[1, 2]`, `env: {TEST_GROUP: $V}`, "group-1 group-2"},
		{`[1, "4,2"]`, `env: {JULIA_NUM_THREADS: $V, SAME: a}`, "threads-1 threads-4-2"},
		{`[true, false]`, `env: {AQUA: $V}`, "aqua no-aqua"},
		{`[yes, auto]`, `with: {check_bounds: $V}`, "check-bounds-auto"},
		{`["", "--slow a.jl"]`, `with: {test_args: $V}`, "slow-a"},
		{`[Plain, a, A, "", é]`, `env: {GROUP: $V}`, "plain-2 a a-2 default default-2"},
		{`[` + long + `1, ` + long + `2]`, `env: {GROUP: $V}`, long[:maxWord] + " " + long[:maxWord] + "-2"},
	} {
		plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [1], v: `+c.values+`}`, "", strings.ReplaceAll(c.step, "$V", `"${{ matrix.v }}"`))})
		var names []string
		for _, match := range regexp.MustCompile(`\[jlci\.variants\.(.*)\]`).FindAllStringSubmatch(plan.Settings, -1) {
			names = append(names, match[1])
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.values, got, c.want)
		}
	}
}

func TestPlainLegsThatAloneMayFailBecomeAVariant(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [1], warn: ["yes", error]}`,
		"continue-on-error: ${{ matrix.warn == 'yes' }}", `with: {depwarn: "${{ matrix.warn }}"}`)})
	wantSettings(t, plan, `[jlci]
plain = false

[jlci.variants.default]
allow-failure = true

[jlci.variants.depwarn-error]
depwarn = "error"
`)
}

func TestWhatAVariantCannotSetGetsANote(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [1], os: [ubuntu-latest, windows-latest]}`, "",
		`with: {prefix: "${{ runner.os == 'Linux' && 'xvfb-run' || '' }}"}`)})
	wantSettings(t, plan, "")
	wantNotes(t, plan, `ci.yml:11: prefix is "xvfb-run" on only some legs`)
}

func TestTimeouts(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [lts, 1]}`, "timeout-minutes: ${{ matrix.julia == 1 && 30 || 45 }}", "")})
	wantInputs(t, plan, "timeout", texts{"timeout-minutes": "45"})
	wantNotes(t, plan, "ci.yml:6: The limit of 30 minutes is 45 now")

	plan = planOf(t, ".", texts{
		"a.yml": testJob(`{julia: [1]}`, "timeout-minutes: 20", ""),
		"b.yml": testJob(`{julia: [1]}`, "timeout-minutes: ${{ vars.LIMIT }}", "env: {GROUP: slow}"),
	})
	wantInputs(t, plan, "timeout", texts{})
	wantSettings(t, plan, "[jlci]\ntimeout-minutes = 20\n\n[jlci.variants.slow]\nenv = {GROUP = \"slow\"}\ntimeout-minutes = 360\n")
	wantNotes(t, plan, "b.yml:6: timeout-minutes is not a whole number")
}

func TestOldestDependencies(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy: {matrix: {julia: [lts, 1], include: [{julia: min, lower: true}]}}
    steps:
      - {uses: julia-actions/setup-julia@v2, with: {version: "${{ matrix.julia }}"}}
      - {uses: julia-actions/julia-downgrade-compat@v2, if: matrix.lower, with: {skip: "Test, Tables"}}
      - uses: julia-actions/julia-runtest@v1
`})
	wantSettings(t, plan, "[jlci]\n\n[jlci.variants.oldest]\nresolve = \"oldest\"\nversions = [\"min\"]\nlegs = [\"min\"]\n")
	wantNotes(t, plan, `ci.yml:8: resolve = "oldest" cannot skip "Tables"`)
}

// downstreamJob has its own steps from line 9 on.
func downstreamJob(steps string) string {
	return `on: [push, pull_request]
jobs:
  others:
    runs-on: ubuntu-latest
    strategy: {matrix: {package: [{repo: ann/Maps.jl, group: Core}, {repo: bo/Roads.jl, group: All, ref: next}]}}
    steps:
      - uses: actions/checkout@v4
      - {uses: actions/checkout@v4, with: {repository: "${{ matrix.package.repo }}", ref: "${{ matrix.package.ref }}", path: other}}
` + steps
}

const developsAndTests = `      - shell: julia --project=other {0}
        env: {GROUP: "${{ matrix.package.group }}"}
        run: |
          import Pkg
          Pkg.develop(path=pwd()) # not Pkg.test(this)
          Pkg.test(; coverage=true, test_args=["it's", "#1"], julia_args=["--depwarn=error", "-O1"])
`

func TestDownstreamPackages(t *testing.T) {
	const want = `[jlci]

[jlci.variants.maps]
depwarn = "error"
downstream = "https://github.com/ann/Maps.jl"
julia-arg = ["-O1"]
test-args = ["it's", "#1"]
env = {GROUP = "Core"}

[jlci.variants.roads]
depwarn = "error"
downstream = "https://github.com/bo/Roads.jl#next"
julia-arg = ["-O1"]
test-args = ["it's", "#1"]
env = {GROUP = "All"}
`
	plan := planOf(t, ".", texts{"ci.yml": testJob("{julia: [1]}", "", ""), "others.yml": downstreamJob(developsAndTests)})
	wantSettings(t, plan, want)
	wantNotes(t, plan)

	plan = planOf(t, ".", texts{"ci.yml": testJob("{julia: [1]}", "", ""), "others.yml": downstreamJob(`      - run: julia --project=other -e 'using Pkg; Pkg.develop(PackageSpec(path="."))'
      - uses: julia-actions/julia-runtest@v1
        with: {project: other, depwarn: error, test_args: "\"it's\" '#1'"}
        env: {GROUP: "${{ matrix.package.group }}"}
`)})
	wantSettings(t, plan, strings.ReplaceAll(want, "julia-arg = [\"-O1\"]\n", ""))
	wantNotes(t, plan)
}

func TestDownstreamScriptsThatAreNotUnderstood(t *testing.T) {
	for _, c := range []struct{ old, changed, note string }{
		{`["it's", "#1"]`, `split(ENV["A"])`, "others.yml:9: Some arguments of Pkg.test could not be read"},
		{"import Pkg", `import Pkg; Pkg.add("Extra")`, "others.yml:9: This script does more"},
		{"pwd()", `"lib/Inner"`, `others.yml:4: The job "others" tests another package in a way`},
		{"--project=other", "--project=other/lib", `others.yml:4: The job "others" tests another package in a way`},
		{"#1", "${{ github.actor }}", `others.yml:4: The job "others" tests another package in a way`},
	} {
		plan := planOf(t, ".", texts{"ci.yml": testJob("{julia: [1]}", "", ""), "others.yml": downstreamJob(strings.Replace(developsAndTests, c.old, c.changed, 1))})
		wantNotes(t, plan, c.note)
		if isKept := strings.Contains(c.note, "The job"); isKept != (plan.Settings == "") || isKept != (len(plan.Replaced) == 1) {
			t.Errorf("%s replaces %v with\n%s", c.changed, plan.Replaced, plan.Settings)
		}
	}
}

func TestSecretsReachNoCodeThatLackedThem(t *testing.T) {
	own := testJob("{julia: [1]}", "", `env: {KEY: "${{ secrets.API_KEY }}", PUSH: "${{ secrets.GITHUB_TOKEN }}"}`)
	plan := planOf(t, ".", texts{"ci.yml": own})
	wantNotes(t, plan, "ci.yml:11: The variable PUSH is left out")
	if diff := cmp.Diff(texts{"KEY": "API_KEY"}, plan.TestSecrets); diff != "" {
		t.Error(diff)
	}
	for other, note := range (texts{
		downstreamJob(developsAndTests):                     "ci.yml:11: The variable KEY is left out",
		testJob("{julia: [1]}", "", "env: {KEY: not-real}"): "ci.yml:11: The variable KEY holds a secret on some legs",
	}) {
		plan = planOf(t, ".", texts{"ci.yml": own, "other.yml": other})
		if wantNotes(t, plan, note, "ci.yml:11: The variable PUSH"); plan.TestSecrets != nil {
			t.Errorf("got %v", plan.TestSecrets)
		}
	}
}
