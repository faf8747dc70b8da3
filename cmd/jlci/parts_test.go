package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// partsPackage is a package whose test folder has these files.
func partsPackage(t *testing.T, tests map[string]string) string {
	dir := newPackage(t, t.TempDir(), map[string]string{"Project.toml": project(t, "P") + testjulia.TestTarget, ".git/HEAD": ""})
	testjulia.WriteFiles(t, filepath.Join(dir, "test"), tests)
	return dir
}

// runPart runs jlci in dir. Words are paths, and then flags.
func runPart(t *testing.T, version, dir string, words ...string) *run {
	paths := 1
	for paths < len(words) && !strings.HasPrefix(words[paths], "--") {
		paths++
	}
	r := prepare(t, version, words[0], words[paths:]...)
	r.cmd.Args = slices.Insert(r.cmd.Args, 3, words[1:paths]...)
	r.cmd.Dir = dir
	return r
}

// hasCases checks the names of the cases, in any order.
func (r *run) hasCases(want ...string) *run {
	r.Helper()
	var got []string
	for _, item := range r.results.Items {
		got = append(got, strings.TrimPrefix(item.ID, item.Job+" / "))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.Errorf("the cases are %q, want %q\n%.5000s", got, want, r.output.String())
	}
	return r
}

func TestChosenSetsRunAlone(t *testing.T) {
	t.Parallel()
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := partsPackage(t, map[string]string{
				"runtests.jl": `using Test
macro expanded() println("expanded at ", __source__.line) end
checks(T) = @testset "of $T" begin @test true end
@testset "P" begin
    shared = 1
    @testset "other" begin
        @expanded
        @test true
    end
    @testset "parsing" begin include("parsing.jl") end
    @testset "n=$n" for n in 1:3
        @test n >= shared
    end
    @test @testset("used", begin @test true end) isa Test.DefaultTestSet
end
`,
				"parsing.jl": `@testset "ints" begin
    include("late.jl")
    @test late() == 1
end
@testset "floats" begin
    checks(Float64)
end
`,
				"late.jl": "late() = 1",
			})
			always := []string{"P", "P / used"}
			r := runPart(t, version, dir, "test/parsing.jl", "--output=all").exits(0).hasCases(append(always, "P / parsing / ints", "P / parsing / floats / of Float64")...)
			r.lacks(r.output.String(), "expanded at")
			r.contains(r.output.String(), "4 tests · only a part of test/runtests.jl\n")
			runPart(t, version, dir, "test/parsing.jl:3", "test/runtests.jl::P / n=2").exits(0).hasCases(append(always, "P / parsing / ints", "P / n=2")...)
			if version != "1.12" {
				return
			}
			r = runPart(t, version, dir, ".", "--name=other|of F", "--output=all").exits(0).hasCases(append(always, "P / other", "P / parsing / floats / of Float64")...)
			r.contains(r.output.String(), "expanded at 7")
			runPart(t, version, dir, ".", `--filter=!occursin(r"pars|other|=[12]", name)`).exits(0).hasCases(append(always, "P / n=3")...)
			r = runPart(t, version, dir, ".", "--name=n=4").exits(1)
			r.contains(r.output.String(), "error: no test set is selected; the closest are\n    test/runtests.jl:11  \"P / n=")
			r = runPart(t, version, dir, ".", `--filter=name != "P / n=3" || error("late")`).exits(2)
			r.contains(r.output.String(), "failed: late", `for the test set "P / n=3"`)
		})
	}
}

func TestFailedSetsRunAgain(t *testing.T) {
	t.Parallel()
	dir := partsPackage(t, map[string]string{"runtests.jl": `using Test
@testset "P" begin
    @testset "defines" begin global helper = 1; @test true end
    @testset "it's (needy)" begin @test helper == 1 && haskey(ENV, "FIXED") end
    @testset "alone" begin @test haskey(ENV, "FIXED") end
end
`})
	r := runPart(t, "1.12", dir, ".")
	r.cmd.Env = append(r.cmd.Env, "GITHUB_ACTIONS=true")
	r.exits(1).lacks(r.output.String(), "earlier one")
	commands := regexp.MustCompile(`jlci run (.*) --juliaup-channel`).FindAllStringSubmatch(r.output.String(), -1)
	if len(commands) != 2 {
		t.Fatalf("there is not a command for each set:\n%s", &r.output)
	}
	words, _ := shellquote.Split(commands[0][1])
	r = runPart(t, "1.12", dir, append(words, "--env=FIXED=1")...).exits(1).hasCases("P / it's (needy)")
	r.contains(r.output.String(), "may need an earlier one.\nRun the whole script with: jlci run test/runtests.jl --seed=")

	// A part that passes leaves the other failure on record.
	runPart(t, "1.12", dir, ".", "--name=defines|needy", "--env=FIXED=1").exits(0)
	runPart(t, "1.12", dir, ".", "--failed", "--env=FIXED=1").exits(0).hasCases("P / alone")
	r = runPart(t, "1.12", dir, ".", "--failed").exits(1)
	r.contains(r.output.String(), "none of these tests failed")
}

// meeting keeps the first set from ending until another process has taken the second.
const meeting = `
meet(own, other) = (touch(joinpath(ENV["SCRATCH"], own)); timedwait(() -> isfile(joinpath(ENV["SCRATCH"], other)), 120.0) == :ok)
@testset "first" begin @test meet("first", "second") end
@testset "second" begin @test meet("second", "first") end
`

func TestASplitCountsEachTestOnce(t *testing.T) {
	t.Parallel()
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := partsPackage(t, map[string]string{"runtests.jl": `using Test
@test true
write(joinpath(ENV["SCRATCH"], "project $(getpid())"), Base.active_project())
@testset "P" begin
    @test true` + meeting + `
    @testset "same" for _ in 1:2; @test true end
    @test_broken false
end
`})
			r := runPart(t, version, dir, ".", "--split", "--max-workers=2").exits(0).hasCases("runtests.jl", "P", "P / first", "P / second", "P / same", "P / same#2")
			if got := totalsOf(&r.results); got != (result.TestCounts{Passed: 6, Broken: 1}) {
				t.Errorf("the totals are %v", got)
			}
			r.lacks(r.output.String(), "only a part")
			projects, _ := filepath.Glob(r.file("project *"))
			if len(projects) < 2 || r.read(filepath.Base(projects[0])) == r.read(filepath.Base(projects[1])) {
				t.Errorf("the processes do not each have an environment: %q", projects)
			}
		})
	}
}

func TestACrashOrATimeoutCostsOneSetOfASplit(t *testing.T) {
	t.Parallel()
	dir := partsPackage(t, map[string]string{"runtests.jl": `using Test
runs(name) = (file = joinpath(ENV["SCRATCH"], name); open(io -> print(io, "."), file, "a"); filesize(file))
@testset "P" begin
    @testset "before" begin @test runs("before") == 1 end
    @testset "crashes" begin runs("crashes"); ccall(:abort, Cvoid, ()) end
    @testset "hangs once" begin runs("hangs") == 1 && sleep(600); @test true end
    @testset "flaky" begin @test runs("flaky") == 2 end
    @testset "after" begin @test runs("after") == 1 end
    @test true
end
`})
	r := runPart(t, "1.12", dir, ".", "--split", "--retries=1", "--timeout=10").exits(1).hasCases("P", "P / before", "P / crashes", "P / hangs once", "P / flaky", "P / after")
	if crashed := r.item("P / crashes", result.Crash); crashed.Attempts != 2 || crashed.Part != result.Split {
		t.Errorf("the crash is %s", asJSON(crashed))
	}
	for name, flaky := range map[string]bool{"P": false, "P / before": false, "P / hangs once": true, "P / flaky": true, "P / after": false} {
		if outcome := r.item(name, result.Passed); outcome.Flaky != flaky || outcome.Counts.Passed != 1 {
			t.Errorf("%s is %s", name, asJSON(outcome))
		}
	}
	r.lacks(r.output.String(), "did not run")
}

func TestASplitThatCannotAddUpIsRed(t *testing.T) {
	t.Parallel()
	dir := partsPackage(t, nil)
	for script, want := range map[string]string{
		meeting + `@testset "in $(getpid())" begin @test true end`:                                                          `parted at the script's top level: one found the test set "in `,
		"seen = []" + strings.Replace(meeting, "@test m", "push!(seen, 1); @test m", 1) + `foreach(_ -> @test(true), seen)`: "outside the sets that are shared out",
		`@testset "a" begin exit(0) end; @testset "b" begin @test true end`:                                                 `The script exits inside the test set "a"`,
	} {
		testjulia.WriteFiles(t, dir, map[string]string{"test/runtests.jl": "using Test\n" + script})
		r := runPart(t, "1.12", dir, ".", "--split", "--max-workers=2", "--retries=1").exits(1)
		r.contains(r.output.String(), "ERRORED", want)
		r.lacks(r.output.String(), "RETRYING")
	}
}

func TestAFailureAroundTheSetsOfASplitIsRetriedWhole(t *testing.T) {
	t.Parallel()
	dir := partsPackage(t, map[string]string{"runtests.jl": `using Test
const LEAK = []
@testset "P" begin
    @testset "leaks" begin push!(LEAK, 1); @test true end
    @test isempty(LEAK)
end
`})
	if outcome := runPart(t, "1.12", dir, ".", "--split", "--retries=1").exits(1).item("P", result.Failed); outcome.Attempts != 2 {
		t.Errorf("it is %s", asJSON(outcome))
	}
}

func TestWhatIsSelectedAndNotReachedIsNamed(t *testing.T) {
	t.Parallel()
	dir := partsPackage(t, map[string]string{"b.jl": "@test false", "runtests.jl": `using Test
@test true
@testset "outer" begin @testset "inner" begin @test true end end
false && @testset "guarded" begin @test false end
false && include("b.jl")
`})
	r := runPart(t, "1.12", dir, "test/runtests.jl:3", "test/runtests.jl:4", "test/b.jl").exits(0)
	r.contains(r.output.String(), "the script did not include test/b.jl", `test/runtests.jl:4:1: the test set "guarded" is selected, but`, "2 warnings")
	r = runPart(t, "1.12", dir, ".", `--filter=name == "outer"`).exits(1)
	r.contains(r.output.String(), "no test set is selected")
}

func TestASuiteWithItsOwnWorkersIsNotSplit(t *testing.T) {
	t.Parallel()
	dir := partsPackage(t, map[string]string{"runtests.jl": "using Test\nfalse && addprocs(2)\n@testset \"a\" begin @test true end"})
	r := runPart(t, "1.12", dir, ".", "--split").exits(0).hasCases("a")
	r.contains(r.output.String(), "test/runtests.jl:2:1: --split: the script of P is not split, since it starts its own workers with addprocs")
}
