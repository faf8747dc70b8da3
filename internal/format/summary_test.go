package format

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/result"
)

// Scripts depend on these paths. A key may be added, and none may change.
func TestSummaryKeysByTheirDocumentedPaths(t *testing.T) {
	on := func(leg string, status result.Status, milliseconds float64, messages ...string) result.Outcome {
		outcome := result.Outcome{ProfileName: leg, Status: status, Duration: &milliseconds}
		for _, message := range messages {
			outcome.Messages = append(outcome.Messages, result.Message{Message: message})
		}
		return outcome
	}
	item := func(name string, outcomes ...result.Outcome) result.Item {
		return result.Item{Name: name, ID: "id of " + name, URI: "file:///repo/test/t.jl", Line: 7, Tags: []string{"fast"}, Profiles: outcomes}
	}
	flaky := on("a", result.Passed, 1)
	flaky.Flaky = true
	document := &Document{
		Verdict: result.Verdict{Failed: true}, RunID: "run", StartedAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Duration: 1500 * time.Millisecond,
		Result: &result.Result{
			Legs: []result.Leg{
				{Name: "a", Root: "/repo", Complete: true}, {Name: "b", Root: "/repo", Complete: true},
				{Name: "rc", Root: "/repo", Complete: true, AllowFailure: true},
			},
			DefinitionErrors: []result.Diagnostic{{Message: "no name", URI: "file:///repo/test/u.jl", Line: 1, Column: 2}},
			Items: []result.Item{
				item("fails", on("a", result.Passed, 30), on("b", result.Failed, 20, "first", "second")),
				item("fails where it may", flaky, on("rc", result.Failed, 1, "tolerated")),
				item("runs only where it may fail", on("rc", result.Crash, 1, "signal")),
				item("hangs", on("a", result.Timeout, 1, "timed out")),
				item("skips", on("a", result.Skipped, 0, "skip=true")),
			},
		},
	}
	var text strings.Builder
	if err := writeSummary(&text, document, Options{}); err != nil {
		t.Fatal(err)
	}
	summary := decodeJSON(t, text.String())
	for path, want := range map[string]any{
		"status": "failed", "runId": "run", "startedAt": "2026-01-02T03:04:05Z", "durationMs": 1500.0,
		"totals.total": 5.0, "totals.passed": 1.0, "totals.failed": 1.0, "totals.errored": 2.0,
		"totals.skipped": 1.0, "totals.pending": 1.0, "totals.flaky": 1.0,
		"problems":   []any{"test/u.jl:1:2: no name"},
		"tests.0.id": "id of fails", "tests.0.title": "fails", "tests.0.status": "failed", "tests.0.durationMs": 30.0,
		"tests.0.message": "first", "tests.0.messages": []any{"first", "second"},
		"tests.0.suite": "test/t.jl", "tests.0.file": "test/t.jl",
		"tests.0.meta.tags": []any{"fast"}, "tests.0.meta.line": 7.0, "tests.0.meta.flaky": false,
		"tests.0.meta.legs": map[string]any{"a": "passed", "b": "failed"},
		"tests.1.status":    "passed", "tests.1.message": nil, "tests.1.messages": []any{}, "tests.1.meta.flaky": true, "tests.1.meta.legs.rc": "failed",
		"tests.2.status": "errored", "tests.3.status": "errored",
		"tests.4.status": "skipped", "tests.4.pending": "skip=true",
	} {
		if diff := cmp.Diff(want, at(t, summary, path)); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}
