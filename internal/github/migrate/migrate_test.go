package migrate

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/testjulia"
)

type texts = map[string]string

const projectFile = "name = \"P\"\nuuid = \"0b7e9d14-63c2-4a5f-b8d1-7f2e4c6a9035\"\n[compat]\njulia = \"1.6\"\n"

func planOf(t *testing.T, projectPath string, files texts) *Plan {
	t.Helper()
	root := t.TempDir()
	testjulia.WriteFiles(t, root, texts{projectPath + "/Project.toml": projectFile})
	for name, text := range files {
		if strings.HasSuffix(name, ".yml") {
			name = ".github/workflows/" + name
		}
		testjulia.WriteFiles(t, root, texts{name: text})
	}
	plan, err := Read(root, projectPath)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// testJob has its matrix on line 5, its other keys on line 6, and julia-runtest's on line 11.
func testJob(matrix, jobKey, stepKey string) string {
	return `on: [push, pull_request]
jobs:
  test:
    runs-on: ${{ matrix.os || 'ubuntu-latest' }}
    strategy: {matrix: ` + matrix + `}
    ` + jobKey + `
    steps:
      - uses: julia-actions/setup-julia@v2
        with: {version: "${{ matrix.julia }}", arch: "${{ matrix.arch || runner.arch }}"}
      - uses: julia-actions/julia-runtest@v1
        ` + stepKey + `
      - uses: codecov/codecov-action@v5
`
}

// wantInputs compares the inputs whose names have part in them.
func wantInputs(t *testing.T, plan *Plan, part string, want texts) {
	t.Helper()
	got := maps.Clone(plan.With)
	maps.DeleteFunc(got, func(name, _ string) bool { return !strings.Contains(name, part) })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("inputs (-want +got):\n%s", diff)
	}
}

func wantSettings(t *testing.T, plan *Plan, want string) {
	t.Helper()
	if diff := cmp.Diff(want, plan.Settings); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
}

// wantNotes takes the start of each note, from its file's name on.
func wantNotes(t *testing.T, plan *Plan, starts ...string) {
	t.Helper()
	same := len(plan.Notes) == len(starts)
	for i := 0; same && i < len(starts); i++ {
		same = strings.HasPrefix(plan.Notes[i].String(), ".github/workflows/"+starts[i])
	}
	if !same {
		t.Errorf("got the notes %q\nwant %q", plan.Notes, starts)
	}
}

func TestVersions(t *testing.T) {
	for versions, want := range map[string]struct{ changed, named, note string }{
		`[min, lts, 1]`:                        {},
		`["1.6", "~1.10.2", "^1.2"]`:           {changed: "lts=false smallest-compatible-minor=false", named: "1.6,1.10"},
		`["1.x", pre, nightly]`:                {changed: "lts=false nightly=true smallest-compatible-minor=false", named: "pre"},
		`[min, lts, 1, "1.11.x", "1.8"]`:       {named: "1.8,1.11"},
		`[min, lts, 1, "1.6.3", min-patch]`:    {named: "1.6.0,1.6.3"},
		`[min, lts, 1, 1.10]`:                  {note: `ci.yml:9: Julia "1.1" is not`},
		`[min, lts, 1, "1.99"]`:                {note: `ci.yml:9: Julia "1.99" is not`},
		`[min, lts, 1, "1.11.0-rc1"]`:          {named: "1.11", note: "ci.yml:9: jlci tests the newest patch of 1.11"},
		`["1.12-nightly"]`:                     {note: "ci.yml:9: jlci has no leg"},
		`"${{ fromJSON(needs.a.outputs.b) }}"`: {note: "ci.yml:9: The Julia version could not be evaluated"},
	} {
		t.Run(versions, func(t *testing.T) {
			plan, inputs := planOf(t, ".", texts{"ci.yml": testJob("{julia: "+versions+"}", "", "")}), texts{}
			for entry := range strings.FieldsSeq(want.changed) {
				name, value, _ := strings.Cut(entry, "=")
				inputs["include-"+name+"-versions"] = value
			}
			if want.named != "" {
				inputs["versions"] = want.named
			}
			wantInputs(t, plan, "versions", inputs)
			if want.note == "" {
				wantNotes(t, plan)
			} else {
				wantNotes(t, plan, want.note)
			}
		})
	}
}

func TestPlatformsFollowIncludeAndExclude(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [1], os: [ubuntu-latest, Windows-latest, macOS-latest], arch: [default, x86],
      exclude: [{os: macos-latest, arch: x86}, {os: windows-latest, arch: x86}],
      include: [{os: ubuntu-24.04-arm, julia: 1}, {os: self-hosted, julia: 1}]}`, "", "")})
	for part, want := range map[string]texts{
		"linux": {"include-linux-aarch64": "true"}, "windows": {"include-windows-x86": "false"}, "macos": {"include-macos-x64": "false"},
	} {
		wantInputs(t, plan, part, want)
	}
	wantNotes(t, plan, "ci.yml:4: The runner is not one that GitHub hosts")
	if plan.OldLegs != 5 {
		t.Errorf("got %d legs", plan.OldLegs)
	}
}

func TestAllowedFailures(t *testing.T) {
	const matrix = `{julia: [min, nightly], os: [ubuntu-latest, windows-latest], include: [{julia: nightly, risky: true}]}`
	for condition, want := range (texts{
		"false":                                                   "none",
		"${{ matrix.risky }}":                                     "",
		"${{ matrix.julia == 'NIGHTLY' }}":                        "",
		"${{ !contains(matrix.julia, 'ight') }}":                  "min",
		"${{ matrix.risky || runner.os == 'Windows' }}":           "nightly,*:windows-*",
		"${{ matrix.risky == true && (runner.os != 'Windows') }}": "nightly:ubuntu-*",
	}) {
		if got := planOf(t, ".", texts{"ci.yml": testJob(matrix, "continue-on-error: "+condition, "")}).With["allow-failure"]; got != want {
			t.Errorf("%s: got %q, want %q", condition, got, want)
		}
	}
}

func TestInputsThatEveryLegHasAreCarriedOver(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [min, lts, 1]}`, "",
		`with: {Check_Bounds: no, depwarn: "${{ matrix.julia != 1 && 'error' || 'yes' }}", coverage: "${{ matrix.julia == 1 }}", `+
			`allow_reresolve: 'False', inline: maybe, prefix: "${{ vars.P }}", test_args: a 'b c', compiled_modules: yes, colour: red}`)})
	maps.DeleteFunc(plan.With, func(name, _ string) bool { return strings.HasPrefix(name, "include-") })
	wantInputs(t, plan, "", texts{"check_bounds": "no", "allow_reresolve": "false", "test_args": "a 'b c'", "lint": "false"})
	wantNotes(t, plan, "ci.yml:11: It is left out, because input inline",
		`ci.yml:11: julia-runtest has no input "colour"`, "ci.yml:11: prefix could not be evaluated")
	wantSettings(t, plan, `[jlci]

[jlci.variants.depwarn-error]
depwarn = "error"
versions = ["min", "lts"]
legs = ["min", "lts"]
`)
}

func TestNoSecretOrExpressionIsCopied(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": testJob(`{julia: [1], group: [a, b], ref: ["${{ github.ref }}"]}`, `env: {JULIA_NUM_THREADS: 2, PYTHON: "", KEY: old}`,
		`env: {DAY: 2020-01-02, GROUP: "${{ matrix.group }}", KEY: "x${{ secrets.KEY }}", OPEN: "${{ '${{' }} github.token }}", REF: "${{ matrix.ref }}"}`)})
	wantInputs(t, plan, "env", texts{"env": `{"DAY":"2020-01-02","JULIA_NUM_THREADS":"2","PYTHON":""}`})
	wantNotes(t, plan, "ci.yml:6: The variable PYTHON reaches the tests, but", `ci.yml:11: The variable "KEY" holds a secret`,
		`ci.yml:11: The variable "OPEN"`, `ci.yml:11: The variable "REF" could not`)
}

func TestOtherJobsAndWorkflows(t *testing.T) {
	plan := planOf(t, ".", texts{
		"broken.yml": "jobs:\n\ttest: [", "empty.yml": "", "docs/make.jl": "", "lib/Q/Project.toml": projectFile, "lib/Q/test/runtests.jl": "",
		"tags.yml":   "on: issue_comment\njobs: {tag: {steps: [{uses: JuliaRegistries/TagBot@v1}]}}",
		"weekly.yml": "on: {schedule: [{cron: 0 0 * * 0}]}\njobs: {all: {steps: [{uses: julia-actions/julia-runtest@v1}]}}",
		"ci.yml": `on:
  push: {branches: [trunk], tags: v*}
  pull_request: {paths-ignore: ["**.md"], types: [labeled]}
  schedule: [{cron: 0 1 * * 2}]
  release:
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - {uses: actions/checkout@v4, with: {submodules: true}}
      - run: make data
      - uses: julia-actions/julia-runtest@v1
      - {uses: codecov/codecov-action@v5, with: {token: "${{ secrets.COVERAGE }}"}}
  manual:
    steps:
      - run: julia --project=docs -e 'using Pkg; Pkg.develop(PackageSpec(path=pwd())); Pkg.instantiate()'
      - run: julia --project=docs docs/make.jl
  gpu: {runs-on: [self-hosted, gpu], steps: [{uses: julia-actions/julia-runtest@v1}]}
  inner: {steps: [{uses: julia-actions/julia-runtest@v1, with: {project: lib/Q}}]}
  notify: {needs: test}
  spelling: {steps: [{run: typos}]}
`})
	wantNotes(t, plan, "broken.yml: It could not be read", `ci.yml:3: The trigger's setting "types"`, `ci.yml:5: jlci runs no tests for the event "release"`,
		"ci.yml:10: The reusable workflow cannot set submodules", `ci.yml:11: The step "make data"`, `ci.yml:18: The job "gpu" has no Julia and platform`, "ci.yml:18: The runner is not one",
		`ci.yml:19: This step tests the package in "lib/Q"`, `ci.yml:20: The job "notify" needs`, `ci.yml:21: The job "spelling" is not`,
		`weekly.yml:2: The job "all" runs for neither`)
	maps.DeleteFunc(plan.With, func(name, _ string) bool { return strings.HasPrefix(name, "include-") })
	plan.Notes = nil
	want := &Plan{
		With: texts{"lint": "false", "tagbot": "false", "project": "@."}, CodecovSecret: "COVERAGE", OldLegs: 1,
		Replaced: map[string][]string{".github/workflows/ci.yml": {"test", "manual"}},
		Triggers: &Triggers{
			Push: map[string][]string{"branches": {"trunk"}, "tags": {"v*"}}, PullRequest: map[string][]string{"paths-ignore": {"**.md"}}, Crons: []string{"0 1 * * 2"},
		},
	}
	if diff := cmp.Diff(want, plan); diff != "" {
		t.Error(diff)
	}
}

func TestAPackageInAFolderWithoutCoverageOrDeployedDocs(t *testing.T) {
	plan := planOf(t, "lib/P", texts{
		"lib/P/docs/make.jl": "",
		"ci.yml":             "on: push\njobs: {test: {runs-on: ubuntu-latest, steps: [{uses: julia-actions/julia-runtest@v1, with: {project: ./lib/P/}}]}}",
	})
	maps.DeleteFunc(plan.With, func(name, _ string) bool { return strings.HasPrefix(name, "include-") })
	wantInputs(t, plan, "", texts{"lint": "false", "docs": "false", "coverage": "false"})
}

func TestDocsThatAReplacedJobBuiltAreNotDroppedSilently(t *testing.T) {
	wantNotes(t, planOf(t, "lib/P", texts{"ci.yml": `on: push
jobs: {test: {runs-on: ubuntu-latest, steps: [{uses: julia-actions/julia-runtest@v1, with: {project: lib/P}}, {uses: julia-actions/julia-docdeploy@v1}]}}`,
	}), `ci.yml:2: The job "test" also builds the docs`)
}

func TestItemsBelowThePackageAreNotDroppedSilently(t *testing.T) {
	for script, notes := range map[string]int{"using Test": 0, "using TestItemRunner\n@run_package_tests": 1} {
		plan := planOf(t, ".", texts{
			"ci.yml": testJob("{julia: [1]}", "", ""), "test/runtests.jl": script, "lib/Q/Project.toml": projectFile, "lib/Q/test/items.jl": "",
		})
		wantInputs(t, plan, "project", texts{"project": "@."})
		if len(plan.Notes) != notes || notes > 0 && !strings.HasPrefix(plan.Notes[0].String(), "test/runtests.jl: TestItemRunner also runs") {
			t.Errorf("%q: got the notes %q", script, plan.Notes)
		}
	}
}

func TestSciMLsWorkflow(t *testing.T) {
	plan := planOf(t, ".", texts{"ci.yml": `on: push
jobs:
  tests:
    strategy: {matrix: {version: [min, lts, 1, nightly]}}
    uses: SciML/.github/.github/workflows/tests.yml@v1
    with: {julia-version: "${{ matrix.version }}", group: Core, julia-runtest-depwarn: error, self-hosted: true}
`})
	wantNotes(t, plan, `ci.yml:6: The input "self-hosted" is left out`)
	maps.DeleteFunc(plan.With, func(_, value string) bool { return value == "false" })
	wantInputs(t, plan, "", texts{"include-nightly-versions": "true", "depwarn": "error", "env": `{"GROUP":"Core"}`})
}

func TestMalformedExpressionsAreUnknown(t *testing.T) {
	for _, expression := range []string{"", "(", "(1", "1 ==", "'open", "a b", "f(1,", "contains(1 2)", "1 < 2", "matrix.*.a[0]", strings.Repeat("!", 5000) + "1"} {
		node := yaml.Node{Kind: yaml.ScalarNode, Value: "${{ " + expression + " }}"}
		if text, known := (contexts{"matrix": combination{}}).textOf(node); known {
			t.Errorf("%.20s gave %q", expression, text)
		}
	}
}

func TestDocsThatMoveAreBuiltForTags(t *testing.T) {
	const jobs = "jobs:\n  test: {runs-on: ubuntu-latest, steps: [{uses: julia-actions/julia-runtest@v1}]}\n" +
		"  docs: {runs-on: ubuntu-latest, steps: [{uses: julia-actions/julia-docdeploy@v1}]}\n"
	for push, want := range map[string]string{"{branches: [main]}": "*", "{branches: [main], tags: [v1]}": "v1", "{}": ""} {
		plan := planOf(t, ".", texts{"ci.yml": "on: {push: " + push + "}\n" + jobs, "docs/make.jl": ""})
		if got := strings.Join(plan.Triggers.Push["tags"], " "); got != want {
			t.Errorf("with push: %s the tags are %q, want %q", push, got, want)
		}
	}
}
