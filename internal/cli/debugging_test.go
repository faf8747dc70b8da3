package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestDebuggingRefusesBadInput(t *testing.T) {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{
		"P/Project.toml":   "name = \"P\"\nuuid = \"2c9e5a74-3d86-4b2f-8c5b-000000000001\"\n",
		"P/test/a.jl":      "@testitem \"twice\" begin end\n@testitem \"twice\" begin end\n@testitem \"needy\" setup=[Missing] begin end\n",
		"P/src/P.jl":       "module P end\n",
		"P/test/broken.jl": "@testitem \"open\" begin\n",
	})
	t.Chdir(dir)
	for line, want := range map[string]string{
		"run P --interactive":                        "--interactive needs a terminal",
		"run P --interactive --max-workers=2":        "cannot go with --max-workers above 1",
		"run P --interactive --timeout=5":            "cannot go with --timeout",
		"run P --interactive --activation-timeout=5": "cannot go with --activation-timeout",
		"run P --interactive --progress=bar":         "cannot go with --progress bar",
		"run P --interactive --log-dir=logs":         "cannot go with --log-dir",
		"precompile P --interactive":                 "for jlci run only",
		"repl":                                       "is in no package",
		"repl P --coverage":                          "unknown flag --coverage",
		"repl P --seed=x":                            "--seed",
		"repl P/test/a.jl::twice":                    `2 items are named "twice"`,
		"repl P/test/a.jl:3":                         `"needy" needs the setup Missing`,
		"repl P/test/broken.jl":                      "definition error",
		"repl P/src/P.jl:1":                          "this file has no test items",
		"reread --path=P --name=absent":              `P has no item named "absent"`,
	} {
		var printed bytes.Buffer
		host := commandtest.Host(&printed, &printed)
		if strings.HasPrefix(line, "repl") {
			host.Stdio = &proc.Stdio{}
		}
		if code := Main(t.Context(), host, strings.Fields(line)); code != 2 || !strings.Contains(printed.String(), want) {
			t.Errorf("jlci %s: exit code %d, want 2 and %q:\n%s", line, code, want, &printed)
		}
	}
}
