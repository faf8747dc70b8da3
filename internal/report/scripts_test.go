package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

func TestASetIsAddedRemovedOrFixedOnlyIfItsScriptGotThere(t *testing.T) {
	linux := reporttest.Linux
	unstarted, partway := linux(), linux().CrashSet("all / inner")
	script := unstarted.Set("runtests.jl", result.Errored, result.TestCounts{}, result.Message{Message: "Unsatisfiable requirements"})
	script.ID, script.Job = reporttest.ScriptID, ""
	partway.Set("all", result.Passed, result.TestCounts{Passed: 1})
	for name, c := range map[string]struct {
		then, now *reporttest.Run
		want      string
	}{
		"green runs":               {linux().PassSets("a", "b"), linux().PassSets("a", "c"), "added [c] removed [b]"},
		"a fix":                    {linux().FailSet("a", 2), linux().PassSets("a"), "fixed [a]"},
		"a crash":                  {linux().PassSets("a").FailSet("b", 2), linux().CrashSet("a"), "not run [b]"},
		"an exception":             {linux().PassSets("a", "b"), linux().PassSets("a").ThrowInScript(), "not run [b]"},
		"an exception in a set":    {linux().PassSets("all / a", "all / b"), linux().PassSets("all / a").ThrowInSet("all"), "not run [all / b]"},
		"a failure in a loop":      {linux().PassSets("a", "b"), linux().FailSet("a", 2), "not run [b]"},
		"a failure beside it":      {linux().PassSets("all / a", "all / b"), linux().FailSet("all / a", 2), "removed [all / b]"},
		"no start":                 {linux().PassSets("a"), unstarted, "not run [a]"},
		"a start at last":          {unstarted, linux().PassSets("a"), "fixed [runtests.jl]"},
		"a fixed exception":        {linux().PassSets("a").ThrowInScript(), linux().PassSets("a", "b"), "fixed [runtests.jl]"},
		"a fixed exception in set": {linux().ThrowInSet("all"), linux().PassSets("all / a"), "fixed [all]"},
		"a deleted set that threw": {linux().PassSets("a").ThrowInSet("b"), linux().PassSets("a"), "removed [b]"},
		"a crash before the throw": {linux().PassSets("a").ThrowInScript(), linux().CrashSet("a"), ""},
		"a crash before the test":  {linux().PassSets("all / inner").FailSet("all", 2), partway, ""},
		"a fix before a crash":     {linux().FailSet("a", 2).PassSets("b"), linux().PassSets("a").CrashSet("b"), "fixed [a]"},
		"items beside a crash":     {linux().Pass("item").PassSets("a"), linux().CrashSet("a"), "removed [item]"},
	} {
		r, got := against(onMain(c.then), nil, c.now), ""
		for i, items := range [][]report.ItemRef{r.Fixed, r.Changes.Added, r.Changes.Removed, r.Changes.NotRun} {
			if items != nil {
				got += fmt.Sprint(" ", []string{"fixed", "added", "removed", "not run"}[i], " ", names(items))
			}
		}
		if got != "" {
			got = got[1:]
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFoldedSetsAreNotRemoved(t *testing.T) {
	now := reporttest.Linux()
	for i := range 10_000 {
		now.PassSets(fmt.Sprint("n=", i))
	}
	c := report.Build(merge.Single(&now.Result, ""), report.Options{Baseline: onMain(reporttest.Linux().PassSets("folded"))}).Changes
	equal(t, []int{c.ComparedLegs, len(c.Removed), len(c.NotRun)}, []int{1, 0, 0})
}

func TestAFailingSetIsNewOnlyIfTheBaseBranchGotThere(t *testing.T) {
	linux := reporttest.Linux
	age := func(baseline, newest *report.Baseline) report.Age {
		return against(baseline, newest, linux().FailSet("b", 2)).Failures[0].Age
	}
	crashed := onMain(linux().CrashSet("a"))
	equal(t, age(onMain(linux().FailSet("a", 5)), nil), report.New)
	equal(t, age(onMain(linux().FailSet("b", 7)), nil), report.Old)
	equal(t, age(crashed, nil), report.Unknown)
	equal(t, age(onMain(linux().PassSets("a", "b")), crashed), report.New)
}

func TestASetThatWasCutOffIsNotFaster(t *testing.T) {
	then, now := reporttest.Linux(), reporttest.Linux().CrashSet("all / inner")
	*then.Set("all", result.Passed, result.TestCounts{Passed: 9}).Profiles[0].Duration = 5000
	now.Set("all", result.Passed, result.TestCounts{Passed: 1})
	then.PassSets("first")
	*now.Set("first", result.Passed, result.TestCounts{Passed: 2}).Profiles[0].Duration = 5000
	c := against(onMain(then), nil, now).Changes
	equal(t, []int{len(c.Slower), len(c.Faster)}, []int{1, 0})
	c = against(onMain(now), nil, then).Changes
	equal(t, []int{len(c.Slower), len(c.Faster)}, []int{0, 1})
}

func TestASetThatOnlySomeLegsHave(t *testing.T) {
	r := reporttest.Build(reporttest.NewRun("1.6.7", "linux", "x64").PassSets("a").FailSet("old", 2), reporttest.Linux().PassSets("a", "recent"))
	equal(t, len(r.Verdict.Problems), 1)
	equal(t, r.Verdict.Problems[0].Message, "1 test set failed")
	equal(t, r.Failures[0].Where, "Julia 1.6 only, not run elsewhere")
	equal(t, r.Failures[0].Commands.InOrder, "jlci run test/runtests.jl --name '^old$' --juliaup-channel 1.6")
}

func TestAnExceptionOnOneLegIsNotSaidToBeAllThatRan(t *testing.T) {
	for _, throwing := range []*reporttest.Run{reporttest.Windows().ThrowInScript(), reporttest.Windows().ThrowInSet("all")} {
		equal(t, reporttest.Build(throwing, reporttest.Linux().PassSets("all / a")).Failures[0].Where, "Windows only")
	}
}

func TestAnnotationsNameSets(t *testing.T) {
	runs := []*reporttest.Run{reporttest.Linux(), reporttest.Windows()}
	for _, run := range runs {
		run.Fail("item", 2).FailSet("all / n=2", 2).FailSet("all / n=10", 2).FailSet("all / z", 3).ThrowInScript()
		inDepot := "file:///depot-of-" + run.Leg().OS + "/Aqua/src/Aqua.jl"
		run.Set("Aqua / Piracy", result.Failed, result.TestCounts{Failed: 1}, result.Message{Message: failedAt + "isempty(v)", URI: inDepot, Line: 7}).URI = inDepot
	}
	r := reporttest.Build(runs...)
	annotations, _ := r.Annotations()
	got := map[string]string{}
	for _, a := range annotations {
		got[fmt.Sprint(a.Path, ":", a.Line)] = a.Title
		if a.Line == 9 {
			equal(t, a.Message, "boom\n\n"+report.EndedScriptNote)
		}
	}
	equal(t, got, map[string]string{
		"test/a.jl:2": "all / n=2 and 1 other item and 1 other test set (every leg)", "test/a.jl:3": "all / z (every leg)",
		"test/runtests.jl:9": "runtests.jl (every leg)", "test/runtests.jl:0": "Aqua / Piracy (every leg)",
	})
	equal(t, r.Verdict.Problems[0].Message, "1 test item and 5 test sets failed")
	for _, f := range r.Failures {
		name := strings.Replace(" --name '^"+f.Items[0].Name+"$'", " --name '^runtests.jl$'", "", 1)
		equal(t, f.Commands.InOrder, "jlci run test/runtests.jl"+name+" --juliaup-channel 1.12")
	}
}

func TestShardsAreCheckedByJob(t *testing.T) {
	script, items := reporttest.Linux().PassSets("a", "b", "c"), reporttest.Linux().Pass("item")
	script.Leg().Shard, items.Leg().Shard = &result.Shard{Index: 1, Count: 2, Selected: 2}, &result.Shard{Index: 2, Count: 2, Selected: 2}
	equal(t, reporttest.Build(script, items).Verdict.Problems, nil)
	items.PassSets("d")
	equal(t, reporttest.Build(script, items).Verdict.Problems[0].Message, "its shards hold 3 results for 2 selected jobs, so not every job ran exactly once")
}
