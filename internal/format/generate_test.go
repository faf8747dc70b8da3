package format

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/markdown"
	"github.com/jlci/jlci/internal/result"
)

const generatedRuns = 60

// hostileText is a user's text, as it was and as a format without control characters should show it.
type hostileText struct{ raw, shown, onOneLine string }

func literal(text string) hostileText { return hostileText{text, text, text} }

var hostilePieces = []hostileText{
	literal("é🎉"), literal("<a b='c'>"), literal(`"&amp;"`), literal("]]>"), literal("<!--"), literal("|n|'"), literal(`\`), literal(`\#`),
	literal(" # SKIP "), literal("# TODO"), literal("##teamcity[testFailed name='x']"), literal("%0A%s"), literal(`"testitems": [`), literal(`"tests":[`),
	literal("{"), literal("```"), literal(": - "), literal("\uFEFF"),
	{"\nok 99 - forged", "\nok 99 - forged", " ok 99 - forged"},
	{"\nBail out!", "\nBail out!", " Bail out!"},
	{"\n  ...\n", "\n  ...\n", "   ... "},
	{"\r\n", "\n", " "}, {"\r.", "\n.", " ."}, {"\t", "\t", " "}, {"\u2028", "\u2028", " "},
	{"\x1b[31m", "", ""}, {"\x1b]8;;x\x07", "", ""}, {"\x00", "␀", "␀"}, {"\x1b.", "␛.", "␛."},
	{"\u0085", "\uFFFD", "\uFFFD"}, {"\x7f", "\uFFFD", "\uFFFD"}, {"\uFFFF", "\uFFFD", "\uFFFD"},
}

// hostile has letters at both ends, since readers may trim spaces.
func hostile(random *rand.Rand, prefix string) hostileText {
	text := literal(prefix)
	for range random.IntN(6) {
		piece := hostilePieces[random.IntN(len(hostilePieces))]
		text = hostileText{text.raw + piece.raw, text.shown + piece.shown, text.onOneLine + piece.onOneLine}
	}
	return hostileText{text.raw + "z", text.shown + "z", text.onOneLine + "z"}
}

type generatedItem struct {
	name, message, output, expected, actual hostileText
	status                                  result.Status
}

type generatedRun struct {
	items  []generatedItem
	events []event.Event
	hits   []*int64
}

var statuses = []result.Status{result.Passed, result.Failed, result.Errored, result.Skipped, result.Timeout, result.Crash}

// generateRun is a complete run on one profile, with every item at test/t.jl:1.
func generateRun(seed int) generatedRun {
	random := rand.New(rand.NewPCG(uint64(seed), 4))
	var g generatedRun
	for i := range 1 + random.IntN(6) {
		g.items = append(g.items, generatedItem{
			name: hostile(random, fmt.Sprint("n", i)), message: hostile(random, "m"), output: hostile(random, "o"),
			expected: hostile(random, "e"), actual: hostile(random, "a"), status: statuses[random.IntN(len(statuses))],
		})
	}
	g.hits = []*int64{new(int64)}
	for range random.IntN(8) {
		hits := random.Int64N(3) * random.Int64N(6_000_000_000)
		g.hits = append(g.hits, nil, &hits)
	}
	g.events = eventsOf(g.items,
		event.Event{Type: event.Warning, Warning: &result.Diagnostic{Message: hostile(random, "w").raw}},
		event.Event{Type: event.Coverage, Profile: "Default", Coverage: []result.FileCoverage{
			{URI: result.FileURI("/repo/src/" + hostile(random, "c").raw + "\nDA:1,7\nend_of_record\n.jl"), Coverage: g.hits},
		}})
	return g
}

func eventsOf(items []generatedItem, others ...event.Event) []event.Event {
	const uri = "file:///repo/test/t.jl"
	run := &event.Run{ID: "run", Root: "/repo", Found: len(items), Echo: "all", Profiles: []result.Leg{{Name: "Default", Root: "/repo", Path: "."}}}
	events := []event.Event{{Type: event.RunStarted, Version: event.Version, Run: run}}
	for _, item := range items {
		id := "P@0c5f4e1a/test/t.jl::" + item.name.raw
		run.Items = append(run.Items, event.Item{ID: id, Name: item.name.raw, URI: uri, Line: 1})
		outcome := &result.Outcome{Status: item.status, Duration: result.Milliseconds(time.Second), Output: &item.output.raw, Attempts: 1}
		if item.status != result.Passed {
			outcome.Messages = []result.Message{{Message: item.message.raw, URI: uri, Line: 2}}
		}
		if item.status == result.Failed {
			outcome.Messages[0].ExpectedOutput, outcome.Messages[0].ActualOutput = &item.expected.raw, &item.actual.raw
		}
		events = append(events,
			event.Event{Type: event.ItemStarted, Item: id, Profile: "Default", Attempt: 1, Process: "1"},
			event.Event{Type: event.ItemFinished, Item: id, Profile: "Default", Outcome: outcome})
	}
	complete := true
	return append(append(events, others...), event.Event{Type: event.RunFinished, Complete: &complete})
}

func render(t *testing.T, name string, events []event.Event, options Options) string {
	t.Helper()
	f, err := Find(All, name)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	var run Run
	reporters := []event.Reporter{&run}
	if f.Stream != nil {
		reporters = append(reporters, f.Stream(&out, &run, options))
	}
	for _, e := range events {
		for _, reporter := range reporters {
			if err := reporter.Report(e); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err = reporters[len(reporters)-1].Close(); f.Document != nil {
		document := run.Document()
		document.Markdown = func() string {
			return markdown.Render(report.Build(merge.Single(document.Result, ""), report.Options{Policy: run.Policy()}), markdown.Options{})
		}
		err = f.Document(&out, document, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}
