package cli

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/testjulia"
)

func legArguments(t *testing.T, given map[string]string, github actions.Context) []string {
	t.Helper()
	values, err := inputs.RunTestItems.Resolve(given, nil, inputs.NoTrigger)
	if err != nil {
		t.Fatal(err)
	}
	return runArguments(values, github)
}

func TestLegDefaults(t *testing.T) {
	args := legArguments(t, nil, actions.Context{})
	if !slices.Contains(args, "--timeout=1200") || !slices.Contains(args, "--check-bounds=yes") || slices.Contains(args, "--coverage") {
		t.Errorf("got %q", args)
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
		args := legArguments(t, map[string]string{"force-latest-compatible-version": c.input}, actions.Context{Branch: c.branch})
		if got := slices.Contains(args, "--force-latest-compatible-version"); got != c.want {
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
	h := &host{stdout: &log, stderr: &log, env: append(env,
		"JLCI_INPUTS="+string(text), "GITHUB_WORKSPACE="+workspace, "RUNNER_TEMP="+temp, "GITHUB_RUN_ATTEMPT=2",
		"GITHUB_OUTPUT="+filepath.Join(temp, "outputs"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"))}
	code := execute(t.Context(), h, []string{"action", name})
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
		if step.code != exitUsage || !regexp.MustCompile(`(?s)^::warning::[^\n]*"1\.10".*\n::error::jlci: [^\n]*no-such-julia[^\n]*\n$`).MatchString(step.obeyed) {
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

func TestLegTakesEveryInput(t *testing.T) {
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
	if len(given) != len(inputs.RunTestItems.Options) {
		t.Fatal("give the new input a value here")
	}
	for level, code := range map[string]int{"error": exitFailed, "warning": exitPassed} {
		given["allow-failure"] = map[string]string{"error": "false", "warning": "true"}[level]
		step := runLegStep(t, "run-testitems", dir, given)
		located := regexp.MustCompile(`(?m)^::` + level + ` [^\n]*file=lib/Leg/test/t.jl,line=3`)
		if step.code != code || !strings.Contains(step.log, "::error::obeyed native a b 2 false") || !located.MatchString(step.obeyed) ||
			regexp.MustCompile(`(?m)^([^:]|::error::obeyed)`).MatchString(step.obeyed) || code == exitPassed && strings.Contains(step.obeyed, "\n::error") {
			t.Errorf("exit %d, want %d with a located %s:\n%s", step.code, code, level, step.log)
		}
	}
}

func TestRootActionJudgesAShardAlone(t *testing.T) {
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "only" begin end`)
	for _, shard := range []string{"1/2", "2/2"} {
		step := runLegStep(t, "run-and-report", dir, map[string]string{"test-path": dir, "julia-cmd": testjulia.Path(t, "1.10"), "shard": shard})
		if step.code != exitPassed || step.obeyed != "" || step.summary == "" {
			t.Errorf("shard %s: exit %d with:\n%s\n%s", shard, step.code, step.log, step.summary)
		}
	}
}
