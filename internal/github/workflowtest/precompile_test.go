package workflowtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWhichRunsPrecompile(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	greenOnMain := contexts{
		"github.ref_name": "main", "inputs.compile-cache": true, "needs.report.result": "success", "needs.matrix.outputs.precompile-matrix": "[{}]",
	}
	for _, c := range []struct {
		event   string
		changes contexts
		want    bool
	}{
		{"push", nil, true},
		{"workflow_dispatch", nil, true},
		{"schedule", contexts{"github.event.repository.default_branch": nil}, true},
		{"push", contexts{"github.ref_name": "topic"}, false},
		{"push", contexts{"github.ref_type": "tag"}, false},
		// A merged pull request's last event has the base branch as its ref.
		{"pull_request", nil, false},
		{"merge_group", nil, false},
		{"push", contexts{"inputs.compile-cache": false}, false},
		{"push", contexts{"needs.matrix.outputs.precompile-matrix": "[]"}, false},
		{"push", contexts{"needs.report.result": "failure"}, false},
		{"workflow_dispatch", contexts{"needs.report.result": "skipped"}, false},
		{"push", contexts{"cancelled()": true}, false},
	} {
		if got := slices.Contains(runningJobs(t, jobs, c.event, amended(greenOnMain, c.changes)), "precompile"); got != c.want {
			t.Errorf("%s with %v: precompiling is %v", c.event, c.changes, got)
		}
	}
}

func indexOfUse(steps []step, uses string) int {
	return slices.IndexFunc(steps, func(s step) bool { return strings.HasPrefix(s.Uses, uses) })
}

// Any difference could choose another depot, or another compile cache in it.
func TestPrecompileIsSetUpAsTheTestsAre(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	setUp := func(id, action string) []any {
		steps := jobs[id].Steps
		at := indexOfUse(steps, action)
		return []any{jobs[id].Env, steps[:at], steps[at].With, steps[at].Env}
	}
	if diff := cmp.Diff(setUp("tests", "$/actions/run-testitems"), setUp("precompile", "$/actions/precompile")); diff != "" {
		t.Errorf("(-tests +precompile):\n%s", diff)
	}
}

func TestPrecompileDecidesNothing(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	for id, job := range jobs {
		if strings.Contains(fmt.Sprint(job.Needs), "precompile") {
			t.Errorf("%s waits for it", id)
		}
	}
	job := jobs["precompile"]
	if build := job.Steps[indexOfUse(job.Steps, "$/actions/precompile")]; build.ContinueOnError != "true" || build.Timeout == nil || build.Timeout.(int) >= job.Timeout.(int) {
		t.Errorf("a build that fails or hangs would show in the run: %+v", build)
	}
	if failFast := job.Strategy.FailFast; failFast == nil || *failFast {
		t.Error("one failing leg would cancel the others")
	}
	if job.Name != "precompile ${{ matrix.job-name }}" || jobs["report"].Name != "" {
		t.Error("the baseline's lookup knows precompile and report by other names")
	}
}

func TestWhenPrecompileSavesTheDepotItself(t *testing.T) {
	steps := load[workflow](t, workflowFile).Jobs["precompile"].Steps
	save := steps[indexOfUse(steps, "actions/cache/save@")]
	for _, c := range []struct {
		hit, built string
		want       bool
	}{
		{"true", "true", true},
		{"true", "", true}, // it ran out of time
		{"true", "false", false},
		{"", "true", false}, // julia-actions/cache saves
	} {
		context := contexts{"steps.depot.outputs.cache-hit": c.hit, "steps.precompile.outputs.built": c.built}
		if got := truthy(context.evaluate(t, save.If)); got != c.want {
			t.Errorf("%+v: saving is %v", c, got)
		}
	}
}
