package report_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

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

func TestTheVerdictSaysWhatWasOnlyWaived(t *testing.T) {
	allowed := reporttest.Windows().Fail("a", 2)
	allowed.Leg().AllowFailure = true
	for _, c := range []struct {
		other  *reporttest.Run
		waived bool
	}{{reporttest.Windows().Fail("a", 2), true}, {allowed, false}, {reporttest.Windows().Pass("a"), false}} {
		in := reporttest.RequestFor(reporttest.Linux().Pass("a"), c.other)
		in.Policy.NoFailOnTestFailures = true
		verdict := in.Build().Verdict
		equal(t, []bool{verdict.Failed, verdict.FailsWithoutWaivers()}, []bool{false, c.waived})
	}
}

func TestARunHasTheAnnotationsOfItsReport(t *testing.T) {
	run := reporttest.Linux().Fail("a", 2)
	run.DefinitionErrors = []result.Diagnostic{{Message: "no body", URI: run.URI("test/b.jl"), Line: 3}}
	want, _ := reporttest.Build(run).Annotations()
	got, _ := report.AnnotationsOf(merge.Single(&run.Result, "").Result)
	equal(t, got, want)
	equal(t, len(got), 2)
}
