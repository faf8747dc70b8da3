package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
)

func TestPlacesNameTests(t *testing.T) {
	const items = "using Test\n@testitem \"one\" setup=[S] begin\n    @test true\nend\n\n@testitem \"two\" begin end\n@testitem \"last\" begin end\n\n"
	f := newListFixture(t, map[string]string{
		"test/a.jl": items, "test/saved.jl": "\uFEFF" + strings.ReplaceAll(items, "\n", "\r\n"), "test/plain.jl": "\n",
		"test/in/b.jl": `@testitem "b.jl:1::x" setup=[S] begin end`, "test/setups.jl": "@testmodule S begin end",
		"lib/Q/Project.toml": "name = \"Q\"\nuuid = \"22345678-0000-0000-0000-000000000000\"\n", "lib/Q/test/runtests.jl": "using Test\n@test true\n",
	})
	t.Chdir(f.dir)
	for line, want := range map[string]string{
		"test/a.jl:2":                      "a.jl::one",
		"test/a.jl:3:5":                    "a.jl::one",
		"test/a.jl:4:":                     "a.jl::one",
		"test/saved.jl:4":                  "saved.jl::one",
		"test/a.jl:7 test/a.jl:2":          "a.jl::one a.jl::last",
		"test/a.jl::two":                   "a.jl::two",
		"test/in/b.jl::b.jl:1::x":          "in/b.jl::b.jl:1::x",
		"test/in test/a.jl:6 test/in/b.jl": "a.jl::two in/b.jl::b.jl:1::x",
		"lib lib/Q test/a.jl:2":            "runtests.jl::runtests.jl a.jl::one",
		"test/a.jl test/in --name=x":       "in/b.jl::b.jl:1::x",
		"lib/Q/test/runtests.jl:2":         "runtests.jl::runtests.jl (this script runs only as a whole, so the line chooses nothing)",
		"test/a.jl:2 test/plain.jl":        "a.jl::one (no test is run from this path)",
		"test/a.jl:5":                      "test/a.jl:5: this line is in no test; the nearest are\n  test/a.jl:2  \"one\"\n  test/a.jl:6  \"two\"\n",
		"test/a.jl:1":                      "test/a.jl:1: this line is in no test; the nearest are\n  test/a.jl:2  \"one\"\n",
		"test/a.jl:99":                     "test/a.jl:99: this line is in no test; the nearest are\n  test/a.jl:7  \"last\"\n",
		"test/a.jl:0":                      "test/a.jl:0: 0 is not the number of a line; they count from 1\n",
		"test/in/b.jl::c":                  "test/in/b.jl::c: no test has this name; the file has\n  test/in/b.jl:1  \"b.jl:1::x\"\n",
		"test/plain.jl:1":                  "test/plain.jl:1: this file has no test items; give the package's folder, or a plain suite's test/runtests.jl\n",
		"test/a.jl test/none.jl:1":         "test/none.jl: no such file or folder\n",
	} {
		var stdout, stderr strings.Builder
		code := Main(t.Context(), commandtest.Host(&stdout, &stderr), strings.Fields("list --format=json "+line))
		var list listing
		_ = json.Unmarshal([]byte(stdout.String()), &list)
		var got []string
		for _, item := range list.Items {
			_, inTests, _ := strings.Cut(item.ID, "/test/")
			got = append(got, inTests)
		}
		for _, d := range append(list.Warnings, list.DefinitionErrors...) {
			got = append(got, "("+d.Message+")")
		}
		if got := strings.Join(got, " ") + strings.TrimPrefix(stderr.String(), "jlci: "); got != want || (code == command.ExitUsage) != (list.Items == nil) {
			t.Errorf("%s: exit %d with %q, want %q", line, code, got, want)
		}
	}
}
