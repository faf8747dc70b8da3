package report_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/reporttest"
	"github.com/jlci/jlci/internal/result"
)

// twoTexts is the failures of one item that threw, or failed with, a text on Linux and another on Windows.
func twoTexts(a, b string) []report.Failure {
	first, second := reporttest.Linux(), reporttest.Windows()
	first.Add("test/a.jl", "x", result.Errored, first.Thrown("test/a.jl", 3, a))
	second.Add("test/a.jl", "x", result.Errored, second.Thrown("test/a.jl", 3, b))
	return reporttest.Build(first, second).Failures
}

const failedAt, erredAt = "Test Failed at a.jl:3\n  Expression: ", "Error During Test at a.jl:3\n  Test threw exception\n  Expression: "

func TestIncidentalDifferencesGiveOneFailure(t *testing.T) {
	for _, pair := range [][2]string{
		{`no file "/home/runner/work/P/P/test/x.csv"`, `no file "D:\\a\\P\\P\\test\\x.csv"`},
		{"in /home/runner/.julia/packages/D/src/D.jl", `in C:\Users\runneradmin\.julia\packages\D\src\D.jl`},
		{"no file /tmp/jl_Ab12Cd/x", `no file C:\Users\RUNNER~1\Temp\jl_9F3.tmp\x`},
		{"one\ntwo\n", "one\r\ntwo"},
		{"\x1b[31mboom\x1b[0m", "boom"},
		{"bad Ptr{Nothing}(0x00007f12deadbeef)", "bad Ptr{Nothing} @0x0bad1234"},
		{`MethodError: no method matching f(::Main.var"##x#231".var"#1#2", ::Int64)` + "\nThe function `f` exists", `MethodError: no method matching f(::Main.##x#253.var"#3#4", ::Int32)` + "\nClosest candidates are:"},
		{`no f(::Main.var"##291".T, ::Main.var"##291".var"#2#3")`, `no f(::Main.##375.T, ::getfield(Main.##375, Symbol("##1#2")))`},
		{`no g(::var"#7#8")`, `no g(::getfield(Main, Symbol("##3#4")))`},
		{"UndefVarError: `nope` not defined in `Main.var\"##a#2\"`\nSuggestion: check", "LoadError: UndefVarError: nope not defined\nin expression starting at a.jl:3"},
		{"BoundsError: attempt to access 1-element Vector{Vector{Int64}} at index [4]", "BoundsError: attempt to access 1-element Array{Array{Int32,1},1} at index [4]"},
		{"DomainError with -1.0:\nsqrt was called with a negative", "DomainError with -1.0:\nsqrt will only return"},
		{"MethodError: no method matching f(::Int64; a::Int64, b::String)", `MethodError: no method matching f(::Int32; a=2, b="x")`},
		{"MethodError: reducing over an empty collection is not allowed; consider supplying `init`", "ArgumentError: reducing over an empty collection is not allowed"},
		{"DimensionMismatch: a has size (2,), b has size (3,), mismatch at dim 1", `DimensionMismatch("dimensions must match: a has dims (Base.OneTo(2),), b has dims (Base.OneTo(3),), mismatch at 1")`},
		{`SystemError: opening file "a.txt": No such file`, "SystemError: opening file a.txt: No such file"},
		{"InexactError: Int64(1.5)", "InexactError: Int32(Int32, 1.5)"},
		{"FieldError: type P.T has no field `y`, available fields: `x`", "type T has no field y"},
		{"Test item 'x' timed out after 25.0 seconds", "Test item 'x' timed out after 15.0 seconds"},
		{erredAt + "f(1) == 1\n  boom\n  Stacktrace:\n   [1] f(x::Int64)\n     @ P a.jl:7", erredAt + "(f)(1) == 1\n  boom\n  Stacktrace:\n   [1] f(::Int32) at a.jl:7"},
		{failedAt + "f(3)\n    Expected: ArgumentError\n      Thrown: ErrorException\n      boom", failedAt + "f(3)\n    Expected: ArgumentError\n      Thrown: ErrorException"},
		{failedAt + "≈(a, b, atol = 1)\n   Evaluated: 1 ≈ 3", failedAt + "≈(a, b, atol=1)\n   Evaluated: 1 ≈ 3"},
	} {
		if got := twoTexts(pair[0], pair[1]); len(got) != 1 || len(got[0].Variants) != 1 || got[0].Where != "every leg" {
			t.Errorf("%q and %q gave %+v", pair[0], pair[1], got)
		}
	}
}

func TestWhatKeepsFailuresApart(t *testing.T) {
	for _, pair := range [][2]string{
		{"boom 1", "boom 2"},
		{"KeyError: key :a not found", "KeyError: key :b not found"},
		{"UndefVarError: a not defined", "UndefVarError: b not defined"},
		{"MethodError: no method matching f(::Int64)", "MethodError: no method matching f(::Float64)"},
		{"TaskFailedException\nStacktrace:\n [1] wait\n   @ Base\n\n nested task error: a", "TaskFailedException\nStacktrace:\n [1] wait\n   @ Base\n\n nested task error: b"},
		{"MethodError: no method matching f(::Int64; a::Int64)", "MethodError: no method matching f(::Int64; b::Int64)"},
		{failedAt + "a == 1", failedAt + "b == 1"},
		{failedAt + "f(1)", erredAt + "f(1)\n  boom"},
		{erredAt + "f(1)\n  boom", erredAt + "f(1)\n  bang"},
	} {
		if got := twoTexts(pair[0], pair[1]); len(got) != 2 {
			t.Errorf("%q and %q gave %+v", pair[0], pair[1], got)
		}
	}
}

func TestOneAssertionShowsEachValueWithItsLegs(t *testing.T) {
	runs := reporttest.Matrix("1.6.7", "1.12.7")
	for _, run := range runs {
		actual := map[bool]string{true: "4", false: "8"}[run.Leg().Arch == "x86"]
		run.Add("test/a.jl", "x", result.Failed, run.Unequal("test/a.jl", 2, "sizeof(Int)", actual, "2"))
	}
	failures := reporttest.Build(runs...).Failures
	equal(t, len(failures), 1)
	var got []string
	for _, v := range failures[0].Variants {
		got = append(got, v.Actual+" on "+v.Where)
	}
	equal(t, got, []string{"8 on 64-bit only", "4 on 32-bit only"})
}

func TestALinesOnlyAssertionIsOneFailureHoweverItIsPrinted(t *testing.T) {
	for source, want := range map[string]int{"@test a[end] > 1": 1, "@test a[end] > 1; @test a[lastindex(a)] > 1": 2, "@eval @test $last > 1": 2} {
		runs := []*reporttest.Run{reporttest.Linux(), reporttest.Windows()}
		for i, expression := range []string{"a[end] > 1", "a[lastindex(a)] > 1"} {
			runs[i].Add("test/a.jl", "x", result.Failed, result.Message{Message: failedAt + expression, URI: runs[i].URI("test/a.jl"), Line: 3, Source: &source})
		}
		equal(t, len(reporttest.Build(runs...).Failures), want)
	}
}

func TestAnAssertionIsOneFailureWithOrWithoutItsSource(t *testing.T) {
	for quoting := range 2 {
		runs, source := []*reporttest.Run{reporttest.Linux().Fail("x", 2), reporttest.Windows().Fail("x", 2)}, "@test f(1) == 3"
		runs[quoting].Items[0].Profiles[0].Messages[0].Source = &source
		equal(t, len(reporttest.Build(runs...).Failures), 1)
	}
}

func TestAnAssertionInALoopCountsItsTestSets(t *testing.T) {
	run := reporttest.Linux()
	var messages []result.Message
	for _, name := range []string{"n = 1", "n = 2", "n = 3", "n = 1"} {
		message := run.Unequal("test/a.jl", 2, "f(n)", "0", "1")
		message.TestSet = &name
		messages = append(messages, message)
	}
	run.Add("test/a.jl", "x", result.Failed, messages...)
	failure := reporttest.Build(run).Failures[0]
	equal(t, fmt.Sprint(failure.TestSet, " and ", failure.OtherTestSets), "n = 1 and 2")
}

func TestTheSourceIsQuotedWhereTheExpressionHidesIt(t *testing.T) {
	run, source := reporttest.Linux(), `    @test_logs (:warn, "zz") f()`
	run.Add("test/a.jl", "x", result.Failed, result.Message{Message: failedAt + "f()", Source: &source})
	equal(t, reporttest.Build(run).Failures[0].Variants[0].Text, "@test_logs (:warn, \"zz\") f()\nExpression: f()")
}

func TestOneCauseBehindManyItems(t *testing.T) {
	for name, message := range map[string]func(*reporttest.Run, string) result.Message{
		"thrown in a setup": func(r *reporttest.Run, _ string) result.Message { return r.Thrown("test/setup.jl", 4, "no database") },
		"without a place":   func(*reporttest.Run, string) result.Message { return result.Message{Message: "unsatisfiable"} },
		"at each item": func(r *reporttest.Run, path string) result.Message {
			return result.Message{Message: "no setup S", URI: r.URI(path), Line: 1}
		},
	} {
		runs := []*reporttest.Run{reporttest.Linux(), reporttest.Windows()}
		for _, run := range runs {
			for i := range 40 {
				path := fmt.Sprintf("test/%d.jl", i)
				run.Add(path, "x", result.Errored, message(run, path))
			}
		}
		if failures := reporttest.Build(runs...).Failures; len(failures) != 1 || len(failures[0].Items) != 40 {
			t.Errorf("%s: %d failures", name, len(failures))
		}
	}
}

func TestTimeoutsAndBareFailuresBelongToTheirItems(t *testing.T) {
	runs := []*reporttest.Run{reporttest.Linux(), reporttest.Windows()}
	for i, run := range runs {
		for _, path := range []string{"test/a.jl", "test/b.jl"} {
			run.Add(path, "hangs", result.Timeout, result.Message{Message: fmt.Sprint("stuck in frame ", i), URI: run.URI(path), Line: 1})
			run.Add(path, "bare", result.Failed, result.Message{Message: "Failed"})
			run.Add(path, "odd", "pending")
		}
	}
	failures := reporttest.Build(runs...).Failures
	equal(t, len(failures), 6)
	for _, f := range failures {
		equal(t, f.Where, "every leg")
		equal(t, strings.Contains(f.Variants[0].Text, `"pending"`), f.Items[0].Name == "odd")
	}
}

// juliati writes no legs and no lines, and for a repeated name two results under either of its ids.
func TestResultsInTheStyleOfJuliati(t *testing.T) {
	runs := []*reporttest.Run{reporttest.Linux(), reporttest.Windows(), reporttest.NewRun("1.10.4", "macos", "x64")}
	for i, run := range runs {
		run.Fail("dup", 5)
		item := &run.Items[0]
		item.ID += fmt.Sprint("#", 1+i%2)
		item.Profiles = append(item.Profiles, result.Outcome{ProfileName: run.Leg().Name, Status: result.Passed})
		run.Add("test/a.jl", "loop", result.Errored, result.Message{Message: fmt.Sprintf("Test item 'loop' timed out after %d.0 seconds", i), URI: run.URI("test/a.jl"), Line: 9})
		run.DefinitionErrors = []result.Diagnostic{{Message: "used twice", URI: run.URI("test/a.jl"), Line: 1}}
		run.Warnings = []result.Diagnostic{{Message: "see " + run.Native("test/b.jl")}}
		run.Items[0].Line, run.Items[1].Line, run.Legs = 0, 0, nil
	}
	r := reporttest.Build(runs...)
	equal(t, []int{len(r.Failures), len(r.DefinitionErrors), len(r.Warnings)}, []int{2, 1, 1})
	for _, f := range r.Failures {
		equal(t, f.Where, "every leg")
		equal(t, len(f.Items), 1)
	}
}

func TestAFailureInTheStandardLibraryIsPlacedInTheUsersFile(t *testing.T) {
	run := reporttest.Linux()
	const stdlib = "file:///opt/julia/stdlib/v1.12/Test/src/Test.jl"
	warn := result.Message{Message: failedAt + "contains_warn(s, \"zz\")", URI: stdlib, Line: 900}
	run.Add("test/a.jl", "no frames", result.Failed, warn)
	warn.StackFrames = []result.Frame{{URI: stdlib, Line: 900}, {URI: run.URI("test/b.jl"), Line: 7}}
	run.Add("test/b.jl", "frames", result.Failed, warn)
	failures := reporttest.Build(run).Failures
	equal(t, []string{failures[0].Place.String(), failures[1].Place.String()}, []string{"test/a.jl:1", "test/b.jl:7"})
}

// Every planted failure must come out as one entry of its own, however its legs word it.
func TestNoTwoDifferentFailuresAreMerged(t *testing.T) {
	type planted struct{ line, kind, word int }
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		want := map[planted]bool{}
		runs := reporttest.Matrix("1.6.7")
		for _, run := range runs {
			for item := range 4 {
				var messages []result.Message
				for range 1 + random.IntN(2) {
					p := planted{2 + random.IntN(2), random.IntN(3), random.IntN(3)}
					want[p] = true
					integer := map[bool]string{true: "Int32", false: "Int64"}[run.Leg().Arch == "x86"]
					thrown := fmt.Sprintf("\x1b[1mbad%d\x1b[0m %s var\"#%d#9\" @0x%08x in %s", p.word, integer, random.IntN(9), random.Uint32(), run.Native("src/P.jl"))
					message := [...]result.Message{
						run.Unequal("test/a.jl", p.line, fmt.Sprintf("f%d()", p.word), fmt.Sprint(random.IntN(3)), "9"),
						run.Thrown("test/a.jl", p.line, thrown),
						run.Thrown("test/a.jl", p.line, erredAt+"g()\n  "+thrown),
					}[p.kind]
					if run.Leg().OS == "windows" {
						message.Message = strings.ReplaceAll(message.Message, "\n", "\r\n")
					}
					messages = append(messages, message)
				}
				run.Add("test/a.jl", fmt.Sprint(item), result.Errored, messages...)
			}
		}
		got := map[planted]bool{}
		failures := reporttest.Build(runs...).Failures
		for _, f := range failures {
			kinds := map[planted]bool{}
			for _, v := range f.Variants {
				p := planted{line: f.Place.Line, word: int(regexp.MustCompile(`(?:f|bad)(\d)`).FindStringSubmatch(v.Text)[1][0] - '0')}
				if strings.Contains(v.Text, "threw") {
					p.kind = 2
				} else if !v.Compared {
					p.kind = 1
				}
				kinds[p], got[p] = true, true
			}
			equal(t, len(kinds), 1)
		}
		if len(failures) != len(want) || len(got) != len(want) {
			t.Fatalf("seed %d: planted %d failures, got %d entries of %d kinds", seed, len(want), len(failures), len(got))
		}
	}
}

func TestWhere(t *testing.T) {
	for want, pattern := range map[string]string{
		"every leg":                                 `.`,
		"Windows only":                              `windows`,
		"Julia 1.6 only":                            `1\.6`,
		"32-bit only":                               `x86`,
		"aarch64 only":                              `aarch64`,
		"Linux and macOS only":                      `ubuntu|macos`,
		"Julia 1.6 and 1.10 only":                   `1\.6|1\.10`,
		"32-bit Windows only":                       `x86:windows`,
		"Julia 1.12 on macOS only":                  `1\.12.*macos`,
		"every leg but Julia 1.6 on aarch64":        `1\.1|x64|x86`,
		"Julia 1.6 on Windows; Julia 1.12 on Linux": `1\.6.*windows|1\.12.*ubuntu`,
	} {
		runs := reporttest.Matrix("1.6.7", "1.10.12", "1.12.7")
		for _, run := range runs {
			if regexp.MustCompile(pattern).MatchString(run.Leg().Name) {
				run.Fail("x", 2)
			} else {
				run.Pass("x")
			}
		}
		equal(t, reporttest.Build(runs...).Failures[0].Where, want)
	}
	equal(t, reporttest.Build(reporttest.Linux().Fail("x", 2)).Failures[0].Where, "")
	equal(t, reporttest.Build(reporttest.NewRun("1.10.2", "linux", "x64").Fail("x", 2), reporttest.NewRun("1.10.12", "linux", "x64").Pass("x")).Failures[0].Where, "Julia 1.10.2 only")

	in := reporttest.RequestFor(reporttest.Linux().Fail("x", 2), reporttest.Windows().Fail("x", 2))
	in.Expected = []merge.ExpectedProfile{{Name: "absent"}}
	equal(t, in.Build().Failures[0].Where, "every leg that reported")
}

func TestReproduceCommandIsInertAndSelectsTheItem(t *testing.T) {
	for _, name := range []string{"plain", "it's $(touch x) `y` \"z\"", `a\|b (c) [d] .*`, "two\nlines\x00", " é’ ", "--help"} {
		run := reporttest.Linux()
		run.Add("-my pkg/$a.jl", name, result.Failed)
		command := reporttest.Build(run).Failures[0].Commands.InOrder
		if !regexp.MustCompile(`^jlci run '[^'\n]*' --name '[^'"’\n]*' --juliaup-channel [\d.]+$`).MatchString(command) {
			t.Fatalf("%q is not inert", command)
		}
		words, _ := shellquote.Split(command)
		equal(t, words[2], "./-my pkg/$a.jl")
		if pattern := regexp.MustCompile(words[4]); !pattern.MatchString(name) || pattern.MatchString(name+"2") {
			t.Errorf("%s does not select just %q", pattern, name)
		}
	}
	equal(t, reporttest.Build(reporttest.Linux().Pass("x"), reporttest.Windows().Fail("x", 2)).Failures[0].Commands.InOrder, "jlci run test/a.jl --name '^x$' --juliaup-channel 1.6~x86")
	foreign := reporttest.Linux()
	foreign.Add("a_test.go", "TestA", result.Failed)
	equal(t, reporttest.Build(foreign).Failures[0].Commands.InOrder, "")
}

func TestAnnotationsAreSpreadOverFiles(t *testing.T) {
	run := reporttest.Linux()
	for i := range 60 {
		path := fmt.Sprintf("test/%d.jl", max(i-54, 0))
		run.Add(path, fmt.Sprint(i), result.Failed, run.Unequal(path, 2+i, "f()", strings.Repeat("é", 5000), "1"))
	}
	allowed := reporttest.Windows().Fail("allowed", 2)
	allowed.Leg().AllowFailure = true
	chosen, omitted := reporttest.Build(run, allowed).Annotations()
	files, levels := map[string]bool{}, map[result.Level]int{}
	for _, a := range chosen {
		files[a.Path] = true
		levels[a.Level]++
		equal(t, len(a.Message) <= 4096, true)
	}
	equal(t, levels, map[result.Level]int{result.LevelError: 10, result.LevelWarning: 1})
	equal(t, []int{len(files), omitted}, []int{7, 50})
}

func TestPathsStartAtTheRepositoryRoot(t *testing.T) {
	run := reporttest.Windows()
	run.Leg().Path = "lib/Foo"
	run.Add("lib/Foo/test/a (1).jl", "x", result.Failed, run.Unequal("lib/Foo/test/a (1).jl", 6, "f()", "1", "2"))
	r := reporttest.Build(run)
	chosen, _ := r.Annotations()
	equal(t, chosen, []report.Annotation{{Level: result.LevelError, Title: "x", Message: "Expression: f() == 2\n Evaluated: 1 == 2", Path: "lib/Foo/test/a (1).jl", Line: 6}})
	equal(t, r.Links.To(r.Failures[0].Place), "https://github.com/OWNER/P/blob/c0ffee/lib/Foo/test/a%20%281%29.jl#L6")
}
