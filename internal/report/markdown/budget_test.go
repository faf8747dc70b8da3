package markdown

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

// commentLimit is GitHub's limit on a comment, in characters.
const commentLimit = 65536

func reportOf(runs ...*reporttest.Run) *report.Report {
	in := reporttest.RequestFor()
	for _, run := range runs {
		in.Add(ingest.File{Result: &run.Result})
	}
	return in.Build()
}

func TestTwoHundredFailuresOnThirtyLegs(t *testing.T) {
	runs := reporttest.Matrix("1.6.7", "1.9.4", "1.10.12", "1.11.7", "1.12.7")
	output := strings.Repeat("nineteen characters\n", 1024)
	for _, run := range runs {
		for i := range 200 {
			own := output
			run.Add("test/a.jl", fmt.Sprintf("item %03d", i), result.Failed, run.Unequal("test/a.jl", 2+i, fmt.Sprintf("f%03d()", i), "1", "2")).Output = &own
		}
	}
	r := reportOf(runs...)
	for _, options := range []Options{{Limit: SummaryLimit}, {Limit: commentLimit, Comment: true}} {
		got := Render(r, options)
		if len(got) > options.Limit || !strings.Contains(got, "Left out for space") {
			t.Errorf("%d bytes for a limit of %d, ending %q", len(got), options.Limit, got[len(got)-200:])
		}
		for i := range 200 {
			if strings.Count(got, fmt.Sprintf("#### ❌ item %03d", i)) != 1 || !strings.Contains(got, fmt.Sprintf("f%03d() == 2", i)) {
				t.Fatalf("limit %d: item %d or its message is not there once", options.Limit, i)
			}
		}
		if outputs := strings.Count(got, "<summary>Output"); !options.Comment && outputs != 200 {
			t.Errorf("%d failures have some output", outputs)
		}
	}
}

func TestAHugeFailureLeavesRoomForASmallOne(t *testing.T) {
	run := reporttest.NewRun("1.12.7", "linux", "x64")
	huge, small := "first words"+strings.Repeat("é", 5<<19)+"last words", "small output"
	run.Add("test/a.jl", "huge", result.Errored, run.Thrown("test/a.jl", 2, huge[:1<<20])).Output = &huge
	run.Add("test/a.jl", "small", result.Errored, run.Thrown("test/a.jl", 3, "small message")).Output = &small
	got := Render(reportOf(run), Options{})
	for _, want := range []string{"first words", "last words", "bytes left out", "small message", "small output"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not shown", want)
		}
	}
}

func TestACauseWithMoreItemsThanFitKeepsItsMessage(t *testing.T) {
	run := reporttest.NewRun("1.12.7", "linux", "x64")
	for i := range 8000 {
		run.Add("test/a.jl", fmt.Sprint("a long enough name ", i), result.Errored, result.Message{Message: "will not load"})
	}
	got := Render(reportOf(run), Options{Limit: commentLimit})
	if len(got) > commentLimit || strings.Count(got, "will not load") != 1 || !strings.Contains(got, "7,999 other items") {
		t.Errorf("%d bytes, starting %s", len(got), got[:500])
	}
}

func TestPassingItemsAreLeftOutFirst(t *testing.T) {
	run := reporttest.NewRun("1.12.7", "linux", "x64")
	for i := range 1000 {
		run.Pass(fmt.Sprint("passes ", i))
	}
	got := Render(reportOf(run.Fail("zzz", 2)), Options{Limit: 8000})
	shown := strings.Count(got, "|passes ")
	if !strings.Contains(got, "|zzz|") || shown == 0 || !strings.Contains(got, fmt.Sprintf("and %d more", 1000-shown)) {
		t.Error(got)
	}
}

func TestTheReportFitsAndNamesEveryFailureWhileNamesFit(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		limit := []int{SummaryLimit, commentLimit, 5000, 300}[seed%4]
		// Sizes are spread evenly over their orders of magnitude.
		size := func(bits int) int { return random.IntN(1 << random.IntN(bits+1)) }
		runs := reporttest.Matrix("1.10.12")[:1+random.IntN(3)]
		failures, padding, namesSize := 1+size(12), strings.Repeat("n", size(8)), 0
		if seed == 0 {
			failures, padding = 4000, strings.Repeat("n", 300)
		}
		filler := strings.Repeat("é`\n", 1<<16)
		var names []string
		for i := range failures {
			names = append(names, fmt.Sprintf("%s%dx", padding, i))
			namesSize += len("- \n") + len(names[i])
			message := filler[:4*size(6)]
			for _, run := range runs {
				output := filler[:size(17)]
				run.Add("test/a.jl", names[i], result.Errored, run.Thrown("test/a.jl", 2+i, message)).Output = &output
				run.Warnings = append(run.Warnings, result.Diagnostic{Message: "w", Line: size(10)})
				run.DefinitionErrors = append(run.DefinitionErrors, result.Diagnostic{Message: "d", Line: size(10)})
			}
		}
		got := Render(reportOf(runs...), Options{Limit: limit})
		if len(got) > limit || !utf8.ValidString(got) || !strings.HasPrefix(got, "## ❌") || strings.Count(got, "<details>") != strings.Count(got, "</details>") {
			t.Fatalf("seed %d: %d bytes for a limit of %d, or broken off", seed, len(got), limit)
		}
		words := map[string]bool{}
		for _, word := range strings.Fields(got) {
			words[word] = true
		}
		unnamed := 0
		for _, name := range names {
			if !words[name] {
				unnamed++
			}
		}
		const headAndFoot = 700
		if unnamed > 0 && namesSize+headAndFoot <= limit {
			t.Fatalf("seed %d: %d failures are not named, though their names take %d of %d bytes", seed, unnamed, namesSize, limit)
		}
		if unnamed > 0 && limit > headAndFoot && !strings.Contains(got, "and "+number(unnamed)+" more") {
			t.Fatalf("seed %d: the %d failures left out are not counted", seed, unnamed)
		}
	}
}
