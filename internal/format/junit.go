package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// junitSuite is a source file, the definition errors, or the run's own problems.
type junitSuite struct {
	name  string
	cases []junitCase
}

type junitCase struct {
	name, id string
	line     int
	outcome  *result.Outcome
	kind     result.Kind
	// script is the path of a test set's script.
	script string
}

// junitCounts are the attributes that testsuites and testsuite share.
type junitCounts struct {
	tests, failures, errors, skipped int
	milliseconds                     float64
	assertions                       result.TestTotal
}

func (c *junitCounts) add(cases []junitCase) {
	for _, testCase := range cases {
		c.tests++
		// A case without a profile stands for a problem, and has no tests to count.
		if testCase.outcome.ProfileName != "" {
			c.assertions.Include(testCase.outcome.Tests())
		}
		c.milliseconds += valueOr(testCase.outcome.Duration, 0)
		switch testCase.outcome.Status {
		case result.Passed:
		case result.Failed:
			c.failures++
		case result.Skipped:
			c.skipped++
		default:
			c.errors++
		}
	}
}

func (c junitCounts) String() string {
	return fmt.Sprintf(`tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`, c.tests, c.failures, c.errors, c.skipped, c.milliseconds/1000) +
		assertionsAttribute(c.assertions.Exact())
}

func assertionsAttribute(counts *result.TestCounts) string {
	if counts == nil {
		return ""
	}
	return fmt.Sprintf(` assertions="%d"`, counts.Total())
}

func writeJUnit(w io.Writer, document *Document, options Options) error {
	roots := document.Result.Roots()
	suites := junitSuites(document, roots)
	write := func(w io.Writer, limits junitLimits) error {
		return (&junitWriter{out: bufio.NewWriter(w), roots: roots, limits: limits, marked: options.Marked}).write(suites)
	}
	return write(w, limitsThatFit(write))
}

func junitSuites(document *Document, roots *result.Roots) []junitSuite {
	var suites []junitSuite
	index := map[string]int{}
	add := func(suite string, testCase junitCase) {
		if _, ok := index[suite]; !ok {
			index[suite], suites = len(suites), append(suites, junitSuite{name: suite})
		}
		suites[index[suite]].cases = append(suites[index[suite]].cases, testCase)
	}
	errored := func(message result.Message) *result.Outcome {
		return &result.Outcome{Status: result.Errored, Messages: []result.Message{message}}
	}
	for _, d := range document.Result.DefinitionErrors {
		name := cmp.Or(diagnosticPlace(roots, d), "Definition error")
		add(result.DefinitionErrorsSuite, junitCase{name: name, outcome: errored(result.Message{Message: d.Message})})
	}
	for _, item := range document.Result.Items {
		file, _ := roots.Relative(item.URI)
		script, _ := roots.Relative(item.JobURI)
		for i := range item.Profiles {
			add(file, junitCase{name: item.Name, id: item.ID, line: item.Line, outcome: &item.Profiles[i], kind: item.Kind, script: script})
		}
	}
	for _, problem := range document.failingProblems() {
		if problem.Kind == result.LowCoverage {
			add(result.CoverageSuite, junitCase{name: problem.Subject, outcome: errored(result.Message{Message: problem.Message})})
			continue
		}
		// A problem of a leg or a file needs a case. That there are no tests at all shows by itself, and lint is not a test.
		if (problem.Kind != result.NoItems || problem.Subject != "") && problem.Kind != result.NoResults && problem.Kind != result.LintErrors {
			add(result.IncompleteSuite, junitCase{name: cmp.Or(problem.Subject, "jlci"), outcome: errored(result.Message{Message: problem.Message})})
		}
	}
	return suites
}

type junitWriter struct {
	out    *bufio.Writer
	roots  *result.Roots
	limits junitLimits
	marked bool
}

var (
	xmlTextEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	xmlAttributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\n", "&#10;", "\t", "&#9;")
)

func xmlAttribute(text string) string {
	return xmlAttributeEscaper.Replace(plaintext.Log.Printable(text))
}

func xmlText(text string, limit int) string {
	return xmlTextEscaper.Replace(plaintext.Log.Printable(keepEnds(text, limit)))
}

func (j *junitWriter) write(suites []junitSuite) error {
	var total junitCounts
	for _, suite := range suites {
		total.add(suite.cases)
	}
	fmt.Fprintln(j.out, `<?xml version="1.0" encoding="UTF-8"?>`)
	if j.marked {
		fmt.Fprintln(j.out, result.JUnitMark)
	}
	fmt.Fprintf(j.out, "<testsuites %v>\n", total)
	for _, suite := range suites {
		var counts junitCounts
		counts.add(suite.cases)
		name := xmlAttribute(suite.name)
		fmt.Fprintf(j.out, "  <testsuite name=\"%s\" %v>\n", name, counts)
		for _, testCase := range suite.cases {
			if err := j.testCase(name, testCase); err != nil {
				return err
			}
		}
		j.out.WriteString("  </testsuite>\n")
	}
	j.out.WriteString("</testsuites>\n")
	return j.out.Flush()
}

func (j *junitWriter) testCase(escapedClass string, c junitCase) error {
	outcome := c.outcome
	fmt.Fprintf(j.out, `    <testcase classname="%s" name="%s"`, escapedClass, xmlAttribute(c.name))
	if c.id != "" {
		fmt.Fprintf(j.out, ` id="%s"`, xmlAttribute(c.id))
	}
	if c.line > 0 {
		fmt.Fprintf(j.out, ` file="%s" line="%d"`, escapedClass, c.line)
	}
	fmt.Fprintf(j.out, " time=\"%.3f\"%s>\n", valueOr(outcome.Duration, 0)/1000, assertionsAttribute(outcome.Tests()))
	if outcome.ProfileName != "" {
		j.properties(c)
	}
	outputLimit := j.limits.otherOutput
	if outcome.Status == result.Skipped {
		fmt.Fprintf(j.out, "      <skipped message=\"%s\"/>\n", xmlAttribute(keepEnds(skipReason(outcome), j.limits.messages)))
	} else if outcome.Status.Failing() {
		outputLimit = j.limits.failedOutput
		element := "error"
		if outcome.Status == result.Failed {
			element = "failure"
		}
		fmt.Fprintf(j.out, "      <%s type=\"%s\" message=\"%s\">%s</%[1]s>\n", element, xmlAttribute(string(outcome.Status)),
			xmlAttribute(headline(outcome)), xmlText(details(j.roots, outcome.Messages), j.limits.messages))
	}
	if output := valueOr(outcome.Output, ""); output != "" && outputLimit > 0 {
		fmt.Fprintf(j.out, "      <system-out>%s</system-out>\n", xmlText(output, outputLimit))
	}
	_, err := j.out.WriteString("    </testcase>\n")
	return err
}

func (j *junitWriter) properties(c junitCase) {
	outcome := c.outcome
	property := func(name, value string) {
		fmt.Fprintf(j.out, "        <property name=\"%s\" value=\"%s\"/>\n", name, xmlAttribute(value))
	}
	milliseconds := func(name string, value *float64) {
		if value != nil {
			property(name, strconv.FormatFloat(*value, 'f', -1, 64))
		}
	}
	count := func(name string, value *int64) {
		if value != nil {
			property(name, strconv.FormatInt(*value, 10))
		}
	}
	j.out.WriteString("      <properties>\n")
	property("profile", outcome.ProfileName)
	if c.kind != "" {
		property("kind", string(c.kind))
	}
	// Only a failure is to be reproduced, and a script may have thousands of sets.
	if c.script != "" && outcome.Status.Failing() {
		property("script", c.script)
	}
	if tests := outcome.Tests(); tests != nil {
		unlessZero := func(name string, value int64) {
			if value > 0 {
				count(name, &value)
			}
		}
		unlessZero("assertions_failed", tests.Failed)
		unlessZero("assertions_errored", tests.Errored)
		unlessZero("assertions_broken", tests.Broken)
	}
	if outcome.Attempts > 1 {
		property("attempts", strconv.Itoa(outcome.Attempts))
	}
	if outcome.Flaky {
		property("flaky", "true")
	}
	if perf := outcome.Perf; perf != nil && !j.limits.omitPerf {
		milliseconds("elapsed", perf.Elapsed)
		count("bytes", perf.Bytes)
		count("allocs", perf.Allocs)
		milliseconds("gctime", perf.GCTime)
		milliseconds("compile_time", perf.CompileTime)
		milliseconds("recompile_time", perf.RecompileTime)
	}
	j.out.WriteString("      </properties>\n")
}
