package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report/markdown"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

// variantRuns has two Julias on Linux for no variant and for two, and fails on the legs whose variant and Julia are listed.
func variantRuns(failing ...string) (runs []*reporttest.Run) {
	for _, variant := range []string{"", "oldest", "threaded"} {
		for _, version := range []string{"1.10.10", "1.12.7"} {
			run := reporttest.NewRun(version, "linux", "x64")
			run.Leg().Name, run.Leg().Variant = result.WithVariant(run.Leg().Name, variant), variant
			if slices.Contains(failing, variant+" "+version[:4]) {
				runs = append(runs, run.Fail("a", 3))
			} else {
				runs = append(runs, run.Pass("a"))
			}
		}
	}
	return runs
}

func TestAFailureNamesItsVariant(t *testing.T) {
	for want, failing := range map[string][]string{
		"threaded only":             {"threaded 1.10", "threaded 1.12"},
		"plain only":                {" 1.10", " 1.12"},
		"oldest and threaded only":  {"oldest 1.10", "oldest 1.12", "threaded 1.10", "threaded 1.12"},
		"Julia 1.10 only":           {" 1.10", "oldest 1.10", "threaded 1.10"},
		"oldest on Julia 1.10 only": {"oldest 1.10"},
	} {
		equal(t, reporttest.Build(variantRuns(failing...)...).Failures[0].Where, want)
	}
}

func TestTheGridHasARowForEachVariant(t *testing.T) {
	runs := variantRuns("threaded 1.12")
	runs[2].Leg().Notes = []string{"the oldest versions: <b>A</b> 1.0.0"}
	request := reporttest.RequestFor(runs[:5]...)
	for _, run := range runs {
		request.Expected = append(request.Expected, merge.ExpectedProfile{Name: run.Leg().Name})
	}
	page := markdown.Render(request.Build(), markdown.Options{})
	for _, want := range []string{
		"|Julia|1.10.10|1.12.7|\n", "|**plain · Linux x64**|✅ 1|✅ 1|\n|**oldest · Linux x64**|✅ 1|✅ 1|\n|**threaded · Linux x64**|✅ 1|❓ **missing**|\n",
		"the oldest versions: `<b>A</b>` 1.0.0",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is not in:\n%s", want, page)
		}
	}
}
