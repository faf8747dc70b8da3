package cli

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
)

func TestCompletions(t *testing.T) {
	site := newMatrixSite(t, "1")
	// A line that ends in a space completes an empty word.
	for line, want := range map[string]string{
		"re":                        "repl replay report",
		"comp":                      "completion",
		"ac":                        "",
		"--vers":                    "--version",
		"matrix --w":                "--with --workflow",
		"matrix --offline --trig":   "--trigger",
		"matrix --format ":          "table json",
		"matrix --trigger m":        "main manual-trigger",
		"matrix --trigger=m":        "--trigger=main --trigger=manual-trigger",
		"matrix --format =":         "table json",
		"matrix --format = j":       "json",
		"matrix --format = json ":   "",
		"matrix --workflow ":        "",
		"matrix --offline ":         "",
		"replay --format h":         "human",
		"report --format h":         "",
		"report --format l":         "lcov",
		"completion ":               "bash zsh fish",
		"--julia-c":                 "--julia-cmd",
		"test/ --no-gc":             "--no-gc-between-testitems",
		"--runtests a":              "auto always",
		"run -- --ju":               "",
		"--test-arg -- --julia-c":   "--julia-cmd",
		"run --allow-f":             "",
		"run --name a --schedule c": "contiguous",
	} {
		stdout, stderr, code := site.jlci(append([]string{"complete", "--"}, strings.Split(line, " ")...)...)
		var words []string
		for offered := range strings.Lines(stdout) {
			word, _, _ := strings.Cut(offered, "\t")
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != want || code != command.ExitPassed {
			t.Errorf("%q: got %q, want %q; exit %d %s", line, got, want, code, stderr)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		if script, _, code := site.jlci("completion", shell); code != command.ExitPassed || !strings.Contains(script, "jlci complete -- ") {
			t.Errorf("%s: exit %d\n%s", shell, code, script)
		}
	}
}

func TestVersion(t *testing.T) {
	if stdout, stderr, code := newMatrixSite(t, "1").jlci("--version"); !strings.HasPrefix(stdout, "jlci ") || stderr != "" || code != command.ExitPassed {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
	build := &debug.BuildInfo{Main: debug.Module{Version: "v1.0.1+dirty"}, Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}}}
	for got, want := range map[string]string{
		describeVersion("v1.2.3", build): "jlci v1.2.3 (abc)",
		describeVersion("", build):       "jlci v1.0.1+dirty (abc)",
		describeVersion("", nil):         "jlci (devel)",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
