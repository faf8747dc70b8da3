package format

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// assertionHead is the first line of what Test prints for an assertion.
var assertionHead = regexp.MustCompile(`^(Test Failed|Log Test Failed|Error During Test) at [^\n]*`)

var lineBreaks = strings.NewReplacer("\n", " ", "\t", " ", "\u2028", " ", "\u2029", " ")

// oneLine is plain text with spaces for its line breaks.
func oneLine(text string) string {
	return lineBreaks.Replace(plaintext.Log.Printable(text))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(plaintext.Log.Printable(text)), "\n")
	return line
}

func decimal(n int64) string {
	return strconv.FormatInt(n, 10)
}

func valueOr[T any](pointer *T, otherwise T) T {
	if pointer == nil {
		return otherwise
	}
	return *pointer
}

// place is path:line from the repository root, less the parts that are unknown.
func place(roots *result.Roots, uri string, line int) string {
	path, _ := roots.Relative(uri)
	if path == "" || line <= 0 {
		return oneLine(path)
	}
	return oneLine(path) + ":" + strconv.Itoa(line)
}

func diagnosticPlace(roots *result.Roots, d result.Diagnostic) string {
	at := place(roots, d.URI, d.Line)
	if at == "" || d.Line <= 0 || d.Column <= 0 {
		return at
	}
	return fmt.Sprintf("%s:%d", at, d.Column)
}

func describeDiagnostic(roots *result.Roots, d result.Diagnostic) string {
	if at := diagnosticPlace(roots, d); at != "" {
		return at + ": " + plaintext.Log.Printable(d.Message)
	}
	return plaintext.Log.Printable(d.Message)
}

// skipReason is the one line that says why an item was skipped, or "".
func skipReason(outcome *result.Outcome) string {
	if len(outcome.Messages) == 0 {
		return ""
	}
	return oneLine(outcome.Messages[0].Message)
}

// headline is a failure in one line. Julia's first line for an assertion only gives its place.
func headline(outcome *result.Outcome) string {
	if len(outcome.Messages) == 0 {
		return oneLine(string(outcome.Status))
	}
	message := outcome.Messages[0]
	if outcome.Status != result.Failed {
		// What ended the item comes after any assertions that failed before it.
		message = outcome.Messages[len(outcome.Messages)-1]
	}
	line := firstLine(message.Message)
	if match := assertionHead.FindStringSubmatch(line); match != nil {
		if _, expression, ok := strings.Cut(message.Message, "Expression: "); ok {
			line = match[1] + ": " + firstLine(expression)
		}
	}
	return plaintext.Shorten(line, 300)
}

// details is every message in full, as plain text for a format that has one field for them.
func details(roots *result.Roots, messages []result.Message) string {
	var text strings.Builder
	for i, message := range messages {
		if i > 0 {
			text.WriteString("\n\n")
		}
		text.WriteString(strings.TrimRight(plaintext.Log.Printable(message.Message), "\n"))
		field := func(label string, value *string) {
			if value != nil && *value != "" {
				fmt.Fprintf(&text, "\n  %s %s", label, plaintext.Log.Printable(*value))
			}
		}
		at := place(roots, message.URI, message.Line)
		field("Expected:", message.ExpectedOutput)
		field("Actual:", message.ActualOutput)
		field("Test set:", message.TestSet)
		field("at", &at)
		for _, frame := range message.StackFrames {
			fmt.Fprintf(&text, "\n  [%s] %s", oneLine(frame.Label), place(roots, frame.URI, frame.Line))
		}
	}
	return text.String()
}

// runLevelProblems are the verdict's problems that no item or definition error shows.
// A format that left them out would look green when the run is not.
func runLevelProblems(verdict result.Verdict) []result.Problem {
	var problems []result.Problem
	for _, problem := range verdict.Problems {
		if problem.Kind != result.FailingItems && problem.Kind != result.DefinitionErrors {
			problems = append(problems, problem)
		}
	}
	return problems
}
