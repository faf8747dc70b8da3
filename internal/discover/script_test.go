package discover

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
)

const anItem = `@testitem "a" begin end`

func scriptAmong(found *suite.Suite) *suite.Script {
	if i := slices.IndexFunc(found.Jobs, func(job *suite.Job) bool { return job.Script != nil }); i >= 0 {
		return found.Jobs[i].Script
	}
	return nil
}

func TestWhichScriptsRun(t *testing.T) {
	t.Parallel()
	const re = "using ReTestItems, P\n"
	dir := newPackage(t, map[string]string{
		"Project.toml": projectFile + "[deps]\nReTestItems = \"817f1d60-ba6b-4fd5-9520-3cf149f6a823\"\n", "test/unit/a_tests.jl": anItem,
	})
	for want, scripts := range map[string][]string{
		"is left out": {
			"", "# nothing\n#= at\nall =#", "using P", anItem + "; @testsnippet S begin end",
			"using TestItemRunner\n\n@run_package_tests",
			"using A,\n  ..B.C\nimport D as E, F.g\nusing G: @h, i, +\n@run_package_tests verbose=true filter=ti -> !(:a in ti.tags) &&\n  true",
			"TestItemRunner.@run_package_tests()", "@TestItemRunner.run_package_tests(verbose = true);",
			"@testset \"$P\" verbose=true begin\n begin\n @run_package_tests\n end\nend",
			`TestItemRunner.run_tests(joinpath(@__DIR__, ".."); verbose=true)`, "TestItemRunner.run_tests(pkgdir(P), filter=f)",
			"using TestItemRunner: run_tests\nrun_tests(dirname(@__DIR__))",
			re + "runtests(P; nworkers=2)", re + "runtests()", re + `runtests("unit")`, re + "runtests(ti -> true, P)",
			re + "runtests(P) do ti\n true\nend", "import ReTestItems\nReTestItems.runtests(@__DIR__)", "using ReTestItems: runtests\nruntests(P)",
		},
		"runs without the runner": {
			"@run_package_tests\n@testset \"a\" begin @test false end", "@run_package_tests; @test false", "@run_package_tests() && error()",
			"@testset begin @run_package_tests; @test false end", "@testset \"$(f())\" begin @run_package_tests end", "@testset Own begin end",
			"@testset for i in 1:2 @run_package_tests end", "if true\n@run_package_tests\nend", "ENV[\"A\"] = 1\n@run_package_tests",
			"@run_package_tests\nend", "begin\n@run_package_tests", "@run_package_tests\n\"", "@run_package_tests\n)", "@run_package_tests include(\"x.jl\")",
			"using TestItemRunner P\n@run_package_tests", "using TestItemRunner,\n@run_package_tests", "using", "using P,", "@testset", "x",
			"using P; f()", "run_tests(pkgdir(P))", "Other.runtests(P)", re + "runtests(P) || error()",
			"const root = dirname(@__DIR__)\nTestItemRunner.run_tests(root)", re + "keep(ti) = true\nruntests(keep, P)",
		},
		"runs whole": {
			"using ParallelTestRunner, P\nruntests(P, ARGS)", re + "using ParallelTestRunner\nruntests(P)", re + "using Other: runtests\nruntests(P)",
			re + "function runtests() @test false end\nruntests()", re + "runtests() = @test false\nruntests()", "using P\nruntests()",
			re + "runtests(Other)", re + `runtests(P, "../../other")`, re + `runtests("/")`, re + `runtests("no_items_here")`, re + "runtests(ARGS...)",
			`TestItemRunner.run_tests(joinpath(@__DIR__, "..", ".."))`, "root = \"..\"\nroot = f()\nTestItemRunner.run_tests(root)",
		},
	} {
		for _, text := range scripts {
			for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n")} {
				testjulia.WriteFiles(t, dir, map[string]string{"test/runtests.jl": saved})
				got := "is left out"
				if script := scriptAmong(mustFind(t, dir)); script != nil {
					got = map[bool]string{true: "runs without the runner", false: "runs whole"}[script.SkipsItemRunner]
				}
				if got != want {
					t.Errorf("%q %s, want: %s", saved, got, want)
				}
			}
		}
	}
}

func TestRunnerCallsAreKeptIfAnIncludedFileRunsOtherItems(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, text string
		skips      bool
	}{
		{"test/sub/items.jl", "@run_package_tests", true},
		{"ci/items.jl", "@run_package_tests", true},
		{"ci/items.jl", "TestItemRunner.run_tests(pkgdir(P))", true},
		{"ci/items.jl", "TestItemRunner.run_tests(pkgdir(Other))", false},
		{"../Other/test/runtests.jl", "@run_package_tests", false},
		{"../Other/test/runtests.jl", "@testset begin @TestItemRunner.run_package_tests end", false},
		{"../Other/test/runtests.jl", "using TestItemRunner: @run_package_tests\n@test true", true},
	} {
		dir := filepath.Join(t.TempDir(), "P")
		testjulia.WriteFiles(t, dir, map[string]string{
			"Project.toml": projectFile, "src/a.jl": anItem, c.file: c.text, "test/runtests.jl": `include("../` + c.file + `")`,
		})
		found := mustFind(t, dir)
		if script := scriptAmong(found); script == nil || script.SkipsItemRunner != c.skips || (len(found.Warnings) == 0) != c.skips {
			t.Errorf("%+v:\n%s", c, render(found, dir))
		}
	}
}

// However a script is put together, a failing test outside its items makes it run.
func TestNoStrayTestIsLost(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*seed, 0))
	pieces := []string{
		"using ReTestItems", "import", "P", ",", ":", ".", "\n", "\n", "\n", ";", "begin", "end", "(", ")", "do", "function", "const", "=", "->",
		"@run_package_tests", "@testset", `"a"`, "runtests(P)", "runtests(", "TestItemRunner.run_tests(x)", "x", "@", "`c`", anItem,
	}
	pkg := &suite.Package{Name: "P", Dir: t.TempDir(), Dialect: suite.ReTestItems}
	var file syntax.File
	for range 20000 {
		words := make([]string, random.IntN(8))
		for i := range words {
			words[i] = pieces[random.IntN(len(pieces))]
		}
		file.Scan(strings.Join(words, " "))
		calls := runnerCalls{owner: &owner{pkg: pkg}, path: runtestsFile(pkg), file: &file}
		runsUnnamedFiles(calls) // must not panic
		if purposeOf(calls.owner, &file) == doesMore {
			continue
		}
		if file.Scan(file.Source + "\n;@test false"); purposeOf(calls.owner, &file) != doesMore {
			t.Errorf("%q is not run", file.Source)
		}
	}
}

func TestAScriptThatOnlyLoadsRunsIfThereAreNoItems(t *testing.T) {
	for _, text := range []string{"", "using P"} {
		if found := mustFind(t, newPackage(t, map[string]string{"test/runtests.jl": text})); scriptAmong(found) == nil {
			t.Errorf("%q is not run", text)
		}
	}
}

func TestNoWarningOfTestsThatTheScriptMayRun(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, map[string]string{"src/a.jl": anItem, "test/sub/plain.jl": `@testset "s" begin end`})
	for _, text := range []string{
		`include("sub/plain.jl")`, `include(joinpath(pkgdir(P), "test", "sub", "plain.jl"))`, `@safetestset "s" = "sub/plain.jl"`,
		`for f in ["sub/plain"] include(f * ".jl") end`, `foreach(include, files)`, `include.(files)`, `@includetests ARGS`,
		"using ParallelTestRunner\nruntests(P, ARGS)", "run(`$julia $file`)", `P.run_tests()`,
	} {
		testjulia.WriteFiles(t, dir, map[string]string{"test/runtests.jl": text})
		if found := mustFind(t, dir); len(found.Warnings) > 0 || scriptAmong(found) == nil {
			t.Errorf("%s:\n%s", text, render(found, dir))
		}
	}
}

func TestItemsKeepTheirIDs(t *testing.T) {
	const prefix = "P@12345678/test/runtests.jl::runtests.jl"
	for names, want := range map[string][]string{
		"runtests.jl":             {prefix + "#2", prefix},
		"runtests.jl / a":         {prefix + "#2", prefix + " / a"},
		"runtests.jl,runtests.jl": {prefix, prefix + "#1", prefix + "#2"},
	} {
		text := "@test true\n"
		for name := range strings.SplitSeq(names, ",") {
			text += `@testitem "` + name + "\" begin end\n"
		}
		if diff := cmp.Diff(want, itemIDs(mustFind(t, newPackage(t, map[string]string{"test/runtests.jl": text})))); diff != "" {
			t.Errorf("%s: %s", names, diff)
		}
	}
}

func TestAScriptThatCannotBeReadStillRuns(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"too large":     func(path string) error { return os.Truncate(path, syntax.MaxSize+1) },
		"a folder":      func(path string) error { _ = os.Remove(path); return os.Mkdir(path, 0o700) },
		"a broken link": func(path string) error { _ = os.Remove(path); return os.Symlink("nowhere", path) },
	} {
		dir := newPackage(t, map[string]string{"src/a.jl": anItem, "test/runtests.jl": ""})
		if err := spoil(filepath.Join(dir, "test", "runtests.jl")); err != nil && runtime.GOOS == "windows" {
			continue // links need a right of their own
		}
		if found := mustFind(t, dir); scriptAmong(found) == nil {
			t.Errorf("%s:\n%s", name, render(found, dir))
		}
	}
}
