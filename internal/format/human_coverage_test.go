package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// runWithCoverage has no item, and twelve files. File n ran every second of its first 2n lines, and the 20 after them.
func runWithCoverage(checks result.CoverageChecks) []event.Event {
	hit, miss, complete := int64(1), int64(0), true
	var files []result.FileCoverage
	for n := 1; n <= 12; n++ {
		lines := append(slices.Repeat([]*int64{&miss, &hit}, n), slices.Repeat([]*int64{&hit}, 20)...)
		files = append(files, result.FileCoverage{URI: fmt.Sprintf("file:///r/src/f%d.jl", n), Coverage: lines})
	}
	return []event.Event{
		{Type: event.RunStarted, Version: event.Version, Run: &event.Run{Root: "/r", Profiles: []result.Leg{{Name: "A", Root: "/r"}}, AllowEmpty: true, CoverageChecks: checks}},
		{Type: event.Coverage, Profile: "A", Coverage: files},
		{Type: event.RunFinished, Complete: &complete},
	}
}

func TestTheTerminalListsTheWorstFilesAndRanges(t *testing.T) {
	patch := &result.Patch{Base: "ma\nin", Files: map[string][]result.LineRange{"src/f2.jl": {{First: 2, Last: 4}}}}
	_, got, _ := strings.Cut(render(t, "human", runWithCoverage(result.CoverageChecks{Patch: patch}), Options{}), "Coverage: ")
	got, _, _ = strings.Cut(got, "PASSED")
	if diff := cmp.Diff(`80.3% (318 of 396 lines)
   72.7%  src/f12.jl  not run: 1, 3, 5, 7, 9, 11, 13, 15 and 4 more
   73.8%  src/f11.jl  not run: 1, 3, 5, 7, 9, 11, 13, 15 and 3 more
   75.0%  src/f10.jl  not run: 1, 3, 5, 7, 9, 11, 13, 15 and 2 more
   76.3%  src/f9.jl   not run: 1, 3, 5, 7, 9, 11, 13, 15 and 1 more
   77.7%  src/f8.jl   not run: 1, 3, 5, 7, 9, 11, 13, 15
          … and 7 more files
Changed lines since ma in: 66.6% (2 of 3 lines)
   66.6%  src/f2.jl  not run: 3
`, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFormatWithAVerdictShowsAFailedMinimum(t *testing.T) {
	for format, failure := range map[string]string{"human": "FAILED", "tap": "Bail out!", "teamcity": "buildProblem", "json": `"status": "failed"`, "junit": "<error"} {
		text := render(t, format, runWithCoverage(result.CoverageChecks{Minimum: 80.4}), Options{})
		if !strings.Contains(text, failure) || !strings.Contains(text, "below the minimum of 80.4%") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}
