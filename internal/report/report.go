// Package report presents merged results: it groups their failures and compares them with a baseline.
// It reads no file and calls no service.
package report

import (
	"cmp"

	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/result"
)

// Options say what a report needs to know besides the merged results.
type Options struct {
	// Policy is passed on to result.Judge, with LintErrors counted from the findings.
	Policy result.Policy
	Links  Links
	// WhyLegsMayFail, if set, is asked for a place to point at when all the legs may fail. It may give none.
	WhyLegsMayFail func([]result.Leg) Place

	// Baseline is the run to compare with, and Newest the base branch's newest run whatever its verdict.
	// Without Newest, Baseline also says which failures are old.
	Baseline *Baseline
	Newest   *Baseline
	// NoBaseline is one sentence on why Baseline is nil. It is empty if none was asked for.
	NoBaseline string
}

// Report is everything that a summary, a comment or an annotation says.
type Report struct {
	// Result is the merged results. Written out and read back alone, they give this report again, less its lint and files.
	Result  *result.Result
	Verdict result.Verdict
	Legs    []LegSummary
	// MissingProfiles names the legs from which nothing, or not every shard, arrived.
	MissingProfiles []string

	// Failures has those that must pass first, and among them the new ones.
	Failures                         []Failure
	DefinitionErrors, Warnings, Lint []Note
	// NothingCanFail is the first of Warnings if every leg may fail, and else nil.
	NothingCanFail *Note
	Flaky          []Flake
	Slowest        []Slow

	// Base is what to call the run that failures' ages and Fixed refer to: its branch, if that is known.
	Base  string
	Fixed []ItemRef
	// Changes is nil without a baseline, and NoBaseline then says why, if one was asked for.
	Changes    *Changes
	NoBaseline string

	// Notices are sentences for the reader. A caller may add its own, and fill in Links, before rendering.
	Notices []string
	Links   Links
	Files   []merge.ListedFile
}

// Build judges merged and makes its report. It may add a warning to merged.Result.
func Build(merged *merge.Merged, options Options) *Report {
	r := &Report{
		Result: merged.Result, Lint: lintNotes(merged.Lint), Files: merged.Files, Notices: merged.Notices,
		Links: options.Links, NoBaseline: options.NoBaseline,
	}
	r.judge(options.Policy, merged.NoLegsExpected)
	r.warnIfNothingCanFail(merged.FirstResultPath, options)

	now := newView(r.Result, r.Verdict)
	r.Legs = now.legs
	r.DefinitionErrors = now.notes(r.Result.DefinitionErrors, result.LevelError)
	r.Warnings = now.notes(r.Result.Warnings, result.LevelWarning)
	if r.NothingCanFail != nil {
		r.Warnings[0] = *r.NothingCanFail
	}
	r.Flaky = now.flakes()
	r.Slowest = now.slowest()

	baseline, newest := alignBaseline(options.Baseline, now), alignBaseline(options.Newest, now)
	history := newHistory(now, newest, baseline)
	r.Failures, r.Fixed = findFailures(now, history), history.fixed()
	if len(history.runs) > 0 {
		r.Base = cmp.Or(history.runs[0].Branch, "the baseline")
	}
	if baseline != nil {
		r.Changes = compare(now, baseline, r.Verdict.Coverage)
	}
	return r
}

func (r *Report) judge(policy result.Policy, noLegsExpected bool) {
	policy.AllowEmpty = policy.AllowEmpty || noLegsExpected
	policy.LintErrors = 0
	for _, note := range r.Lint {
		if note.Level == result.LevelError {
			policy.LintErrors++
		}
	}
	r.Verdict = result.Judge(r.Result, policy)
	for _, problem := range r.Verdict.Problems {
		if problem.Kind == result.MissingLeg || problem.Kind == result.MissingShard {
			r.MissingProfiles = append(r.MissingProfiles, problem.Subject)
		}
	}
}
