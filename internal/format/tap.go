package format

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// tap writes TAP 14: a test point for each definition error, then one for each case and profile as it finishes.
// The plan comes first if the number of cases is known, and last otherwise.
type tap struct {
	stream
	points int
	// pointOf has the number of each case that a job reported, since the job may withdraw it.
	pointOf map[task]int
}

var tapEscaper = strings.NewReplacer(`\`, `\\`, "#", `\#`)

func newTAP(w io.Writer, run *Run, _ Options) event.Reporter {
	return &tap{stream: stream{out: w, collector: run}, pointOf: map[task]int{}}
}

func (t *tap) Report(e event.Event) error { return t.handle(e, t.write) }

func (t *tap) write(e event.Event) {
	switch e.Type {
	case event.RunStarted:
		t.printf("TAP version 14\n")
		// An empty plan means that all is well, which only the verdict can say.
		if planned := t.collector.Planned() + len(t.run.DefinitionErrors); planned > 0 && t.collector.CasesKnown() {
			t.printf("1..%d\n", planned)
		}
		for _, definition := range t.run.DefinitionErrors {
			t.point("not ok", "Definition error ("+diagnosticPlace(t.roots, definition)+")", "")
			t.printf("  ---\n")
			t.field("message", definition.Message)
			t.at(definition.URI, definition.Line)
			t.printf("  ...\n")
		}
	case event.Warning:
		t.comment("warning: " + describeDiagnostic(t.roots, *e.Warning))
	case event.AttemptFailed:
		t.comment("retrying: " + t.title(taskOf(e)))
	case event.CaseFinished, event.ItemFinished:
		if e.EndsCase() {
			t.item(taskOf(e), e.Outcome)
		}
		if e.Type == event.CaseFinished {
			t.pointOf[taskOf(e)] = t.points
		}
	case event.CaseWithdrawn:
		// TAP cannot take a point back, so it keeps its number and its place in the plan.
		t.comment(fmt.Sprintf("withdrawn: %d - %s: %s", t.pointOf[taskOf(e)], t.title(taskOf(e)), whyWithdrawn))
	case event.RunFinished:
		for _, problem := range runLevelProblems(t.collector.Document().Verdict) {
			if !problem.Tolerated {
				t.printf("Bail out! %s\n", tapEscaper.Replace(oneLine(problem.String())))
				return
			}
			t.comment("warning: " + problem.String())
		}
		if t.points == 0 {
			t.printf("1..0 # SKIP no test items were selected\n")
		} else if !t.collector.CasesKnown() {
			t.printf("1..%d\n", t.points)
		}
	}
}

func (t *tap) item(task task, outcome *result.Outcome) {
	description := t.title(task) + " (" + t.itemPlace(task) + ")"
	switch outcome.Status {
	case result.Passed:
		t.point("ok", description, "")
		if outcome.Flaky {
			t.printf("  ---\n  flaky: true\n  attempts: %d\n  ...\n", outcome.Attempts)
		}
		return
	case result.Skipped:
		t.point("ok", description, strings.TrimRight(" # SKIP "+tapEscaper.Replace(skipReason(outcome)), " "))
		return
	}
	t.point("not ok", description, "")
	t.printf("  ---\n")
	t.field("status", string(outcome.Status))
	t.field("message", headline(outcome))
	if len(outcome.Messages) > 0 {
		first := outcome.Messages[0]
		t.at(first.URI, first.Line)
		if first.ExpectedOutput != nil && first.ActualOutput != nil {
			t.field("expected", *first.ExpectedOutput)
			t.field("actual", *first.ActualOutput)
		}
		t.field("details", details(t.roots, outcome.Messages))
	}
	if output := valueOr(outcome.Output, ""); output != "" {
		t.field("output", output)
	}
	if outcome.Duration != nil {
		t.printf("  duration_ms: %.3f\n", *outcome.Duration)
	}
	t.printf("  ...\n")
}

func (t *tap) point(result, description, directive string) {
	t.points++
	t.printf("%s %d - %s%s\n", result, t.points, tapEscaper.Replace(description), directive)
}

// field quotes its value, since no line of it may look like the end of the YAML block.
// Every escape that Go writes for plain text is YAML's too.
func (t *tap) field(key, value string) {
	t.printf("  %s: %s\n", key, strconv.Quote(plaintext.Log.Printable(value)))
}

func (t *tap) at(uri string, line int) {
	if uri != "" {
		t.printf("  at:\n    file: %s\n    line: %d\n", strconv.Quote(place(t.roots, uri, 0)), line)
	}
}

func (t *tap) comment(text string) {
	for line := range strings.Lines(plaintext.Log.Printable(text)) {
		t.printf("# %s\n", strings.TrimRight(oneLine(line), " "))
	}
}
