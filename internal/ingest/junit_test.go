package ingest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/report"
)

// describe is a line for each item: its name, status and attempts, and each message with its place.
func describe(t *testing.T, file report.File) []string {
	t.Helper()
	if file.Result == nil {
		t.Fatalf("no result: %+v", file)
	}
	var lines []string
	for _, item := range file.Result.Items {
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
	for _, problem := range file.Result.DefinitionErrors {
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
	outcome := readOne(t, "junit.xml", "<testsuite>"+cases+"</testsuite>").Result.Items[0].Profiles[0]
	equal(t, "durations", []float64{1000, 2000, 7000}, []float64{*outcome.EarlierAttempts[0].Duration, *outcome.EarlierAttempts[1].Duration, *outcome.Duration})
}

func TestCasesThatShareANameAreCountedApart(t *testing.T) {
	file := readOne(t, "junit.xml", `<testsuites>
		<testcase name="a" file="/w/x.js"/><testcase name="a" file="/w/y.js"/><testcase name="a" file="/w/lib/y.js"/>
		<testsuite name="test/a.jl"><testsuite name="set"><testcase name="b"/><testcase name="b"/></testsuite></testsuite></testsuites>`)
	equal(t, "items", 5, report.Build(report.Input{Files: []report.File{file}}).Verdict.Counts.Items)
}

func TestJUnitBelongsToItsLegOrItsFolder(t *testing.T) {
	const foreign = `<testsuite><testcase name="a"/></testsuite>`
	files := readIn(t, folderOf(t, map[string]string{
		"beside/leg.json": resultsSample, "beside/junit.xml": foreign, "alone/deep/junit.xml": foreign, "1.10-x64-macos/junit.xml": foreign,
		"own/junit.xml": `<testsuite><testcase name="a"><properties><property name="profile" value="Mine"/></properties></testcase></testsuite>`,
	}), Request{Expected: []report.ExpectedProfile{{Name: "Julia 1.10~x64:macos"}}})
	for path, want := range map[string]string{
		"beside/junit.xml": "Linux", "alone/deep/junit.xml": "alone/deep", "1.10-x64-macos/junit.xml": "Julia 1.10~x64:macos", "own/junit.xml": "Mine",
	} {
		equal(t, path, want, files[path].Result.Items[0].Profiles[0].ProfileName)
	}
}

func TestOnlyWhatRepeatsAResultsFileIsSetAside(t *testing.T) {
	onProfile := func(name string) string {
		return strings.Replace(junitSample, "<failure", `<properties><property name="profile" value="`+name+`"/></properties><failure`, 1)
	}
	green := strings.Replace(resultsSample, `"failed"`, `"passed"`, 1)
	const cutOff = `<testsuite name="Incomplete results"><testcase name="Linux"><error/></testcase></testsuite>`
	for _, c := range []struct {
		what, results, path, content string
		repeats                      bool
	}{
		{"JUnit beside its results", resultsSample, "leg/junit.xml", junitSample, true},
		{"JUnit that names the profile", resultsSample, "junit/a.xml", onProfile("Linux"), true},
		{"JUnit of another folder", resultsSample, "other/junit.xml", junitSample, false},
		{"JUnit of another profile", resultsSample, "leg/junit.xml", onProfile("Windows"), false},
		{"JUnit that is worse", green, "leg/junit.xml", junitSample, false},
		{"JUnit with one more case", resultsSample, "leg/junit.xml", junitSample + `<testsuite><testcase name="b"/></testsuite>`, false},
		{"JUnit of a run that was cut off", strings.Replace(resultsSample, "true", "false", 1), "leg/junit.xml", junitSample + cutOff, true},
		{"JUnit that alone says so", resultsSample, "leg/junit.xml", junitSample + cutOff, false},
		{"JUnit that alone has a definition error", resultsSample, "leg/junit.xml", strings.Replace(cutOff, "Incomplete results", "Definition errors", 1), false},
		{"LCOV of the same hits", resultsSample, "leg/lcov.info", lcovSample, true},
		{"LCOV of other hits", resultsSample, "leg/lcov.info", strings.Replace(lcovSample, "3,0", "3,1", 1), false},
		{"LCOV of another file", resultsSample, "leg/lcov.info", strings.Replace(lcovSample, "src/", "ext/", 1), false},
		{"empty LCOV", resultsSample, "leg/lcov.info", "", false},
	} {
		file := readIn(t, folderOf(t, map[string]string{"leg/results.json": c.results, c.path: c.content}), Request{})[c.path]
		if setAside := file.Result == nil && file.Err == nil; setAside != c.repeats || (file.Remark == "repeats leg/results.json") != c.repeats {
			t.Errorf("%s: %+v", c.what, file)
		}
	}
}

func TestLCOVOfSeveralLegsIsNotAddedToTheirResults(t *testing.T) {
	other, sum := strings.ReplaceAll(resultsSample, "Linux", "Windows"), strings.Replace(lcovSample, "2,3", "2,6", 1)
	for path, files := range map[string]map[string]string{
		"out/lcov.info": {"a/r.json": resultsSample, "b/r.json": other},
		"a/lcov.info":   {"a/1.json": resultsSample, "a/2.json": other, "b/r.json": strings.ReplaceAll(resultsSample, "Linux", "macOS")},
	} {
		files[path] = sum
		equal(t, path, "repeats the sum of the results files", readIn(t, folderOf(t, files), Request{})[path].Remark)
	}
}
