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

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// refuses runs a command that must stop with one message, and change no file.
func (f folder) refuses(line string) {
	f.Helper()
	before := commandtest.FilesUnder(f.T, f.Dir)
	_, message := f.exits(command.ExitUsage, line)
	if strings.Count(message, "\n") != 1 || !strings.Contains(message, "another file") {
		f.Errorf("%s says: %s", line, message)
	}
	if diff := cmp.Diff(before, commandtest.FilesUnder(f.T, f.Dir)); diff != "" {
		f.Errorf("%s changed files:\n%s", line, diff)
	}
}

func TestAReportReplacesNoInput(t *testing.T) {
	t.Parallel()
	green, red := commandtest.LegResults(t, "Default", result.Passed), commandtest.LegResults(t, "Default", result.Failed)
	files := map[string]string{
		"r/a.json": green, "r/results.json": red, "r/cut.json": red[:50], "r/j/junit.xml": failingJUnit, "r/lcov.info": lcovOf(1), "r/process-1.log": "text", "r/run.jsonl": greenLog,
		"r/green.json": commandtest.LegResults(t, "B", result.Passed), "may/rc.json": commandtest.LegResults(t, "rc", result.Failed), "lint/a.sarif": lintError, "old/a.json": green, "named.txt": commandtest.LegResults(t, "C", result.Failed),
	}
	f := newFolder(t, files)
	for name := range maps.Keys(files) {
		for _, format := range []string{"results", "junit", "lcov", "json", "markdown"} {
			if name != "r/a.json" {
				f.refuses("report @r @named.txt --allowed-failure-results-path @may --lint-results-path @lint --baseline @old --report " + format + "=@" + name)
			}
		}
	}

	f = newFolder(t, map[string]string{"r/a.json": green, "r/results.json": red, "elsewhere.json": commandtest.LegResults(t, "C", result.Failed)})
	f.exits(1, "report @r --results-json @r/merged.json")
	f.refuses("report @r --results-json @r/../r/results.json")
	f.refuses("report @r --baseline @r/results.json --results-json @r/results.json")
	if os.Link(f.At("r/results.json"), f.At("hard.json")) == nil {
		f.refuses("report @r --results-json @hard.json")
	}
	if os.Symlink(f.At("r/results.json"), f.At("link.json")) == nil && os.Symlink(f.At("elsewhere.json"), f.At("r/link.json")) == nil {
		f.refuses("report @r --results-json @link.json")
		f.refuses("report @r --results-json @elsewhere.json")
	}
	if f.Read("R/RESULTS.JSON") != "" { // where letter case makes no difference
		f.refuses("report @r --results-json @R/RESULTS.JSON")
	}
}

func TestAReportMayWriteIntoItsFolderAgainAndAgain(t *testing.T) {
	t.Parallel()
	const line = "report @r --results-json @r/results.json --junit-xml @r/junit.xml --coverage-lcov @r/lcov.info --report json=@r/s.json --report markdown=@r/s.md"
	f := newFolder(t, nil)
	for i, status := range []result.Status{result.Passed, result.Failed, result.Failed, result.Passed, result.Passed} {
		f.Put("r/a.json", commandtest.LegResults(t, "Default", status, withHits(int64(i))))
		f.exits(map[result.Status]int{result.Failed: 1}[status], line)
		commandtest.WantMentions(t, f.Read("r/lcov.info"), "DA:1,"+string(rune('0'+i))+"\n")
	}

	// Merged results that are all that is left of a failed leg are an input.
	f.Put("r/b.json", commandtest.LegResults(t, "B", result.Failed))
	f.exits(1, line)
	_ = os.Remove(f.At("r/b.json"))
	f.exits(command.ExitUsage, line)
	commandtest.WantMentions(t, f.Read("r/results.json"), `"failed"`)
}

func TestMergedResultsMayBeAddedToAndBeTheNextBaseline(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"a.json": commandtest.LegResults(t, "A", result.Failed), "b.json": commandtest.LegResults(t, "B", result.Passed)})
	f.exits(1, "report @a.json --baseline @m.json --results-json @m.json")
	kept := f.Read("m.json")
	if f.exits(command.ExitUsage, "report @a.json --baseline @m.json --results-json @m.json --expected-profiles 1"); f.Read("m.json") != kept {
		t.Error("the baseline was lost")
	}
	summary, _ := f.exits(1, "report @a.json --baseline @m.json --results-json @m.json")
	commandtest.WantMentions(t, summary, "also failing")
	f.exits(1, "report @m.json @b.json --results-json @m.json")
	commandtest.WantMentions(t, f.Read("m.json"), `"A"`, `"B"`)
	f.refuses("report @m.json --junit-xml @m.json")
}

// Results that were merged from one run may lack the mark, and then look just like that run's own.
func TestUnmarkedMergedResultsOfOneLegAreReplaced(t *testing.T) {
	t.Parallel()
	const line = "report @r --results-json @r/m.json --junit-xml @r/m.xml --coverage-lcov @r/m.info"
	earlier := func(status result.Status) folder {
		f := newFolder(t, map[string]string{"r/m.json": commandtest.LegResults(t, "A", status, lasting(1), withHits(1))})
		f.exits(map[result.Status]int{result.Failed: 1}[status], "report @r/m.json --junit-xml @r/m.xml --coverage-lcov @r/m.info")
		if err := os.Chtimes(f.At("r/m.json"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
		return f
	}
	for status, code := range map[result.Status]int{result.Passed: 0, result.Failed: 1} {
		f := earlier(result.Passed)
		f.Put("r/a.json", commandtest.LegResults(t, "A", status, lasting(2), withHits(5)))
		f.exits(code, line)
		commandtest.WantMentions(t, f.Read("r/m.info"), "DA:1,5\n")
	}

	// A failure, another leg, other items and a later run would be lost.
	f := earlier(result.Failed)
	f.Put("r/a.json", commandtest.LegResults(t, "A", result.Passed))
	f.refuses(line)
	f = earlier(result.Passed)
	for _, other := range []string{
		commandtest.LegResults(t, "B", result.Passed),
		commandtest.LegResults(t, "A", result.Passed, func(r *result.Result) { r.Items[0].ID += " too" }),
	} {
		f.Put("r/a.json", other)
		f.refuses(line)
	}
	f.Put("r/a.json", commandtest.LegResults(t, "A", result.Passed))
	_ = os.Chtimes(f.At("r/a.json"), time.Time{}, time.Now().Add(-2*time.Hour))
	f.refuses(line)

	f = newFolder(t, map[string]string{"r/a.json": commandtest.LegResults(t, "A", result.Failed), "m.json": commandtest.LegResults(t, "A", result.Failed, lasting(1)), "r/m.json": commandtest.LegResults(t, "A", result.Passed)})
	summary, _ := f.exits(1, "report @r/a.json --baseline @m.json --results-json @m.json")
	commandtest.WantMentions(t, summary+f.Read("m.json"), "also failing", `"merged": true`)
	f.exits(1, "report @r --baseline @r/m.json --results-json @r/m.json")
}

func TestAReportMayBeRepeatedOnAShellsListOfFiles(t *testing.T) {
	t.Parallel()
	const outputs = " --results-json @m.json --junit-xml @m.xml --coverage-lcov @m.info --report json=@s.json --report markdown=@s.md"
	f := newFolder(t, map[string]string{"a.json": commandtest.LegResults(t, "A", result.Passed, withHits(1)), "b.json": commandtest.LegResults(t, "B", result.Passed, withHits(2))})
	f.exits(0, "report @a.json @b.json"+outputs)
	for range 2 {
		f.exits(0, "report @a.json @b.json @m.info @m.json @m.xml @s.json @s.md"+outputs)
		commandtest.WantMentions(t, f.Read("m.info"), "DA:1,3\n")
	}
}

func TestAMistakeInTheCommandLineRemovesNoInput(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"r/a.json": commandtest.LegResults(t, "A", result.Failed), "j.xml": failingJUnit, "l.info": lcovOf(1), "log": greenLog})
	before := commandtest.FilesUnder(t, f.Dir)
	for _, line := range []string{
		"reprot @r --results-json @r/a.json", "--compact report @r --results-json @r/a.json --no-such-flag",
		"report --results-json @r/a.json --format json", "report --junit-xml @j.xml", "report --report lcov=@l.info", "replay --report jsonl=@log",
	} {
		f.exits(command.ExitUsage, line)
		if diff := cmp.Diff(before, commandtest.FilesUnder(t, f.Dir)); diff != "" {
			t.Errorf("%s changed files:\n%s", line, diff)
			testjulia.WriteFiles(t, f.Dir, before)
		}
	}

	f.exits(1, "report @r --results-json @m.json --junit-xml @m.xml")
	f.exits(command.ExitUsage, "report --results-json @m.json --junit-xml @m.xml")
	if diff := cmp.Diff(before, commandtest.FilesUnder(t, f.Dir)); diff != "" {
		t.Errorf("an earlier report stays:\n%s", diff)
	}
}

func TestAnOutputThatIsAHardLinkLeavesTheSourceAsItIs(t *testing.T) {
	t.Parallel()
	files := sourceFiles(t)
	for _, command := range []string{"replay @log --junit-xml ", "replay @log --report jsonl=", "replay @log --report tap=", "report @timings.json --results-json "} {
		f := newFolder(t, files)
		if err := os.Link(f.At("P/test/a.jl"), f.At("out")); err != nil {
			t.Fatal(err)
		}
		if f.exits(0, command+"@out"); f.Read("P/test/a.jl") != files["P/test/a.jl"] || f.Read("out") == files["P/test/a.jl"] {
			t.Errorf("%s: the source is now %q, and the output %q", command, f.Read("P/test/a.jl"), f.Read("out"))
		}
	}
}

func sourceFiles(t *testing.T) map[string]string {
	return map[string]string{
		"P/Project.toml": "name = \"P\"\nuuid = \"0c5f4e1a-8d27-4b63-a9f0-7e3d1c2b5a48\"\n", "P/Manifest-v1.12.toml": "", "P/src/P.jl": "module P end",
		"P/test/a.jl": `@testitem "a" begin end`, "P/test/B.JL": "1", "P/test/data.json": "[1]", "P/README.md": "# P", "P/.github/workflows/ci.yml": "on: push",
		"init.txt": "1", "timings.json": commandtest.LegResults(t, "A", result.Passed), "log": greenLog,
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
	if os.Symlink(f.At("P/test/a.jl"), f.At("link.xml")) == nil {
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
	if os.Link(f.At("log"), f.At("hard")) == nil {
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
		if f.exits(command.ExitUsage, line+all); len(commandtest.FilesUnder(t, f.At("out"))) > 0 {
			t.Errorf("%s left %d files", line, len(commandtest.FilesUnder(t, f.At("out"))))
			_ = os.RemoveAll(f.At("out"))
		}
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"replay @log", "report @timings.json"} {
		f.exits(0, line+reports)
		if code := Main(cancelled, commandtest.Host(io.Discard, io.Discard), f.Args(strings.Fields(line+reports))); code != command.ExitInterrupted || f.Read("out/results") != "" {
			t.Errorf("%s, interrupted: exit code %d, and results remain: %.30s", line, code, f.Read("out/results"))
		}
	}

	// An earlier report goes from a searched folder too, and the legs stay.
	f.Put("r/a.json", files["timings.json"])
	for _, slip := range []string{" --no-such-flag", " --expected-profiles 1"} {
		f.exits(0, "report @r --results-json @r/m.json --junit-xml @r/m.xml --report json=@r/s.json")
		f.exits(command.ExitUsage, "report @r --results-json @r/m.json --junit-xml @r/m.xml --report json=@r/s.json --coverage-lcov @r/a.json"+slip)
		if diff := cmp.Diff(map[string]string{"a.json": files["timings.json"]}, commandtest.FilesUnder(t, f.At("r"))); diff != "" {
			t.Errorf("%s:\n%s", slip, diff)
		}
	}

	for _, slip := range []string{" --no-such-flag", " --julia-cmd @absent"} {
		f.exits(command.ExitUsage, "@P --shard 1/2 --timings @timings.json --results-json @timings.json --junit-xml @P/README.md --coverage-lcov @init.txt"+slip)
		f.exits(command.ExitUsage, "replay @log --results-json @log"+slip)
	}
	f.exits(0, "--results-json @timings.json --help")
	for name, content := range files {
		if f.Read(name) != content {
			t.Errorf("%s changed", name)
		}
	}
}
