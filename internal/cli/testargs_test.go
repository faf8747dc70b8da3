package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/command/commandtest"
)

func TestWordsAfterDashes(t *testing.T) {
	t.Chdir(newListFixture(t, map[string]string{"test/t.jl": "", "-odd/t.jl": "", "notes.txt": ""}).dir)
	for line, want := range map[string]string{
		`-- a`:                              `run . ["a"]`,
		`run -- a '' --help -- 'b c,d'`:     `run . ["a" "" "--help" "--" "b c,d"]`,
		`-- ''`:                             `run . [""]`,
		`--failfast -- --test-arg x`:        `run . ["--test-arg" "x"]`,
		`--test-arg a --test-arg=b,c -- d`:  `run . ["a" "b,c" "d"]`,
		`--test-arg --flag --test-arg=-x=1`: `run . ["--flag" "-x=1"]`,
		`--test-arg '' --test-arg= test`:    `run test ["" ""]`,
		`--test-arg -- test`:                `run test ["--"]`,
		`test --`:                           `run test []`,
		`. -- test`:                         `run . ["test"]`,
		`run -- test test`:                  `run . ["test" "test"]`,
		`run -- notes.txt`:                  `run . ["notes.txt"]`,
		`run -- missing.jl`:                 `run . ["missing.jl"]`,
		`run -- list`:                       `run . ["list"]`,
		`run -- test`:                       `run test [] with a note`,
		`--name x -- test/t.jl`:             `run test/t.jl [] with a note`,
		`run -- -odd`:                       `run -odd [] with a note`,
		`-- list test`:                      `list test [] with a note`,
		`list -- test`:                      `list test []`,
		`list -- test a`:                    `list test a []`,
		`report -- a b`:                     `report a b []`,
		`--no-such-flag -- a`:               `refused`,
		`--test-arg`:                        `refused`,
	} {
		args, err := shellquote.Split(line)
		if err != nil {
			t.Fatal(err)
		}
		var c commands
		var notes strings.Builder
		got := "refused"
		if parsed, err := c.parse(t.Context(), commandtest.Host(io.Discard, &notes), args); err == nil {
			name := parsed.Selected().Name
			path := map[string]string{"run": strings.Join(c.Run.SearchedPaths(), " "), "list": strings.Join(c.List.SearchedPaths(), " "), "report": strings.Join(c.Report.Paths, " ")}[name]
			got = fmt.Sprintf("%s %s %q", name, path, c.Run.Workers.TestArgs)
		}
		if strings.Count(notes.String(), "write --test-arg ") == 1 {
			got += " with a note"
		}
		if got != want {
			t.Errorf("jlci %s: got %s, want %s", line, got, want)
		}
	}
}
