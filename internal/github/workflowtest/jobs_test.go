package workflowtest

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func amended(base, changes contexts) contexts {
	changed := maps.Clone(base)
	maps.Copy(changed, changes)
	return changed
}

// runningJobs lists the jobs that run for an event on a person's branch, with changes to that.
func runningJobs(t *testing.T, jobs map[string]job, event string, changes contexts) []string {
	context := amended(contexts{
		"github.event_name": event, "github.actor": "someone", "github.repository": "someone/P.jl",
		"github.ref_type": "branch", "github.ref_name": "topic", "github.event.repository.default_branch": "main",
		"inputs.lint": true, "inputs.format": true, "inputs.docs": true, "inputs.tagbot": true,
		"needs.matrix.result": "success", "needs.matrix.outputs.has-legs": "true", "needs.docs.result": "success",
	}, changes)
	for id, output := range map[string]string{"matrix": "has-legs", "docs": "deploys"} {
		if !truthy(context.evaluate(t, jobs[id].If)) {
			context["needs."+id+".result"], context["needs."+id+".outputs."+output] = "skipped", nil
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(jobs)), func(id string) bool { return !truthy(context.evaluate(t, jobs[id].If)) })
}

func TestWhichJobsRun(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	const feature, checks = "github.event.inputs.feature", "format lint matrix report tests"
	for _, c := range []struct {
		event   string
		changes contexts
		want    string
	}{
		{"push", nil, "docs " + checks},
		{"push", contexts{"github.ref_name": "main"}, "docs-deploy " + checks},
		{"push", contexts{"github.ref_name": "main", "inputs.docs": false}, checks},
		{"schedule", contexts{"github.ref_name": "main"}, checks},
		{"issue_comment", contexts{"github.ref_name": "main"}, ""},
		{"pull_request", nil, "docs " + checks},
		{"schedule", nil, checks},
		{"merge_group", nil, checks},
		{"workflow_dispatch", contexts{feature: "LintAndTest"}, checks},
		{"workflow_dispatch", nil, checks},
		{"workflow_dispatch", contexts{feature: "DocDeploy"}, "docs"},
		{"workflow_dispatch", contexts{feature: "TagBot"}, "tagbot"},
		{"workflow_dispatch", contexts{feature: "CompatHelper"}, ""},
		{"issue_comment", contexts{"github.actor": "JuliaTagBot"}, "tagbot"},
		{"issue_comment", contexts{"github.actor": "JuliaTagBot", "inputs.tagbot": false}, ""},
		{"issue_comment", contexts{"github.actor": "someone"}, ""},
		{"pull_request_target", nil, ""},
		{"push", contexts{"inputs.lint": false, "inputs.format": false, "inputs.docs": false}, "matrix report tests"},
		{"workflow_dispatch", contexts{feature: "LintAndTest", "inputs.lint": false, "inputs.format": false}, "matrix report tests"},
		{"schedule", contexts{"needs.matrix.outputs.has-legs": "false"}, "format lint matrix report"},
		{"schedule", contexts{"needs.matrix.result": "failure", "needs.matrix.outputs.has-legs": nil}, "format lint matrix report"},
		{"push", contexts{"github.ref_name": "v1.2.3", "github.ref_type": "tag"}, "docs-deploy " + checks},
		{"push", contexts{"inputs.doctests": true}, "docs doctests " + checks},
		{"merge_group", contexts{"inputs.doctests": true, "inputs.docs": false}, "doctests " + checks},
		{"issue_comment", contexts{"inputs.doctests": true}, ""},
		{"schedule", contexts{"inputs.doctests": true, "needs.matrix.result": "failure", "needs.matrix.outputs.has-legs": nil}, "format lint matrix report"},
		{"schedule", contexts{"cancelled()": true}, "format lint matrix tests"},
	} {
		if got := strings.Join(runningJobs(t, jobs, c.event, c.changes), " "); got != c.want {
			t.Errorf("%s with %v runs %q, want %q", c.event, c.changes, got, c.want)
		}
	}
}

func TestWhichEarlierJobsFailTheReport(t *testing.T) {
	steps := load[workflow](t, workflowFile).Jobs["report"].Steps
	for results, want := range map[string]bool{
		"success success success success": false, "success skipped skipped skipped": false,
		// The time limit cancels a leg that may fail too. One that must pass is then missing from the results.
		"success cancelled success skipped": false,
		"failure skipped success skipped":   true, "cancelled skipped success skipped": true, "success failure success skipped": true,
		"success success failure skipped": true, "success success cancelled skipped": true,
		"success success success failure": true, "success success success cancelled": true,
	} {
		of := strings.Fields(results)
		context := contexts{"needs.matrix.result": of[0], "needs.tests.result": of[1], "needs.lint.result": of[2], "needs.doctests.result": of[3]}
		if got := truthy(context.evaluate(t, steps[len(steps)-1].If)); got != want {
			t.Errorf("matrix, tests, lint and doctests are %s: failing is %v", results, got)
		}
	}
}

func TestWhichUploadsRunAndFailTheReport(t *testing.T) {
	for _, c := range []struct{ input, uses, fails string }{
		{"inputs.codecov", "codecov/codecov-action@v7", "fail_ci_if_error"},
		{"inputs.coveralls", "coverallsapp/github-action@v2", "fail-on-error"},
	} {
		const lcov = "steps.report.outputs.coverage-lcov-path"
		upload := stepNamed(t, "report", c.uses)
		for _, isOn := range []bool{true, false} {
			context := contexts{c.input: isOn, lcov: "lcov.info", "inputs.fail-on-upload-error": isOn}
			if truthy(context.evaluate(t, upload.If)) != isOn || truthy(amended(context, contexts{lcov: ""}).evaluate(t, upload.If)) {
				t.Errorf("%s does not follow its switch, or runs without a file", c.uses)
			}
			if context.evaluate(t, upload.With[c.fails]) != isOn || context.evaluate(t, upload.ContinueOnError) == isOn {
				t.Errorf("%s does not follow fail-on-upload-error: %v", c.uses, isOn)
			}
		}
	}
}

func TestEveryJobThatBuildsThePackageIsSetUpFirst(t *testing.T) {
	for id, job := range load[workflow](t, workflowFile).Jobs {
		build := indexOfUse(job.Steps, "julia-actions/julia-buildpkg@")
		if build < 0 {
			continue
		}
		packages, command := job.Steps[build-2], job.Steps[build-1]
		if packages.Env["PACKAGES"] != "${{ inputs.system-packages }}" || command.Env["JLCI_SETUP_COMMAND"] != "${{ inputs.setup-command }}" {
			t.Fatalf("%s builds after %q and %q", id, packages.Name, command.Name)
		}
		unset := contexts{"runner.os": "Linux", "steps.docs.outputs.found": "true"}
		set := amended(unset, contexts{"inputs.system-packages": "xvfb", "inputs.setup-command": "true"})
		for _, step := range []step{packages, command} {
			if truthy(unset.evaluate(t, step.If)) || !truthy(set.evaluate(t, step.If)) {
				t.Errorf("%s: %q does not follow its input", id, step.Name)
			}
		}
		onMac := amended(set, contexts{"runner.os": "macOS"})
		if job.RunsOn != "ubuntu-latest" && (truthy(onMac.evaluate(t, packages.If)) || !truthy(onMac.evaluate(t, command.If))) {
			t.Errorf("%s on macOS runs apt, or no setup command", id)
		}
	}
}

func TestWhichRunsCancelEachOther(t *testing.T) {
	concurrency := load[workflow](t, workflowFile).Concurrency
	if !concurrency.Cancel {
		t.Error("cancel-in-progress is off")
	}
	for _, c := range []struct {
		event   string
		second  contexts
		cancels bool
	}{
		{"push", nil, true},
		{"pull_request", nil, true},
		{"push", contexts{"github.ref": "refs/heads/other"}, false},
		{"push", contexts{"inputs.scope": "other"}, false},
		{"push", contexts{"github.workflow": "Other"}, false},
		{"push", contexts{"github.event_name": "pull_request"}, false},
		{"push", contexts{"github.run_attempt": "2"}, false},
		{"issue_comment", nil, false},
		{"workflow_dispatch", nil, false},
		{"schedule", nil, false},
		{"merge_group", nil, false},
	} {
		first := contexts{"github.event_name": c.event, "github.workflow": "CI", "github.ref": "refs/heads/main",
			"inputs.scope": "", "github.run_id": "1", "github.run_attempt": "1"}
		second := amended(amended(first, contexts{"github.run_id": "2"}), c.second)
		if got := first.interpolate(t, concurrency.Group) == second.interpolate(t, concurrency.Group); got != c.cancels {
			t.Errorf("%s, then one with %v: same group is %v", c.event, c.second, got)
		}
	}
}

// act ignores all of these.
func TestLegsAndReruns(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	for id, job := range jobs {
		runsOn, continueOnError := "ubuntu-latest", ""
		switch id {
		case "tests":
			runsOn, continueOnError = "${{ matrix.os }}", "${{ matrix.allow-failure }}"
		case "precompile":
			runsOn, continueOnError = "${{ matrix.os }}", "true"
		}
		if job.RunsOn != runsOn || job.ContinueOnError != continueOnError {
			t.Errorf("%s has runs-on %q and continue-on-error %q", id, job.RunsOn, job.ContinueOnError)
		}
		for _, step := range job.Steps {
			if !strings.HasPrefix(step.Uses, "actions/upload-artifact@") {
				continue
			}
			readByReport := id != "report"
			// What is downloaded again needs a name of its own: download-artifact chooses among equal names by id.
			replaceable := step.With["overwrite"] == "true" && !readByReport || strings.HasSuffix(step.With["name"], "${{ github.run_attempt }}")
			if !replaceable || readByReport && step.With["retention-days"] != "30" || !strings.HasPrefix(step.With["name"], "${{ env.JLCI_ARTIFACT }}-") {
				t.Errorf("%s uploads %v, which would not outlast a re-run or a second call", id, step.With)
			}
		}
	}
	if failFast := jobs["tests"].Strategy.FailFast; failFast == nil || *failFast {
		t.Error("one failing leg would cancel the others")
	}
}
