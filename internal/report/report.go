package report

import (
	"cmp"

	"github.com/jlci/jlci/internal/result"
)

// Report is everything that a summary, a comment or an annotation says.
type Report struct {
	// Result is the merged results. Written out and read back alone, they give this report again, less its lint and files.
	Result  *result.Result
	Verdict result.Verdict
	// Policy is the input's, with what the files and the expected legs add to it.
	Policy result.Policy
	// Red is whether the verdict would have failed with no no-fail-on switch.
	Red  bool
	Legs []Leg
	// MissingProfiles names the legs from which nothing, or not every shard, arrived.
	MissingProfiles []string

	// Failures has those that must pass first, and among them the new ones.
	Failures                         []Failure
	DefinitionErrors, Warnings, Lint []Note
	// NothingCanFail is the first of Warnings if every leg may fail, and else nil.
	NothingCanFail *Note
	Flaky          []Flake
	Slowest        []Slow
	// Coverage is nil without any line of code.
	Coverage *Coverage

	// Base is what to call the run that failures' ages and Fixed refer to: its branch, if that is known.
	Base  string
	Fixed []ItemRef
	// Changes is nil without a baseline, and NoBaseline then says why, if one was asked for.
	Changes    *Changes
	NoBaseline string

	// Notices are sentences for the reader. A caller may add its own, and fill in Links, before rendering.
	Notices []string
	Links   Links
	Files   []ListedFile
}

// ListedFile is a file that was looked at, and what came of it.
type ListedFile struct {
	Path   string
	Size   int64
	SHA256 string
	Kind   Kind
	// Remark says why the file does not count, if it does not.
	Remark string
}

// Build makes the report.
func Build(in Input) *Report {
	r := &Report{Links: in.Links, NoBaseline: in.NoBaseline}
	counted := r.admit(in.Files)
	r.Result = merge(counted, in)
	r.Lint = lintNotes(counted, r.Result.Legs, in.Workspace)
	r.judge(in)
	r.warnIfNothingCanFail(counted, in)

	now := newView(r.Result, r.Verdict)
	r.Legs = now.legs
	r.DefinitionErrors = now.notes(r.Result.DefinitionErrors, LevelError)
	r.Warnings = now.notes(r.Result.Warnings, LevelWarning)
	if r.NothingCanFail != nil {
		r.Warnings[0] = *r.NothingCanFail
	}
	r.Flaky = now.flakes()
	r.Slowest = now.slowest()
	r.Coverage = summarizeCoverage(r.Result)

	baseline := lineUp(in.Baseline, now, in.Workspace)
	newest := baseline
	if in.Newest != nil && (in.Baseline == nil || in.Newest.Result != in.Baseline.Result) {
		newest = lineUp(in.Newest, now, in.Workspace)
	}
	history := newHistory(now, newest, baseline)
	r.Failures, r.Fixed = findFailures(now, history), history.fixed()
	if len(history.runs) > 0 {
		r.Base = cmp.Or(history.runs[0].Branch, "the baseline")
	}
	if baseline != nil {
		r.Changes = compare(now, baseline, r.Coverage)
	}
	return r
}

func (r *Report) judge(in Input) {
	policy := in.Policy
	policy.AllowEmpty = policy.AllowEmpty || in.Expected != nil && len(in.Expected) == 0
	policy.LintErrors = 0
	for _, note := range r.Lint {
		if note.Level == LevelError {
			policy.LintErrors++
		}
	}
	r.Policy, r.Verdict = policy, result.Judge(r.Result, policy)
	r.Red = r.Verdict.Failed
	if strict := (result.Policy{SingleRun: policy.SingleRun, AllowEmpty: policy.AllowEmpty, LintErrors: policy.LintErrors}); strict != policy {
		r.Red = result.Judge(r.Result, strict).Failed
	}
	for _, problem := range r.Verdict.Problems {
		if problem.Kind == result.MissingLeg || problem.Kind == result.MissingShard {
			r.MissingProfiles = append(r.MissingProfiles, problem.Subject)
		}
	}
}
