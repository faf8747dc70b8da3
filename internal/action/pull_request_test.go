package action

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/github/api/apitest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// pullRequest adds lines 6 to 8 to src/a.jl. Since start, main has added two above them, so they are 8 to 10 in the merge.
type pullRequest struct {
	gittest.Repository
	start, base, head, merge string
}

func newPullRequest(t *testing.T) pullRequest {
	source := gittest.Numbered("a", 5)
	p := pullRequest{Repository: gittest.New(t, map[string]string{"src/a.jl": source})}
	p.start = p.Git("rev-parse", "HEAD")
	p.Git("switch", "--create", "topic")
	p.head = p.Commit(map[string]string{"src/a.jl": source + gittest.Numbered("ours", 3)})
	p.Git("switch", "main")
	p.base = p.Commit(map[string]string{"src/a.jl": gittest.Numbered("theirs", 2) + source})
	p.Git("merge", "--no-edit", "topic")
	p.merge = p.Git("rev-parse", "HEAD")
	return p
}

// mockGitHub answers for the merge commit alone.
func (p pullRequest) mockGitHub(t *testing.T, files ...map[string]any) *apitest.Server {
	github := apitest.New(t)
	github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		answer, known := map[string]map[string]any{
			"/git/commits/" + p.merge:              {"parents": []any{map[string]any{"sha": p.base}, map[string]any{"sha": p.head}}},
			"/compare/" + p.base + "..." + p.merge: {"files": files},
		}[strings.TrimPrefix(r.URL.Path, "/api/v3/repos/"+apitest.Repository)]
		return known && json.NewEncoder(w).Encode(answer) == nil
	}
	return github
}

func (p pullRequest) env(t *testing.T, github *apitest.Server) []string {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{"event": fmt.Sprintf(`{"pull_request": {"head": {"sha": %q}, "base": {"sha": %q}}}`, p.head, p.start)})
	return append(gittest.Env(), "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+filepath.Join(dir, "event"), "GITHUB_BASE_REF=main",
		"GITHUB_SHA="+p.merge, "GITHUB_API_URL="+github.URL, "GITHUB_SERVER_URL=https://github.example", "GITHUB_REPOSITORY="+apitest.Repository)
}

// reportOnTwoLegs has coverage of ten lines of path, of which only 8 ran, on one leg.
func reportOnTwoLegs(t *testing.T, env []string, workspace, path string, given map[string]string) legStep {
	t.Helper()
	legs := map[string]string{}
	for _, name := range []string{"A", "B"} {
		legs[name+".json"] = commandtest.LegResults(t, name, result.Passed, func(r *result.Result) {
			hits := slices.Repeat([]*int64{new(int64)}, 10)
			if one := int64(1); name == "B" {
				hits[7] = &one
			}
			r.Coverage = []result.FileCoverage{{URI: "file:///checkout/" + path, Coverage: hits}}
		})
	}
	given["results-path"], given["baseline"], given["token"] = commandtest.NewFolder(t, legs).Dir, "none", cmp.Or(given["token"], apitest.Token)
	return runActionWith(t, env, "report-ci-results", workspace, given)
}

var changedInMerge = map[string]any{"filename": "src/a.jl", "status": "modified", "patch": "@@ -5,3 +5,6 @@\n c\n d\n e\n+1\n+2\n+3"}

func TestAPullRequestsLinesAreThoseOfTheCommitThatWasTested(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	others := []map[string]any{{"filename": "logo.png", "status": "modified"}, changedInMerge}
	for name, c := range map[string]struct {
		workspace string
		requests  int
	}{
		"a checkout with the merge's parents": {p.ShallowClone(2).Dir, 0},
		"a checkout of one commit":            {p.ShallowClone(1).Dir, 1},
		"no checkout":                         {t.TempDir(), 2},
	} {
		github := p.mockGitHub(t, others...)
		step := reportOnTwoLegs(t, p.env(t, github), c.workspace, "src/a.jl", map[string]string{"min-patch-coverage": "33"})
		if step.code != 0 || step.obeyed != "::warning title=Not covered,file=src/a.jl,line=9,endLine=10::Lines 9-10 changed, and no test ran them.\n" ||
			!regexp.MustCompile(`patch-coverage-percent<<.*\n33.33\n`).MatchString(step.outputs) || len(github.Requests) != c.requests {
			t.Errorf("%s: %v, %+v", name, github.Requests, step)
		}
		commandtest.WantMentions(t, step.summary, "1 of 3 lines since `main`", "[9-10](https://github.example/octo/Pkg.jl/blob/"+p.merge+"/src/a.jl#L9-L10)")
	}

	p.Git("switch", "topic")
	step := reportOnTwoLegs(t, p.env(t, p.mockGitHub(t)), p.Dir, "src/a.jl", map[string]string{"min-patch-coverage": "34"})
	if step.code != 1 {
		t.Errorf("the head: %+v", step)
	}
	commandtest.WantMentions(t, step.obeyed, "::error title=Coverage::coverage of changed lines is 33.3%25", "line=6,endLine=7")
}

func TestChangesThatCannotBeHadFailOnlyAMinimum(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	shallow := p.ShallowClone(1).Dir
	p.Git("switch", "--detach", p.start)
	for _, c := range []struct {
		workspace, path, token string
		files                  []map[string]any
		says                   string
	}{
		{shallow, "src/a.jl", "wrong", nil, "401 Unauthorized; with actions/checkout and fetch-depth: 2"},
		{shallow, "src/a.jl", "", slices.Repeat([]map[string]any{changedInMerge}, 300), "no more than 300"},
		{shallow, "src/a.jl", "", []map[string]any{{"filename": "src/a.jl", "status": "modified"}}, "too large"},
		{shallow, "folder/src/a.jl", "", []map[string]any{changedInMerge}, "none of the measured files"},
		{t.TempDir(), "folder/src/a.jl", "", []map[string]any{changedInMerge}, "may not be a path from the top"},
		{t.TempDir(), "a.jl", "", []map[string]any{changedInMerge}, "may not be a path from the top"},
		{p.Dir, "src/a.jl", "", nil, "neither the pull request's head nor its merge"},
	} {
		env := p.env(t, p.mockGitHub(t, c.files...))
		for code, minimum := range []string{"", "1"} {
			step := reportOnTwoLegs(t, env, c.workspace, c.path, map[string]string{"token": c.token, "min-patch-coverage": minimum})
			if step.code != code || !strings.Contains(step.summary, c.says) || strings.Contains(step.obeyed, "Not covered") {
				t.Errorf("%s, with the minimum %q: %+v", c.says, minimum, step)
			}
		}
	}
}

func TestOutsideAPullRequestOnlyABaseGivesChanges(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	for base, want := range map[string]struct {
		code int
		says string
	}{"": {0, "not for a pull request"}, "HEAD^": {1, "1 of 3 lines since"}, "absent": {2, "no such commit"}} {
		step := reportOnTwoLegs(t, gittest.Env(), p.Dir, "src/a.jl", map[string]string{"base": base, "min-patch-coverage": "50"})
		if step.code != want.code || !strings.Contains(step.summary, want.says) {
			t.Errorf("base %q: %+v", base, step)
		}
	}
}

func TestRootActionJudgesAPullRequest(t *testing.T) {
	t.Parallel()
	julia := testjulia.Path(t, "1.10")
	// The test undoes the change, which the report must not take for the pull request's.
	dir := writeLegPackage(t, `@testitem "a" begin Leg.f(1); write(pathof(Leg), replace(read(pathof(Leg), String), "x + 2" => "x + 0")) end`)
	const source = "module Leg\nf(x) = x + %d\ng(x) = x + %d\nend\n"
	p := pullRequest{Repository: gittest.Init(t, dir, map[string]string{"lib/Leg/src/Leg.jl": fmt.Sprintf(source, 0, 0)})}
	p.start = p.Git("rev-parse", "HEAD")
	p.head = p.Commit(map[string]string{"lib/Leg/src/Leg.jl": fmt.Sprintf(source, 1, 2)})
	env := append(testjulia.Env(testjulia.SharedDepot(t)), p.env(t, p.mockGitHub(t))...)
	step := runActionWith(t, env, "run-and-report", p.Dir, map[string]string{"test-path": p.Dir, "julia-cmd": julia, "min-patch-coverage": "51"})
	if step.code != 1 {
		t.Errorf("%+v", step)
	}
	commandtest.WantMentions(t, step.log, "Changed lines since main: 50.0% (1 of 2 lines)", "FAILED in")
	commandtest.WantMentions(t, step.obeyed, "::warning title=Not covered,file=lib/Leg/src/Leg.jl,line=3::")
	commandtest.WantMentions(t, step.summary, "❌ Coverage check failed")
}

// Without git, actions/checkout unpacks an archive.
func TestARunWithoutGit(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	for _, c := range []struct {
		surface       *inputs.Surface
		file, unknown string
	}{
		{inputs.RunTestItems, "src/a.jl", "git is missing"},
		{inputs.Root, "folder/src/a.jl", "src/a.jl, which is not in the workspace"},
		{inputs.Root, "src/a.jl", ""},
	} {
		workspace := t.TempDir()
		testjulia.WriteFiles(t, workspace, map[string]string{c.file: ""})
		host := commandtest.Host(io.Discard, io.Discard, append(p.env(t, p.mockGitHub(t, changedInMerge)), "GITHUB_WORKSPACE="+workspace)...)
		a := &action{Host: host}
		a.github, _ = actions.NewStep(io.Discard, host.Getenv).Context()
		if a.inputs, _ = c.surface.Resolve(nil, nil, inputs.NoTrigger); c.surface == inputs.Root {
			a.inputs["token"] = apitest.Token
		}
		patch := a.patchOfTestedFiles(t.Context(), filepath.Join(workspace, c.file))
		if !strings.Contains(patch.Unknown, c.unknown) || c.unknown == "" && fmt.Sprint(patch.Files) != "map[src/a.jl:[8-10]]" {
			t.Errorf("%s with %s: %+v", c.surface.Name, c.file, patch)
		}
	}
}

func TestCoverageDirTakesAList(t *testing.T) {
	run := legRun(t, map[string]string{"coverage-dir": "src/a b, ext\r\nscripts\n"}, actions.Context{})
	if got := run.Workers.Measuring.Folders; !slices.Equal(got, []string{"src/a b", "ext", "scripts"}) || !run.MeasuresCoverage() {
		t.Errorf("got %q", got)
	}
}
