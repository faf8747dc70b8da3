package markdown

import (
	"bytes"
	"errors"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	// Links are checked apart: whether a place has one depends on its path.
	ownLink    = regexp.MustCompile(`<a href="https://github.com/OWNER/P/blob/c0ffee/[^"]*"></a>`)
	tagName    = regexp.MustCompile(`<[^\s>]*`)
	unquotable = regexp.MustCompile(`[^ -~]|[\\'"]`)
	anyTag     = regexp.MustCompile(`<[^>]*>`)
	// What GitHub acts on outside code, beyond Markdown: mentions, references, emoji and formulas.
	activeOnGitHub = regexp.MustCompile(`[@#$]|:\w+:`)
)

func toHTML(t *testing.T, source string) string {
	t.Helper()
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rendering.WithUnsafe())).Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// everywhere is a summary with s in every place that users' text can reach.
func everywhere(s string) string {
	runs := []*reporttest.Run{reporttest.NewRun("1.6.7", "linux", "x64"), reporttest.NewRun("1.12.7", "linux", "x64"), reporttest.NewRun("1.10.1", "linux", "x64")}
	runs[0].Leg().Name, runs[0].Leg().JuliaVersion = s, ""
	word, miss := "w"+s+"w", int64(0)
	for i, run := range runs {
		path := "test/" + word + ".jl"
		thrown := run.Thrown(path, 2, word)
		thrown.TestSet, run.Leg().Filter = &word, s
		thrown.StackFrames = append(thrown.StackFrames, result.Frame{Label: s, URI: run.URI(path), Line: 9})
		// An item's own path has nothing that would cost it its command.
		outcome := run.Add("test/"+unquotable.ReplaceAllString(word, "")+".jl", s, result.Errored, thrown, run.Unequal(path, 3, "f()", word+strings.Repeat("x", i), word))
		outcome.Output, *outcome.Duration = &word, 5000
		run.Add("test/a.jl", s, result.Passed).Flaky = i == 0
		run.DefinitionErrors = []result.Diagnostic{{Message: s, URI: run.URI(path), Line: 1}}
		run.Coverage = []result.FileCoverage{{URI: run.URI(path), Coverage: []*int64{&miss}}}
		run.ProcessOutputs = map[string]string{s: word}
	}
	in := reporttest.RequestFor(runs...)
	in.Baseline = &report.Baseline{Result: merge.Single(&reporttest.NewRun("1.12.7", "linux", "x64").Pass(s+"2").Result, "").Result, Branch: s, Label: s}
	in.Policy.Coverage.Patch = &result.Patch{Base: word, Files: map[string][]result.LineRange{"test/" + word + ".jl": {result.WholeFile}}}
	in.Add(ingest.File{Path: s, Err: errors.New(s)}, ingest.File{Path: s + "2", Notice: s},
		ingest.File{Path: "lint", Lint: []result.Finding{{Level: result.LevelError, Rule: s, Message: s}}})
	return summary(in)
}

// skeleton is a page's tags, and its text outside code.
func skeleton(page string) (tags []string, prose string) {
	page = ownLink.ReplaceAllString(codeElement.ReplaceAllString(page, ""), "")
	return tagName.FindAllString(page, -1), html.UnescapeString(anyTag.ReplaceAllString(page, " "))
}

func TestHostileTextStaysText(t *testing.T) {
	pieces := []string{
		"a", "1", " ", "|", `\|`, `\`, "`", "```", "~~~", "~~", "*", "**", "_", "a_b", "<table>", "</details>", "</code>", "<!--", "@someone", "#12", "# ", "- ", "1. ", "> ",
		"[x](y)", "![", "]", "&amp;", "$x$", ":smile:", ": ", "www.example.com", "https://example.com", "a@example.com", "\n", "\n\n", "\r", "\t", "    ",
		"\x00", "\x1b[31m", "\xff", "\u202e", "::error::x", "---", "=", "é",
	}
	want, _ := skeleton(toHTML(t, everywhere("tame")))
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 3))
		s := ""
		for range 1 + random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		source := everywhere(s)
		tags, prose := skeleton(toHTML(t, source))
		if !slices.Equal(tags, want) || activeOnGitHub.MatchString(prose) || strings.ContainsAny(source, "\x00\x1b\r\u202e") {
			t.Fatalf("seed %d: %q did not stay text: %s\n%s", seed, s, cmp.Diff(want, tags), source)
		}
	}
}

func TestHostileTextIsShownAsItIs(t *testing.T) {
	const name = `a\|b <table> <!-- @someone`
	run := reporttest.NewRun("1.12.7", "linux", "x64")
	run.Add("test/a.jl", name, result.Errored, run.Thrown("test/a.jl", 2, "```\n\x1b[31mred\x00\n::error::x"))
	page := toHTML(t, summary(reporttest.RequestFor(run)))
	escaped := "<code>" + html.EscapeString(name) + "</code>"
	for _, want := range []string{"<h4>❌ " + escaped + "</h4>", escaped + "</td>", "```\nred␀\n::error::x\n</code>"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in\n%s", want, page)
		}
	}
}
