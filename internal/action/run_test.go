package action

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func legRun(t *testing.T, given map[string]string, github actions.Context) *command.Run {
	t.Helper()
	values, err := inputs.RunTestItems.Resolve(given, nil, inputs.NoTrigger)
	if err != nil {
		t.Fatal(err)
	}
	run, err := runOf(values, github)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestLegDefaults(t *testing.T) {
	want := option.Defaults[command.Run]()
	want.Running.Timeout, want.Workers.CheckBounds = option.Seconds(20*time.Minute), "yes"
	want.Paths, want.ProfileName, want.Outputs.Progress = []string{"."}, "Default", "log"
	if diff := cmp.Diff(&want, legRun(t, nil, actions.Context{})); diff != "" {
		t.Error(diff)
	}
}

func TestCompatBotsGetTheLatestVersions(t *testing.T) {
	for _, c := range []struct {
		branch, input string
		want          bool
	}{
		{"compathelper/new_version/2026-01-01", "", true},
		{"dependabot/julia/all-julia-packages-1a2b", "auto", true},
		{"dependabot/github_actions/actions/checkout-7", "", false},
		{"compathelper/x", "false", false},
		{"main", "", false},
		{"main", "True", true},
	} {
		run := legRun(t, map[string]string{"force-latest-compatible-version": c.input}, actions.Context{Branch: c.branch})
		if got := run.Workers.ForceLatestCompatible; got != c.want {
			t.Errorf("%q on %s: got %v", c.input, c.branch, got)
		}
	}
}

// legStep is a step of run-testitems or of the root action that has ended.
type legStep struct {
	code int
	// obeyed is the log without what lay between stop-commands and its token.
	log, obeyed      string
	outputs, summary string
}

func runLegStep(t *testing.T, name, workspace string, given map[string]string) legStep {
	t.Helper()
	return runActionWith(t, testjulia.Env(testjulia.SharedDepot(t)), name, workspace, given)
}

func runActionWith(t *testing.T, env []string, name, workspace string, given map[string]string) legStep {
	t.Helper()
	temp := t.TempDir()
	text, _ := json.Marshal(given)
	var log strings.Builder
	h := commandtest.Host(&log, &log, append(env,
		"JLCI_INPUTS="+string(text), "GITHUB_WORKSPACE="+workspace, "RUNNER_TEMP="+temp, "GITHUB_RUN_ATTEMPT=2",
		"GITHUB_OUTPUT="+filepath.Join(temp, "outputs"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"))...)
	code := Main(t.Context(), h, []string{name})
	outputs, _ := os.ReadFile(filepath.Join(temp, "outputs"))
	summary, _ := os.ReadFile(filepath.Join(temp, "summary"))
	step := legStep{code: code, log: log.String(), obeyed: log.String(), outputs: string(outputs), summary: string(summary)}
	for _, stop := range regexp.MustCompile(`(?m)^::stop-commands::(\w+)$`).FindAllStringSubmatch(step.log, -1) {
		step.obeyed = regexp.MustCompile(`(?s)`+stop[0]+`.*\n::`+stop[1]+`::\n`).ReplaceAllString(step.obeyed, "")
	}
	return step
}

func writeLegPackage(t *testing.T, items string) string {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{
		"lib/Leg/Project.toml": "name = \"Leg\"\nuuid = \"0b7e9d14-63c2-4a5f-b8d1-7f2e4c6a9035\"\n\n[compat]\njulia = \"1.10\"\n",
		"lib/Leg/src/Leg.jl":   "module Leg end\n",
		"lib/Leg/test/t.jl":    items,
	})
	return dir
}

func TestLegWithoutJuliaReplacesOldResultsWithTheCause(t *testing.T) {
	dir := writeLegPackage(t, `@testitem "a" begin end`)
	testjulia.WriteFiles(t, dir, map[string]string{"results.json": "old", "junit.xml": "old"})
	for _, name := range []string{"run-testitems", "run-and-report"} {
		step := runLegStep(t, name, dir, map[string]string{
			"test-path": filepath.Join(dir, "lib/Leg"), "julia-cmd": "no-such-julia\n::add-mask::x", "juliaup-channel": "1.1", "allow-failure": "true",
			"profile-name": "Mine", "results-path": filepath.Join(dir, "results.json"), "junit-path": filepath.Join(dir, "junit.xml"),
		})
		if step.code != command.ExitUsage || !regexp.MustCompile(`(?s)^::warning::[^\n]*"1\.10".*\n::error::jlci: [^\n]*no-such-julia[^\n]*\n$`).MatchString(step.obeyed) {
			t.Errorf("%s: exit %d with:\n%s", name, step.code, step.log)
		}
		results, err := ingest.ReadResults(filepath.Join(dir, "results.json"))
		if err != nil {
			t.Fatal(err)
		}
		if leg := results.Legs[0]; leg.Name != "Mine" || leg.Complete || leg.RunAttempt != 2 || !strings.Contains(results.DefinitionErrors[0].Message, "no-such-julia") {
			t.Errorf("%s: got %+v", name, results)
		}
		if !strings.Contains(step.outputs, "results.json") || strings.Contains(step.outputs, "junit.xml") {
			t.Errorf("%s: the outputs are:\n%s", name, step.outputs)
		}
	}
}

func TestLegTakesItsInputs(t *testing.T) {
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "settings" begin
    println("\n::error::obeyed ", ENV["JULIA_CPU_TARGET"], " ", ENV["A"], " ", Threads.nthreads(), " ", haskey(ENV, "JLCI_INPUTS"))
    @test 1 == 2
end`)
	testjulia.WriteFiles(t, dir, map[string]string{"timings.json": `{"definition_errors": [], "testitems": [], "process_outputs": {}}`})
	given := map[string]string{
		"test-path": "lib/Leg", "results-path": "out/r.json", "junit-path": "out/j.xml", "coverage-lcov-path": "out/l.info",
		"log-dir": "out/logs", "timings-path": "timings.json",
	}
	for name, path := range given {
		given[name] = filepath.Join(dir, path)
	}
	maps.Copy(given, map[string]string{
		"julia-cmd": testjulia.Path(t, "1.10"), "juliaup-channel": "1.10", "profile-name": "--dry-run", "shard": "1/1",
		"force-latest-compatible-version": "false", "cpu-target": "native", "run-stall": "60", "env": `{"A": "a b"}`,
		"filter": "-1 < 0", "testitem-timeout": "None", "activation-timeout": "600.5", "check-bounds": "yes", "retries": "1",
		"max-workers": "0", "threads": "2", "gc-between-testitems": "true", "memory-threshold": "1", "schedule": "contiguous",
		"output-mode": "all", "test-log-level": "Warn", "coverage": "true", "allow-empty": "true", "annotations": "true",
		"allow-failure": "false", "workflow-inputs": "{}",
	})
	for level, code := range map[string]int{"error": command.ExitFailed, "warning": command.ExitPassed} {
		given["allow-failure"] = map[string]string{"error": "false", "warning": "true"}[level]
		step := runLegStep(t, "run-testitems", dir, given)
		located := regexp.MustCompile(`(?m)^::` + level + ` [^\n]*file=lib/Leg/test/t.jl,line=3`)
		if step.code != code || !strings.Contains(step.log, "::error::obeyed native a b 2 false") || !located.MatchString(step.obeyed) ||
			regexp.MustCompile(`(?m)^([^:]|::error::obeyed)`).MatchString(step.obeyed) || code == command.ExitPassed && strings.Contains(step.obeyed, "\n::error") {
			t.Errorf("exit %d, want %d with a located %s:\n%s", step.code, code, level, step.log)
		}
	}
}

func TestRootActionJudgesAShardAlone(t *testing.T) {
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "only" begin end`)
	for _, shard := range []string{"1/2", "2/2"} {
		step := runLegStep(t, "run-and-report", dir, map[string]string{"test-path": dir, "julia-cmd": testjulia.Path(t, "1.10"), "shard": shard})
		if step.code != command.ExitPassed || step.obeyed != "" || step.summary == "" {
			t.Errorf("shard %s: exit %d with:\n%s\n%s", shard, step.code, step.log, step.summary)
		}
	}
}

func TestActionsKeepInputsAndLeaveNoGreenFile(t *testing.T) {
	t.Parallel()
	green := commandtest.LegResults(t, "A", result.Passed)
	files := map[string]string{
		"P/Project.toml": commandtest.ProjectWithBound("1"), "P/test/a.jl": `@testitem "a" begin end`, "timings.json": green, "r/a.json": green,
		"r/red.xml": `<testsuite name="s"><testcase name="c"><failure message="no"/></testcase></testsuite>`,
	}
	for _, c := range []struct{ action, inputs string }{
		{"run-testitems", "junit-path=@P/test/a.jl results-path=@green"},
		{"run-testitems", "results-path=@P/Project.toml junit-path=@green"},
		{"run-testitems", "results-path=@green retries=many"},
		{"run-testitems", "results-path=@timings.json timings-path=@timings.json shard=1/2 junit-path=@green"},
		{"run-testitems", "results-path=@timings.json timings-path=@timings.json shard=0/2 junit-path=@green"},
		{"run-and-report", "results-path=@timings.json baseline=@timings.json junit-path=@green"},
		{"run-and-report", "junit-path=@green pr-comment=sometimes"},
		{"report-ci-results", "results-path=@r junit-path=@r/red.xml summary-json-path=@green baseline=none"},
		{"report-ci-results", "results-path=@r junit-path=@P/test/a.jl summary-json-path=@green"},
		{"report-ci-results", "results-path=@r junit-path=@green coverage-lcov-path=@r/a.json pr-comment=sometimes"},
		{"report-ci-results", "results-path=@r junit-path=@green expected-profiles=[1]"},
	} {
		f, given := commandtest.NewFolder(t, files), map[string]string{}
		f.Put("green", files["timings.json"])
		if c.action != "report-ci-results" {
			c.inputs += " test-path=@P julia-cmd=@absent"
		}
		for _, entry := range f.Args(strings.Fields(c.inputs)) {
			name, value, _ := strings.Cut(entry, "=")
			given[name] = value
		}
		step := runActionWith(t, nil, c.action, f.Dir, given)
		if step.code != command.ExitUsage || strings.Contains(f.Read("green"), `"passed"`) || strings.Contains(step.outputs, "timings.json") || strings.Contains(step.summary, "✅") {
			t.Errorf("%v: exit code %d\n%s%s", c, step.code, step.log, step.outputs)
		}
		for name, content := range files {
			if f.Read(name) != content {
				t.Errorf("%v: %s changed", c, name)
			}
		}
	}
}
