package session

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// runReporting runs the fixture's request.
func (f *fixture) runReporting(reporter event.Reporter) {
	f.Helper()
	if err := f.session.Run(f.Context(), f.request, reporter); err != nil {
		f.Fatal(err)
	}
}

// writeEveryFormat gives the text of each format for the events that send reports, before it closes the reporter.
func writeEveryFormat(t *testing.T, send func(event.Reporter)) (texts map[string]string, passed bool) {
	t.Helper()
	dir := t.TempDir()
	var options output.RunOptions
	for _, f := range format.All {
		options.Report = append(options.Report, f.Name+"="+filepath.Join(dir, f.Name))
	}
	reporter, err := options.Open(output.Console{Stdout: io.Discard, Stderr: io.Discard}, output.Terminal{}, "")
	if err != nil {
		t.Fatal(err)
	}
	send(reporter)
	texts = map[string]string{}
	for _, f := range format.All {
		text, _ := os.ReadFile(filepath.Join(dir, f.Name))
		texts[f.Name] = string(text)
	}
	return texts, reporter.Passed()
}

// matches joins the groups of each match of pattern.
func matches(pattern, text string) string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(strings.Fields(strings.Join(match[1:], " ")), " "))
	}
	return strings.Join(found, ", ")
}

func TestOneJobWithThreeCasesInEveryFormat(t *testing.T) {
	f := newFixture(t, map[string]string{
		"src/P.jl": "module P\nadd(a, b) = a + b\nunused() = 0\nend\n",
		"test/runtests.jl": `using Test, P
@testset "a" begin
    @testset "right" begin @test P.add(1, 1) == 2 end
    @testset "wrong" begin println("adding"); @test P.add(1, 1) == 3 end
    @testset "throws" begin error("no sum") end
end`,
	})
	f.write("Project.toml", f.project("P")+testjulia.TestTarget)
	f.request.Workers.Coverage = true
	texts, passed := writeEveryFormat(t, f.runReporting)
	if passed {
		t.Error("the run passed")
	}

	var results result.Result
	var junit struct {
		Tests int `xml:"tests,attr"`
	}
	if err := json.Unmarshal([]byte(texts["results"]), &results); err != nil || xml.Unmarshal([]byte(texts["junit"]), &junit) != nil || junit.Tests != 3 || len(results.Items) != 3 {
		t.Fatalf("%v\n%s\n%s", err, texts["results"], texts["junit"])
	}
	wrong := results.Items[1]
	if outcome := wrong.Profiles[0]; !strings.HasSuffix(wrong.ID, "test/runtests.jl::runtests.jl / a / wrong") || wrong.Job+" / a / wrong" != wrong.ID || wrong.Line != 4 || *outcome.Output != "adding\n" || *outcome.Messages[0].ExpectedOutput != "3" {
		t.Errorf("the second case is wrong in:\n%s", texts["results"])
	}
	checks := map[string][2]string{
		"human":    {`(?m)^ *(\w+) +[\d.]+m?s  a / (\w+)  test/runtests.jl:(\d)|^FAILED in .*: (.*)`, "passed right 3, FAILED wrong 4, ERRORED throws 5, 1 passed, 1 failed, 1 errored · 3 tests (1 failed, 1 errored)"},
		"jsonl":    {`"type":"(case|item)_finished".*?"status":"(\w+)"`, "case passed, case failed, case errored, item errored"},
		"tap":      {`(?m)^((?:not )?ok \d -) a / (\w+)|^(1\.\.\d)`, "ok 1 - right, not ok 2 - wrong, not ok 3 - throws, 1..3"},
		"teamcity": {`test(Count|Started|Failed|Finished) (?:name='test/runtests.jl: a / (\w+))?`, "Started right, Finished right, Started wrong, Failed wrong, Finished wrong, Started throws, Failed throws, Finished throws"},
		"results":  {`"status": "(\w+)"`, "passed, failed, errored"},
		"json":     {`(?m)^    "(total|passed|failed|errored)": (\d)`, "total 3, passed 1, failed 1, errored 1"},
		"junit":    {`<testcase [^>]*?\bname="a / (\w+)"|<(failure|error) `, "right, wrong, failure, throws, error"},
		"lcov":     {`DA:(\d),(\d)`, "2 2, 3 0"},
		"markdown": {`(?m)^#+ ❌ (?:a / )?(.*)|^\|a / (\w+)\|test/runtests.jl\|(.)`, "2 failed, 1 passed · 3 tests (1 failed, 1 errored), wrong, throws, wrong ❌, throws ❌, right ✅"},
	}
	for name, text := range texts {
		if check, known := checks[name]; !known || matches(check[0], text) != check[1] {
			t.Errorf("%s has %q, want %q:\n%s", name, matches(check[0], text), check[1], text)
		}
	}

	replayed, _ := writeEveryFormat(t, func(reporter event.Reporter) {
		if err := errors.Join(event.ReadLog(strings.NewReader(texts["jsonl"]), reporter.Report), reporter.Close()); err != nil {
			t.Error(err)
		}
	})
	if diff := cmp.Diff(texts, replayed); diff != "" {
		t.Errorf("the log replays differently:\n%s", diff)
	}
}
