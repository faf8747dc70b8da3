package markdown

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name + ".md"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func summary(in *reporttest.Request) string {
	return Render(in.Build(), Options{})
}

// named gives the results files names and digests that do not change with the results format.
func named(in *reporttest.Request) *reporttest.Request {
	for i := range in.Files {
		if file := &in.Files[i]; file.Result != nil {
			file.Path, file.Size, file.SHA256 = fmt.Sprintf("leg-%d.json", i), 1234, fmt.Sprintf("%064x", i)
		}
	}
	return in
}

func threeRuns() []*reporttest.Run {
	return []*reporttest.Run{reporttest.NewRun("1.6.7", "windows", "x86"), reporttest.NewRun("1.12.7", "linux", "x64"), reporttest.NewRun("1.12.7", "windows", "x64")}
}

// withEverySection has something for every section.
func withEverySection() *reporttest.Request {
	runs := threeRuns()
	for _, run := range runs {
		leg, hit, miss, output := run.Leg(), int64(1), int64(0), "opening\n"
		*run.Add("test/a.jl", "slow", result.Passed).Duration = 2500
		run.Pass("mended").Add("test/a.jl", "skipped", result.Skipped, result.Message{Message: "skip=true"})
		flake := run.Add("test/a.jl", "downloads", result.Passed)
		flake.Flaky, flake.EarlierAttempts = leg.OS == "linux", []result.Attempt{{Messages: []result.Message{{Message: "connection reset"}}}}
		run.Add("test/a.jl", "sizes", result.Failed, run.Unequal("test/a.jl", 6, "sizeof(Int)", map[bool]string{true: "4", false: "8"}[leg.Arch == "x86"], "2"))
		if leg.OS == "windows" {
			thrown := run.Thrown("src/io.jl", 14, "cannot open "+run.Native("test/x.csv"))
			thrown.StackFrames = append(thrown.StackFrames, result.Frame{Label: "load", URI: run.URI("src/P.jl"), Line: 4})
			run.Add("test/io.jl", "reads", result.Errored, thrown).Output = &output
			run.Add("test/io.jl", "writes", result.Errored, thrown)
		}
		run.DefinitionErrors = []result.Diagnostic{{Message: "@testitem has no body", URI: run.URI("test/b.jl"), Line: 3}}
		run.Warnings = []result.Diagnostic{{Message: "this item is not run", URI: run.URI("test/b.jl"), Line: 9}}
		run.Coverage = []result.FileCoverage{{URI: run.URI("src/P.jl"), Coverage: []*int64{&hit, &hit, &miss, nil, &miss, &hit, &miss}}}
		run.ProcessOutputs = map[string]string{"1": "Precompiling P\n"}
	}
	in := reporttest.RequestFor(runs...)
	in.Add(ingest.File{Path: "cut.json", Err: errors.New("cut short at byte 10")})
	allowed := true
	in.Expected = []merge.ExpectedProfile{{Name: "Julia 1.6.7~x64:ubuntu-latest"}, {Name: "Julia rc~x64:ubuntu-latest", AllowFailure: &allowed}}
	return in
}

func TestGreen(t *testing.T) {
	runs := threeRuns()
	for _, run := range runs {
		run.Pass("a", "b").Leg().Filter = "--tag fast"
	}
	in := reporttest.RequestFor(runs...)
	in.NoBaseline = "No earlier run on main to compare with."
	golden(t, "green", summary(named(in)))
}

func TestRed(t *testing.T) {
	in, before := withEverySection(), threeRuns()
	for _, run := range before {
		run.Pass("skipped", "gone").Fail("downloads", 3).Fail("mended", 4).Pass("slow")
		run.Add("test/a.jl", "sizes", result.Failed, run.Unequal("test/a.jl", 5, "sizeof(Int)", "8", "2"))
	}
	in.Baseline = &report.Baseline{Result: reporttest.RequestFor(before...).Build().Result, Branch: "main", Label: "run 41", URL: "https://github.com/OWNER/P/actions/runs/41"}
	in.Links.Run = "https://github.com/OWNER/P/actions/runs/42"
	in.Policy.Coverage = result.CoverageChecks{PatchMinimum: 80, Patch: &result.Patch{Base: "main", Files: map[string][]result.LineRange{"src/P.jl": {{First: 6, Last: 9}}}}}
	in.Add(ingest.File{Path: "notes.txt", Notice: "not a results file"}, ingest.File{Path: "lint.sarif", Kind: ingest.KindSARIF, Lint: []result.Finding{
		{Level: result.LevelError, Rule: "syntax", Message: "unexpected end", URI: "src/P.jl", Line: 8}, {Level: result.LevelNotice, Message: "unused argument"},
	}})
	golden(t, "red", summary(named(in)))
	comment := Render(in.Build(), Options{Limit: commentLimit, Comment: true})
	if strings.Contains(comment, "SHA-256") || !strings.HasSuffix(comment, "[Full report]("+in.Links.Run+")\n") {
		t.Errorf("a comment has no appendices and links to the run:\n%s", comment)
	}
}

func TestMergedResultsReadBackGiveTheSameReport(t *testing.T) {
	in := withEverySection()
	sharded, foreign := reporttest.NewRun("1.10.1", "macos", "x64").Pass("slow"), reporttest.NewRun("1.11.1", "linux", "x64").Fail("old", 30)
	sharded.Leg().Shard = &result.Shard{Index: 1, Count: 2, Selected: 2}
	foreign.Leg().Root = "/srv/elsewhere"
	foreign.Fail("older", 31).Items, foreign.Legs = foreign.Items[1:], nil
	in.Files = append(in.Files, sharded.File(), foreign.File())
	in.Files[len(in.Files)-1].AllowFailure = true
	first := in.Build()
	second := (&reporttest.Request{Files: []merge.File{reporttest.FileOf(first.Result)}, Options: report.Options{Links: in.Links}}).Build()
	first.Files, second.Files = nil, nil
	// A root that no path of the merged results shows is not inferred again.
	first.Result.InferredRoots, second.Result.InferredRoots = nil, nil
	if diff := cmp.Diff(first, second, cmp.AllowUnexported(report.LegSummary{})); diff != "" {
		t.Error(diff)
	}
}

func TestHeadlines(t *testing.T) {
	leg := func() *reporttest.Run { return reporttest.NewRun("1.12.7", "linux", "x64") }
	allowed, skipping := reporttest.NewRun("1.13.0", "linux", "x64").Fail("b", 2), leg()
	allowed.Leg().AllowFailure = true
	skipping.Add("test/a.jl", "a", result.Skipped)
	tolerated := reporttest.RequestFor(leg().Fail("a", 2))
	tolerated.Policy.NoFailOnTestFailures = true
	for want, in := range map[string]*reporttest.Request{
		"❌ No test items ran":                    reporttest.RequestFor(leg()),
		"✅ 0 passed, 1 skipped":                  reporttest.RequestFor(skipping),
		"✅ 1 passed, 1 allowed failure · 2 legs": reporttest.RequestFor(leg().Pass("a"), allowed),
		"⚠️ 1 failed, 0 passed":                  tolerated,
	} {
		if got, _, _ := strings.Cut(summary(in), "\n"); got != "## "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkReport is 30 legs of passing items, and a few failures.
func BenchmarkReport(b *testing.B) {
	for _, items := range []int{5000, 50000} {
		in := reporttest.RequestFor()
		for _, run := range reporttest.Matrix("1.6.7", "1.9.4", "1.10.12", "1.11.7", "1.12.7") {
			for i := range items {
				if name := fmt.Sprint("item ", i); i%100 == 0 {
					run.Fail(name, i+2)
				} else {
					run.Pass(name)
				}
			}
			in.Add(ingest.File{Result: &run.Result})
		}
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				summary(in)
			}
		})
	}
}

func TestTestSets(t *testing.T) {
	old, recent := reporttest.Windows(), reporttest.Linux()
	old.PassSets("all / n=10", "all / n=9").FailSet("all / loop 1", 4).FailSet("all / loop 2", 4).CrashSet("all / native")
	recent.PassSets("all / n=10", "all / n=9", "all / native", "all / last").FailSet("all / loop 1", 4).FailSet("all / loop 2", 4).FailSet("all / recent", 6)
	recent.Set("all / slow", result.Passed, result.TestCounts{Passed: 1200, Broken: 1}).Profiles[0].Duration = result.Milliseconds(3 * time.Second)
	in := reporttest.RequestFor(old, recent)
	in.Baseline = &report.Baseline{Result: reporttest.Build(reporttest.Windows().PassSets("all / n=9", "all / native", "all / old")).Result, Branch: "main"}
	golden(t, "sets", summary(named(in)))
}

func TestHeadlinesCountEachTestOnce(t *testing.T) {
	both, foreign, bad := reporttest.Linux().PassSets("a"), reporttest.Linux().PassSets("a").Pass("b"), reporttest.Linux().PassSets("a")
	both.Add("test/a.jl", "b", result.Passed).Counts = &result.TestCounts{Passed: 5}
	bad.Set("negative", result.Passed, result.TestCounts{Passed: -7})
	bad.Set("huge", result.Passed, result.TestCounts{Passed: math.MaxInt64, Failed: math.MaxInt64})
	nightly := reporttest.Windows().FailSet("a", 2)
	nightly.Leg().AllowFailure = true
	for _, c := range []struct {
		want string
		runs []*reporttest.Run
	}{
		{"✅ 2 passed · 7 tests", []*reporttest.Run{both}},
		{"✅ 2 passed · 2 legs · 7 tests", []*reporttest.Run{both, reporttest.Windows().PassSets("a").Pass("b")}},
		{"❌ 1 failed, 1 passed · 2 legs · 7 tests (1 failed)", []*reporttest.Run{both, reporttest.Windows().FailSet("a", 2)}},
		{"❌ 1 failed, 1 passed · 2 legs · 7 tests", []*reporttest.Run{both, reporttest.Windows().CrashSet("a")}},
		{"✅ 1 passed, 1 allowed failure · 2 legs · 7 tests", []*reporttest.Run{both, nightly}},
		{"✅ 2 passed · at least 2 tests", []*reporttest.Run{foreign}},
		{"✅ 3 passed · at least 2 tests", []*reporttest.Run{bad}},
	} {
		if got, _, _ := strings.Cut(summary(reporttest.RequestFor(c.runs...)), "\n"); got != "## "+c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTenThousandSetsFit(t *testing.T) {
	run := reporttest.Linux()
	for i := range 10_000 {
		if name := fmt.Sprint(strings.Repeat("a long path / ", 8), i); i%100 == 0 {
			run.FailSet(name, i+2)
		} else {
			run.PassSets(name)
		}
	}
	built := report.Build(merge.Single(&run.Result, ""), report.Options{})
	for _, options := range []Options{{Limit: SummaryLimit}, {Limit: commentLimit, Comment: true}} {
		got := Render(built, options)
		if failures := strings.Count(got, "#### ❌"); len(got) > options.Limit || failures != 100 || !strings.Contains(got, "20,000 tests (100 failed)") {
			t.Errorf("%d bytes of %d, with %d failures", len(got), options.Limit, failures)
		}
	}
}
