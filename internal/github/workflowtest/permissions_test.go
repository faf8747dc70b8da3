package workflowtest

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A job that names more than contents: read would stop the run of a caller that grants only that.
func TestPermissionsJobByJob(t *testing.T) {
	w := load[workflow](t, workflowFile)
	if w.Permissions != nil {
		t.Error("the workflow names permissions, which leaves its jobs nothing to inherit")
	}
	const readOnly, inherited = "map[contents:read]", "<nil>"
	got := map[string]string{}
	for id, job := range w.Jobs {
		got[id] = fmt.Sprint(job.Permissions)
		for _, step := range job.Steps {
			if strings.HasPrefix(step.Uses, "actions/checkout@") && step.With["persist-credentials"] != "false" {
				t.Errorf("%s leaves the token in the checkout", id)
			}
			if strings.HasPrefix(step.Uses, "julia-actions/cache@") && step.With["delete-old-caches"] != "false" {
				t.Errorf("%s deletes caches, which takes actions: write", id)
			}
			runsJulia := strings.HasPrefix(step.Uses, "julia-") || strings.Contains(step.Run+step.Shell, "julia ") || strings.HasSuffix(step.Uses, "/run-testitems")
			if runsJulia && job.Permissions == nil && id != "docs-deploy" {
				t.Errorf("%s runs Julia with the caller's permissions", id)
			}
		}
	}
	want := map[string]string{
		"tests": readOnly, "precompile": readOnly, "lint": readOnly, "format": readOnly, "docs": readOnly, "doctests": readOnly,
		"matrix": inherited, "report": inherited, "docs-deploy": inherited, "tagbot": inherited,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("permissions (-want +got):\n%s", diff)
	}
}

func TestEachSecretIsOptionalAndReachesOnlyItsSteps(t *testing.T) {
	w := load[workflow](t, workflowFile)
	for name, secret := range w.On.Call.Secrets {
		if secret.Required {
			t.Errorf("%s is required", name)
		}
	}
	var got []string
	for id, job := range w.Jobs {
		for _, step := range job.Steps {
			for _, values := range []map[string]string{step.With, step.Env} {
				for key, value := range values {
					if strings.Contains(value, "secrets") {
						got = append(got, fmt.Sprintf("%s, %s%s, %s: %s", id, step.Uses, step.Name, key, value))
					}
				}
			}
		}
	}
	slices.Sort(got)
	want := []string{
		"docs-deploy, Run docs/make.jl, DOCUMENTER_KEY: ${{ secrets.documenter_key }}",
		"precompile, $/actions/precompile, JLCI_TEST_ENV: ${{ !matrix.downstream && secrets.test_env || '' }}",
		"report, codecov/codecov-action@v7, token: ${{ secrets.codecov_token }}",
		"tagbot, JuliaRegistries/TagBot@v1, ssh: ${{ secrets.documenter_key }}",
		"tests, $/actions/run-testitems, JLCI_TEST_ENV: ${{ !matrix.downstream && secrets.test_env || '' }}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the steps that get a secret (-want +got):\n%s", diff)
	}
	// Two of those are one in the file, through an anchor.
	uses := regexp.MustCompile(`\$\{\{[^}]*\bsecrets\b`).FindAllString(readText(t, filepath.Join(repository, workflowFile)), -1)
	if len(uses) != len(want)-1 {
		t.Errorf("something other than a step gets a secret: %q", uses)
	}
}

// docsJobs names the docs jobs that run if the package's make.jl asks to deploy everything.
func docsJobs(t *testing.T, jobs map[string]job, event string, changes contexts) string {
	context := contexts{"needs.docs.outputs.deploys": "true", "github.event.inputs.feature": "DocDeploy"}
	if event == "pull_request" {
		maps.Copy(context, contexts{
			"github.head_ref": "topic", "github.ref_name": "7/merge",
			"github.event.pull_request.user.type": "User", "github.event.pull_request.head.repo.full_name": "someone/P.jl",
		})
	}
	running := runningJobs(t, jobs, event, amended(context, changes))
	return strings.Join(slices.DeleteFunc(running, func(id string) bool { return !strings.HasPrefix(id, "docs") }), " ")
}

// A re-run keeps the first attempt's actor, and a person's push keeps the branch.
func TestDependencyUpdatesBuildTheDocsButNeverDeploy(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	check := func(event string, changes contexts) {
		if got := docsJobs(t, jobs, event, changes); got != "docs" || jobs["docs"].Permissions == nil {
			t.Errorf("%s with %v runs %q, and docs has the permissions %v", event, changes, got, jobs["docs"].Permissions)
		}
	}
	for _, branch := range []string{"dependabot/julia/all-1a2b", "dependabot-julia-all", "compathelper/new_version/2026", "CompatHelper/x", "renovate/json-1.x"} {
		check("pull_request", contexts{"github.head_ref": branch})
		check("push", contexts{"github.ref_name": branch})
		check("workflow_dispatch", contexts{"github.ref_name": branch})
	}
	for _, actor := range []string{"dependabot[bot]", "renovate[bot]", "renovate-bot"} {
		check("pull_request", contexts{"github.actor": actor})
		check("push", contexts{"github.actor": actor})
		check("push", contexts{"github.actor": actor, "github.ref_name": "main"})
	}
	check("pull_request", contexts{"github.event.pull_request.user.type": "Bot"})
	check("pull_request", contexts{"github.event.pull_request.head.repo.full_name": "other/P.jl"})
}

func TestDependencyUpdatesTakeNoBinaryFromTheCache(t *testing.T) {
	steps := load[action](t, "actions/setup/action.yml").Runs.Steps
	restore := steps[slices.IndexFunc(steps, func(s step) bool { return strings.HasPrefix(s.Uses, "actions/cache/restore") })]
	for branch, want := range map[string]bool{"main": true, "dependabot/julia/all": false, "renovate/json": false, "compathelper/new": false} {
		for _, ref := range []string{"github.head_ref", "github.ref_name"} {
			if got := truthy(contexts{ref: branch}.evaluate(t, restore.If)); got != want {
				t.Errorf("with %s %s, restoring is %v", ref, branch, got)
			}
		}
	}
}

func TestWhichRefsDeployTheDocs(t *testing.T) {
	jobs := load[workflow](t, workflowFile).Jobs
	for _, c := range []struct {
		event   string
		changes contexts
		want    string
	}{
		{"push", contexts{"github.ref_name": "main"}, "docs-deploy"},
		{"push", contexts{"github.ref_name": "main", "github.actor": "github-merge-queue[bot]"}, "docs-deploy"},
		{"push", contexts{"github.ref_name": "v1.2.3", "github.ref_type": "tag"}, "docs-deploy"},
		{"workflow_dispatch", contexts{"github.ref_name": "main"}, "docs-deploy"},
		{"push", nil, "docs docs-deploy"},
		{"pull_request", nil, "docs docs-deploy"},
		{"push", contexts{"needs.docs.outputs.deploys": nil}, "docs"},
		{"pull_request", contexts{"needs.docs.outputs.deploys": nil}, "docs"},
		{"pull_request", contexts{"needs.docs.result": "failure"}, "docs"},
		// A merged pull request's last event has the base branch as its ref.
		{"pull_request", contexts{"needs.docs.outputs.deploys": nil, "github.ref_name": "main"}, "docs"},
		{"push", contexts{"github.ref_name": "main", "cancelled()": true}, ""},
		{"pull_request_target", contexts{"github.ref_name": "main"}, ""},
	} {
		if got := docsJobs(t, jobs, c.event, c.changes); got != c.want {
			t.Errorf("%s with %v runs %q, want %q", c.event, c.changes, got, c.want)
		}
	}
}
