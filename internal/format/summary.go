package format

import (
	"io"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// summary is the json format.
type summary struct {
	Status     string        `json:"status"`
	RunID      string        `json:"runId"`
	StartedAt  string        `json:"startedAt"`
	DurationMs int64         `json:"durationMs"`
	Totals     summaryTotals `json:"totals"`
	// Problems say why a run failed where no test does.
	Problems []string `json:"problems"`
	// PartlyRun has the scripts of which selectors left out some test sets.
	PartlyRun     []string      `json:"partlyRun,omitempty"`
	PatchCoverage *summaryPatch `json:"patchCoverage,omitempty"`
	Tests         []summaryTest `json:"tests"`
}

type summaryTotals struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
	Skipped int `json:"skipped"`
	Pending int `json:"pending"`
	Flaky   int `json:"flaky"`
	// Counts are those of single tests. They are nil unless every case has them.
	Counts *result.TestCounts `json:"counts,omitempty"`
}

type summaryTest struct {
	ID         string        `json:"id"`
	Title      string        `json:"title"`
	Status     result.Status `json:"status"`
	DurationMs float64       `json:"durationMs"`
	Message    *string       `json:"message"`
	Messages   []string      `json:"messages"`
	Pending    *string       `json:"pending,omitempty"`
	Suite      string        `json:"suite"`
	File       string        `json:"file"`
	Meta       summaryMeta   `json:"meta"`
}

type summaryMeta struct {
	Tags   []string                 `json:"tags"`
	Legs   map[string]result.Status `json:"legs"`
	Line   int                      `json:"line"`
	Flaky  bool                     `json:"flaky"`
	Kind   result.Kind              `json:"kind,omitempty"`
	Counts *result.TestCounts       `json:"counts,omitempty"`
}

func writeSummary(w io.Writer, document *Document, options Options) error {
	r := document.Result
	s := summary{
		Status: "passed", RunID: document.RunID, Problems: []string{}, Tests: []summaryTest{},
		StartedAt: document.StartedAt.UTC().Format(time.RFC3339), DurationMs: document.Duration.Milliseconds(),
	}
	roots, mayFail := r.Roots(), r.MayFail()
	if document.Verdict.Failed {
		s.Status = "failed"
	}
	for _, definition := range r.DefinitionErrors {
		s.Problems = append(s.Problems, describeDiagnostic(roots, definition))
	}
	for _, problem := range document.failingProblems() {
		s.Problems = append(s.Problems, problem.String())
		if problem.Kind == result.LintErrors {
			for _, finding := range document.LintErrors {
				s.Problems = append(s.Problems, describeDiagnostic(roots, finding))
			}
		}
	}
	for _, uri := range r.PartlyRun() {
		path, _ := roots.Relative(uri)
		s.PartlyRun = append(s.PartlyRun, path)
	}
	s.PatchCoverage = summarizePatch(document.Verdict.Patch)
	s.Totals.Counts = document.Verdict.Tests.Exact()
	tests := make([]summaryTest, len(r.Items))
	for i, item := range r.Items {
		tests[i] = summarize(item, roots, mayFail)
		s.Totals.add(tests[i])
	}
	return writeJSONWithList(w, options, s, "tests", len(tests), func(i int) any { return tests[i] })
}

func summarize(item result.Item, roots *result.Roots, mayFail map[string]bool) summaryTest {
	file, _ := roots.Relative(item.URI)
	test := summaryTest{
		ID: item.ID, Title: item.Name, Status: result.Passed, Messages: []string{}, Suite: file, File: file,
		Meta: summaryMeta{Tags: orEmpty(item.Tags), Legs: map[string]result.Status{}, Line: item.Line, Kind: item.Kind, Counts: item.Tests(mayFail)},
	}
	var deciding []result.Outcome
	for _, outcome := range item.Profiles {
		if earlier, seen := test.Meta.Legs[outcome.ProfileName]; !seen || outcome.Status.Severity() > earlier.Severity() {
			test.Meta.Legs[outcome.ProfileName] = outcome.Status
		}
		test.Meta.Flaky = test.Meta.Flaky || outcome.Flaky && outcome.Status == result.Passed
		if !mayFail[outcome.ProfileName] {
			deciding = append(deciding, outcome)
		}
	}
	if deciding == nil {
		deciding = slices.Clone(item.Profiles)
	}
	// The worst comes first, and with it the message that explains the status.
	slices.SortStableFunc(deciding, func(a, b result.Outcome) int { return b.Status.Severity() - a.Status.Severity() })
	if len(deciding) == 0 || deciding[0].Status.Severity() > result.Errored.Severity() {
		test.Status = result.Errored
	} else {
		test.Status = deciding[0].Status
	}
	seen := map[string]bool{}
	for _, outcome := range deciding {
		test.DurationMs = max(test.DurationMs, valueOr(outcome.Duration, 0))
		for _, message := range outcome.Messages {
			text := roots.Strip(plaintext.Of(message.Message))
			if !seen[text] && outcome.Status.Failing() == test.Status.Failing() {
				seen[text], test.Messages = true, append(test.Messages, text)
			}
		}
	}
	if len(test.Messages) > 0 {
		test.Message = &test.Messages[0]
	}
	if test.Status == result.Skipped {
		reason := valueOr(test.Message, "skipped")
		test.Pending = &reason
	}
	return test
}

func (t *summaryTotals) add(test summaryTest) {
	t.Total++
	switch test.Status {
	case result.Passed:
		t.Passed++
	case result.Failed:
		t.Failed++
	case result.Skipped:
		t.Skipped++
		t.Pending++
	default:
		t.Errored++
	}
	if test.Meta.Flaky {
		t.Flaky++
	}
}
