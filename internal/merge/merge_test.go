package merge_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func problems(r *report.Report) []string {
	var all []string
	for _, problem := range r.Verdict.Problems {
		all = append(all, problem.String())
	}
	return all
}

func TestOneGoodOneCutShortOneAbsent(t *testing.T) {
	in := reporttest.RequestFor(reporttest.Linux().Pass("a"))
	in.Add(ingest.File{Path: "julia-1.6.7-x86-windows-latest.json", Err: errors.New("cut short")})
	in.Expected = []merge.ExpectedProfile{{Name: reporttest.Linux().Leg().Name}, {Name: reporttest.Windows().Leg().Name}, {Name: "Julia rc~x64:macos-26"}}
	r := in.Build()
	equal(t, r.Verdict.Failed, true)
	equal(t, problems(r), []string{
		"Julia 1.6.7~x86:windows-latest: no results arrived", "Julia rc~x64:macos-26: no results arrived", "julia-1.6.7-x86-windows-latest.json: cut short",
	})
	equal(t, r.MissingProfiles, []string{"Julia 1.6.7~x86:windows-latest", "Julia rc~x64:macos-26"})

	in.Expected = nil
	r = in.Build()
	equal(t, r.Verdict.Failed, true)
	equal(t, problems(r), []string{"julia-1.6.7-x86-windows-latest.json: cut short"})

	in.Policy.NoFailOnMissingResults = true
	r = in.Build()
	equal(t, []bool{r.Verdict.Failed, r.Verdict.FailsWithoutWaivers()}, []bool{false, true})
}

func TestWhoDecidesThatALegMayFail(t *testing.T) {
	yes, no := true, false
	for _, c := range []struct {
		expected         *bool
		folder, own, red bool
	}{
		{nil, false, false, true}, {nil, false, true, false}, {nil, true, false, false},
		{&no, true, true, true}, {&yes, false, false, false},
	} {
		failing, badDefinition := reporttest.Windows().Fail("a", 2), reporttest.Windows()
		badDefinition.DefinitionErrors = []result.Diagnostic{{Message: "no body"}}
		failing.Leg().AllowFailure, badDefinition.Leg().AllowFailure = c.own, c.own
		files := map[string]merge.File{"failure": failing.File(), "definition error": badDefinition.File()}
		if !c.own {
			files["damage"] = merge.File{File: ingest.File{Path: "results/1.6.7-x86-windows-latest/r.json", Err: errors.New("cut short")}}
		}
		for kind, file := range files {
			file.AllowFailure = c.folder
			in := reporttest.RequestFor(reporttest.Linux().Pass("a"))
			in.Files = append(in.Files, file)
			if c.expected != nil {
				in.Expected = []merge.ExpectedProfile{{Name: reporttest.Windows().Leg().Name, AllowFailure: c.expected}}
			}
			if got := in.Build().Verdict.Failed; got != c.red {
				t.Errorf("%s, %+v: failed = %v", kind, c, got)
			}
		}
	}
}

func TestAMatrixWithNoLegsMayBeEmpty(t *testing.T) {
	equal(t, (&reporttest.Request{Expected: []merge.ExpectedProfile{}}).Build().Verdict.Failed, false)
	equal(t, (&reporttest.Request{}).Build().Verdict.Failed, true)
}

func TestALaterAttemptReplacesOnlyTheSameWork(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*result.Leg)
		red    bool
	}{
		"same leg":     {func(*result.Leg) {}, false},
		"same attempt": {func(l *result.Leg) { l.RunAttempt = 1 }, true},
		"other Julia":  {func(l *result.Leg) { l.JuliaVersion = "1.12.8" }, true},
		"other OS":     {func(l *result.Leg) { l.OS = "macos" }, true},
		"other arch":   {func(l *result.Leg) { l.Arch = "x86" }, true},
		"other path":   {func(l *result.Leg) { l.Path = "lib" }, true},
		"other filter": {func(l *result.Leg) { l.Filter = "--tag slow" }, true},
		"other shard":  {func(l *result.Leg) { l.Shard = &result.Shard{Index: 1, Count: 1} }, true},
	} {
		again := reporttest.Linux().Pass("a")
		again.Leg().RunAttempt = 2
		c.change(again.Leg())
		r := reporttest.Build(reporttest.Linux().Fail("a", 2), again, reporttest.Windows().Pass("a"))
		if r.Verdict.Failed != c.red || len(r.Result.Items[0].Profiles) != 2 {
			t.Errorf("%s: failed = %v, with %d results", name, r.Verdict.Failed, len(r.Result.Items[0].Profiles))
		}
		replaced := slices.ContainsFunc(r.Files, func(f merge.ListedFile) bool { return strings.HasPrefix(f.Remark, "replaced by attempt 2") })
		equal(t, replaced, !c.red)
	}
}

func TestAnAttemptThatNeverStarted(t *testing.T) {
	spelled := reporttest.Linux().Leg().Name
	for _, c := range []struct {
		name                  string
		neverStarted, started int
		red                   bool
	}{{spelled, 1, 2, false}, {spelled, 2, 1, true}, {spelled, 1, 1, true}, {"Default", 1, 2, true}} {
		neverStarted, started := reporttest.Linux(), reporttest.Linux()
		neverStarted.Legs[0] = result.NamedLeg(c.name)
		neverStarted.Leg().RunAttempt = c.neverStarted
		started.Leg().Name, started.Leg().RunAttempt = c.name, c.started
		if got := reporttest.Build(neverStarted, started.Pass("a")).Verdict.Failed; got != c.red {
			t.Errorf("%+v: failed = %v", c, got)
		}
	}
}

func TestADefinitionErrorWithNoLegMustPass(t *testing.T) {
	withoutLeg, allowed := reporttest.Linux(), reporttest.Windows().Pass("a")
	withoutLeg.Legs, withoutLeg.DefinitionErrors = nil, []result.Diagnostic{{Message: "no body"}}
	allowed.Leg().AllowFailure = true
	in := reporttest.RequestFor(withoutLeg, allowed)
	in.Policy.AllowEmpty = true
	r := in.Build()
	equal(t, r.Verdict.Failed, true)
	in.Files = []merge.File{reporttest.FileOf(r.Result)}
	equal(t, in.Build().Verdict.Failed, true)
}

func TestAFileBelongsToTheLegNamedNearestIt(t *testing.T) {
	expected := []merge.ExpectedProfile{{Name: "nightly"}, {Name: "lts"}, {Name: "Julia 1.6~x86:windows"}, {Name: "é"}}
	for path, want := range map[string]string{
		"nightly/lts.xml": "lts", "lts/nightly/a.xml": "nightly", "nightly/1.6/x86/windows/a.xml": "Julia 1.6~x86:windows", "results/a.xml": "",
	} {
		equal(t, merge.OwnerOf(path, expected), want)
	}
}

func TestIdenticalFilesCountOnceAndMustPassIfEitherMust(t *testing.T) {
	run, hits := reporttest.Linux().Fail("a", 2), int64(3)
	run.Coverage = []result.FileCoverage{{URI: run.URI("src/P.jl"), Coverage: []*int64{&hits}}}
	in := reporttest.RequestFor(run, run)
	in.Files[0].Path, in.Files[0].AllowFailure, in.Files[1].Path = "a.json", true, "b.json"
	in.Add(ingest.File{Path: "c.txt", Notice: "not a results file"})
	r := in.Build()
	equal(t, *r.Result.Coverage[0].Coverage[0], 3)
	equal(t, r.Verdict.Failed, true)
	equal(t, []string{r.Files[0].Remark, r.Files[1].Remark, r.Files[2].Remark}, []string{"", "not used", "identical to b.json"})
	equal(t, r.Notices, []string{"c.txt: not a results file"})
}

func TestAnItemWithoutAnIDJoinsTheOneWithItsPathAndName(t *testing.T) {
	old := reporttest.Windows().Fail("a", 2)
	old.Items[0].ID, old.Legs = "", nil
	r := reporttest.Build(old, reporttest.Linux().Fail("a", 2))
	equal(t, r.Verdict.Counts, result.Counts{Items: 1, Failed: 1})
	equal(t, r.Failures[0].Where, "every leg")
}

func TestLintFindingsCountOnce(t *testing.T) {
	in := reporttest.RequestFor(reporttest.Linux().Pass("a"))
	in.Workspace = "/srv/P"
	in.Add(ingest.File{Path: "lint.sarif", Lint: []result.Finding{
		{Level: result.LevelWarning, URI: "src/a.jl", Line: 1}, {Level: result.LevelError, URI: "src/b.jl", Line: 2}, {Level: result.LevelError, URI: "file:///srv/P/src/b.jl", Line: 2},
	}})
	r := in.Build()
	equal(t, problems(r), []string{"1 lint error"})
	equal(t, r.Lint[0].Place, report.Place{Path: "src/b.jl", Line: 2, InRepository: true})
}
