package result

import (
	"fmt"
	"slices"
)

// Policy is what the user chose to tolerate, and what a verdict needs to know beyond the results.
type Policy struct {
	// SingleRun judges one `jlci run`, which may be one shard of many, and not a whole report.
	SingleRun  bool
	AllowEmpty bool
	// NoFailOnMissingResults tolerates legs and shards that are missing, unreadable or incomplete.
	NoFailOnMissingResults bool
	// NoFailOnTestFailures tolerates failing items and definition errors.
	NoFailOnTestFailures bool
	NoFailOnLintErrors   bool
	// LintErrors is the number of lint findings at the level of an error.
	LintErrors int
	Coverage   CoverageChecks
}

// Verdict says whether a run or a report is red, and why.
type Verdict struct {
	Failed bool
	Counts Counts
	// Kinds counts all the cases, and Tests the tests of each case once.
	Kinds    Kinds
	Tests    TestTotal
	Problems []Problem
	// Coverage is nil without any line of code, and Patch without a base.
	Coverage *CoverageSummary
	Patch    *PatchCoverage
}

// Counts counts each item once. Passed, Failed, AllowedFailures and Skipped add up to Items.
type Counts struct {
	Items int
	// Passed items passed on every leg that ran them; Flaky is how many items needed a retry somewhere.
	Passed int
	Flaky  int
	// PassedFlaky items are counted in both Passed and Flaky. A headline shows them only as flaky, so that it adds up to Items.
	PassedFlaky int
	// Failed items failed on a leg that must pass, AllowedFailures only on legs that may fail.
	Failed          int
	AllowedFailures int
	// Skipped items were skipped on some leg and failed on none.
	Skipped          int
	DefinitionErrors int
	LintErrors       int
}

// ProblemKind is a reason for a red verdict.
type ProblemKind int

// The kinds of problem.
const (
	FailingItems ProblemKind = iota
	DefinitionErrors
	LintErrors
	NoItems
	NoResults
	MissingLeg
	MissingShard
	IncompleteLeg
	InconsistentShards
	UnreadableFile
	// LowCoverage is a minimum that was not met, or could not be checked.
	LowCoverage
	// NoMatch is selectors that asked for none of a script's test sets.
	NoMatch
)

func (p Policy) waives(kind ProblemKind) bool {
	switch kind {
	case FailingItems, DefinitionErrors:
		return p.NoFailOnTestFailures
	case LintErrors:
		return p.NoFailOnLintErrors
	case NoResults, MissingLeg, MissingShard, IncompleteLeg, UnreadableFile:
		return p.NoFailOnMissingResults
	}
	return false
}

// Problem is something that fails the verdict or, if it is Tolerated, only warns.
type Problem struct {
	Kind ProblemKind
	// Subject is the leg, file or option that Message is about, if it is about one.
	Subject   string
	Message   string
	Tolerated bool
	// Waived is set if it is Tolerated only because of one of the Policy's NoFailOn switches.
	Waived bool
}

// FailsWithoutWaivers reports whether the verdict would have failed with none of the Policy's NoFailOn switches.
func (v Verdict) FailsWithoutWaivers() bool {
	return v.Failed || slices.ContainsFunc(v.Problems, func(p Problem) bool { return p.Waived })
}

func (p Problem) String() string {
	if p.Subject == "" {
		return p.Message
	}
	return p.Subject + ": " + p.Message
}

// MayFail is the set of profiles that may fail. Results are told apart by profile name alone,
// so a name that several legs share may fail only if all of them may.
func (r *Result) MayFail() map[string]bool {
	mayFail := map[string]bool{}
	for _, leg := range r.Legs {
		others, seen := mayFail[leg.Name]
		mayFail[leg.Name] = leg.AllowFailure && (others || !seen)
	}
	return mayFail
}

// Judge gives the verdict on r. Nothing else in jlci decides what is red.
func Judge(r *Result, policy Policy) Verdict {
	j := judge{result: r, policy: policy, mayFail: r.MayFail(), jobsRun: r.JobsRun()}
	j.checkItems()
	j.checkDefinitions()
	j.checkLint()
	j.checkNotEmpty()
	j.checkLegs()
	j.checkCoverage()
	j.Failed = slices.ContainsFunc(j.Problems, func(p Problem) bool { return !p.Tolerated })
	return j.Verdict
}

type judge struct {
	Verdict
	result  *Result
	policy  Policy
	mayFail map[string]bool
	jobsRun map[string]int // by profile name
}

// add records a problem. mayFail is whether it concerns only legs that may fail.
func (j *judge) add(kind ProblemKind, subject string, mayFail bool, format string, args ...any) {
	waived := !mayFail && j.policy.waives(kind)
	j.Problems = append(j.Problems, Problem{kind, subject, fmt.Sprintf(format, args...), mayFail || waived, waived})
}

func (j *judge) checkItems() {
	counts := &j.Counts
	counts.Items = len(j.result.Items)
	var failedKinds, allowedKinds Kinds
	for i := range j.result.Items {
		item := &j.result.Items[i]
		outcomes := item.Profiles
		j.Kinds.Add(item.Kind)
		j.Tests.Include(item.Tests(j.mayFail))
		// An item that is listed with no result did not pass.
		failed, allowed, skipped, flaky := len(outcomes) == 0, false, false, false
		for k := range outcomes {
			outcome := &outcomes[k]
			switch {
			case outcome.Status == Passed:
				flaky = flaky || outcome.Flaky
			case outcome.Status == Skipped:
				skipped = true
			case j.mayFail[outcome.ProfileName]:
				allowed = true
			default:
				failed = true
			}
		}
		switch {
		case failed:
			counts.Failed++
			failedKinds.Add(item.Kind)
		case allowed:
			counts.AllowedFailures++
			allowedKinds.Add(item.Kind)
		case skipped:
			counts.Skipped++
		default:
			counts.Passed++
			if flaky {
				counts.PassedFlaky++
			}
		}
		if flaky {
			counts.Flaky++
		}
	}
	if counts.Failed > 0 {
		j.add(FailingItems, "", false, "%s failed", failedKinds.Describe(Plural, "test item", "test set"))
	}
	if counts.AllowedFailures > 0 {
		j.add(FailingItems, "", true, "%s failed on legs that may fail", allowedKinds.Describe(Plural, "test item", "test set"))
	}
}

func (j *judge) checkDefinitions() {
	errors := j.result.DefinitionErrors
	j.Counts.DefinitionErrors = len(errors)
	if len(errors) > 0 {
		allowed := j.result.EveryLegMayFail() || !slices.ContainsFunc(errors, func(d Diagnostic) bool { return !d.AllowFailure })
		j.add(DefinitionErrors, "", allowed, "%s", Plural(len(errors), "definition error"))
	}
}

func (j *judge) checkLint() {
	j.Counts.LintErrors = j.policy.LintErrors
	if j.policy.LintErrors > 0 {
		j.add(LintErrors, "", false, "%s", Plural(j.policy.LintErrors, "lint error"))
	}
}

// EveryLegMayFail reports whether r has legs, and all of them may fail.
func (r *Result) EveryLegMayFail() bool {
	return len(r.Legs) > 0 && !slices.ContainsFunc(r.Legs, func(leg Leg) bool { return !leg.AllowFailure })
}

func (j *judge) checkNotEmpty() {
	legs := j.result.Legs
	// A shard may be empty because the others have all the items. checkLegs finds out if those are missing.
	emptyShard := slices.ContainsFunc(legs, func(leg Leg) bool { return leg.Shard != nil && leg.Shard.Selected > 0 })
	switch {
	case j.Counts.Items > 0 || j.policy.AllowEmpty || emptyShard && j.policy.SingleRun:
	case j.policy.SingleRun:
		j.add(NoItems, "", j.result.EveryLegMayFail(), "no test items ran")
	case emptyShard || !slices.ContainsFunc(legs, func(leg Leg) bool { return !leg.Missing }):
		j.add(NoResults, "", false, "no test results were found")
	default:
		j.add(NoItems, "", false, "no test items ran")
	}
}
