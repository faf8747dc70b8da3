package outline

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/testjulia"
)

func read(t *testing.T, files map[string]string) *Outline {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, files)
	return Read(filepath.Join(dir, "runtests.jl"))
}

// describe gives a line for each set, with a letter for each flag: computed, runs at once, statement, used, in a task.
func describe(o *Outline) string {
	var text strings.Builder
	for _, s := range o.List() {
		flags := ""
		for i, isSet := range []bool{s.IsComputed, s.RunsAtOnce, s.IsStatement, s.IsUsed, s.IsInTask} {
			if isSet {
				flags += "crsut"[i : i+1]
			}
		}
		fmt.Fprintf(&text, "\n%s:%d-%d %s [%s] %q", strings.TrimSuffix(filepath.Base(s.File.Path), ".jl"), s.Line, s.LastLine, s.Path, flags, s.Name)
	}
	return text.String()
}

func TestSetsOfEveryForm(t *testing.T) {
	o := read(t, map[string]string{"runtests.jl": `using Test: @testset, @test
Test.@testset verbose=true "outer" begin
    @testset MySet "n=$n" for n in 1:2 end
    @testset for T in types
    end
    @testset let x = 1
        @testset check(x)
    end
    @testset begin end
    calls()
end
function calls() @testset "in a function" begin end end
short(x) =
    @testset "short" begin end
module M
@testset "in a module" begin end
end
VERSION > v"1" && @testset "guarded" begin end
kept = @testset "kept" begin @testset "inside" begin end end
@test_throws Exception @testset "thrown" begin end
@async @testset "task" begin end
if true
    @safetestset "safe" begin include("a.jl") end
end
cd(".") do; @testset """in\$a do""" begin end end
foreach(short, 1:2)
for f in files; include("sub/$(f)_test.jl"); end
@testitem "item" begin @testset "of an item" begin end end
# @testset "comment" begin end
function made()
    @testset "returned" begin end
end
@test made().n_passed == 0
@testset "breaks" for i in 1:2; break; end
@testset "does not" for i in 1:2; while true; break; end; end
`, "a.jl": `@testset "a" begin include("a.jl") end`, "sub/b_test.jl": `@testset "b" begin end`, "unused.jl": `@testset "unused" begin end`})
	want := `
runtests:2-11 outer [rs] "outer"
runtests:3-3 outer / n=$n [cr] "n="
runtests:4-5 outer / for T in types [cr] ""
runtests:7-7 outer / check [r] "check"
runtests:9-9 outer / test set [r] "test set"
runtests:12-12 outer / in a function [] "in a function"
runtests:16-16 in a module [rs] "in a module"
runtests:18-18 guarded [r] "guarded"
runtests:19-19 kept [ru] "kept"
runtests:19-19 kept / inside [ru] "inside"
runtests:20-20 thrown [u] "thrown"
runtests:21-21 task [t] "task"
runtests:23-23 safe [rs] "safe"
a:1-1 safe / a [rs] "a"
runtests:25-25 in$a do [] "in$a do"
runtests:14-14 short [] "short"
b_test:1-1 b [rs] "b"
runtests:31-31 returned [u] "returned"
runtests:34-34 breaks [ru] "breaks"
runtests:35-35 does not [r] "does not"`
	if diff := cmp.Diff(want, describe(o)); diff != "" {
		t.Error(diff)
	}
	if o.Workers != nil {
		t.Errorf("it starts workers with %v", o.Workers)
	}
}

func TestSignsOfWorkers(t *testing.T) {
	for source, want := range map[string]string{"using Test, ParallelTestRunner": "ParallelTestRunner", `include("a.jl")`: "addprocs", "# addprocs(2)\n\"addprocs\"": ""} {
		got := ""
		if sign := read(t, map[string]string{"runtests.jl": source, "a.jl": "f() = Distributed.addprocs(2)"}).Workers; sign != nil {
			got = sign.Name
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestBrokenAndHugeSourceEnds(t *testing.T) {
	doubling := "f0() = @testset \"x\" begin end\n"
	for i := range 60 {
		doubling += fmt.Sprintf("function f%d()\n@testset \"a\" begin f%d() end\n@testset \"b\" begin f%d() end\nend\n", i+1, i, i)
	}
	for _, source := range []string{
		"@testset \"open\" begin\n  @testset (", "function", "f(x) =", "@testset", "end end @testset \"a\" for", "include(", strings.Repeat("@a ", 5000),
		strings.Repeat("@testset \"a\" begin\n", 5000), doubling + "f60()",
	} {
		began := time.Now()
		if sets := read(t, map[string]string{"runtests.jl": source}).List(); len(sets) > maxListed || time.Since(began) > time.Minute {
			t.Errorf("%.40q gave %d sets in %v", source, len(sets), time.Since(began))
		}
	}
}
