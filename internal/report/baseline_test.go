package report_test

import (
	"testing"

	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

// onMain is the merged results of runs, as a later run downloads them.
func onMain(runs ...*reporttest.Run) *report.Baseline {
	return &report.Baseline{Result: reporttest.FileOf(reporttest.Build(runs...).Result).Result, Branch: "main"}
}

func against(baseline, newest *report.Baseline, runs ...*reporttest.Run) *report.Report {
	in := reporttest.RequestFor(runs...)
	in.Baseline, in.Newest = baseline, newest
	return in.Build()
}

func names(items []report.ItemRef) []string {
	var all []string
	for _, item := range items {
		all = append(all, item.Name)
	}
	return all
}

func TestAgesOfFailures(t *testing.T) {
	patched := func() *reporttest.Run { return reporttest.NewRun("1.12.6", "linux", "x64") }
	green := onMain(patched().Pass("old", "new", "other way", "spread", "fixed"), reporttest.Windows().Pass("spread"))
	red := patched().Fail("old", 20).Pass("new").Fail("spread", 5).Fail("fixed", 6)
	red.Add("test/a.jl", "other way", result.Errored, red.Thrown("test/a.jl", 4, "boom"))
	r := against(green, onMain(red, reporttest.Windows().Pass("spread")),
		reporttest.Linux().Fail("old", 2).Fail("new", 3).Fail("other way", 4).Fail("spread", 5).Pass("fixed").Fail("added", 7),
		reporttest.Windows().Fail("spread", 5), reporttest.NewRun("1.10.1", "macos", "x64").Fail("elsewhere", 8))
	var order []string
	var ages []report.Age
	for _, f := range r.Failures {
		order, ages = append(order, f.Items[0].Name), append(ages, f.Age)
	}
	equal(t, order, []string{"new", "other way", "added", "spread", "elsewhere", "old"})
	equal(t, ages, []report.Age{report.New, report.New, report.New, report.PartlyNew, report.Unknown, report.Old})
	equal(t, names(r.Fixed), []string{"fixed"})
	equal(t, names(r.Changes.Added), []string{"added"})
	equal(t, r.Changes.ComparedLegs, 2)
}

func TestAFilteredOrUnfinishedBaselineCannotCallAFailureNew(t *testing.T) {
	for _, change := range []func(*result.Leg){func(l *result.Leg) { l.Filter = "tag fast" }, func(l *result.Leg) { l.Complete = false }} {
		then := reporttest.Linux().Pass("a")
		change(then.Leg())
		r := against(onMain(then), nil, reporttest.Linux().Pass("a").Fail("b", 2))
		equal(t, r.Failures[0].Age, report.Unknown)
		equal(t, r.Changes.Added, nil)
	}
}

func covered(run *reporttest.Run, hits ...int64) *reporttest.Run {
	run.Coverage = []result.FileCoverage{{URI: run.URI("src/P.jl")}}
	for i := range hits {
		run.Coverage[0].Coverage = append(run.Coverage[0].Coverage, &hits[i])
	}
	return run
}

func TestRemovedItemsAndCoverageNeedComparableRuns(t *testing.T) {
	then := onMain(covered(reporttest.Linux().Pass("a", "b", "c"), 1, 1))
	now := func() *reporttest.Run {
		run := covered(reporttest.Linux().Pass("a"), 1, 0)
		run.Add("test/a.jl", "c", result.Skipped)
		return run
	}
	c := against(then, nil, now()).Changes
	equal(t, c, &report.Changes{ComparedLegs: 1, Removed: c.Removed, Skipped: c.Skipped, CoverageBefore: &result.Lines{Covered: 2, Total: 2}})
	equal(t, [][]string{names(c.Removed), names(c.Skipped)}, [][]string{{"b"}, {"c"}})

	filtered := now()
	filtered.Leg().Filter = "tag fast"
	c = against(then, nil, filtered).Changes
	equal(t, c, &report.Changes{ComparedLegs: 1, Skipped: c.Skipped, Caveat: "The two runs' filters differ, so removed items and the change in coverage are left out."})

	unfinished := now()
	unfinished.Leg().Complete = false
	equal(t, against(then, nil, unfinished).Changes, &report.Changes{ComparedLegs: 1, Caveat: "The two runs' legs differ, so the change in coverage is left out."})
	equal(t, against(then, nil, reporttest.Windows().Pass("z")).Changes, &report.Changes{})
}

func TestTimingNeedsBothThresholds(t *testing.T) {
	then, now, extra := reporttest.Linux(), reporttest.Linux(), reporttest.Windows()
	for name, times := range map[string][2]float64{
		"slower": {1000, 1100}, "much slower": {10, 900}, "faster": {500, 300}, "under 100 ms": {10, 109}, "under 10%": {5000, 5499},
	} {
		*then.Add("test/a.jl", name, result.Passed).Duration = times[0]
		*now.Add("test/a.jl", name, result.Passed).Duration = times[1]
		*extra.Add("test/a.jl", name, result.Passed).Duration = 1e6
	}
	c := against(onMain(then), nil, now, extra).Changes
	var got []string
	for _, timing := range append(c.Slower, c.Faster...) {
		got = append(got, timing.Item.Name)
	}
	equal(t, got, []string{"much slower", "slower", "faster"})
	equal(t, len(c.Faster), 1)
}
