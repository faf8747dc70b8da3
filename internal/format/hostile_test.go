package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// at follows a path such as "tests.0.meta.tags" through decoded JSON, and fails where a key is absent.
func at(t *testing.T, value any, path string) any {
	t.Helper()
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			for i := range parent {
				if fmt.Sprint(i) == key {
					value, found = parent[i], true
				}
			}
		}
		if !found {
			t.Fatalf("%s: there is no %q", path, key)
		}
	}
	return value
}

func decodeJSON(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return value
}

func TestJSONFormatsKeepHostileText(t *testing.T) {
	for seed := range generatedRuns {
		g, options := generateRun(seed), Options{Compact: seed%2 == 0}
		resultsText, summaryText := render(t, "results", g.events, options), render(t, "json", g.events, options)
		if lines := strings.Count(resultsText+summaryText, "\n"); (lines == 2) != options.Compact {
			t.Errorf("seed %d: %d lines, compact: %v", seed, lines, options.Compact)
		}
		results, summary := decodeJSON(t, resultsText), decodeJSON(t, summaryText)
		for i, item := range g.items {
			got := []any{at(t, results, fmt.Sprintf("testitems.%d.name", i)), at(t, summary, fmt.Sprintf("tests.%d.title", i)),
				at(t, results, fmt.Sprintf("testitems.%d.profiles.0.output", i))}
			want := []any{item.name.raw, item.name.raw, item.output.raw}
			if item.status != result.Passed {
				got, want = append(got, at(t, results, fmt.Sprintf("testitems.%d.profiles.0.messages.0.message", i))), append(want, item.message.raw)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("seed %d: %s", seed, diff)
			}
		}
	}
}

func TestLogKeepsHostileTextOnOneLine(t *testing.T) {
	for seed := range generatedRuns {
		g := generateRun(seed)
		var got []event.Event
		for line := range strings.Lines(render(t, "jsonl", g.events, Options{})) {
			got = append(got, event.Event{})
			if err := json.Unmarshal([]byte(line), &got[len(got)-1]); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if diff := cmp.Diff(g.events, got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

// TeamCity's own parser is part of its server, so this grammar follows its documentation.
var (
	serviceMessage   = regexp.MustCompile(`^##teamcity\[(\w+)((?: \w+='(?:[^|'\[\]\r\n\x{85}\x{2028}\x{2029}]|\|[|'\[\]nr]|\|0x\w{4})*')+)\]\n$`)
	serviceAttribute = regexp.MustCompile(` (\w+)='((?:[^|']|\|.)*)'`)
	serviceUnescaper = strings.NewReplacer("||", "|", "|'", "'", "|[", "[", "|]", "]", "|n", "\n", "|r", "\r", "|0x2028", "\u2028")
)

func TestTeamCityKeepsHostileText(t *testing.T) {
	for seed := range generatedRuns {
		g := generateRun(seed)
		var got, want []string
		for line := range strings.Lines(render(t, "teamcity", g.events, Options{})) {
			message := serviceMessage.FindStringSubmatch(line)
			if message == nil {
				t.Fatalf("seed %d: not a service message: %q", seed, line)
			}
			values := map[string]string{}
			for _, attribute := range serviceAttribute.FindAllStringSubmatch(message[2], -1) {
				values[attribute[1]] = serviceUnescaper.Replace(attribute[2])
			}
			if values["name"] != "" {
				got = append(got, fmt.Sprint(message[1], " ", values["flowId"], " ", values["name"], values["out"], values["expected"], values["actual"]))
			}
		}
		for i, item := range g.items {
			test := fmt.Sprintf(" run-%d test/t.jl: %s", i+1, item.name.onOneLine)
			want = append(want, "testStarted"+test, "testStdOut"+test+item.output.shown)
			switch item.status {
			case result.Passed:
			case result.Skipped:
				want = append(want, "testIgnored"+test)
			case result.Failed:
				want = append(want, "testFailed"+test+item.expected.shown+item.actual.shown)
			default:
				want = append(want, "testFailed"+test)
			}
			want = append(want, "testFinished"+test)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func TestHumanGivesTheTerminalNoCommands(t *testing.T) {
	for seed := range generatedRuns {
		g := generateRun(seed)
		text := render(t, "human", g.events, Options{})
		if i := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
			t.Errorf("seed %d: a control character in %q", seed, text[i:])
		}
		for _, item := range g.items {
			if !strings.Contains(text, item.name.onOneLine) || !strings.Contains(text, strings.ReplaceAll(item.output.shown, "\n", "\n"+gutter)) {
				t.Errorf("seed %d: %q or its output %q is not in\n%s", seed, item.name.raw, item.output.raw, text)
			}
		}
	}
}

func TestMarkdownOpensNoTagOfTheUsers(t *testing.T) {
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	for seed := range generatedRuns {
		g := generateRun(seed)
		var page bytes.Buffer
		if err := converter.Convert([]byte(render(t, "markdown", g.events, Options{})), &page); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(page.String(), "<a b=") || strings.Contains(page.String(), "<!--") {
			t.Errorf("seed %d: a user's tag is open in\n%s", seed, &page)
		}
		for _, item := range g.items {
			if strings.Contains(item.name.raw, "<a b='c'>") && !strings.Contains(html.UnescapeString(page.String()), "<a b='c'>") {
				t.Errorf("seed %d: %q is not shown in\n%s", seed, item.name.raw, &page)
			}
		}
	}
}
