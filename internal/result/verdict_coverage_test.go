package result

import (
	"fmt"
	"strings"
	"testing"
)

// covering passed one item. In each file's pattern + is a line that ran, - one that did not, and a dot one without code.
func covering(patterns ...string) *Result {
	r := &Result{Legs: []Leg{{Name: "A", Complete: true}}, Items: []Item{{Profiles: []Outcome{{ProfileName: "A", Status: Passed}}}}}
	for i, pattern := range patterns {
		file := FileCoverage{URI: fmt.Sprintf("src/%c.jl", 'a'+i)}
		for _, mark := range pattern {
			hits := int64(strings.IndexRune("-+", mark))
			if file.Coverage = append(file.Coverage, nil); hits >= 0 {
				file.Coverage[len(file.Coverage)-1] = &hits
			}
		}
		r.Coverage = append(r.Coverage, file)
	}
	return r
}

func TestMissedRangesBridgeOnlyLinesWithoutCode(t *testing.T) {
	patch := &Patch{Files: map[string][]LineRange{"src/a.jl": {{2, 2}, {5, 5}, {8, 99}}, "src/b.jl": {WholeFile}, "test/c.jl": {WholeFile}}}
	verdict := Judge(covering(".-..-.--.+-.", "++", "--"), Policy{Coverage: CoverageChecks{Patch: patch}})
	if got, want := fmt.Sprint(*verdict.Coverage), "{{3 10} [{src/c.jl true {0 2} [1-2]} {src/a.jl true {1 6} [2-8 11]}]}"; got != want {
		t.Errorf("all lines: got %s, want %s", got, want)
	}
	// Line 7 has code and did not change.
	if got, want := fmt.Sprint(verdict.Patch.CoverageSummary), "{{3 7} [{src/a.jl true {1 5} [2-5 8 11]}]}"; got != want {
		t.Errorf("changed lines: got %s, want %s", got, want)
	}
}

func TestMinimums(t *testing.T) {
	changing := func(first, last int) *Patch {
		return &Patch{Files: map[string][]LineRange{"src/a.jl": {{first, last}}}}
	}
	exact := covering(strings.Repeat("+", 577) + strings.Repeat("-", 423))
	for _, c := range []struct {
		result *Result
		checks CoverageChecks
		// says is empty for a pass.
		says string
	}{
		{exact, CoverageChecks{Minimum: 57.7}, ""},
		{exact, CoverageChecks{Minimum: 57.71}, "min-coverage: coverage is 57.7% (577 of 1000 lines), below the minimum of 57.71%"},
		{covering(strings.Repeat("+", 9999) + "-"), CoverageChecks{Minimum: 100}, "is 99.9%"},
		{covering("+-"), CoverageChecks{PatchMinimum: 100, Patch: changing(1, 1)}, ""},
		{covering("+-"), CoverageChecks{PatchMinimum: 1, Patch: changing(2, 2)}, "changed lines is 0.0% (0 of 1 line)"},
		{covering("-."), CoverageChecks{PatchMinimum: 100, Patch: changing(2, 2)}, ""},
		{covering("+"), CoverageChecks{Patch: &Patch{Unknown: "no git"}}, ""},
		{covering("+"), CoverageChecks{PatchMinimum: 1, Patch: &Patch{Unknown: "no git"}}, "cannot be checked against the minimum of 1%: no git"},
		{covering("+"), CoverageChecks{PatchMinimum: 1, Patch: &Patch{Unlisted: []string{"logo.png"}}}, ""},
		{covering("+"), CoverageChecks{PatchMinimum: 1, Patch: &Patch{Unlisted: []string{"src/a.jl"}}}, "src/a.jl were too large"},
		{covering("+"), CoverageChecks{PatchMinimum: 1}, "no base"},
		{covering(), CoverageChecks{Minimum: 1}, "no coverage data"},
		{covering(".."), CoverageChecks{PatchMinimum: 1, Patch: &Patch{}}, "no coverage data"},
	} {
		verdict := Judge(c.result, Policy{Coverage: c.checks, NoFailOnMissingResults: true, NoFailOnTestFailures: true, AllowEmpty: true})
		if verdict.Failed != (c.says != "") || !strings.Contains(fmt.Sprint(verdict.Problems), c.says) {
			t.Errorf("%+v: got %v, want %q", c.checks, verdict.Problems, c.says)
		}
	}
}

func TestOnlyARunThatMayFailIsExcusedFromAMinimum(t *testing.T) {
	r := covering("+-")
	r.Legs[0].AllowFailure = true
	for _, singleRun := range []bool{true, false} {
		if verdict := Judge(r, Policy{SingleRun: singleRun, Coverage: CoverageChecks{Minimum: 60}}); verdict.Failed == singleRun || len(verdict.Problems) != 1 {
			t.Errorf("single run %t: got %+v", singleRun, verdict)
		}
	}
}
