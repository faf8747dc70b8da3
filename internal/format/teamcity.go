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

// teamCity writes service messages. Items overlap in time, so each has a flow of its own on each profile.
type teamCity struct {
	stream
	flows   map[task]string
	started int
}

var teamCityEscaper = strings.NewReplacer(
	"|", "||", "'", "|'", "[", "|[", "]", "|]", "\n", "|n", "\r", "|r", "\u2028", "|0x2028", "\u2029", "|0x2029")

func newTeamCity(w io.Writer, run *Run, _ Options) event.Reporter {
	return &teamCity{stream: stream{out: w, collector: run}, flows: map[task]string{}}
}

func (t *teamCity) Report(e event.Event) error { return t.handle(e, t.write) }

func (t *teamCity) write(e event.Event) {
	switch e.Type {
	case event.RunStarted:
		if t.collector.CasesKnown() {
			t.message("testCount", t.run.ID, "count", strconv.Itoa(t.collector.Planned()))
		}
		for _, definition := range t.run.DefinitionErrors {
			t.problem(describeDiagnostic(t.roots, definition))
		}
	case event.Waiting:
		t.printf("##teamcity[progressMessage '%s']\n", teamCityEscaper.Replace("Waiting for "+oneLine(e.Text)))
	case event.Warning:
		t.warn(t.run.ID, describeDiagnostic(t.roots, *e.Warning))
	case event.ItemStarted:
		t.jobFlow(taskOf(e))
	case event.AttemptFailed:
		t.warn(t.jobFlow(taskOf(e)), fmt.Sprintf("Attempt %d will be retried:\n%s", e.Attempt, details(t.roots, e.Failure.Messages)))
	case event.CaseFinished, event.ItemFinished:
		if e.EndsCase() {
			t.finish(taskOf(e), e.Outcome)
		}
	case event.CaseWithdrawn:
		t.warn(t.run.ID, "Withdrawn: "+t.name(taskOf(e))+": "+whyWithdrawn)
		delete(t.flows, taskOf(e))
	case event.RunFinished:
		for _, problem := range runLevelProblems(t.collector.Document().Verdict) {
			if problem.Tolerated {
				t.warn(t.run.ID, problem.String())
			} else {
				t.problem(problem.String())
			}
		}
	}
}

// name starts with the file and a colon, which TeamCity takes for the test's suite.
func (t *teamCity) name(task task) string {
	return place(t.roots, t.items[task.item].URI, 0) + ": " + t.title(task)
}

// jobFlow opens no test for a job that reports cases, since it may turn out not to be one itself.
func (t *teamCity) jobFlow(job task) string {
	if t.items[job.item].ReportsCases {
		return t.run.ID
	}
	return t.start(job)
}

// start opens a task's test unless it is open, and gives its flow.
func (t *teamCity) start(task task) string {
	if _, open := t.flows[task]; !open {
		t.started++
		t.flows[task] = fmt.Sprintf("%s-%d", t.run.ID, t.started)
		t.message("testStarted", t.flows[task], "name", t.name(task))
	}
	return t.flows[task]
}

func (t *teamCity) finish(task task, outcome *result.Outcome) {
	flow, name := t.start(task), t.name(task)
	if output := valueOr(outcome.Output, ""); output != "" {
		t.message("testStdOut", flow, "name", name, "out", output)
	}
	if outcome.Status == result.Skipped {
		t.message("testIgnored", flow, "name", name, "message", skipReason(outcome))
	} else if outcome.Status.Failing() {
		attributes := []string{"name", name, "message", headline(outcome), "details", details(t.roots, outcome.Messages)}
		if outcome.Status == result.Failed && len(outcome.Messages) > 0 {
			if first := outcome.Messages[0]; first.ExpectedOutput != nil && first.ActualOutput != nil {
				attributes = append(attributes, "type", "comparisonFailure", "expected", *first.ExpectedOutput, "actual", *first.ActualOutput)
			}
		}
		t.message("testFailed", flow, attributes...)
	}
	t.message("testFinished", flow, "name", name, "duration", fmt.Sprintf("%.0f", valueOr(outcome.Duration, 0)))
}

func (t *teamCity) warn(flow, text string) {
	t.message("message", flow, "text", text, "status", "WARNING")
}

// problem fails the build. TeamCity takes 4,000 characters of it.
func (t *teamCity) problem(description string) {
	t.message("buildProblem", t.run.ID, "description", plaintext.Shorten(description, 4000))
}

// message takes attributes as a name, then its value.
func (t *teamCity) message(kind, flow string, attributes ...string) {
	t.printf("##teamcity[%s", kind)
	for i := 0; i < len(attributes); i += 2 {
		t.printf(" %s='%s'", attributes[i], teamCityEscaper.Replace(plaintext.Log.Printable(attributes[i+1])))
	}
	t.printf(" flowId='%s']\n", teamCityEscaper.Replace(plaintext.Log.Printable(flow)))
}
