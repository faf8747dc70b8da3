package ingest

import (
	"fmt"
	"testing"
)

// describe is a line for each item: its name, status and attempts, and each message with its place.
func describe(t *testing.T, file File) []string {
	t.Helper()
	if file.Err != nil {
		t.Fatal(file.Err)
	}
	converted := JUnitResult(file.Cases, "Default")
	var lines []string
	for _, item := range converted.Items {
		outcome := item.Profiles[0]
		line := fmt.Sprintf("%s: %s", item.Name, outcome.Status)
		if outcome.Attempts > 1 {
			line += fmt.Sprintf(" after %d, flaky %t", len(outcome.EarlierAttempts), outcome.Flaky)
		}
		for _, message := range outcome.Messages {
			line += fmt.Sprintf(" [%s:%d %s]", message.URI, message.Line, message.Message)
		}
		lines = append(lines, line)
	}
	for _, problem := range converted.DefinitionErrors {
		lines = append(lines, fmt.Sprintf("%s:%d:%d %s", problem.URI, problem.Line, problem.Column, problem.Message))
	}
	return lines
}

func TestJUnitDialects(t *testing.T) {
	retried := func(name, counts, body string) string {
		return fmt.Sprintf(`<testcase name=%q time="1" %s><properties><property name="dd_tags[test.id]" value=%[1]q/></properties>%[3]s</testcase>`, name, counts, body)
	}
	const unexplained = "[:0 Node counts a failure of a test whose subtests passed, and its JUnit file does not say how.]"
	const failure = "<error message=\"Test failed at test/a.jl:7\">Error in testset \"x\" on worker 14:\nTest Failed at D:\\my dir\\test\\a.jl:7\n  Expression: false\n\n" +
		"Captured Logs for test item \"x\" at test/a.jl:5 on worker 14\nsaid\n</error>"
	for producer, c := range map[string]struct {
		xml  string
		want []string
	}{
		"ReTestItems": {`<testsuites tests="9" failures="3"><testsuite name="test\\a.jl" failures="3">` +
			retried("flaky", `tests="1" failures="1"`, failure) + retried("flaky", `tests="1" skipped="0"`, "") +
			retried("stubborn", `tests="1" failures="1"`, failure) + retried("stubborn", `tests="1" failures="1"`, failure) +
			retried("in a subfolder", `tests="1" errors="1"`, "<error>Error During Test at /__w/R/R/lib/Foo/test/a.jl:9</error>") +
			retried("skipped", `tests="1" skipped="1"`, "") + retried("partly broken", `tests="2" skipped="1"`, "") +
			`</testsuite></testsuites>`, []string{
			"flaky: passed after 1, flaky true",
			"stubborn: failed after 1, flaky false [test/a.jl:7 Test Failed at D:\\my dir\\test\\a.jl:7\n  Expression: false]",
			"in a subfolder: errored [lib/Foo/test/a.jl:9 Error During Test at /__w/R/R/lib/Foo/test/a.jl:9]",
			"skipped: skipped", "partly broken: passed",
		}},
		"gotestsum": {`<testsuites><testsuite name="example.com/p">
			<testcase classname="example.com/p" name="TestA"><failure message="Failed">=== RUN   TestA&#xA;    a_test.go:4: no&#xA;--- FAIL: TestA (0.01s)&#xA;</failure></testcase>
			<testcase classname="example.com/p" name="TestB"><skipped message="=== RUN   TestB&#xA;  later&#xA;--- SKIP: TestB (0.00s)&#xA;"/></testcase>
			<testcase classname="example.com/p" name="TestA"/></testsuite>
			<testsuite name="example.com/q" failures="0"><testcase classname="" name="TestMain"><failure message="Failed">[build failed]</failure></testcase></testsuite></testsuites>`, []string{
			"example.com/p / TestA: failed [:0 a_test.go:4: no]", "example.com/p / TestB: skipped [:0 later]",
			"example.com/p / TestA (2): passed", "example.com/q / TestMain: failed [:0 [build failed]]",
		}},
		"Node": {"<testsuites><testcase name='todo' classname='test'><skipped type='todo' message='later'/><failure/></testcase>" +
			"<testsuite name='outer'><testsuite name='inner'><testcase name='a' classname='test'>" +
			"<failure message='\x1b[1mx\x00y'>\x1b[1mx\x00\ny at (node:internal/test:1:2) (/w/a.test.js:3:30)</failure></testcase></testsuite></testsuite>" +
			"<!-- suites 2 --><!-- fail 1 --></testsuites>", []string{
			"todo: skipped [:0 later]",
			"outer / inner / a: failed [file:///w/a.test.js:3 \x1b[1mx␀\ny at (node:internal/test:1:2) (/w/a.test.js:3:30)]",
		}},
		"Node, whose file leaves out that a test with subtests threw": {
			`<testsuites><testsuite name="parent"><testcase name="child" classname="test"/></testsuite><!-- suites 0 --><!-- pass 1 --><!-- fail 1 --></testsuites>`, []string{
				"parent / child: passed", "parent: errored " + unexplained,
			}},
		"Node, with a failing todo beside such a test": {
			`<testsuites><testcase name="todo"><skipped type="todo"/><failure/></testcase><testsuite name="p"><testcase name="a"/></testsuite>
			<testsuite name="q"><testcase name="a"/></testsuite><!-- suites 0 --><!-- pass 3 --><!-- fail 1 --></testsuites>`, []string{
				"todo: skipped", "p / a: passed", "q / a: passed", "a test with subtests: errored " + unexplained, "a test with subtests (2): passed",
			}},
		"Node, with subtests inside a describe": {
			`<testsuites><testsuite name="describe"><testsuite name="bad"><testcase name="a"><failure message="no"/></testcase></testsuite>
			<testsuite name="good"><testcase name="a"/></testsuite></testsuite><!-- suites 1 --><!-- pass 2 --><!-- fail 2 --></testsuites>`, []string{
				"describe / bad / a: failed [:0 no]", "describe / good / a: passed", "describe / bad: failed [:0 A subtest failed.]", "describe / good: passed",
			}},
		"Surefire": {`<testsuite name="a.B" failures="1"><testcase classname="a.B" name="c" time="1,234.5"><flakyFailure message="m"/></testcase>
			<testcase classname="a.B" name="d"><error message="m">trace</error><rerunError/></testcase></testsuite>`, []string{
			"a.B / c: passed after 1, flaky true", "a.B / d: errored after 1, flaky false [:0 m\ntrace]",
		}},
		"juliati": {`<testsuites><testsuite name="test/a.jl"><testcase classname="test/a.jl" name="slow" id="P@01234567/test/a.jl::slow"><error type="timeout" message="timeout"/></testcase></testsuite>
			<testsuite name="Definition errors"><testcase classname="test/b.jl" name="test/b.jl:7:1"><error message="bad">bad keyword</error></testcase></testsuite></testsuites>`, []string{
			"slow: timeout [:0 timeout]", "test/b.jl:7:1 bad keyword",
		}},
		"faults outside any element of a case": {`<testsuite name="s"><error message="set-up"/><testcase name="a" status="failed"/><testcase name="b" status="notrun"/></testsuite>
			<testsuite name="t" errors="2"><testcase name="c"/></testsuite>`, []string{
			"s / a: failed [:0 The test failed, and its JUnit file does not say how.]", "s / b: skipped", "s: errored [:0 set-up]",
			"t / c: passed", "t: errored [:0 The file counts 2 failures here, but lists no test that failed.]",
		}},
	} {
		equal(t, producer, c.want, describe(t, readOne(t, "junit.xml", c.xml)))
	}
}

func TestEachAttemptKeepsItsOwnDuration(t *testing.T) {
	var cases string
	for _, seconds := range []string{"1", "2", "4"} {
		cases += `<testcase name="a" time="` + seconds + `"><properties><property name="dd_tags[test.id]" value="a"/></properties><failure/></testcase>`
	}
	outcome := readOne(t, "junit.xml", "<testsuite>"+cases+"</testsuite>").Cases[0].Outcome
	equal(t, "durations", []float64{1000, 2000, 7000}, []float64{*outcome.EarlierAttempts[0].Duration, *outcome.EarlierAttempts[1].Duration, *outcome.Duration})
}
