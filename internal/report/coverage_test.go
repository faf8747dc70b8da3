package report_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

func TestUncoveredChangesGetTheAnnotationsThatFailuresLeave(t *testing.T) {
	run, hit, miss := reporttest.Linux(), int64(1), int64(0)
	run.Leg().AllowFailure = true
	for line := range 7 {
		run.Fail(fmt.Sprint("item ", line), line+1)
	}
	patch := &result.Patch{Files: map[string][]result.LineRange{}}
	for _, path := range []string{"src/a.jl", "src/b.jl"} {
		run.Coverage = append(run.Coverage, result.FileCoverage{URI: run.URI(path), Coverage: slices.Repeat([]*int64{&miss, &hit}, 5)})
		patch.Files[path] = []result.LineRange{result.WholeFile}
	}
	request := reporttest.RequestFor(run, reporttest.Windows().Pass("other"))
	request.Policy.Coverage.Patch = patch
	annotations, omitted := request.Build().Annotations()
	var places []string
	for _, a := range annotations {
		places = append(places, fmt.Sprint(a.Path, ":", a.Line))
	}
	equal(t, places[7:], []string{"src/a.jl:1", "src/b.jl:1", "src/a.jl:3"})
	equal(t, omitted, 7)
}
