package report

import "github.com/jlci/jlci/internal/result"

// Report is everything that a summary, a comment or an annotation says.
type Report struct {
	// Result is the merged results. Written out and read back alone, they give this report again, lint aside.
	Result  *result.Result
	Verdict result.Verdict
	// Red is whether the verdict would have failed with no no-fail-on switch.
	Red bool
	// MissingProfiles names the legs from which nothing, or not every shard, arrived.
	MissingProfiles []string
	// Coverage is nil without any line of code.
	Coverage *Coverage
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
	r := &Report{Links: in.Links}
	counted := r.admit(in.Files)
	r.Result = merge(counted, in)
	r.judge(in, counted)
	r.Coverage = summarizeCoverage(r.Result)
	return r
}

func (r *Report) judge(in Input, counted []File) {
	policy := in.Policy
	policy.AllowEmpty = policy.AllowEmpty || in.Expected != nil && len(in.Expected) == 0
	policy.LintErrors = 0
	for _, file := range counted {
		for _, finding := range file.Lint {
			if finding.Level == LevelError {
				policy.LintErrors++
			}
		}
	}
	r.Verdict = result.Judge(r.Result, policy)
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
