package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// runReport runs jlci report on files. In args, DIR stands for their folder.
func runReport(t *testing.T, files map[string]string, args ...string) (code int, output, dir string) {
	t.Helper()
	dir = t.TempDir()
	testjulia.WriteFiles(t, dir, files)
	command := []string{"report"}
	for _, arg := range args {
		command = append(command, strings.ReplaceAll(arg, "DIR", dir))
	}
	var printed bytes.Buffer
	code = Main(t.Context(), commandtest.Host(&printed, &printed), command)
	return code, printed.String(), dir
}

func TestReportVerdicts(t *testing.T) {
	type files = map[string]string
	green, red := commandtest.LegResults(t, "Default", result.Passed), commandtest.LegResults(t, "Default", result.Failed)
	cut := commandtest.LegResults(t, "beta", result.Passed)[:100]
	attempt2 := func(r *result.Result) { r.Legs[0].RunAttempt = 2 }
	empty := commandtest.LegResults(t, "Default", result.Passed, func(r *result.Result) { r.Items = []result.Item{} })
	shard := func(index int, digest string) string {
		return commandtest.LegResults(t, "Default", result.Passed, func(r *result.Result) {
			r.Items[0].ID += strings.Repeat("+", index)
			r.Legs[0].Shard = &result.Shard{Index: index, Count: 2, SelectionDigest: digest, Selected: 2}
		})
	}
	const lint = `{"version": "2.1.0", "runs": [{"results": [{"level": "error", "message": {"text": "unused binding"}}]}]}`
	for _, c := range []struct {
		name  string
		files files
		args  []string
		code  int
		says  []string
	}{
		{"green", files{"a.json": green, "notes.txt": ""}, nil, 0, []string{"notes.txt"}},
		{"one good, one cut short, one absent", files{"a.json": green, "beta.json": cut},
			[]string{"DIR", "--expected-profiles", `[{"name": "Default"}, {"name": "beta"}, {"name": "gamma"}]`}, 1, []string{"beta.json", "cut short", "gamma"}},
		{"cut short beside a good one", files{"a.json": green, "b.json": cut}, nil, 1, []string{"b.json", "cut short"}},
		{"empty beside a good one", files{"a.json": green, "b.XML": ""}, nil, 1, []string{"b.XML", "it is empty"}},
		{"cut short, and tolerated", files{"a.json": green, "b.json": cut}, []string{"DIR", "--no-fail-on-missing-results"}, 0, []string{"b.json"}},
		{"cut short on a leg that may fail", files{"a.json": green, "beta.json": cut},
			[]string{"DIR", "--expected-profiles", `[{"name": "Default"}, {"name": "beta", "allowFailure": true}]`}, 0, []string{"beta.json"}},
		{"a path that does not exist", files{"a.json": green}, []string{"DIR", "DIR/typo"}, 1, []string{"typo", "no such file"}},
		{"two Default, red first", files{"a.json": red, "b.json": green}, []string{"DIR/a.json", "DIR/b.json"}, 1, []string{"adds"}},
		{"two Default, red last", files{"a.json": green, "b.json": red}, []string{"DIR/a.json", "DIR/b.json"}, 1, []string{"adds"}},
		{"red, and tolerated", files{"a.json": red}, []string{"DIR", "--no-fail-on-test-failures"}, 0, []string{"adds"}},
		{"red in the folder that may fail", files{"a.json": green, "rc/b.json": commandtest.LegResults(t, "rc", result.Failed)},
			[]string{"DIR", "--allowed-failure-results-path", "DIR/rc"}, 0, []string{"adds"}},
		{"an unknown status", files{"a.json": commandtest.LegResults(t, "Default", "pending")}, nil, 1, nil},
		{"A from attempt 2, B only from attempt 1",
			files{"a1.json": commandtest.LegResults(t, "A", result.Failed), "a2.json": commandtest.LegResults(t, "A", result.Passed, attempt2), "b1.json": commandtest.LegResults(t, "B", result.Passed)},
			[]string{"DIR", "--expected-profiles", `[{"name": "A"}, {"name": "B"}]`}, 0, []string{"replaced by attempt 2"}},
		{"B red in attempt 1", files{"a2.json": commandtest.LegResults(t, "A", result.Passed, attempt2), "b1.json": commandtest.LegResults(t, "B", result.Failed)}, nil, 1, nil},
		{"two shards", files{"1.json": shard(1, "x"), "2.json": shard(2, "x")}, nil, 0, nil},
		{"shards split differently", files{"1.json": shard(1, "x"), "2.json": shard(2, "y")}, nil, 1, []string{"split"}},
		{"no files", nil, nil, 1, nil},
		{"no items", files{"a.json": empty}, nil, 1, nil},
		{"no items, allowed", files{"a.json": empty}, []string{"DIR", "--allow-empty"}, 0, nil},
		{"no legs by choice", nil, []string{"DIR", "--expected-profiles", "[]"}, 0, nil},
		{"a lint error", files{"r/a.json": green, "l/a.sarif": lint}, []string{"DIR/r", "--lint-results-path", "DIR/l"}, 1, []string{"unused binding"}},
		{"a lint error, tolerated", files{"a.json": green, "a.sarif": lint}, []string{"DIR", "--no-fail-on-lint-errors"}, 0, []string{"unused binding"}},
		{"a red baseline among the results", files{"a.json": green, "old/a.json": red}, []string{"DIR", "--baseline", "DIR/old"}, 0, nil},
		{"a damaged baseline", files{"a.json": green, "old.json": cut}, []string{"DIR/a.json", "--baseline", "DIR/old.json"}, 0, []string{"No baseline", "cut short"}},
		{"the cause beside a machine format", files{"b.json": cut}, []string{"DIR", "--format", "junit"}, 1, []string{"b.json", "cut short"}},
		{"bad expected profiles", nil, []string{"DIR", "--expected-profiles", `["a"]`}, 2, []string{"--expected-profiles", "expected a JSON array"}},
		{"an unwritable report", files{"a.json": green}, []string{"DIR", "--junit-xml", "DIR/a.json/junit.xml"}, 2, []string{"junit.xml"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.args == nil {
				c.args = []string{"DIR"}
			}
			code, output, _ := runReport(t, c.files, c.args...)
			if code != c.code {
				t.Errorf("exit code %d, want %d:\n%s", code, c.code, output)
			}
			commandtest.WantMentions(t, output, c.says...)
		})
	}
}

func TestReportReadsItsOwnFilesBackOnce(t *testing.T) {
	hits := int64(2)
	leg := commandtest.LegResults(t, "Default", result.Timeout, func(r *result.Result) {
		r.Coverage = []result.FileCoverage{{URI: "file:///checkout/src/a.jl", Coverage: []*int64{nil, &hits}}}
		r.Items[0].Name = "a\x1b[31m \x00<é>"
		r.Items[0].ID += r.Items[0].Name
		r.DefinitionErrors = []result.Diagnostic{{Message: "bad\nkeyword", URI: "file:///checkout/test/b.jl", Line: 7, Column: 1}}
	})
	written := func(files map[string]string) map[string]string {
		_, _, dir := runReport(t, files, "DIR", "--junit-xml", "DIR/out/junit.xml", "--coverage-lcov", "DIR/out/lcov.info", "--results-json", "DIR/out/results.json")
		all := map[string]string{}
		for _, name := range []string{"junit.xml", "lcov.info", "results.json"} {
			text, err := os.ReadFile(filepath.Join(dir, "out", name))
			if err != nil {
				t.Fatal(err)
			}
			all[name] = string(text)
		}
		return all
	}
	first := written(map[string]string{"leg.json": leg})
	commandtest.WantMentions(t, first["lcov.info"], "SF:src/a.jl\nDA:2,2\n")
	for name, again := range written(first) {
		if again != first[name] {
			t.Errorf("%s changed from\n%s\nto\n%s", name, first[name], again)
		}
	}
	_, alone, _ := runReport(t, map[string]string{"junit.xml": first["junit.xml"]}, "DIR", "--format", "results", "--compact")
	commandtest.WantMentions(t, alone, `"profile_name":"Default","status":"timeout"`, `"line":7,"column":1`)
}

func TestReportReadsTheMessagesOfItsOwnJUnit(t *testing.T) {
	const uri = "file:///checkout/lib/Foo/test/a.jl"
	leg := func(name string, baseLine int) string {
		return commandtest.LegResults(t, name, result.Errored, func(r *result.Result) {
			expected, actual, set := "3", "2", "outer / inner"
			r.Items[0].Profiles[0].Messages = []result.Message{
				{Message: "Test Failed at a.jl:4\n  Expression: f() == 3\n   Evaluated: 2 == 3", URI: uri, Line: 4, ExpectedOutput: &expected, ActualOutput: &actual, TestSet: &set},
				{Message: "boom\n\nagain", URI: uri, Line: 6, StackFrames: []result.Frame{{Label: "error", URI: "file:///julia/error.jl", Line: baseLine}, {Label: "g(::Vector[1])", URI: uri, Line: 9}}},
			}
		})
	}
	_, direct, dir := runReport(t, map[string]string{"a.json": leg("A", 33), "b.json": leg("B", 44)}, "DIR", "--junit-xml", "DIR/junit.xml")
	_, again, _ := runReport(t, nil, filepath.Join(dir, "junit.xml"))
	direct, _, _ = strings.Cut(direct, "<details>")
	if again, _, _ = strings.Cut(again, "<details>"); again != direct {
		t.Errorf("the report changed from\n%s\nto\n%s", direct, again)
	}
}
