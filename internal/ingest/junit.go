package ingest

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// Case is a <testcase>, together with its earlier attempts where those were cases of their own.
type Case struct {
	Name, URI, ID string
	line          int
	// isItem is set if ID is that of a test item.
	isItem bool
	// kind, job and jobURI are set only where jlci wrote them.
	kind        result.Kind
	job, jobURI string
	// Outcome has a profile name only if the file gave one.
	Outcome result.Outcome
	// duration is that of the last attempt alone.
	duration *float64
	// retryKey is the same for the attempts of one test, where a tool writes a case for each.
	retryKey string
	// Suite is the outermost one around it.
	Suite string
}

func (c Case) failing() bool {
	return c.Outcome.Status.Failing()
}

// withStatus is c with a status, and a message unless that is empty.
func (c Case) withStatus(status result.Status, message string) Case {
	if c.Outcome.Status = status; message != "" {
		c.Outcome.Messages = []result.Message{{Message: message}}
	}
	return c
}

type junitReader struct {
	cases []Case
	// failureElements counts the failure elements so far, also those that did not make a case fail.
	failureElements int
	// parents are the suites of the current root, innermost first.
	parents []parent
}

func parseJUnit(text []byte) ([]Case, error) {
	document, err := parseXML(text, "testsuites", "testsuite")
	if err != nil {
		return nil, err
	}
	var reader junitReader
	for _, root := range document.children {
		first := len(reader.cases)
		reader.parents = nil
		reader.readSuite(root, nil, "")
		reader.cases = append(reader.cases, nodeParentCases(root, reader.cases[first:], reader.parents)...)
	}
	return reader.cases, nil
}

// readSuite reads the cases of a suite. A suite that counts failures and lists none gets a failing case of its own.
func (r *junitReader) readSuite(suite *element, suites []string, file string) {
	name := suite.attribute("name")
	if suite.name == "testsuite" && name != "" {
		suites = append(slices.Clip(suites), name)
	}
	file = cmp.Or(suite.attribute("file"), suite.attribute("filepath"), sourceFile(name), file)
	first, failureElements := len(r.cases), r.failureElements
	r.readChildren(suite, suites, file)
	own := Case{Name: cmp.Or(strings.Join(suites, " / "), name, "test suite"), URI: sourceURI(file)}
	own.Outcome = result.Outcome{Status: result.Errored, Attempts: 1, Duration: milliseconds(suite)}
	declared := suite.number("failures") + suite.number("errors")
	switch direct := suite.named("failure", "error"); {
	case len(direct) > 0:
		r.failureElements += len(direct)
		own.Outcome.Messages, own.Outcome.Output = readFailures(direct, file)
	case declared > 0 && r.failureElements == failureElements:
		r.failureElements++
		own.Outcome.Messages = []result.Message{{Message: fmt.Sprintf("The file counts %s here, but lists no test that failed.", result.Plural(declared, "failure"))}}
		own.Outcome.Output = output(suite)
	default:
		if suite.name == "testsuite" {
			r.parents = append(r.parents, parent{own, slices.ContainsFunc(r.cases[first:], Case.failing)})
		}
		return
	}
	r.cases = append(r.cases, own)
}

// readChildren reads the cases and suites within e, whatever elements they are wrapped in.
func (r *junitReader) readChildren(e *element, suites []string, file string) {
	for _, child := range e.children {
		switch {
		case child.name == "testcase":
			r.readCase(child, suites, file)
		case child.name == "testsuite" || child.name == "testsuites" || wrapsFailure(child):
			r.readSuite(child, suites, file)
		default:
			r.readChildren(child, suites, file)
		}
	}
}

// textElement matches the elements for messages and output, in which any markup is the user's.
var textElement = regexp.MustCompile(`(?i)(failure|error|skipped|system-out|system-err)$`)

// wrapsFailure reports whether e is some tool's own element, such as a step, with a failure in it.
func wrapsFailure(e *element) bool {
	return len(e.named("failure", "error")) > 0 && !textElement.MatchString(e.name)
}

func (r *junitReader) readCase(e *element, suites []string, file string) {
	properties := map[string]string{}
	for _, list := range e.named("properties") {
		for _, property := range list.children {
			properties[property.attribute("name")] = cmp.Or(property.attribute("value"), property.content())
		}
	}
	class := e.attribute("classname")
	file = cmp.Or(e.attribute("file"), sourceFile(class), file)
	c := Case{Name: e.attribute("name"), line: e.number("line"), retryKey: properties["dd_tags[test.id]"]}
	if c.retryKey != "" { // ReTestItems writes attributes as Julia string literals.
		unquote := strings.NewReplacer(`\\`, `\`, `\$`, "$", `\n`, "\n", `\t`, "\t")
		c.Name, file = unquote.Replace(c.Name), unquote.Replace(file)
	}
	c.URI = sourceURI(file)
	if len(suites) > 0 {
		c.Suite = suites[0]
	}
	c.identify(e.attribute("id"), class, suites, properties["profile"] != "" && c.Suite == class)
	c.Outcome = outcomeOf(e, c.URI)
	c.Outcome.ProfileName, c.duration = properties["profile"], c.Outcome.Duration
	c.Outcome.Flaky = c.Outcome.Flaky || c.Outcome.Status == result.Passed && properties["flaky"] == "true"
	c.readOwnProperties(e, properties)
	if c.failing() || c.Outcome.Flaky || len(e.named("failure", "error")) > 0 {
		r.failureElements++
	}
	if last := len(r.cases) - 1; last >= 0 && c.isRetryOf(r.cases[last]) {
		c.addEarlierAttempt(r.cases[last])
		r.cases = r.cases[:last]
	}
	r.cases = append(r.cases, c)
	// A case may have cases within it, like a suite.
	r.readChildren(e, append(slices.Clip(suites), e.attribute("name")), file)
}

// identify sets the case's ID. A test item, and any case that jlci wrote, is identified as in results JSON: by its id, or by
// its file and name. Another tool's test needs its file, class and suites too, since its name is unique only within them.
func (c *Case) identify(id, class string, suites []string, byJlci bool) {
	if strings.Contains(id, ".jl::") || byJlci && strings.Contains(id, "::") {
		c.ID, c.isItem = id, true
		return
	}
	context := slices.DeleteFunc(slices.Clone(suites), func(suite string) bool { return sourceFile(suite) != "" })
	if strings.HasSuffix(c.URI, ".jl") && len(context) == 0 && (class == "" || sourceFile(class) != "") {
		return
	}
	c.ID = strings.Join(slices.Concat(suites, []string{class, c.Name}), "::")
	if c.URI != "" { // The rest of the path may differ between legs.
		c.ID += " in " + path.Base(c.URI)
	}
	switch {
	case class == c.Name:
		context = nil
	case class != "" && class != "test" && sourceFile(class) == "": // Node calls every class "test".
		context = []string{class}
	}
	c.Name = strings.Join(append(context, c.Name), " / ")
}

// isRetryOf is true only where the file says so. Two cases that merely share a name may be two tests,
// and the second's passing must not hide the first's failure.
func (c *Case) isRetryOf(previous Case) bool {
	return c.retryKey != "" && c.retryKey == previous.retryKey && c.Name == previous.Name && c.URI == previous.URI && previous.failing()
}

func (c *Case) addEarlierAttempt(previous Case) {
	earlier := previous.Outcome
	if earlier.Duration != nil && c.Outcome.Duration != nil {
		total := *c.Outcome.Duration + *earlier.Duration
		c.Outcome.Duration = &total
	}
	last := result.Attempt{Status: earlier.Status, Duration: previous.duration, Messages: earlier.Messages, Output: earlier.Output}
	c.Outcome.EarlierAttempts = append(earlier.EarlierAttempts, last) //nolint:gocritic // earlier is discarded
	c.Outcome.Attempts += earlier.Attempts
	c.Outcome.Flaky = c.Outcome.Status == result.Passed
}

func outcomeOf(e *element, uri string) result.Outcome {
	outcome := result.Outcome{Status: statusOf(e), Duration: milliseconds(e), Attempts: 1}
	switch {
	case outcome.Status.Failing():
		outcome.Messages, outcome.Output = readFailures(e.named("failure", "error"), uri)
	case outcome.Status == result.Skipped:
		outcome.Attempts = 0
		for _, skipped := range e.named("skipped") {
			if reason := failureText(skipped); reason != "" {
				outcome.Messages = []result.Message{{Message: reason}}
			}
		}
	}
	outcome.Output = cmp.Or(output(e), outcome.Output)
	// Surefire and nextest keep a case's other attempts inside it.
	for _, retry := range e.named("flakyFailure", "flakyError", "rerunFailure", "rerunError") {
		attempt := result.Attempt{Status: result.Errored, Duration: milliseconds(retry), Output: output(retry)}
		if strings.HasSuffix(retry.name, "Failure") {
			attempt.Status = result.Failed
		}
		attempt.Messages, _ = readFailures([]*element{retry}, uri)
		outcome.EarlierAttempts = append(outcome.EarlierAttempts, attempt)
		outcome.Attempts++
		outcome.Flaky = outcome.Status == result.Passed
	}
	return outcome
}

func statusOf(e *element) result.Status {
	skips, errors := e.named("skipped"), e.named("error")
	status := strings.ToLower(e.attribute("status"))
	switch {
	case len(skips) > 0 && skips[0].attribute("type") == "todo": // Node's, which is expected to fail
		return result.Skipped
	case len(errors) > 0 && (errors[0].attribute("type") == string(result.Timeout) || errors[0].attribute("type") == string(result.Crash)):
		return result.Status(errors[0].attribute("type"))
	// ReTestItems writes <error> for failures too, and counts the two kinds on the case.
	case len(errors) > 0 && e.number("failures") == 0, e.number("errors") > 0, status == "error", status == "errored":
		return result.Errored
	case len(e.named("failure")) > 0, e.number("failures") > 0, status == "fail", status == "failed", status == "failure":
		return result.Failed
	case len(skips) > 0, e.number("skipped") >= max(e.number("tests"), 1), status == "skipped", status == "notrun", status == "disabled":
		return result.Skipped
	}
	return result.Passed
}

func milliseconds(e *element) *float64 {
	text := strings.TrimSpace(e.attribute("time"))
	if strings.Contains(text, ".") {
		text = strings.ReplaceAll(text, ",", "") // 1,234.5
	}
	seconds, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !(seconds >= 0 && seconds < math.MaxInt32) {
		return nil
	}
	duration := math.Round(seconds*1e6) / 1e3
	return &duration
}

func output(e *element) *string {
	var streams []string
	for _, stream := range e.named("system-out", "system-err") {
		streams = append(streams, stream.content())
	}
	return optional(strings.Join(streams, "\n"))
}

func optional(text string) *string {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return &text
}
