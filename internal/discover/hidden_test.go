package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// Whatever is typed into one item's body, or deleted from it, every item of the file is found or reported.
func TestDamageLosesNoItem(t *testing.T) {
	t.Parallel()
	typos := []string{"", `"`, `"""`, "`", "'", "(", ")", "[", "]", "}", "#=", "#", " begin ", " end ", " if x ", `"$(`, `\`, ":("}
	for i := range 20 * *generated {
		g := newGenerator(*seed, i)
		var text string
		var lines []int
		damaged := g.IntN(3)
		for n := range 4 {
			body := "    " + strings.ReplaceAll(g.expand("«statement»\n«code»", 3), "\n", "\n    ")
			if n == damaged {
				from := g.IntN(len(body))
				body = body[:from] + typos[g.IntN(len(typos))] + body[min(from+g.IntN(4), len(body)):]
			}
			lines = append(lines, 1+strings.Count(text, "\n"))
			text += fmt.Sprintf("@testitem \"n%d\" begin\n%s\nend\n", n, body)
		}
		file, _ := readText(text)
		for n, line := range lines {
			found := slices.ContainsFunc(file.items, func(item *suite.Job) bool { return item.Line == line })
			reported := slices.ContainsFunc(slices.Concat(file.errors, file.warnings), func(d result.Diagnostic) bool { return d.Line == line })
			if !found && (!reported || n < damaged) {
				t.Fatalf("source %d: the item of line %d is lost; errors %v, warnings %v\n%s", i, line, file.errors, file.warnings, text)
			}
		}
	}
}

// Each of these would take minutes if the work grew with the square of its length.
func TestRepetitiveFilesTakeLinearTime(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{
		`@testitem "a" begin end;`, `@testitem "a" begin `, "@testitem \"a\" begin\n", "@testitem \"a\" begin #=\n", "@testitem \"a\" begin (\n",
		`@testitme "a" `, `@a `, `@testitem `, `@testitem "a" x=`, `end `, `end;`, `) `, ")\n", `(]`, "(]\n", `'`, `"$(`, "x =\n", `using `, `:@a `, `é`,
		"if x\n", `f(@testitem "a" begin end) `, `A.@testitem `, `@testitem("a", (] `, `;@testitem "`, `a.`, `@a.`, `1e`, `+`,
		"#=\nend\n@testitem \"a\"\n=# ", `"@testitem" `, `using @testitem "a" `, "using A,\n@a b,\n",
		"@test a ", "@test a\n", "f(x) = ", "f(x)::", "f = x -> ", "(@a\n", "testitem \"a\" ", "testitem \"a\";", "+₁", "typegroup\n#=",
	} {
		start := time.Now()
		readText("@testitem \"first\" begin end\n" + strings.Repeat(unit, 400_000/len(unit)))
		if took := time.Since(start); took > 20*time.Second {
			t.Errorf("%q took %s", unit, took)
		}
	}
}

func FuzzRead(f *testing.F) {
	examples, _ := filepath.Glob("testdata/files/*.jl")
	for _, path := range examples {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	for _, atom := range slices.Concat(grammar["atom"], grammar["name"]) {
		f.Add("@testitem " + atom + " skip=" + atom + " begin " + atom + " end")
	}
	f.Add("(@testitem)(")
	f.Add("using P, Q\nrun_tests(; filter)\n@run_package_tests filter=f\nruntests(x -> true) do; end")
	f.Fuzz(func(t *testing.T, text string) {
		file, scanned := readText(text)
		scanned.Uses("P")
		ownFilter(scanned)
		scanned.Paths()
		lines := strings.Split(text, "\n")
		for _, item := range file.items {
			bodyOnward := strings.Join(lines[item.Body.Line-1:], "\n")
			if !strings.Contains(lines[item.Line-1], "@testitem") || !strings.Contains(bodyOnward, item.Body.Text) || !utf8.ValidString(item.ID) {
				t.Errorf("item %+v is not in the source", item)
			}
		}
		for _, d := range slices.Concat(file.errors, file.warnings) {
			if d.Column < 1 || d.Column > len(lines[d.Line-1])+1 || !utf8.ValidString(d.Message) {
				t.Errorf("%+v has no place in the source", d)
			}
		}
	})
}
