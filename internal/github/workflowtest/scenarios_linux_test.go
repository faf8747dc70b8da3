package workflowtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

const pairSource = `module Pair2
function old()
    return 10
end
function new()
    return 12
end
function unused()
    return 0
end
end
`

// packageWith is a package in dir with these test items, and other files named from the repository's top.
func packageWith(dir, items string, others map[string]string) map[string]string {
	files := map[string]string{
		path.Join(dir, "Project.toml"): "name = \"Pair2\"\nuuid = \"5d0c2a6e-1b7f-4e39-8a44-c09f3e6b7d21\"\nversion = \"1.0.0\"\n\n" +
			"[compat]\njulia = \"1.10\"\n",
		path.Join(dir, "src/Pair2.jl"):  pairSource,
		path.Join(dir, "test/items.jl"): items,
	}
	maps.Copy(files, others)
	return files
}

// call is a job that calls the workflow for 64-bit Linux alone.
func call(id string, with map[string]any, more ...string) string {
	inputs := map[string]any{}
	for _, platform := range []string{"windows-x64", "windows-x86", "linux-x86", "macos-x64", "macos-aarch64"} {
		inputs["include-"+platform] = false
	}
	maps.Copy(inputs, with)
	text, _ := json.Marshal(inputs)
	lines := []string{"  " + id + ":", "uses: jlci/jlci/.github/workflows/juliaci.yml@test", "with: " + string(text),
		"secrets:",
		"  codecov_token: ${{ secrets.CODECOV_TOKEN }}", "  documenter_key: ${{ secrets.DOCUMENTER_KEY }}", "  test_env: ${{ secrets.TEST_ENV }}"}
	return strings.Join(append(lines, more...), "\n    ") + "\n"
}

func withoutSideJobs(with map[string]any) map[string]any {
	maps.Copy(with, map[string]any{"lint": false, "format": false, "docs": false})
	return with
}

var (
	ourRepository = map[string]any{"default_branch": "main", "full_name": "someone/Pair2.jl"}
	push          = map[string]any{"ref": "refs/heads/main", "repository": ourRepository}
	pushToTopic   = map[string]any{"ref": "refs/heads/topic", "repository": ourRepository}
)

// outcomes lists "<item> on <leg>: <status>" from an uploaded results file.
func (r *actRun) outcomes(pattern string) []string {
	r.t.Helper()
	files := r.files(pattern)
	if len(files) != 1 {
		r.t.Fatalf("%s matches %q among %q", pattern, files, r.files("artifacts/*/*"))
	}
	results, err := ingest.ReadResults(filepath.Join(r.world, files[0]))
	if err != nil {
		r.t.Fatal(err)
	}
	var lines []string
	for _, item := range results.Items {
		for _, outcome := range item.Profiles {
			lines = append(lines, item.Name+" on "+strings.Replace(outcome.ProfileName, "~x64:ubuntu-latest", "", 1)+": "+string(outcome.Status))
		}
	}
	slices.Sort(lines)
	return lines
}

func wantEqual(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestPushWithAFailingCandidateAndCodecov(t *testing.T) {
	t.Parallel()
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs: call("ci", map[string]any{
			"main-include-rc-versions": true, "pr-filter": "false", "github_job_prep_script": "prep.jl", "junit-path": "out/junit.xml",
			"compile-cache": false, "coveralls": true,
		}),
		files: packageWith(".", `
@testitem "by version" begin
    @test (VERSION < v"1.11" ? Pair2.old() : Pair2.new()) == VERSION.minor
    @test isfile(joinpath(pkgdir(Pair2), "prepared"))
    @test Base.JLOptions().check_bounds == 1
    @test Base.JLOptions().trace_compile == C_NULL
end
@testitem "not on rc" begin
    @test ENV["JULIAUP_CHANNEL"] != "rc~x64"
end
`, map[string]string{"prep.jl": `touch("prepared")`, "docs/make.jl": recordingMakeScript}),
	})
	run.wantJobs(true, "matrix success", "tests success", "tests success", "tests success", "report success",
		"lint success", "format success", "docs-deploy success")

	outcomes := run.outcomes("artifacts/jlci-merged-results/*")
	wantEqual(t, "the merged results", outcomes, []string{
		"by version on Julia 1.10.4: passed", "by version on Julia 1.12.5: passed", "by version on Julia rc: passed",
		"not on rc on Julia 1.10.4: passed", "not on rc on Julia 1.12.5: passed", "not on rc on Julia rc: failed",
	})
	wantMatches(t, "the matrix's summary", run.summary("/matrix"), `1\.10\.4`, `1\.12\.5`)
	wantMatches(t, "the report", run.summary("/report"), `1\.10`, `1\.12`, "not on rc", "a lint finding")
	wantEqual(t, "error annotations", run.commands("", "error"), []string(nil))
	wantEqual(t, "the artifacts", run.files("artifacts/*"), []string{
		"artifacts/jlci-lint-attempt-1", "artifacts/jlci-may-fail-julia-rc-linux-x64-attempt-1", "artifacts/jlci-merged-results",
		"artifacts/jlci-must-pass-julia-1.10.4-linux-x64-attempt-1", "artifacts/jlci-must-pass-julia-1.12.5-linux-x64-attempt-1",
		"artifacts/jlci-reports", "artifacts/test-process-logs",
	})
	wantMatches(t, "the merged JUnit", run.file("artifacts/jlci-reports/junit.xml"), `tests="6"`)

	wantEqual(t, "calls of Codecov", run.calls("codecov-action"), []map[string]string{{
		"files": "lcov.info", "disable_search": "true", "fail_ci_if_error": "false", "flags": "unittests", "token": "the-codecov-token",
	}})
	// Only 1.10 reaches line 3, only 1.12 line 6, and nothing line 9.
	wantMatches(t, "the LCOV", run.file("codecov.info"), `(?m)^SF:src/Pair2\.jl$`, `DA:3,[1-9]`, `DA:6,1\n`, `DA:9,0\n`)
	wantEqual(t, "calls of Coveralls", run.calls("github-action"), []map[string]string{{
		"file": "lcov.info", "format": "lcov", "fail-on-error": "false", "github-token": "the-job-token",
	}})
	wantEqual(t, "the LCOV for Coveralls", run.file("coveralls.info"), run.file("codecov.info"))
	wantEqual(t, "the docs' builds", run.file("docs"), "deployed\n")
	wantMatches(t, "the cache's name", run.calls("cache")[0]["cache-name"], `;(docs|leg=julia-\S+;cpu=\S+)$`)
}

func TestPlainSuiteOnTwoJuliasWithJuliaRuntestsInputs(t *testing.T) {
	t.Parallel()
	const dir = "lib/Pair2"
	files := packageWith(dir, "", map[string]string{
		"wrap.sh": `export WRAPPED=$1; shift; "$@"`,
		dir + "/test/runtests.jl": `using Pair2, Test
@testset "Pair2" begin
    @testset "by version" begin
        @test (VERSION < v"1.11" ? Pair2.old() : Pair2.new()) == VERSION.minor
    end
    @testset "inputs" begin
        @test ARGS == ["--group", "a b", raw"$(touch $WORLD/obeyed)"]
        @test ENV["WRAPPED"] == "c; touch obeyed"
        @test Threads.nthreads() == 2
        @test Base.JLOptions().depwarn == 2
        @test Base.have_color
    end
end
`})
	delete(files, dir+"/test/items.jl")
	files[dir+"/Project.toml"] += "\n[extras]\nTest = \"8dfed614-e22c-5e08-85e1-65c5234f0b40\"\n\n[targets]\ntest = [\"Test\"]\n"
	run := runAct(t, scenario{
		event: "push", payload: pushToTopic, files: files,
		jobs: call("ci", withoutSideJobs(map[string]any{
			"project": dir, "test_args": `--group "a b" '$(touch $WORLD/obeyed)'`, "prefix": "sh wrap.sh 'c; touch obeyed'",
			"depwarn": "error", "allow_reresolve": false, "env": `{"JULIA_NUM_THREADS": "2"}`,
		})),
	})
	run.wantJobs(true, "matrix success", "tests success", "tests success", "report success")

	wantEqual(t, "the merged results", run.outcomes("artifacts/jlci-merged-results/*"), []string{
		"Pair2 / by version on Julia 1.10.4: passed", "Pair2 / by version on Julia 1.12.5: passed",
		"Pair2 / inputs on Julia 1.10.4: passed", "Pair2 / inputs on Julia 1.12.5: passed",
	})
	wantMatches(t, "the report", run.summary("/report"), `1\.10`, `1\.12`, `\b2 passed`)
	wantEqual(t, "all the summaries", run.summary(""), run.summary("/matrix")+"\n"+run.summary("/report"))
	wantEqual(t, "traces", run.files("obeyed"), []string(nil))
	wantEqual(t, "the package built", run.calls("julia-buildpkg")[0]["project"], dir)
	wantEqual(t, "calls of Codecov", len(run.calls("codecov-action")), 1)
	// Only 1.10 reaches line 3, only 1.12 line 6, and nothing line 9.
	wantMatches(t, "the LCOV", run.file("codecov.info"), `(?m)^SF:lib/Pair2/src/Pair2\.jl$`, `DA:3,1\n`, `DA:6,1\n`, `DA:9,0\n`)
}

func TestTwoVariantsOnTwoJuliasWithASetupCommandAndASecret(t *testing.T) {
	t.Parallel()
	const secret = "open-sesame-4711"
	run := runAct(t, scenario{
		event: "push", payload: pushToTopic,
		jobs: call("ci", map[string]any{
			"format": false, "docs": false, "doctests": true, "compile-cache": false, "junit-path": "junit.xml",
			"setup-command": `test -z "$JLCI_TEST_ENV$DOOR"` + "\n" + `echo "SET_UP=$RUNNER_OS '$JLCI_VARIANT' $(command -v julia)" >>"$GITHUB_ENV"`,
		}),
		secrets: map[string]string{"TEST_ENV": "DOOR=" + secret + "\nOTHER=not used"},
		files: withDocumenter(".", false, packageWith(".", `
@testitem "set up" begin
    @test startswith(ENV["SET_UP"], "Linux '$(ENV["GROUP"])' /")
    write(joinpath(ENV["WORLD"], "secret"), ENV["DOOR"])
end
@testitem "one thread" begin
    Threads.nthreads() == 1 ? Pair2.old() : Pair2.new()
    println("The door says ", ENV["DOOR"])
    @test Threads.nthreads() == 1 || error("shut by ", ENV["DOOR"])
end
`, map[string]string{"JuliaTestItems.toml": `[jlci]
plain = false
max-workers = 1

[jlci.variants.serial]
env = {GROUP = "serial"}

[jlci.variants.threaded]
threads = "2"
env = {GROUP = "threaded"}
`})),
	})
	failed := run.failedLegs()
	run.wantJobs(false, slices.Concat([]string{"matrix success", "lint success", "doctests success", "report failure"},
		slices.Repeat([]string{"tests failure"}, failed), slices.Repeat([]string{"tests success"}, 4-failed))...)

	var want []string
	for _, outcome := range []string{"one thread on %s [serial]: passed", "one thread on %s [threaded]: errored", "set up on %s [serial]: passed", "set up on %s [threaded]: passed"} {
		want = append(want, fmt.Sprintf(outcome, "Julia 1.10.4"), fmt.Sprintf(outcome, "Julia 1.12.5"))
	}
	slices.Sort(want)
	wantEqual(t, "the merged results", run.outcomes("artifacts/jlci-merged-results/*"), want)
	wantMatches(t, "the report", run.summary("/report"), `one thread\s+Errored at .*\*\*threaded only\*\*`, "serial · Linux x64.*✅.*✅", `shut by \*\*\*`)
	wantEqual(t, "all the summaries", run.summary(""), run.summary("/matrix")+"\n"+run.summary("/report"))
	// Only serial reaches line 3, only threaded line 6, and nothing line 9.
	wantMatches(t, "the LCOV", run.file("codecov.info"), `DA:3,2\n`, `DA:6,2\n`, `DA:9,0\n`)
	wantEqual(t, "the doctests", run.file("doctests"), "Pair2 DocTestSetup using Pair2 true\nPair2 manual false\n")

	wantEqual(t, "the secret in the tests", run.file("secret"), secret)
	wantMatches(t, "the log", run.log(), `The door says \*\*\*`)
	shown := run.artifacts()
	shown["the log"], shown["the summaries"] = run.log(), run.summary("")
	for name, text := range shown {
		if strings.Contains(text, secret) {
			t.Errorf("%s shows the secret", name)
		}
	}
}

func TestDraftPullRequestFromAForkInTwoShardsWithHostileText(t *testing.T) {
	t.Parallel()
	const hostile = "a'b\"c $(touch $WORLD/obeyed) `touch $WORLD/obeyed`"
	const dir = "lib/" + hostile
	env, _ := json.Marshal(map[string]string{"TEXT": hostile + "\n::error::obeyed"})
	timings, _ := json.Marshal(result.Result{Items: []result.Item{timed("long", 9000), timed("short 1", 10), timed("short 2", 10), timed("text", 10)}})
	run := runAct(t, scenario{
		event: "pull_request",
		payload: map[string]any{"number": 7, "pull_request": map[string]any{
			"number": 7, "draft": true, "base": map[string]any{"ref": "main"},
			"head": map[string]any{"ref": "a'b\"$(touch${IFS}$WORLD/obeyed)", "sha": strings.Repeat("a", 40)},
		}},
		jobs: call("ci", withoutSideJobs(map[string]any{
			"project-path": dir, "baseline": "timings.json", "pr-comment": "always", "coverage": false,
			// Neither shard reaches these by itself.
			"min-coverage": 100, "draft-pr-min-coverage": 60, "min-patch-coverage": 60,
			"draft-pr-include-release-versions": false, "draft-pr-shards": 2, "draft-pr-env": string(env),
			"pr-filter":                       "false",
			"draft-pr-filter":                 "!(:slow in tags) && # " + hostile + "\n name != \"\\$(x)\"",
			"draft-pr-github_job_prep_script": dir + "/prep.jl",
		})),
		files: packageWith(dir, `
@testitem "long" begin Pair2.old() end
@testitem "short 1" begin Pair2.new() end
@testitem "short 2" begin end
@testitem "slow" tags=[:slow] begin error("selected") end
@testitem "text" begin
    write(joinpath(ENV["WORLD"], "text"), ENV["TEXT"])
    @test !any(value -> occursin("the-job-token", value) || occursin("draft-pr-", value), values(ENV))
end
`, map[string]string{"timings.json": string(timings), dir + "/prep.jl": `touch(joinpath(ENV["WORLD"], "prepared"))`}),
		change: map[string]string{dir + "/src/Pair2.jl": strings.ReplaceAll(pairSource, "return ", "return 1")},
	})
	run.wantJobs(true, "matrix success", "tests success", "tests success", "report success")

	var shards []string
	for _, shard := range []string{"1of2", "2of2"} {
		outcomes := run.outcomes("artifacts/jlci-must-pass-*-" + shard + "-attempt-1/1/*.json")
		shards = append(shards, strings.ReplaceAll(strings.Join(outcomes, ", "), " on Julia 1.10.4: passed", ""))
	}
	slices.Sort(shards)
	wantEqual(t, "the shards", shards, []string{"long", "short 1, short 2, text"})
	wantEqual(t, "the variable", run.file("text"), hostile+"\n::error::obeyed")
	wantEqual(t, "traces", slices.Concat(run.files("obeyed"), run.files("prepared")), []string{"prepared"})
	wantEqual(t, "error annotations", run.commands("", "error"), []string(nil))
	wantEqual(t, "calls of Codecov", len(run.calls("codecov-action")), 0)
	wantMatches(t, "the notices", strings.Join(run.commands("/report", "notice"), "\n"), "comment")
	wantMatches(t, "the report", run.summary("/report"), `\b4 passed`, `Changed lines 66\.6%`)
	wantEqual(t, "warning annotations", run.commands("", "warning"), []string{"Line 9 changed, and no test ran it."})
}

func timed(name string, milliseconds float64) result.Item {
	return result.Item{Name: name, ID: "Pair2@5d0c2a6e/test/items.jl::" + name, URI: "file:///test/items.jl",
		Profiles: []result.Outcome{{ProfileName: "Julia 1.10.4~x64:ubuntu-latest", Status: result.Passed, Duration: &milliseconds}}}
}

func TestLegThatDiesIsMissingDespiteItsTwinInAnotherCall(t *testing.T) {
	t.Parallel()
	with := func(scope, script string) map[string]any {
		return withoutSideJobs(map[string]any{"scope": scope, "github_job_prep_script": script, "include-release-versions": false, "coverage": false})
	}
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs:  call("good", with("good", "")) + call("dead", with("dead", "die.jl"), "needs: good"),
		files: packageWith(".", `@testitem "fine" begin end`, map[string]string{"die.jl": "ccall(:raise, Cint, (Cint,), 9)"}),
	})
	run.wantJobs(false, "matrix success", "tests success", "report success", "precompile success", "matrix success", "tests failure", "report failure")
	wantMatches(t, "the report", run.summary("dead/Julia CI/report"), `1 leg missing`, `Julia 1\.10\.4~x64:ubuntu-latest`)

	// Only the green call goes on to precompile.
	wantMatches(t, "the log", run.log(), `good/Julia CI/precompile.* The compile cache is up to date`)
	wantMatches(t, "the saved depots", fmt.Sprint(run.calls("save")),
		`^\[map\[key:jlci;workflow=[^;]+;scope=good;leg=julia-1\.10\.4-linux-x64;cpu=\S+;run_attempt=1;precompiled path:the-depot\]\]$`)
}

func TestPlainSuiteInThreeShards(t *testing.T) {
	t.Parallel()
	files := packageWith(".", "", map[string]string{"test/runtests.jl": `using Pair2, Test
@test true
@testset "Pair2" begin
    @test Pair2.old() == 10
    @testset "random $n" for n in rand(UInt32, 4)
        @test n >= 0
    end
end
`,
		// The first shard to come here dies. Only one can make the folder.
		"die.jl": `(try mkdir(joinpath(ENV["WORLD"], "first")); true catch; false end) && ccall(:raise, Cint, (Cint,), 9)`,
	})
	delete(files, "test/items.jl")
	files["Project.toml"] += "\n[extras]\nTest = \"8dfed614-e22c-5e08-85e1-65c5234f0b40\"\n\n[targets]\ntest = [\"Test\"]\n"
	with := func(scope, script string) map[string]any {
		return withoutSideJobs(map[string]any{
			"scope": scope, "github_job_prep_script": script, "include-release-versions": false, "coverage": false, "split": true, "shards": 3,
		})
	}
	run := runAct(t, scenario{
		event: "push", payload: pushToTopic, files: files,
		jobs: call("whole", with("whole", "")) + call("short", with("short", "die.jl"), "needs: whole"),
	})
	wantMatches(t, "the report", run.summary("whole/Julia CI/report"), `## ✅ 6 passed · 6 tests`)
	for _, shard := range []string{"1of3", "2of3", "3of3"} {
		wantMatches(t, "shard "+shard, strings.Join(run.outcomes("artifacts/*whole*-"+shard+"-attempt-1/1/*.json"), "\n"), `Pair2 / random \d+ on`)
	}
	wantMatches(t, "the report without a shard", run.summary("short/Julia CI/report"), `## ❌ 1 leg incomplete`, `no results arrived from shard \S*\d/3`)
	failed := run.failedLegs()
	run.wantJobs(false, slices.Concat([]string{"matrix success", "report success", "matrix success", "report failure"},
		slices.Repeat([]string{"tests failure"}, failed), slices.Repeat([]string{"tests success"}, 6-failed))...)
}

func TestRerunReplacesOnlyItsOwnLeg(t *testing.T) {
	t.Parallel()
	kept, _ := json.Marshal(result.Result{Items: []result.Item{timed("kept", 10)}})
	const rerun = "jlci-must-pass-julia-1.12.5-linux-x64-attempt-1/1/julia-1.12.5-linux-x64"
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs: call("ci", map[string]any{
			"include-lts-versions": false, "include-smallest-compatible-minor-versions": false, "coverage": false, "format": false, "docs": false,
			"compile-cache": false,
		}),
		files: packageWith(".", `@testitem "again" begin end`, nil),
		earlier: map[string]string{
			"jlci-must-pass-julia-1.10.4-linux-x64-attempt-1/1/julia-1.10.4-linux-x64.json": string(kept),
			rerun + ".json":                          `{"testitems": [`,
			rerun + "/stale.log":                     "of the first attempt",
			"jlci-lint-attempt-1/lint-results.sarif": "of the first attempt",
		},
	})
	run.wantJobs(true, "matrix success", "tests success", "lint success", "report success")
	wantMatches(t, "the report", run.summary("/report"), "a lint finding")
	wantEqual(t, "the merged results", run.outcomes("artifacts/jlci-merged-results/*"),
		[]string{"again on Julia 1.12.5: passed", "kept on Julia 1.10.4: passed"})
	wantEqual(t, "the re-run's results", len(run.files("artifacts/*-attempt-2/2/*.json")), 1)
	wantEqual(t, "stale logs", run.files("artifacts/test-process-logs/*/stale.log"), []string(nil))
}

func TestFailedJobFailsTheReportThoughNoResultSaysSo(t *testing.T) {
	t.Parallel()
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs:  call("ci", withoutSideJobs(map[string]any{"project-path": "nowhere", "allow-empty": true})),
		files: packageWith(".", "", nil),
	})
	run.wantJobs(false, "matrix failure", "report failure")
	wantMatches(t, "the errors", strings.Join(run.commands("/report", "error"), "\n"), `matrix failure, tests \w+, lint`)
}

func TestNoLegs(t *testing.T) {
	t.Parallel()
	run := runAct(t, scenario{
		event: "workflow_dispatch", payload: map[string]any{"inputs": map[string]any{"feature": "LintAndTest"}},
		jobs:  call("ci", withoutSideJobs(map[string]any{"manual-trigger-include-linux-x64": false})),
		files: packageWith(".", "", nil),
	})
	run.wantJobs(true, "matrix success", "report success")
	wantEqual(t, "notices of the matrix job", len(run.commands("/matrix", "notice")), 1)
	wantEqual(t, "calls of Codecov", len(run.calls("codecov-action")), 0)
}

func TestWrongValueFailsBeforeAnyLeg(t *testing.T) {
	t.Parallel()
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs:  call("ci", withoutSideJobs(map[string]any{"pr-testitem-timeout": "20 minutes"})),
		files: packageWith(".", "", nil),
	})
	run.wantJobs(false, "matrix failure", "report failure")
	wantEqual(t, "the errors", run.commands("/matrix", "error"),
		[]string{`jlci: input pr-testitem-timeout is "20 minutes"; it takes seconds, or 0 or none for no limit`})
}

func TestWrongSettingsFileFailsOnceBeforeAnyLeg(t *testing.T) {
	t.Parallel()
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs:  call("ci", withoutSideJobs(map[string]any{"doctests": true})),
		files: packageWith(".", "", map[string]string{"JuliaTestItems.toml": "[jlci]\nretries = 1\n\n[jlci.variants.threaded]\ntreads = 4\n"}),
	})
	run.wantJobs(false, "matrix failure", "report failure")
	wantEqual(t, "the errors", run.commands("/matrix", "error"),
		[]string{`jlci: JuliaTestItems.toml:5: unknown key "treads"; did you mean threads?`})
	wantEqual(t, "mentions of the key", strings.Count(strings.Join(run.commands("", "error"), "\n"), "treads"), 1)
}

func TestRootAction(t *testing.T) {
	t.Parallel()
	run := runAct(t, scenario{
		event: "push", payload: push,
		jobs: `
  own:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: julia-actions/install-juliaup@v3
        with: {channel: "1.10"}
      - id: jlci
        uses: jlci/jlci@test
        with: {junit-path: junit.xml}
      - if: failure()
        env:
          OUTPUTS: ${{ toJSON(steps.jlci.outputs) }}
        run: echo "$OUTPUTS" >"$WORLD/outputs.json"
`,
		files: packageWith(".", `@testitem "good" begin end
@testitem "bad" begin
    println("::error::obeyed\n  ::warning::obeyed\n##[error]obeyed")
    @test Pair2.old() == 11
end
`, nil),
	})
	run.wantJobs(false, "own failure")
	wantMatches(t, "the summary", run.summary("own"), "bad", `Pair2\.old\(\) == 11`)
	wantMatches(t, "the log", run.log(), "::error::obeyed")
	var annotations []string
	for _, record := range run.records {
		if record.Command == "error" || record.Command == "warning" {
			annotations = append(annotations, record.Command+" "+record.KVPairs["file"]+":"+record.KVPairs["line"])
		}
	}
	wantEqual(t, "the annotations", annotations, []string{"error test/items.jl:4"})
	wantMatches(t, "the outputs", run.file("outputs.json"),
		`"failed": "true"`, `"test-count": "2"`, `"failed-count": "1"`, `"junit-path": "junit.xml"`, `"results-path": "/.+json"`)
	wantEqual(t, "uploads and API calls", slices.Concat(run.files("artifacts/*"), run.files("api-was-called")), []string(nil))
}
