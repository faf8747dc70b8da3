package cli

import (
	"context"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// refuses runs a command that must stop with one message, and change no file.
func (f folder) refuses(line string) {
	f.Helper()
	before := filesUnder(f.T, f.dir)
	_, message := f.exits(exitUsage, line)
	if strings.Count(message, "\n") != 1 || !strings.Contains(message, "another file") {
		f.Errorf("%s says: %s", line, message)
	}
	if diff := cmp.Diff(before, filesUnder(f.T, f.dir)); diff != "" {
		f.Errorf("%s changed files:\n%s", line, diff)
	}
}

func TestAReportReplacesNoInput(t *testing.T) {
	t.Parallel()
	green, red := legResults(t, "Default", result.Passed), legResults(t, "Default", result.Failed)
	files := map[string]string{
		"r/a.json": green, "r/results.json": red, "r/cut.json": red[:50], "r/j/junit.xml": failingJUnit, "r/lcov.info": lcovOf(1), "r/process-1.log": "text", "r/run.jsonl": greenLog,
		"r/green.json": legResults(t, "B", result.Passed), "may/rc.json": legResults(t, "rc", result.Failed), "lint/a.sarif": lintError, "old/a.json": green, "named.txt": legResults(t, "C", result.Failed),
	}
	f := newFolder(t, files)
	for name := range maps.Keys(files) {
		for _, format := range []string{"results", "junit", "lcov", "json", "markdown"} {
			if name != "r/a.json" {
				f.refuses("report @r @named.txt --allowed-failure-results-path @may --lint-results-path @lint --baseline @old --report " + format + "=@" + name)
			}
		}
	}

	f = newFolder(t, map[string]string{"r/a.json": green, "r/results.json": red, "elsewhere.json": legResults(t, "C", result.Failed)})
	f.exits(1, "report @r --results-json @r/merged.json")
	f.refuses("report @r --results-json @r/../r/results.json")
	f.refuses("report @r --baseline @r/results.json --results-json @r/results.json")
	if os.Link(f.at("r/results.json"), f.at("hard.json")) == nil {
		f.refuses("report @r --results-json @hard.json")
	}
	if os.Symlink(f.at("r/results.json"), f.at("link.json")) == nil && os.Symlink(f.at("elsewhere.json"), f.at("r/link.json")) == nil {
		f.refuses("report @r --results-json @link.json")
		f.refuses("report @r --results-json @elsewhere.json")
	}
	if f.read("R/RESULTS.JSON") != "" { // where letter case makes no difference
		f.refuses("report @r --results-json @R/RESULTS.JSON")
	}
}

func TestAReportMayWriteIntoItsFolderAgainAndAgain(t *testing.T) {
	t.Parallel()
	const line = "report @r --results-json @r/results.json --junit-xml @r/junit.xml --coverage-lcov @r/lcov.info --report json=@r/s.json --report markdown=@r/s.md"
	f := newFolder(t, nil)
	for i, status := range []result.Status{result.Passed, result.Failed, result.Failed, result.Passed, result.Passed} {
		f.put("r/a.json", legResults(t, "Default", status, withHits(int64(i))))
		f.exits(map[result.Status]int{result.Failed: 1}[status], line)
		wantMentions(t, f.read("r/lcov.info"), "DA:1,"+string(rune('0'+i))+"\n")
	}

	// Merged results that are all that is left of a failed leg are an input.
	f.put("r/b.json", legResults(t, "B", result.Failed))
	f.exits(1, line)
	_ = os.Remove(f.at("r/b.json"))
	f.exits(exitUsage, line)
	wantMentions(t, f.read("r/results.json"), `"failed"`)
}

func TestMergedResultsMayBeAddedToAndBeTheNextBaseline(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"a.json": legResults(t, "A", result.Failed), "b.json": legResults(t, "B", result.Passed)})
	f.exits(1, "report @a.json --baseline @m.json --results-json @m.json")
	kept := f.read("m.json")
	if f.exits(exitUsage, "report @a.json --baseline @m.json --results-json @m.json --expected-profiles 1"); f.read("m.json") != kept {
		t.Error("the baseline was lost")
	}
	summary, _ := f.exits(1, "report @a.json --baseline @m.json --results-json @m.json")
	wantMentions(t, summary, "also failing")
	f.exits(1, "report @m.json @b.json --results-json @m.json")
	wantMentions(t, f.read("m.json"), `"A"`, `"B"`)
	f.refuses("report @m.json --junit-xml @m.json")
}

// Results that were merged from one run may lack the mark, and then look just like that run's own.
func TestUnmarkedMergedResultsOfOneLegAreReplaced(t *testing.T) {
	t.Parallel()
	const line = "report @r --results-json @r/m.json --junit-xml @r/m.xml --coverage-lcov @r/m.info"
	earlier := func(status result.Status) folder {
		f := newFolder(t, map[string]string{"r/m.json": legResults(t, "A", status, lasting(1), withHits(1))})
		f.exits(map[result.Status]int{result.Failed: 1}[status], "report @r/m.json --junit-xml @r/m.xml --coverage-lcov @r/m.info")
		if err := os.Chtimes(f.at("r/m.json"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
		return f
	}
	for status, code := range map[result.Status]int{result.Passed: 0, result.Failed: 1} {
		f := earlier(result.Passed)
		f.put("r/a.json", legResults(t, "A", status, lasting(2), withHits(5)))
		f.exits(code, line)
		wantMentions(t, f.read("r/m.info"), "DA:1,5\n")
	}

	// A failure, another leg, other items and a later run would be lost.
	f := earlier(result.Failed)
	f.put("r/a.json", legResults(t, "A", result.Passed))
	f.refuses(line)
	f = earlier(result.Passed)
	for _, other := range []string{
		legResults(t, "B", result.Passed),
		legResults(t, "A", result.Passed, func(r *result.Result) { r.Items[0].ID += " too" }),
	} {
		f.put("r/a.json", other)
		f.refuses(line)
	}
	f.put("r/a.json", legResults(t, "A", result.Passed))
	_ = os.Chtimes(f.at("r/a.json"), time.Time{}, time.Now().Add(-2*time.Hour))
	f.refuses(line)

	f = newFolder(t, map[string]string{"r/a.json": legResults(t, "A", result.Failed), "m.json": legResults(t, "A", result.Failed, lasting(1)), "r/m.json": legResults(t, "A", result.Passed)})
	summary, _ := f.exits(1, "report @r/a.json --baseline @m.json --results-json @m.json")
	wantMentions(t, summary+f.read("m.json"), "also failing", `"merged": true`)
	f.exits(1, "report @r --baseline @r/m.json --results-json @r/m.json")
}

func TestAReportMayBeRepeatedOnAShellsListOfFiles(t *testing.T) {
	t.Parallel()
	const outputs = " --results-json @m.json --junit-xml @m.xml --coverage-lcov @m.info --report json=@s.json --report markdown=@s.md"
	f := newFolder(t, map[string]string{"a.json": legResults(t, "A", result.Passed, withHits(1)), "b.json": legResults(t, "B", result.Passed, withHits(2))})
	f.exits(0, "report @a.json @b.json"+outputs)
	for range 2 {
		f.exits(0, "report @a.json @b.json @m.info @m.json @m.xml @s.json @s.md"+outputs)
		wantMentions(t, f.read("m.info"), "DA:1,3\n")
	}
}

func TestASlipInTheCommandLineCostsNoInput(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"r/a.json": legResults(t, "A", result.Failed), "j.xml": failingJUnit, "l.info": lcovOf(1), "log": greenLog})
	before := filesUnder(t, f.dir)
	for _, line := range []string{
		"reprot @r --results-json @r/a.json", "--compact report @r --results-json @r/a.json --no-such-flag",
		"report --results-json @r/a.json --format json", "report --junit-xml @j.xml", "report --report lcov=@l.info", "replay --report jsonl=@log",
	} {
		f.exits(exitUsage, line)
		if diff := cmp.Diff(before, filesUnder(t, f.dir)); diff != "" {
			t.Errorf("%s changed files:\n%s", line, diff)
			testjulia.WriteFiles(t, f.dir, before)
		}
	}

	f.exits(1, "report @r --results-json @m.json --junit-xml @m.xml")
	f.exits(exitUsage, "report --results-json @m.json --junit-xml @m.xml")
	if diff := cmp.Diff(before, filesUnder(t, f.dir)); diff != "" {
		t.Errorf("an earlier report stays:\n%s", diff)
	}
}

func TestAnOutputThatIsAHardLinkLeavesTheSourceAsItIs(t *testing.T) {
	t.Parallel()
	files := sourceFiles(t)
	for _, command := range []string{"replay @log --junit-xml ", "replay @log --report jsonl=", "replay @log --report tap=", "report @timings.json --results-json "} {
		f := newFolder(t, files)
		if err := os.Link(f.at("P/test/a.jl"), f.at("out")); err != nil {
			t.Fatal(err)
		}
		if f.exits(0, command+"@out"); f.read("P/test/a.jl") != files["P/test/a.jl"] || f.read("out") == files["P/test/a.jl"] {
			t.Errorf("%s: the source is now %q, and the output %q", command, f.read("P/test/a.jl"), f.read("out"))
		}
	}
}

func sourceFiles(t *testing.T) map[string]string {
	return map[string]string{
		"P/Project.toml": "name = \"P\"\nuuid = \"0c5f4e1a-8d27-4b63-a9f0-7e3d1c2b5a48\"\n", "P/Manifest-v1.12.toml": "", "P/src/P.jl": "module P end",
		"P/test/a.jl": `@testitem "a" begin end`, "P/test/B.JL": "1", "P/test/data.json": "[1]", "P/README.md": "# P", "P/.github/workflows/ci.yml": "on: push",
		"init.txt": "1", "timings.json": legResults(t, "A", result.Passed), "log": greenLog,
	}
}

func TestNoOutputReplacesASourceOrAnInput(t *testing.T) {
	t.Parallel()
	files := sourceFiles(t)
	f := newFolder(t, files)
	sources := []string{"P/test/new.jl"}
	for name := range files {
		if strings.HasPrefix(name, "P/") {
			sources = append(sources, name)
		}
	}
	if os.Symlink(f.at("P/test/a.jl"), f.at("link.xml")) == nil {
		sources = append(sources, "link.xml")
	}
	for _, name := range sources {
		for _, command := range []string{"@P --junit-xml ", "run @P --report jsonl=", "replay @log --results-json=", "report @timings.json --report markdown="} {
			f.refuses(command + "@" + name)
		}
	}
	f.refuses("@P --worker-init @init.txt --junit-xml @init.txt")
	f.refuses("@P --julia-arg=-L@init.txt --junit-xml @init.txt")
	f.refuses("@P --julia-cmd @init.txt --junit-xml @init.txt")
	f.refuses("@P --shard 1/2 --timings @timings.json --junit-xml @timings.json")
	if os.Link(f.at("log"), f.at("hard")) == nil {
		f.refuses("replay @log --report jsonl=@hard")
	}
	// A report may lie among the tests.
	for range 2 {
		f.exits(0, "replay @log --junit-xml @P/test/junit.xml --report human=@P/test/out.txt --report tap=@P/test/out.tap")
	}
}

func TestAnEarlyExitLeavesNoGreenFile(t *testing.T) {
	t.Parallel()
	const reports = " --results-json @out/results --junit-xml=@out/junit --report json=@out/json --report=markdown=@out/markdown"
	const streams = " --report tap=@out/tap --report jsonl=@out/jsonl --report teamcity=@out/teamcity --report human=@out/human"
	files := sourceFiles(t)
	f := newFolder(t, files)
	for _, line := range []string{
		"@P --name (", "run @P --no-such-flag", "@P --timeout soon", "@P --retries=-1", "@P --julia-cmd @absent", "@absent", "@P @surplus",
		"@P --format none", "@P --report none=@x", "@P --coverage-lcov @P/test/a.jl", "replay @absent", "replay @init.txt", "replay", "replay @log --no-such-flag",
		"report @timings.json --expected-profiles 1", "report @timings.json --no-such-flag", "report @timings.json --format tap",
	} {
		all := reports + streams
		if strings.HasPrefix(line, "report") {
			all = reports
		}
		f.exits(0, "replay @log"+all)
		if f.exits(exitUsage, line+all); len(filesUnder(t, f.at("out"))) > 0 {
			t.Errorf("%s left %d files", line, len(filesUnder(t, f.at("out"))))
			_ = os.RemoveAll(f.at("out"))
		}
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"replay @log", "report @timings.json"} {
		f.exits(0, line+reports)
		if code := execute(cancelled, &host{stdout: io.Discard, stderr: io.Discard}, f.args(strings.Fields(line+reports))); code != exitInterrupted || f.read("out/results") != "" {
			t.Errorf("%s, interrupted: exit code %d, and results remain: %.30s", line, code, f.read("out/results"))
		}
	}

	// An earlier report goes from a searched folder too, and the legs stay.
	f.put("r/a.json", files["timings.json"])
	for _, slip := range []string{" --no-such-flag", " --expected-profiles 1"} {
		f.exits(0, "report @r --results-json @r/m.json --junit-xml @r/m.xml --report json=@r/s.json")
		f.exits(exitUsage, "report @r --results-json @r/m.json --junit-xml @r/m.xml --report json=@r/s.json --coverage-lcov @r/a.json"+slip)
		if diff := cmp.Diff(map[string]string{"a.json": files["timings.json"]}, filesUnder(t, f.at("r"))); diff != "" {
			t.Errorf("%s:\n%s", slip, diff)
		}
	}

	for _, slip := range []string{" --no-such-flag", " --julia-cmd @absent"} {
		f.exits(exitUsage, "@P --shard 1/2 --timings @timings.json --results-json @timings.json --junit-xml @P/README.md --coverage-lcov @init.txt"+slip)
		f.exits(exitUsage, "replay @log --results-json @log"+slip)
	}
	f.exits(0, "--results-json @timings.json --help")
	for name, content := range files {
		if f.read(name) != content {
			t.Errorf("%s changed", name)
		}
	}
}

func TestActionsKeepInputsAndLeaveNoGreenFile(t *testing.T) {
	t.Parallel()
	files := sourceFiles(t)
	files["r/a.json"], files["r/red.xml"] = files["timings.json"], failingJUnit
	for _, c := range []struct{ action, inputs string }{
		{"run-testitems", "junit-path=@P/test/a.jl results-path=@green"},
		{"run-testitems", "results-path=@P/Project.toml junit-path=@green"},
		{"run-testitems", "results-path=@green retries=many"},
		{"run-testitems", "results-path=@timings.json timings-path=@timings.json shard=1/2 junit-path=@green"},
		{"run-testitems", "results-path=@timings.json timings-path=@timings.json shard=0/2 junit-path=@green"},
		{"run-and-report", "results-path=@timings.json baseline=@timings.json junit-path=@green"},
		{"run-and-report", "junit-path=@green pr-comment=sometimes"},
		{"report-ci-results", "results-path=@r junit-path=@r/red.xml summary-json-path=@green baseline=none"},
		{"report-ci-results", "results-path=@r junit-path=@P/test/a.jl summary-json-path=@green"},
		{"report-ci-results", "results-path=@r junit-path=@green coverage-lcov-path=@r/a.json pr-comment=sometimes"},
		{"report-ci-results", "results-path=@r junit-path=@green expected-profiles=[1]"},
	} {
		f, given := newFolder(t, files), map[string]string{}
		f.put("green", files["timings.json"])
		if c.action != "report-ci-results" {
			c.inputs += " test-path=@P julia-cmd=@absent"
		}
		for _, entry := range f.args(strings.Fields(c.inputs)) {
			name, value, _ := strings.Cut(entry, "=")
			given[name] = value
		}
		step := runActionWith(t, nil, c.action, f.dir, given)
		if step.code != exitUsage || strings.Contains(f.read("green"), `"passed"`) || strings.Contains(step.outputs, "timings.json") || strings.Contains(step.summary, "✅") {
			t.Errorf("%v: exit code %d\n%s%s", c, step.code, step.log, step.outputs)
		}
		for name, content := range files {
			if f.read(name) != content {
				t.Errorf("%v: %s changed", c, name)
			}
		}
	}
}
