package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// folder is a temporary folder that command lines are run on.
type folder struct {
	commandtest.Folder
}

func newFolder(t *testing.T, files map[string]string) folder {
	t.Helper()
	return folder{commandtest.NewFolder(t, files)}
}

// exits runs a command line whose words are separated by spaces.
func (f folder) exits(want int, line string) (stdout, stderr string) {
	f.Helper()
	var out, complaints bytes.Buffer
	h := commandtest.Host(&out, &complaints, "JLCI_CACHE_DIR="+f.At("cache"))
	if code := Main(f.Context(), h, f.Args(strings.Fields(line))); code != want {
		f.Errorf("%s: exit code %d, want %d\n%.1500s%s", line, code, want, &out, &complaints)
	}
	return out.String(), complaints.String()
}

func onJulia(version, os, arch string) func(*result.Result) {
	return func(r *result.Result) { r.Legs[0].JuliaVersion, r.Legs[0].OS, r.Legs[0].Arch = version, os, arch }
}

func withHits(hits ...int64) func(*result.Result) {
	return func(r *result.Result) {
		r.Coverage = []result.FileCoverage{{URI: "file:///checkout/src/a.jl"}}
		for _, count := range hits {
			r.Coverage[0].Coverage = append(r.Coverage[0].Coverage, &count)
		}
	}
}

func lasting(milliseconds float64) func(*result.Result) {
	return func(r *result.Result) { r.Items[0].Profiles[0].Duration = &milliseconds }
}

func noItems(r *result.Result)    { r.Items = []result.Item{} }
func mayFailLeg(r *result.Result) { r.Legs[0].AllowFailure = true }

func lcovOf(hits ...int) string {
	text := "TN:\nSF:src/a.jl\n"
	for i, count := range hits {
		text += fmt.Sprintf("DA:%d,%d\n", i+1, count)
	}
	return text + "end_of_record\n"
}

func (f folder) wantHits(what, want string) {
	f.Helper()
	lcov, _ := f.exits(0, "report @r --format lcov")
	var got []string
	for _, match := range regexp.MustCompile(`DA:\d+,(\d+)`).FindAllStringSubmatch(lcov, -1) {
		got = append(got, match[1])
	}
	if strings.Join(got, " ") != want {
		f.Errorf("%s: the hits are %v, want %s", what, got, want)
	}
}

const (
	passingJUnit = `<testsuite name="s"><testcase classname="c" name="n"/></testsuite>`
	failingJUnit = `<testsuite name="s"><testcase classname="c" name="m"><failure message="no"/></testcase></testsuite>`
	lintError    = `{"version": "2.1.0", "runs": [{"results": [{"level": "error", "message": {"text": "unused binding"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": "src/a.jl"}, "region": {"startLine": 3}}}]}]}]}`
)

func TestMergedFilesBesideTheirLegsAddNothing(t *testing.T) {
	t.Parallel()
	leg := func(name string, changes ...func(*result.Result)) string {
		return commandtest.LegResults(t, name, result.Passed, changes...)
	}
	for name, files := range map[string]map[string]string{
		"one leg":               {"r/a.json": leg("A", withHits(3, 5, 0))},
		"two legs":              {"r/a.json": leg("A", withHits(1, 5, 0)), "r/b/b.json": leg("B", withHits(2, 0, 0))},
		"one leg, run twice":    {"r/a.json": leg("A", withHits(1, 5, 0), lasting(1)), "r/b.json": leg("A", withHits(2, 0, 0), lasting(2))},
		"two Julias":            {"r/a.json": leg("Default", withHits(1, 5, 0), onJulia("1.6.7", "linux", "x64")), "r/b.json": leg("Default", withHits(2, 0, 0), onJulia("1.10.4", "linux", "x64"))},
		"LCOV beside each leg":  {"r/a.json": leg("A"), "r/b.json": leg("B"), "r/a.info": lcovOf(1, 5, 0), "r/b.info": lcovOf(2, 0, 0)},
		"LCOV beside one leg":   {"r/a.json": leg("A", withHits(1, 5, 0)), "r/b.info": lcovOf(2, 0, 0)},
		"JUnit and LCOV":        {"r/a/j.xml": passingJUnit, "r/b/j.xml": passingJUnit, "r/a/l.info": lcovOf(1, 5, 0), "r/b/l.info": lcovOf(2, 0, 0)},
		"a leg's LCOV repeated": {"r/a.json": leg("A", withHits(1, 5, 0)), "r/b.json": leg("B", withHits(2, 0, 0)), "r/a.info": lcovOf(1, 5, 0)},
	} {
		// What stdout gets has no mark, like the files of earlier releases.
		for _, saved := range [][]string{{"results"}, {"lcov"}, {"junit"}, {"results", "lcov", "junit"}} {
			for _, marked := range []bool{true, false} {
				f, what := newFolder(t, files), fmt.Sprint(name, saved, marked)
				before, _ := f.exits(0, "report @r")
				merged, flags := map[string]string{}, ""
				for _, format := range saved {
					merged["r/merged."+format], _ = f.exits(0, "report @r --format "+format)
					flags += " --report " + format + "=@r/merged." + format
				}
				if marked {
					f.exits(0, "report @r"+flags)
				} else {
					testjulia.WriteFiles(t, f.Dir, merged)
				}
				f.wantHits(what, "3 5 0")
				if after, _ := f.exits(0, "report @r"); strings.Split(after, "\n")[0] != strings.Split(before, "\n")[0] {
					t.Errorf("%s: the headline changed from\n%.60s\nto\n%.60s", what, before, after)
				}
				f.exits(0, "report @r"+flags)
				f.Put("r/c.json", leg("C", withHits(10, 10, 0)))
				f.wantHits(what+", with another leg", "13 15 0")
			}
		}
	}
}

func TestCopiesOfAFileCountOnce(t *testing.T) {
	t.Parallel()
	leg := commandtest.LegResults(t, "A", result.Passed, withHits(3, 0), lasting(7))
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(leg), "", "\t"); err != nil {
		t.Fatal(err)
	}
	newFolder(t, map[string]string{
		"r/a.json": leg, "r/b.json": leg, "r/c.json": "\ufeff" + leg, "r/d.json": indented.String(),
		"r/a.info": lcovOf(1, 1), "r/b.info": strings.ReplaceAll(lcovOf(1, 1), "\n", "\r\n"),
	}).wantHits("copies", "4 1")
	newFolder(t, map[string]string{
		"r/a.json": leg, "r/again.json": commandtest.LegResults(t, "A", result.Passed, withHits(3, 0), lasting(8)),
		"r/a.info": lcovOf(1, 1), "r/b.info": lcovOf(2, 2), "r/c.info": lcovOf(3, 3),
	}).wantHits("runs that are no copies", "12 6")
}

func TestEachLegsHitsCountOnceAmongAnyNestedMerges(t *testing.T) {
	t.Parallel()
	for seed := range uint64(15) {
		random, f, sum := rand.New(rand.NewPCG(seed, 0)), newFolder(t, nil), int64(0)
		var merged []string
		for i := range 2 + random.IntN(4) {
			name, hits := strconv.Itoa(i), 1+random.Int64N(1000)
			sum += hits
			f.Put("r/"+name+".json", commandtest.LegResults(t, name, result.Passed, withHits(hits)))
			if random.IntN(2) == 0 {
				f.exits(0, "report @r --results-json @r/merged-"+name+".json")
				// Merged results can stand in for the files that they came from.
				for _, earlier := range append(merged, name) {
					if random.IntN(3) == 0 {
						_ = os.Remove(f.At("r/" + earlier + ".json"))
					}
				}
			}
			merged = append(merged, name)
		}
		f.wantHits(fmt.Sprint("seed ", seed), fmt.Sprint(sum))
	}
}

func TestMergedResultsStillCountWhereTheyAddSomething(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"r/a.json": commandtest.LegResults(t, "A", result.Failed), "r/b.json": commandtest.LegResults(t, "B", result.Passed)})
	f.exits(1, "report @r --results-json @r/merged.json")
	f.Put("r/a.json", commandtest.LegResults(t, "A", result.Passed))
	f.exits(1, "report @r")
}

func TestALegWithoutItemsFailsTheReport(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	const emptyJUnit, emptyResults = `<testsuites tests="0"/>`, `{"definition_errors": [], "testitems": [], "process_outputs": {}}`
	shard := func(index, selected int) func(*result.Result) {
		return func(r *result.Result) { r.Legs[0].Shard = &result.Shard{Index: index, Count: 2, Selected: selected} }
	}
	leg := func(name string, changes ...func(*result.Result)) string {
		return commandtest.LegResults(t, name, result.Passed, changes...)
	}
	for name, c := range map[string]struct {
		files files
		// names is what the report must name, or "" if it passes.
		names string
	}{
		"results":             {files{"r/b.json": leg("beta", noItems)}, "beta"},
		"another tool's":      {files{"r/beta.json": emptyResults}, "beta.json"},
		"JUnit":               {files{"r/beta/j.xml": emptyJUnit}, "beta"},
		"another folder":      {files{"r/b.json": leg("A", noItems, func(r *result.Result) { r.Legs[0].Path = "lib/Bar" })}, "A: no test items ran in lib/Bar"},
		"shards of nothing":   {files{"r/1.json": leg("beta", noItems, shard(1, 0)), "r/2.json": leg("beta", noItems, shard(2, 0))}, "beta"},
		"an empty shard":      {files{"r/1.json": leg("B", shard(1, 1)), "r/2.json": leg("B", noItems, shard(2, 1)), "r/junit/2.xml": emptyJUnit}, ""},
		"one that may fail":   {files{"r/b.json": leg("B", noItems, mayFailLeg), "r/b.xml": emptyJUnit}, ""},
		"one empty suite":     {files{"r/b/1.xml": emptyJUnit, "r/b/2.xml": passingJUnit}, ""},
		"items only in JUnit": {files{"r/b/b.json": leg("B", noItems), "r/b/j.xml": passingJUnit}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, c.files)
			f.Put("r/a/a.json", leg("A"))
			if f.exits(0, "report @r --allow-empty"); c.names == "" {
				f.exits(0, "report @r")
				return
			}
			_, findings := f.exits(1, "report @r --no-fail-on-missing-results --format json --results-json @merged.json --junit-xml @junit.xml")
			commandtest.WantMentions(t, findings, c.names, "no test items ran")
			f.exits(1, "report @merged.json")
			f.exits(1, "report @junit.xml")
		})
	}
}

func TestAFailureNestedInJUnitIsCounted(t *testing.T) {
	t.Parallel()
	for _, around := range []string{
		`<testcase name="outer">%s</testcase>`,
		`<testcase name="outer"><skipped/>%s</testcase>`,
		`<testcase name="outer"><testsuite name="inner">%s</testsuite></testcase>`,
		`<testcase name="outer"><steps>%s</steps></testcase>`,
		`<testcases><testcase name="outer"/>%s</testcases>`,
	} {
		for _, fault := range []string{"failure", "error"} {
			inner := `<testcase name="deep"><` + fault + ` message="boom"/></testcase>`
			summary, _ := newFolder(t, map[string]string{"j.xml": "<testsuite>" + fmt.Sprintf(around, inner) + "</testsuite>"}).exits(1, "report @j.xml")
			commandtest.WantMentions(t, summary, "1 failed", "deep", "boom", "2 items")
		}
	}
}

func TestAFailureWrappedInAnotherJUnitElementIsCounted(t *testing.T) {
	t.Parallel()
	for inside, want := range map[string]int{
		`<testcase name="a"><steps><step name="s"><failure message="boom"/></step></steps></testcase>`: 1,
		`<testcase name="a"/><group><error message="boom"/></group>`:                                   1,
		`<testcase name="a"><system-out><error>printed</error></system-out></testcase>`:                0,
		`<testcase name="a"><flakyFailure><error>once</error></flakyFailure></testcase>`:               0,
	} {
		newFolder(t, map[string]string{"j.xml": "<testsuite>" + inside + "</testsuite>"}).exits(want, "report @j.xml")
	}
}

func TestAQuestionMarkStaysOutsideCode(t *testing.T) {
	t.Parallel()
	warned := func(r *result.Result) { r.Warnings = []result.Diagnostic{{Message: "did you mean @testitem?"}} }
	summary, _ := newFolder(t, map[string]string{"a.json": commandtest.LegResults(t, "A", result.Passed, warned)}).exits(0, "report @a.json")
	commandtest.WantMentions(t, summary, "did you mean `@testitem`?")
}

func TestProblemsNameEveryReasonForRed(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"r/a.json": commandtest.LegResults(t, "A", result.Passed), "l/a.sarif": lintError, "none/.keep": ""})
	for line, want := range map[string]string{
		"report @r --lint-results-path @l":                                                             "1 lint error; src/a.jl:3: unused binding",
		"report @none --lint-results-path @l --expected-profiles []":                                   "1 lint error; src/a.jl:3: unused binding",
		`report @r --lint-results-path @l --no-fail-on-lint-errors --expected-profiles [{"name":"B"}]`: "B: no results arrived",
	} {
		text, _ := f.exits(1, line+" --format json")
		var summary struct{ Problems []string }
		if err := json.Unmarshal([]byte(text), &summary); err != nil || strings.Join(summary.Problems, "; ") != want {
			t.Errorf("%s: %q, %v", line, summary.Problems, err)
		}
	}
}

func TestHeadlinesAddUpToTheItems(t *testing.T) {
	t.Parallel()
	log := `{"type":"run_started","version":1,"run":{"profiles":[{"name":"Default"}],"found":3,"items":[{"id":"a"},{"id":"b"},{"id":"c"}]}}
{"type":"item_finished","item":"a","profile":"Default","outcome":{"status":"passed"}}
{"type":"item_finished","item":"b","profile":"Default","outcome":{"status":"passed","flaky":true}}
{"type":"item_finished","item":"c","profile":"Default","outcome":{"status":"failed"}}
{"type":"run_finished","complete":true}
`
	f := newFolder(t, map[string]string{"log": log})
	terminal, _ := f.exits(1, "replay @log --results-json @r/a.json --report json=@summary.json --compact")
	commandtest.WantMentions(t, terminal, ": 1 passed, 1 flaky, 1 failed\n")
	commandtest.WantMentions(t, f.Read("summary.json"), `"total":3,"passed":2,"failed":1`, `"flaky":1`)
	summary, _ := f.exits(1, "report @r")
	commandtest.WantMentions(t, summary, "## ❌ 1 failed, 1 passed, 1 flaky\n")

	// An item that is flaky on one leg and fails on another is one failed item.
	f.Put("log", strings.NewReplacer("Default", "Other", `"passed","flaky":true`, `"failed"`).Replace(log))
	f.exits(1, "replay @log --results-json @r/b.json")
	summary, _ = f.exits(1, "report @r")
	commandtest.WantMentions(t, summary, "## ❌ 2 failed, 1 passed · 2 legs\n")
}

func TestLegsOfOneProfileAreToldApart(t *testing.T) {
	t.Parallel()
	on := func(status result.Status, version, os, arch string, changes ...func(*result.Result)) string {
		return commandtest.LegResults(t, "Default", status, append(changes, onJulia(version, os, arch))...)
	}
	for where, other := range map[string]string{
		"Julia 1.6 only":    on(result.Failed, "1.6.7", "linux", "x64"),
		"Julia 1.10.5 only": on(result.Failed, "1.10.5", "linux", "x64"),
		"Windows only":      on(result.Failed, "1.10.4", "windows", "x64"),
		"32-bit only":       on(result.Failed, "1.10.4", "linux", "x86"),
	} {
		f := newFolder(t, map[string]string{"r/a.json": on(result.Passed, "1.10.4", "linux", "x64"), "r/b.json": other})
		summary, _ := f.exits(1, `report @r --results-json @merged.json --expected-profiles [{"name":"Default"}]`)
		commandtest.WantMentions(t, summary, "## ❌ 1 failed, 0 passed · 2 legs\n", where)
		f.exits(0, `report @r --expected-profiles [{"name":"Default","allowFailure":true}]`)
		for _, line := range []string{"report @r @r/b.json --baseline @r/b.json", "report @r/b.json --baseline @merged.json", "report @r --baseline @merged.json"} {
			summary, _ = f.exits(1, line)
			commandtest.WantMentions(t, summary, "also failing")
		}

		f.Put("third.json", on(result.Passed, "1.12.5", "macos", "aarch64"))
		atOnce, _ := f.exits(1, "report @r @third.json --format results")
		if stepwise, _ := f.exits(1, "report @merged.json @third.json --format results"); stepwise != atOnce {
			t.Errorf("merged in two steps:\n%s\nat once:\n%s", stepwise, atOnce)
		}

		f.Put("r/b2.json", strings.NewReplacer(`"failed"`, `"passed"`, `"run_attempt":1`, `"run_attempt":2`).Replace(other))
		summary, _ = f.exits(0, "report @r")
		commandtest.WantMentions(t, summary, "1 passed · 2 legs", "replaced by attempt 2")
	}
}

func TestMergedResultsOfTwoJuliasUnderOneNameStillOpen(t *testing.T) {
	t.Parallel()
	files := map[string]string{"old.json": commandtest.LegResults(t, "Default", result.Failed, withHits(3), onJulia("1.6.7", "linux", "x64"), func(r *result.Result) {
		r.Legs = append(r.Legs, r.Legs[0])
		r.Legs[1].JuliaVersion = "1.10.4"
	})}
	maps.Copy(files, map[string]string{
		"r/a.json": commandtest.LegResults(t, "Default", result.Failed, withHits(1), onJulia("1.6.7", "linux", "x64")),
		"r/b.json": commandtest.LegResults(t, "Default", result.Passed, withHits(2), onJulia("1.10.4", "linux", "x64")),
	})
	f := newFolder(t, files)
	f.exits(1, "report @old.json")
	summary, _ := f.exits(1, "report @r --baseline @old.json")
	commandtest.WantMentions(t, summary, "also failing")
	summary, _ = f.exits(1, "report @r @old.json --coverage-lcov @lcov.info")
	commandtest.WantMentions(t, summary+f.Read("lcov.info"), "· 2 legs", "DA:1,3\n")
}

func TestAReportWarnsWhenNothingCanFail(t *testing.T) {
	const warning = "nothing can fail the run"
	f := newFolder(t, map[string]string{
		"lib/Foo/Project.toml": "name = \"Foo\"\n\n[compat]\njulia = \"1.14\"\n",
		"r/rc.json":            commandtest.LegResults(t, "rc", result.Failed, mayFailLeg, onJulia("1.14.0-rc1", "linux", "x64")),
		"stable.json":          commandtest.LegResults(t, "A", result.Passed),
	})
	t.Chdir(f.Dir)
	summary, _ := f.exits(0, "report r --results-json merged.json")
	commandtest.WantMentions(t, summary, warning, "lib/Foo/Project.toml:4")
	commandtest.WantMentions(t, f.Read("merged.json"), warning)
	_, terminal := f.exits(0, "report r --format json")
	commandtest.WantMentions(t, terminal, warning, "warning: lib/Foo/Project.toml:4: ")
	summary, _ = f.exits(0, `report stable.json --expected-profiles [{"name":"A","allowFailure":true}]`)
	commandtest.WantMentions(t, summary, warning, "stable.json:1")
	for _, line := range []string{"report merged.json stable.json", "report stable.json"} {
		if results, terminal := f.exits(0, line+" --format results"); strings.Contains(results+terminal, warning) {
			t.Errorf("%s warns, though a leg must pass", line)
		}
	}
}

func TestAClosedPipeIsNoErrorAndChangesNoVerdict(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{
		"green.json": commandtest.LegResults(t, "A", result.Passed), "red.json": commandtest.LegResults(t, "A", result.Failed),
		"green.log": greenLog, "red.log": strings.Replace(greenLog, "passed", "failed", 1),
		"P/Project.toml": "name = \"P\"\nuuid = \"0c5f4e1a-8d27-4b63-a9f0-7e3d1c2b5a48\"\n[compat]\njulia = \"1.10\"\n", "P/test/a.jl": `@testitem "a" begin end`,
	})
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer closed.Close()
	for line, want := range map[string]int{
		"report @green.json --junit-xml @out": 0, "report @red.json --junit-xml @out": 1, "report @red.json --format json --junit-xml @out": 1,
		"replay @green.log --junit-xml @out": 0, "replay @red.log --format tap --junit-xml @out": 1,
		"list @P": 0, "list @P --format json": 0, "matrix @P --offline": 0, "completion bash": 0, "--version": 0, "--help": 0,
	} {
		_ = os.Remove(f.At("out"))
		var complaints bytes.Buffer
		for _, stderr := range []io.Writer{&complaints, closed} {
			code := Main(t.Context(), commandtest.Host(closed, stderr), f.Args(strings.Fields(line)))
			if code != want || strings.Contains(complaints.String(), "jlci:") || strings.Contains(line, "@out") && f.Read("out") == "" {
				t.Errorf("%s: exit code %d, want %d\n%s", line, code, want, &complaints)
			}
		}
	}
}

func TestShardsCountJobsAndNotTheirCases(t *testing.T) {
	t.Parallel()
	shard := func(index int, job string, cases ...string) string {
		return commandtest.LegResults(t, "A", result.Passed, func(r *result.Result) {
			r.Legs[0].Shard = &result.Shard{Index: index, Count: 2, Selected: 2, SelectionDigest: "d"}
			own := r.Items[0]
			own.ID = job
			r.Items = []result.Item{own}
			for _, name := range cases {
				reported := own
				reported.ID, reported.Name, reported.Job = job+" / "+name, name, job
				r.Items = append(r.Items, reported)
			}
		})
	}
	f := newFolder(t, map[string]string{"r/1.json": shard(1, "script", "a", "b"), "r/2.json": shard(2, "item")})
	f.exits(command.ExitPassed, "report @r --results-json @merged.json")
	f.exits(command.ExitPassed, "report @merged.json")
	f.Put("r/2.json", shard(2, "script", "c"))
	summary, _ := f.exits(command.ExitFailed, "report @r")
	commandtest.WantMentions(t, summary, "its shards ran 1 different item, but 2 were selected")
}
