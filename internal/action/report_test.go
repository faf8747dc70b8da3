package action

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/cli"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/github/api"
	"github.com/jlci/jlci/internal/github/api/apitest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// reportJob is a report job of run 100, on pull request 7.
type reportJob struct {
	github         *apitest.Server
	workflow, head string
	files, inputs  map[string]string
}

// reportStep is what a run of the action left.
type reportStep struct {
	code              int
	dir, log, summary string
	outputs           map[string]string
}

func newReportJob(t *testing.T, status result.Status) *reportJob {
	t.Parallel()
	github := apitest.New(t)
	github.Head, github.Runs = "head", []apitest.Run{{ID: 100, Workflow: 1}}
	return &reportJob{
		github: github, workflow: "ci.yml", head: "head",
		files:  map[string]string{"results/leg.json": commandtest.LegResults(t, "Default", status)},
		inputs: map[string]string{"results-path": "DIR/results", "token": apitest.Token, "pr-comment": "always"},
	}
}

func (j *reportJob) run(t *testing.T) reportStep {
	t.Helper()
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, j.files)
	testjulia.WriteFiles(t, dir, map[string]string{
		"event": fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"sha": %q}}}`, j.head), "summary": "", "outputs": "",
	})
	inputs := maps.Clone(j.inputs)
	for name, value := range inputs {
		inputs[name] = strings.ReplaceAll(value, "DIR", dir)
	}
	encoded, _ := json.Marshal(inputs)
	var log bytes.Buffer
	code := Main(t.Context(), commandtest.Host(&log, &log,
		inputsVariable+"="+string(encoded), "RUNNER_TEMP="+dir, "GITHUB_EVENT_NAME=pull_request", "GITHUB_BASE_REF=main",
		"GITHUB_EVENT_PATH="+filepath.Join(dir, "event"), "GITHUB_STEP_SUMMARY="+filepath.Join(dir, "summary"), "GITHUB_OUTPUT="+filepath.Join(dir, "outputs"),
		"GITHUB_API_URL="+j.github.URL, "GITHUB_SERVER_URL=https://github.example", "GITHUB_REPOSITORY="+apitest.Repository,
		"GITHUB_SHA=abc123", "GITHUB_RUN_ID=100", "GITHUB_WORKFLOW_REF="+apitest.Repository+"/.github/workflows/"+j.workflow+"@refs/pull/7/merge",
	), []string{"report-ci-results"})
	files := commandtest.FilesUnder(t, dir)
	step := reportStep{code: code, dir: dir, log: log.String(), summary: files["summary"], outputs: map[string]string{}}
	for _, match := range regexp.MustCompile(`(?m)^([\w-]+)<<.*\n(.*)$`).FindAllStringSubmatch(files["outputs"], -1) {
		step.outputs[match[1]] = match[2]
	}
	return step
}

func (s reportStep) want(t *testing.T, code, notices int) {
	t.Helper()
	if s.code != code || strings.Count(s.log, "::notice") != notices || s.summary == "" {
		t.Errorf("exit code %d, want %d with %d notices and a summary:\n%s\n%s", s.code, code, notices, s.log, s.summary)
	}
}

// addRun puts a finished push to main before the job's own run.
func (j *reportJob) addRun(t *testing.T, id int64, conclusion, results string) {
	j.github.Runs = slices.Insert(j.github.Runs, len(j.github.Runs)-1, apitest.Run{
		ID: id, Workflow: 1, Branch: "main", Event: "push", Conclusion: conclusion,
		Artifacts: []apitest.Artifact{{ID: id, Name: "jlci-merged-results", Zip: apitest.Zip(t, map[string]string{api.ResultsFile: results})}},
	})
}

func TestReportActionOutputs(t *testing.T) {
	job := newReportJob(t, result.Failed)
	job.files["results/leg/worker-1.log"] = "everything"
	job.files["results/lcov.info"] = "SF:src/a.jl\nDA:1,1\nDA:2,1\nDA:3,0\nend_of_record\n"
	job.files["rc/leg.json"] = commandtest.LegResults(t, "rc:linux", result.Crash, func(r *result.Result) {
		r.Items[0].ID += " on rc"
		r.ProcessOutputs = map[string]string{"../1": "between items", "2": ""}
	})
	maps.Copy(job.inputs, map[string]string{
		"allowed-failure-results-path": "DIR/rc", "lint-results-path": "DIR/absent", "scope": "docs", "fail-on-test-failures": "false", "fail-on-missing-results": "false",
		"expected-profiles": `[{"name": "Default"}, {"name": "lost"}]`, "junit-path": "DIR/out/junit.xml", "coverage-lcov-path": "DIR/out/lcov.info", "summary-json-path": "DIR/out/summary.json",
	})
	step := job.run(t)
	step.want(t, 0, 0)
	if diff := cmp.Diff(map[string]string{"leg/worker-1.log": "everything", "rc-linux-process-..-1.log": "between items"}, commandtest.FilesUnder(t, step.outputs["process-logs-path"])); diff != "" {
		t.Error(diff)
	}
	for output, phrase := range map[string]string{
		"junit-path": "<failure", "coverage-lcov-path": "LH:2", "summary-json-path": `"totals"`, "merged-results-path": `"rc:linux"`,
	} {
		content, _ := os.ReadFile(step.outputs[output])
		commandtest.WantMentions(t, string(content), phrase)
	}
	maps.DeleteFunc(step.outputs, func(name, _ string) bool { return strings.HasSuffix(name, "-path") })
	if diff := cmp.Diff(map[string]string{
		"failed": "true", "test-count": "2", "failed-count": "1", "allowed-failure-count": "1", "flaky-count": "0", "definition-error-count": "0",
		"lint-error-count": "0", "missing-profiles": "lost", "coverage-percent": "66.66", "patch-coverage-percent": "",
		"merged-results-artifact": "jlci-merged-results-docs", "process-logs-artifact": "test-process-logs-docs",
	}, step.outputs); diff != "" {
		t.Error(diff)
	}
}

func TestReportActionPointsFromTheRepositoryRoot(t *testing.T) {
	job := newReportJob(t, result.Failed)
	step := job.run(t)
	step.want(t, 1, 0)
	commandtest.WantMentions(t, step.log, "file=lib/Foo/test/a.jl", "line=4")
	commandtest.WantMentions(t, step.summary, "https://github.example/octo/Pkg.jl/blob/abc123/lib/Foo/test/a.jl#L4", "No baseline")
	job.inputs["annotations"] = "false"
	if log := job.run(t).log; strings.Contains(log, "file=") {
		t.Errorf("annotated all the same:\n%s", log)
	}
}

func TestReportActionWithoutResults(t *testing.T) {
	job := newReportJob(t, result.Passed)
	job.files, job.inputs["coverage-lcov-path"] = nil, "DIR/lcov.info"
	step := job.run(t)
	step.want(t, 1, 0)
	if paths := step.outputs["coverage-lcov-path"] + step.outputs["merged-results-path"] + step.outputs["process-logs-path"]; paths != "" {
		t.Errorf("there is nothing to upload, yet: %s", paths)
	}
	job.inputs["expected-profiles"] = "[]"
	job.run(t).want(t, 0, 0)
}

func TestReportActionKeepsItsSummaryWhenAFileCannotBeWritten(t *testing.T) {
	job := newReportJob(t, result.Passed)
	job.inputs["junit-path"] = "DIR/event/junit.xml"
	job.run(t).want(t, 2, 0)
}

func TestReportActionCanDoWithoutTheAPI(t *testing.T) {
	job := newReportJob(t, result.Failed)
	job.inputs["baseline"], job.inputs["pr-comment"] = "none", ""
	job.run(t).want(t, 1, 0)
	if len(job.github.Requests) > 0 {
		t.Errorf("requests: %v", job.github.Requests)
	}
}

func TestTwoWorkflowsRunTwiceKeepTwoComments(t *testing.T) {
	job := newReportJob(t, result.Failed)
	job.github.Comments = slices.Repeat([]apitest.Comment{{Author: "someone", Body: "hello"}}, 150)
	for _, job.workflow = range []string{"a.yml", "b.yml", "a.yml", "b.yml"} {
		job.run(t).want(t, 1, 0)
	}
	if len(job.github.Comments) != 152 {
		t.Errorf("%d comments, want 152", len(job.github.Comments))
	}
}

func TestTheCommentFollowsThePullRequestsHead(t *testing.T) {
	job := newReportJob(t, result.Passed)
	job.inputs["pr-comment"] = "on-failure"
	green, red := job.files, map[string]string{"results/leg.json": commandtest.LegResults(t, "Default", result.Failed)}
	for _, run := range []struct {
		what, commit, head      string
		files                   map[string]string
		code, notices, comments int
		showsFailure            bool
	}{
		{"green, with nothing to correct", "1", "1", green, 0, 0, 0, false},
		{"red", "2", "2", red, 1, 0, 1, true},
		{"the old green commit again", "1", "2", green, 0, 1, 1, true},
		{"the fix", "3", "3", green, 0, 0, 1, false},
	} {
		job.head, job.github.Head, job.files = run.commit, run.head, run.files
		job.run(t).want(t, run.code, run.notices)
		if comments := job.github.Comments; len(comments) != run.comments || strings.Contains(fmt.Sprint(comments), "add(1, 1)") != run.showsFailure {
			t.Errorf("after %s: %q", run.what, comments)
		}
	}
}

func TestARefusalGivesOneNoticeAndKeepsTheVerdict(t *testing.T) {
	for name, refuses := range map[string]func(*http.Request) int{
		"403 on every write": func(r *http.Request) int { return map[string]int{"POST": 403, "PATCH": 403}[r.Method] },
		"429 on everything":  func(*http.Request) int { return 429 },
		"500 on everything":  func(*http.Request) int { return 500 },
	} {
		for status, code := range map[result.Status]int{result.Passed: 0, result.Failed: 1} {
			t.Run(name+" "+string(status), func(t *testing.T) {
				job := newReportJob(t, status)
				job.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
					if refusal := refuses(r); refusal != 0 {
						apitest.Refuse(w, refusal)
					}
					return refuses(r) != 0
				}
				step := job.run(t)
				step.want(t, code, 1)
				commandtest.WantMentions(t, step.summary, "comment was not written")
			})
		}
	}
}

func TestReportActionBaselines(t *testing.T) {
	job := newReportJob(t, result.Passed)
	uploaded := func(step reportStep) string {
		content, _ := os.ReadFile(step.outputs["merged-results-path"])
		return string(content)
	}
	job.addRun(t, 11, "success", uploaded(job.run(t)))
	job.files["results/leg.json"] = commandtest.LegResults(t, "Default", result.Failed)
	step := job.run(t)
	commandtest.WantMentions(t, strings.ToLower(step.summary), "actions/runs/11", "new")

	job.addRun(t, 12, "failure", uploaded(step))
	commandtest.WantMentions(t, strings.ToLower(job.run(t).summary), "actions/runs/11", "also failing on main")

	job.inputs["baseline"] = "12"
	commandtest.WantMentions(t, job.run(t).summary, "actions/runs/12")

	job.inputs["baseline"], job.files["old/leg.json"] = "DIR/old", commandtest.LegResults(t, "Default", result.Passed)
	if step = job.run(t); strings.Contains(step.summary, "No baseline") {
		t.Error(step.summary)
	}

	job.inputs["baseline"] = "auto"
	job.addRun(t, 13, "success", `{"testitems": [`)
	step = job.run(t)
	step.want(t, 1, 1)
	commandtest.WantMentions(t, step.summary, "No baseline", "run 13", "cut short")
}

func TestASecretIsMaskedInEveryFileSummaryAndComment(t *testing.T) {
	job := newReportJob(t, result.Failed)
	const secret = "hunter2-hunter2"
	checkout, legs := t.TempDir(), t.TempDir()
	testjulia.WriteFiles(t, checkout, map[string]string{
		"lib/Foo/Project.toml": "name = \"Foo\"\nuuid = \"0b9e5c1a-3d47-4f62-8a15-6c2e7d9f4b30\"\nversion = \"0.1.0\"\n",
		"lib/Foo/src/Foo.jl":   "module Foo\n__init__() = println(\"loading with \", get(ENV, \"API_TOKEN\", \"\"))\nend\n",
		"lib/Foo/test/a.jl":    "@testitem \"leaks\" begin\n println(\"token \", ENV[\"API_TOKEN\"])\n @test ENV[\"API_TOKEN\"] == \"\"\n error(ENV[\"API_TOKEN\"])\nend\n",
	})
	var log bytes.Buffer
	env := append(testjulia.Env(testjulia.SharedDepot(t)), "GITHUB_WORKSPACE="+checkout)
	if code := cli.Main(t.Context(), commandtest.Host(&log, &log, env...), []string{
		"run", filepath.Join(checkout, "lib", "Foo"), "--julia-cmd", testjulia.Path(t, "1.10"), "--env-json", `{"API_TOKEN": "` + secret + `"}`,
		"--results-json", filepath.Join(legs, "leg.json"), "--junit-xml", filepath.Join(legs, "leg.xml"), "--log-dir", filepath.Join(legs, "leg"),
	}); code != 1 {
		t.Fatalf("exit code %d:\n%s", code, &log)
	}
	job.files = commandtest.FilesUnder(t, legs)
	maps.Copy(job.inputs, map[string]string{"results-path": legs, "junit-path": "DIR/junit.xml", "summary-json-path": "DIR/summary.json"})
	step := job.run(t)
	step.want(t, 1, 0)
	everything := commandtest.FilesUnder(t, step.dir)
	everything["the run's log"], everything["the report's log"], everything["the comment"] = log.String(), step.log, fmt.Sprint(job.github.Comments)
	for name, content := range everything {
		if strings.Contains(content, secret) {
			t.Errorf("the secret is in %s", name)
		}
	}
	commandtest.WantMentions(t, step.summary, "token ***", "blob/abc123/lib/Foo/test/a.jl#L3", "repeats")
	commandtest.WantMentions(t, everything["the comment"], "***")
	commandtest.WantMentions(t, step.log, "file=lib/Foo/test/a.jl")
	commandtest.WantMentions(t, fmt.Sprint(commandtest.FilesUnder(t, step.outputs["process-logs-path"])), "token ***")
}
