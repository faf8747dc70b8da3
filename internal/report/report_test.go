package report_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

func linux() *reporttest.Run   { return reporttest.NewRun("1.12.7", "linux", "x64") }
func windows() *reporttest.Run { return reporttest.NewRun("1.6.7", "windows", "x86") }

func build(runs ...*reporttest.Run) *report.Report {
	return reporttest.RequestFor(runs...).Build()
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTheVerdictSaysWhatWasOnlyWaived(t *testing.T) {
	allowed := windows().Fail("a", 2)
	allowed.Leg().AllowFailure = true
	for _, c := range []struct {
		other  *reporttest.Run
		waived bool
	}{{windows().Fail("a", 2), true}, {allowed, false}, {windows().Pass("a"), false}} {
		in := reporttest.RequestFor(linux().Pass("a"), c.other)
		in.Policy.NoFailOnTestFailures = true
		verdict := in.Build().Verdict
		equal(t, []bool{verdict.Failed, verdict.FailsWithoutWaivers()}, []bool{false, c.waived})
	}
}

func TestARunHasTheAnnotationsOfItsReport(t *testing.T) {
	run := linux().Fail("a", 2)
	run.DefinitionErrors = []result.Diagnostic{{Message: "no body", URI: run.URI("test/b.jl"), Line: 3}}
	want, _ := build(run).Annotations()
	got, _ := report.AnnotationsOf(merge.Single(&run.Result, "").Result)
	equal(t, got, want)
	equal(t, len(got), 2)
}
