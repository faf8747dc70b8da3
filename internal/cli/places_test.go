package cli

import (
	"encoding/json"
	"fmt"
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
		"lib/Q/test/runtests.jl:2":         "runtests.jl::runtests.jl",
		"test/a.jl:2 test/plain.jl":        "a.jl::one (no test is run from this path)",
		"test/a.jl:5":                      "test/a.jl:5: this line is in no test; the closest are\n  test/a.jl:2  \"one\"\n  test/a.jl:6  \"two\"\n",
		"test/a.jl:1":                      "test/a.jl:1: this line is in no test; the closest are\n  test/a.jl:2  \"one\"\n",
		"test/a.jl:99":                     "test/a.jl:99: this line is in no test; the closest are\n  test/a.jl:7  \"last\"\n",
		"test/a.jl:0":                      "test/a.jl:0: 0 is not the number of a line; they count from 1\n",
		"test/in/b.jl::c":                  "test/in/b.jl::c: no test has this name; the file has\n  test/in/b.jl:1  \"b.jl:1::x\"\n",
		"test/plain.jl:1":                  "test/plain.jl:1: this file has no test items, nor test sets that test/runtests.jl includes\n",
		"test/a.jl test/none.jl:1":         "test/none.jl: no such file or folder\n",
	} {
		list, stderr, code := listJSON(t, line)
		var got []string
		for _, item := range list.Items {
			_, inTests, _ := strings.Cut(item.ID, "/test/")
			got = append(got, inTests)
		}
		for _, d := range append(list.Warnings, list.DefinitionErrors...) {
			got = append(got, "("+d.Message+")")
		}
		if got := strings.Join(got, " ") + strings.TrimPrefix(stderr, "jlci: "); got != want || (code == command.ExitUsage) != (list.Items == nil) {
			t.Errorf("%s: exit %d with %q, want %q", line, code, got, want)
		}
	}
}

func TestSelectorsNameTestSets(t *testing.T) {
	const parsing = "@testset \"ints\" begin\n    @testset \"below 0\" begin @test true end\nend\n\n@testset \"floats\" begin\n    checks(Float64)\nend\n"
	f := newListFixture(t, map[string]string{
		"test/runtests.jl": `using Test
checks(T) = @testset "of $T" begin @test true end
@testset "P" begin
    include("parsing.jl")
    @testset "saved" begin include("sub/saved.jl") end
end
@testset "loose" begin include("loose.jl") end
`,
		"test/parsing.jl": parsing, "test/sub/saved.jl": "\uFEFF" + strings.ReplaceAll(parsing, "\n", "\r\n"), "test/loose.jl": "@test true\n",
		"test/unused.jl": `@testset "unused" begin end`,
	})
	t.Chdir(f.dir)
	for line, want := range map[string]string{
		"test/parsing.jl:2":                    "P / ints / below 0",
		"test/parsing.jl:3":                    "P / ints, P / ints / below 0",
		"test/sub/saved.jl:2":                  "P / saved / ints / below 0",
		"test/sub":                             "P / saved / ints, P / saved / ints / below 0, P / saved / floats, P / saved / floats / of $T",
		"test/runtests.jl:4":                   "P / ints, P / ints / below 0, P / floats, P / floats / of $T",
		"test/parsing.jl::floats":              "P / floats, P / floats / of $T",
		"test/runtests.jl::loose":              "loose",
		"test/loose.jl":                        "",
		"--name=ints$ --name=saved":            "P / saved / ints, P / saved / ints / below 0",
		"test/parsing.jl --name=below":         "P / ints / below 0",
		"test/parsing.jl:2 test/runtests.jl:7": "P / ints / below 0, loose",
		"--name=^lose":                         "exit 1: no test set is selected; the closest are\n  test/runtests.jl:7  \"loose\"",
		"test/parsing.jl:4":                    "exit 1: test/parsing.jl:4: this line is in no test set; the closest are\n  test/parsing.jl:2  \"below 0\"\n  test/parsing.jl:5  \"floats\"",
		"test/parsing.jl::flaots":              "exit 1: test/parsing.jl::flaots: no test set has this name; the closest are\n  test/parsing.jl:5  \"P / floats\"",
		"test/unused.jl":                       "exit 1: there are no test items here, nor tests that test/runtests.jl includes",
	} {
		list, stderr, code := listJSON(t, line)
		var names []string
		for _, item := range list.Items {
			if item.Job != "" {
				names = append(names, item.Name)
			}
		}
		got := strings.Join(names, ", ")
		if code != 0 && len(list.Warnings) > 0 {
			got = fmt.Sprintf("exit %d: %s", code, list.Warnings[0].Message)
		} else if code != 0 {
			got = fmt.Sprintf("exit %d: %s", code, strings.TrimPrefix(stderr, "jlci: "))
		}
		if got != want && (code == 0 || !strings.HasPrefix(got, want) || want == "") {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func listJSON(t *testing.T, line string) (list listing, stderr string, code int) {
	var out, errs strings.Builder
	code = Main(t.Context(), commandtest.Host(&out, &errs), strings.Fields("list --format=json "+line))
	_ = json.Unmarshal([]byte(out.String()), &list)
	return list, errs.String(), code
}
