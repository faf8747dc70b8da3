package action

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/julia/juliaup/juliauptest"
)

// matrixSite is a package's folder with a stand-in for juliaup's server.
type matrixSite struct {
	commandtest.Folder
	env []string
}

func newMatrixSite(t *testing.T, bound string) *matrixSite {
	t.Parallel()
	server := httptest.NewServer(juliauptest.Default())
	t.Cleanup(server.Close)
	return &matrixSite{commandtest.NewFolder(t, map[string]string{"Project.toml": commandtest.ProjectWithBound(bound)}), []string{"JULIAUP_SERVER=" + server.URL}}
}

func (s *matrixSite) write(name, content string) string {
	s.Put(name, content)
	return s.At(name)
}

type matrixStep struct {
	log, summary string
	outputs      map[string]string
	code         int
}

// buildMatrix runs the action as the reusable workflow does on a draft pull request, with only Linux x64 on.
func (s *matrixSite) buildMatrix(workflowInputs map[string]any) matrixStep {
	for _, platform := range []string{"linux-x86", "windows-x64", "windows-x86", "macos-x64", "macos-aarch64"} {
		workflowInputs["include-"+platform] = false
	}
	workflowInputs["project-path"] = s.Dir
	shared, _ := json.Marshal(workflowInputs)
	own, _ := json.Marshal(map[string]string{"workflow-inputs": string(shared)})
	outputFile, summaryFile := s.write("output", ""), s.write("summary", "")
	env := append([]string{
		inputsVariable + "=" + string(own), "GITHUB_OUTPUT=" + outputFile, "GITHUB_STEP_SUMMARY=" + summaryFile, "RUNNER_TEMP=" + s.Dir,
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + s.write("event.json", `{"pull_request": {"draft": true}}`),
	}, s.env...)
	var log strings.Builder
	code := Main(s.Context(), commandtest.Host(&log, &log, env...), []string{"build-matrix"})
	written, _ := os.ReadFile(outputFile)
	summary, _ := os.ReadFile(summaryFile)
	outputs := map[string]string{}
	for lines := strings.Split(string(written), "\n"); len(lines) >= 3; lines = lines[3:] {
		name, _, _ := strings.Cut(lines[0], "<<")
		outputs[name] = lines[1]
	}
	return matrixStep{log.String(), string(summary), outputs, code}
}

func TestBuildMatrixAction(t *testing.T) {
	site := newMatrixSite(t, "1.12")
	script := site.write("prep.jl", "")
	step := site.buildMatrix(map[string]any{
		"draft-pr-shards": "2", "pr-shards": "3", "allow-failure": "1.12, 1.1", "baseline": "none",
		"runner-labels": `{"linux-x64": "big"}`, "draft-pr-github_job_prep_script": script,
	})
	leg := func(k string) string {
		return `{"name":"Julia 1.12.7~x64:big","job-name":"Julia 1.12.7~x64:big (` + k + `/2)","slug":"julia-1.12.7-linux-x64-` + k + `of2",` +
			`"os":"big","juliaup-channel":"1.12.7~x64","version":"1.12.7","arch":"x64","platform":"linux-x64","allow-failure":true,"shard":"` + k + `/2"}`
	}
	want := map[string]string{
		"test-matrix":            "[" + leg("1") + "," + leg("2") + "]",
		"expected-profiles":      `[{"name":"Julia 1.12.7~x64:big","allowFailure":true,"shards":2}]`,
		"has-legs":               "true",
		"precompile-matrix":      "[]",
		"timings-path":           "",
		"github_job_prep_script": script,
	}
	if diff := cmp.Diff(want, step.outputs); diff != "" || step.code != command.ExitPassed {
		t.Errorf("exit %d\n%s%s", step.code, diff, step.log)
	}
	if !strings.Contains(step.summary, `| Julia 1.12.7\~x64:big (2/2) | release, smallest compatible minor; may fail |`) {
		t.Error(step.summary)
	}
	if !strings.Contains(step.log, "::warning::allow-failure: 1.1 matches no leg") {
		t.Error(step.log)
	}
}

func TestWhichLegsArePrecompiled(t *testing.T) {
	step := newMatrixSite(t, "1.9").buildMatrix(map[string]any{
		"include-nightly-versions": true, "include-all-compatible-minor-versions": true, "include-rc-versions": true, "allow-failure": "1.11",
	})
	var legs []struct{ Version string }
	if err := json.Unmarshal([]byte(step.outputs["precompile-matrix"]), &legs); err != nil {
		t.Fatalf("%v: %+v", err, step)
	}
	if got := fmt.Sprint(legs); got != "[{1.10.12} {1.12.7} {rc}]" {
		t.Errorf("got %s of\n%s", got, step.log)
	}
}

func TestBuildMatrixActionPassesTimingsOn(t *testing.T) {
	site := newMatrixSite(t, "1.12")
	const results = `{"definition_errors": [], "testitems": [{"name": "slow one", "uri": "file:///a.jl", "profiles": [{"profile_name": "p", "status": "passed", "duration": 9}]}], "process_outputs": {}}`
	baseline := site.write("earlier.json", results)
	path := site.buildMatrix(map[string]any{"shards": "2", "baseline": baseline}).outputs["timings-path"]
	if timings, err := os.ReadFile(path); err != nil || filepath.Base(path) != "timings.json" || !strings.Contains(string(timings), "slow one") {
		t.Errorf("%q: %s, %v", path, timings, err)
	}
	if step := site.buildMatrix(map[string]any{"baseline": baseline}); step.outputs["timings-path"] != "" || step.code != command.ExitPassed {
		t.Errorf("without shards: %+v", step)
	}
	if step := site.buildMatrix(map[string]any{"shards": "2", "baseline": baseline + ".absent"}); step.outputs["timings-path"] != "" || step.code != command.ExitPassed {
		t.Errorf("without a baseline: %+v", step)
	}
}

func TestBuildMatrixActionWithNoLegs(t *testing.T) {
	step := newMatrixSite(t, "1.12").buildMatrix(map[string]any{"draft-pr-include-linux-x64": "false"})
	got := []string{step.outputs["has-legs"], step.outputs["test-matrix"], step.outputs["expected-profiles"]}
	if !cmp.Equal(got, []string{"false", "[]", "[]"}) || step.code != command.ExitPassed || !strings.Contains(step.log, "::notice::No tests run") {
		t.Errorf("%+v", step)
	}
}

func TestBuildMatrixActionStopsWrongValuesBeforeAnyLeg(t *testing.T) {
	site := newMatrixSite(t, "1.12")
	for name, value := range map[string]string{
		"main-shards": "0", "check-bounds": "off", "env": "A=b", "pr-testitem-timeout": "soon",
		"main-allow-failure": "1.[6", "github_job_prep_script": "absent.jl",
	} {
		step := site.buildMatrix(map[string]any{name: value})
		if step.code != command.ExitUsage || len(step.outputs) > 0 || !strings.HasPrefix(step.log, "::error::") || !strings.Contains(step.log, "input "+name) {
			t.Errorf("%s: %+v", name, step)
		}
	}
}

func TestBuildMatrixActionWarnsWhenEveryLegMayFail(t *testing.T) {
	site := newMatrixSite(t, "1.13")
	site.env = append(site.env, "GITHUB_WORKSPACE="+site.Dir, "GITHUB_WORKFLOW_REF=o/P.jl/.github/workflows/ci.yml@refs/heads/main")
	const nothingCanFail = "Every leg may fail, so nothing can fail the run"
	const workflow = ".github/workflows/ci.yml"
	for _, c := range []struct {
		bound, caller string
		inputs        map[string]any
		file, line    string
	}{
		{"1.13", commandtest.CallerWith(), map[string]any{"include-rc-versions": true}, "Project.toml", "4"},
		{"1.6", commandtest.CallerWith("allow-failure: rc", "draft-pr-allow-failure: '*'"), map[string]any{"draft-pr-allow-failure": "*"}, workflow, "8"},
		{"1.6", commandtest.CallerWith("allow-failure: ${{ vars.MAY_FAIL }}"), map[string]any{"allow-failure": "*"}, workflow, "7"},
		{"1.6", "jobs:\n  m:\n    steps:\n      - uses: o/jlci/actions/build-matrix@v1\n        with:\n          allow-failure: 1\n", map[string]any{"allow-failure": "1"}, workflow, "6"},
		{"1.6", "jobs: {ci: {uses: o/shared/.github/workflows/julia.yml@v1}}", map[string]any{"allow-failure": "*"}, "Project.toml", "4"},
	} {
		site.write("Project.toml", commandtest.ProjectWithBound(c.bound))
		site.write(workflow, c.caller)
		step := site.buildMatrix(c.inputs)
		if step.code != command.ExitPassed || !strings.Contains(step.log, "::warning file="+c.file+",line="+c.line+"::"+nothingCanFail) ||
			!strings.Contains(step.summary, filepath.Base(c.file)+":"+c.line+": "+nothingCanFail) {
			t.Errorf("%+v: %+v", c, step)
		}
	}
}
