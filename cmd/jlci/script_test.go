package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// scriptCase is a test/runtests.jl, and what jlci must make of it.
type scriptCase struct {
	name string
	// script follows "using Test; " on line 1.
	script string
	files  map[string]string
	flags  []string
	// since is the first of testjulia.Versions that has the features it uses.
	since string
	code  int
	// cases has a line for each, as caseLines writes them.
	cases string
	// warning is part of the only warning, or "" for none.
	warning string
	check   func(*run)
}

// caseLines gives each case's name, place, status and counts: passed, failed, errored and broken.
func (r *run) caseLines() string {
	var lines []string
	for _, item := range r.results.Items {
		outcome := item.Profiles[0]
		place := fmt.Sprint(strings.TrimPrefix(filepath.Base(item.URI), "runtests.jl"), ":", item.Line)
		lines = append(lines, fmt.Sprint(item.Name, " ", place, " ", outcome.Status, " ", *outcome.Counts))
	}
	return strings.Join(lines, "\n")
}

func (r *run) failsAt(name string, status result.Status, file string, line int, parts ...string) result.Outcome {
	r.Helper()
	outcome := r.item(name, status)
	if len(outcome.Messages) == 0 || filepath.Base(outcome.Messages[0].URI) != file || outcome.Messages[0].Line != line {
		r.Errorf("%s does not fail at %s:%d: %s", name, file, line, asJSON(outcome))
	}
	r.contains(messagesOf(outcome), parts...)
	r.lacks(asJSON(outcome.Messages), "JLCIWorker")
	return outcome
}

// runScripts runs each on every Julia. They take turns in one package, which is resolved once.
func runScripts(t *testing.T, cases []scriptCase) {
	t.Parallel()
	for at, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := newPackage(t, t.TempDir(), map[string]string{"Project.toml": project(t, "P") + testjulia.TestTarget, "src/P.jl": coveredSource})
			for _, c := range cases {
				if at >= slices.Index(testjulia.Versions, c.since) {
					t.Run(c.name, func(t *testing.T) { c.run(t, version, dir) })
				}
			}
		})
	}
}

func (c scriptCase) run(t *testing.T, version, dir string) {
	if err := errors.Join(os.RemoveAll(filepath.Join(dir, "test")), os.RemoveAll(filepath.Join(dir, "other"))); err != nil {
		t.Fatal(err)
	}
	testjulia.WriteFiles(t, filepath.Join(dir, "test"), map[string]string{"runtests.jl": "using Test; " + c.script})
	testjulia.WriteFiles(t, filepath.Join(dir, "test"), c.files)
	r := prepare(t, version, dir)
	for _, flag := range c.flags {
		r.cmd.Args = append(r.cmd.Args, strings.ReplaceAll(flag, "$SCRATCH", r.scratch))
	}
	r.exits(c.code)
	if got := r.caseLines(); got != strings.TrimSpace(strings.ReplaceAll(c.cases, "\t", "")) {
		t.Errorf("the cases are\n%s\n\n%.5000s", got, r.output.String())
	}
	if warnings := r.results.Warnings; len(warnings) != min(len(c.warning), 1) || !strings.Contains(asJSON(warnings), c.warning) {
		t.Errorf("the warnings are %s", asJSON(warnings))
	}
	if c.check != nil {
		c.check(r)
	}
}

// ownSet is a line that defines a type of set which keeps its results to itself.
const ownSet = `struct Own <: Test.AbstractTestSet; description::String; results::Vector{Any}; end; Own(name; options...) = Own(name, []); ` +
	`Test.record(set::Own, result) = push!(set.results, result); Test.finish(set::Own) = set` + "\n"

func TestScriptsCases(t *testing.T) {
	runScripts(t, []scriptCase{
		{
			name: "nested, top-level and repeated sets", code: 1,
			script: `println("before")
				@testset "a" begin
					println("in a")
					@testset "b" begin
						println("in b"); @test true
						@test 1 + 1 == 3
					end
					@testset "c" begin @test true; @test true end
					@test_broken false
				end
				@testset "second" begin error("boom") end
				@testset "n=$n" for n in 1:3; @test n > 0; end
				@testset "n=1" begin @test true end`,
			cases: `a / b :4 failed {1 1 0 0}
				a / c :8 passed {2 0 0 0}
				a :2 passed {0 0 0 1}
				second :11 errored {0 0 1 0}
				n=1 :12 passed {1 0 0 0}
				n=2 :12 passed {1 0 0 0}
				n=3 :12 passed {1 0 0 0}
				n=1 :13 passed {1 0 0 0}`,
			check: func(r *run) {
				b := r.failsAt("a / b", result.Failed, "runtests.jl", 6, "1 + 1 == 3")
				if text(b.Output) != "in b\n" || text(r.item("a", result.Passed).Output) != "in a\n" || text(b.Messages[0].ExpectedOutput) != "3" || text(b.Messages[0].ActualOutput) != "2" {
					r.Error(asJSON(r.results.Items))
				}
				r.failsAt("second", result.Errored, "runtests.jl", 11, "boom")
				r.contains(asJSON(r.results.ProcessOutputs), "before", "Test Summary")
				if last := r.results.Items[7]; !strings.HasSuffix(last.ID, "::runtests.jl / n=1#2") || last.Kind != result.TestSet {
					r.Error(asJSON(last))
				}
			},
		},
		{
			name: "it goes on in files, modules, branches and loops", code: 1,
			script: `for f in ["x.jl", "sub/y.jl"]; include(f); end
				module M
				using Test
				include("m.jl")
				@testset "m2" begin @test true end
				end
				if true
					@testset "i1" begin @test false end
					@testset "i2" begin @test defined_in_x() end
				end
				@test true`,
			files: map[string]string{
				"x.jl":     "\ufeff@test true\r\n@test false\r\n@testset \"x\" begin\r\n@test false\r\nend\r\ndefined_in_x() = true\r\n",
				"sub/y.jl": "\ninclude(\"z.jl\"); @test basename(@__DIR__) == \"sub\"",
				"m.jl":     "@testset \"m0\" begin @test false end\n@testset \"m1\" begin @test false end",
				"sub/z.jl": "@testset \"z\" begin @test true end",
			},
			cases: `x x.jl:3 failed {0 1 0 0}
				x.jl x.jl:1 failed {1 1 0 0}
				z z.jl:1 passed {1 0 0 0}
				sub/y.jl y.jl:2 passed {1 0 0 0}
				m0 m.jl:1 failed {0 1 0 0}
				m1 m.jl:2 failed {0 1 0 0}
				m2 :5 passed {1 0 0 0}
				i1 :8 failed {0 1 0 0}
				i2 :9 passed {1 0 0 0}
				runtests.jl :11 passed {1 0 0 0}`,
			check: func(r *run) { r.failsAt("x.jl", result.Failed, "x.jl", 2) },
		},
		{
			name: "it cannot tell that it is observed", flags: []string{"--test-arg", "x", "--", "--y", ""},
			script: `@test Test.get_testset_depth() == 0
				@test !haskey(task_local_storage(), :__BASETESTNEXT__)
				@test ARGS == ["x", "--y", ""]
				@test (@__MODULE__) === Main && basename(pwd()) == "test" && Base.JLOptions().check_bounds == 1
				@test !isdefined(Main, :P) && !isdefined(Main, :JLCIWorker) && !isdefined(Main, :Testsetups)
				@test !any(id -> id.name == "P", keys(Base.loaded_modules))
				@test_throws ArgumentError Core.eval(Main, :(import Dates))
				@test !occursin("JLCI", string(@macroexpand @testset "a" begin end))
				task = @async 1
				set = @testset "a" begin
					@test Test.get_testset() isa Test.DefaultTestSet && task_local_storage(:__BASETESTNEXT__) isa Vector
					@testset "b" begin @test Test.get_testset_depth() == 2 end
					@test Sys.iswindows() || !istaskdone(task)
				end
				@test set.n_passed == 2 && length(set.results) == 1`,
			cases: `a / b :12 passed {1 0 0 0}
				a :10 passed {2 0 0 0}
				runtests.jl :1 passed {9 0 0 0}`,
		},
		{
			name: "in colour", code: 1, flags: []string{"--julia-arg=--color=yes"},
			script: `@testset "a" begin println("in a"); @test Base.have_color; @test error("boom") end
				@test_logs (:info, "x") 1
				@testset "b" begin @test true end`,
			cases: `a :1 errored {1 0 1 0}
				b :3 passed {1 0 0 0}
				runtests.jl :2 failed {0 1 0 0}`,
			check: func(r *run) {
				a := r.failsAt("a", result.Errored, "runtests.jl", 1, "boom")
				r.lacks(messagesOf(a), "\x1b")
				if text(a.Output) != "in a\n" {
					r.Error(asJSON(a))
				}
			},
		},
		{
			name: "context sets and failfast", since: "1.10", code: 1,
			script: `@testset "a" begin @testset let x = 1; @test x == 1; @test x == 2 end end
				@testset "fast" failfast=true begin
					@testset "first" begin @test false; @test true end
					@testset "second" begin @test true end
				end
				f() = @test true
				@testset f()`,
			cases: `a :1 failed {1 1 0 0}
				fast / first :3 failed {0 1 0 0}
				f :7 passed {1 0 0 0}`,
			check: func(r *run) { r.failsAt("a", result.Failed, "runtests.jl", 1, "x = 1") },
		},
		{
			name: "sets that were built elsewhere", code: 1,
			script: `function built(name, inner...)
					set = Test.DefaultTestSet(name); set.n_passed = 2; append!(set.results, inner); set
				end
				@testset "all" begin
					Test.record(Test.get_testset(), built("one", built("inner", Test.Broken(:skipped, :x))))
					@testset "changed" begin @test true end
					Test.get_testset().results[end].n_passed = 5
				end
				@test false`,
			cases: `all / changed :6 passed {5 0 0 0}
				all / one / inner :4 passed {2 0 0 1}
				all / one :4 passed {2 0 0 0}
				runtests.jl :9 failed {0 1 0 0}`,
		},
		{
			name: "a set that is entered again",
			script: `@testset "a" begin
					set = Test.get_testset(); @test true
					@testset "inner" begin @test true end
					@sync @async (Test.push_testset(set); @test true)
					Test.push_testset(set); @test true; Test.pop_testset()
					manual = Test.DefaultTestSet("manual")
					for _ in 1:2; Test.push_testset(manual); @test true; Test.pop_testset(); end
					Test.finish(manual)
				end`,
			cases: `a / inner :3 passed {1 0 0 0}
				a / manual :1 passed {2 0 0 0}
				a :1 passed {3 0 0 0}`,
		},
		{
			name: "threads, and an include of the script's own", flags: []string{"--threads=4"},
			script: `@testset "a" begin Threads.@threads for i in 1:50_000; Threads.threadid() == 1 || @test true; end; @test true end
				module Mine
				@static if VERSION < v"1.12"; include(file::String) = nothing; end
				VERSION < v"1.12" && include("x.jl")
				end`,
			files: map[string]string{"x.jl": `error("this was included")`},
			cases: `a :1 passed {1 0 0 0}`,
		},
		{
			name: "a set that wraps Test's own", code: 1,
			script: `struct Wrapper <: Test.AbstractTestSet; inner::Test.DefaultTestSet; end; Wrapper(name::String; options...) = Wrapper(Test.DefaultTestSet(name))
				Test.record(set::Wrapper, result) = Test.record(set.inner, result); Test.finish(set::Wrapper) = Test.finish(set.inner)
				@testset Wrapper "a" begin
					@testset "b" begin @test true; @test false end
					@test true
				end
				@testset "next" begin @test true end`,
			cases: `a / b :4 failed {1 1 0 0}
				a :3 passed {1 0 0 0}
				next :7 passed {1 0 0 0}`,
		},
		{
			name: "--failfast", code: 1, flags: []string{"--failfast"},
			script: `@testset "a" begin @test true
					@testset "b" begin @test false; @test true end
					@testset "c" begin @test true end
				end
				@testset "d" begin @test true end`,
			cases: "a / b :2 failed {1 1 0 0}\na :1 skipped {1 0 0 0}",
			check: func(r *run) {
				r.contains(r.output.String(), " skipped  a  test/runtests.jl:1  (the script ended before")
			},
		},
	})
}

func TestScriptsVerdicts(t *testing.T) {
	runScripts(t, []scriptCase{
		{
			name: "failures that are caught or thrown away", warning: "the script caught the failure",
			script: ownSet + `try; @testset "t" begin @test true; @test false end; catch; end
				@testset Own "own" begin @test true; @test false end
				@testset "a" begin
					set = @testset Own "thrown away" begin @testset "inner" begin @test true; @test false end; @test false end
					@test length(set.results) == 1
					@testset "taken back" begin @test true; @test false end
					pop!(Test.get_testset().results)
				end`,
			cases: `a :4 passed {1 0 0 0}
				t :2 passed {1 0 0 0}
				own :3 passed {1 0 0 0}`,
			check: func(r *run) { r.contains(r.results.Warnings[0].Message, "Expression: false") },
		},
		{
			name: "a type of set that can count only once it has finished", since: "1.12",
			script: `mutable struct Late <: Test.AbstractTestSet; passes::Int; total; end; Late(name::String; options...) = Late(0, nothing)
				Test.record(set::Late, result) = set.passes += 1; Test.finish(set::Late) = (set.total = set.passes; Test.record(Test.get_testset(), set))
				Test.get_test_counts(set::Late) = Test.TestCounts(true, set.total, 0, 0, 0, 0, 0, 0, 0, "")
				@testset "a" begin @testset Late "t" begin @test true end end`,
			cases: `a / Late :4 passed {1 0 0 0}`,
		},
		{
			name: "exit(0) while a failure is being thrown", since: "1.6", code: 1,
			script: `try @testset "t" begin @test false end finally exit(0) end`,
			cases:  `t :1 failed {0 1 0 0}`,
		},
		{
			name: "failures that are caught, and thrown at the end", code: 1,
			script: `for f in ["x.jl"]
					try include(f) catch; global failed = true end
				end
				failed && throw("Tests failed")`,
			files: map[string]string{"x.jl": `@testset "x" begin @test false end`},
			cases: `x x.jl:1 failed {0 1 0 0}
				runtests.jl :4 errored {0 0 0 0}`,
		},
		{
			name: "exit(0) with a failure pending", code: 1, warning: "exited inside this test set",
			script: `@testset "t" begin @test true; @test false; exit(0) end`,
			cases:  `t :1 failed {1 1 0 0}`,
		},
		{
			name: "an exit that runs no hook, in a try", code: 1, warning: "exited inside this test set",
			script: `try @testset "t" begin @testset "u" begin @test false end; ccall(:_exit, Cvoid, (Cint,), 0) end catch end`,
			cases:  `t / u :1 failed {0 1 0 0}`,
		},
		{
			name: "exit(0) without one", warning: "exited inside this test set",
			script: `@testset "t" begin @test true; exit(0) end`,
			cases:  `t :1 passed {1 0 0 0}`,
		},
		{
			name: "exit(1) in a hook, after passing tests", code: 1,
			script: `@testset "t" begin @test true end; atexit(() -> ccall(:_exit, Cvoid, (Cint,), 1))`,
			cases: `t :1 passed {1 0 0 0}
				runtests.jl :1 crash {0 0 0 0}`,
		},
		{
			name: "exit(1) after passing tests", code: 1,
			script: "@test true\nexit(1)",
			cases:  `runtests.jl :1 crash {1 0 0 0}`,
			check:  func(r *run) { r.failsAt("runtests.jl", result.Crash, "runtests.jl", 2, "exit code 1") },
		},
		{
			name: "a child process that fails", code: 1,
			script: "@testset \"t\" begin @test true end\nrun(`$(Base.julia_cmd()) --no-such-flag`)\n@testset \"u\" begin @test true end",
			cases: `t :1 passed {1 0 0 0}
				runtests.jl :2 errored {0 0 0 0}`,
			check: func(r *run) { r.failsAt("runtests.jl", result.Errored, "runtests.jl", 2, "failed process") },
		},
		{
			name: "tests in tasks", code: 1,
			script: `@sync @async @testset "waited" begin @test true end
				@testset "outer" begin @sync @async @testset "fails" begin @test false end end
				@testset "bare" begin @sync @async @test 1 == 2 end
				@testset "unwaited" begin task = @async @test 3 == 4; while !istaskdone(task) yield() end; @test true end`,
			cases: `waited :1 passed {1 0 0 0}
				outer :2 errored {0 0 1 0}
				fails :2 failed {0 1 0 0}
				bare :3 errored {0 0 1 0}
				unwaited :4 passed {1 0 0 0}`,
			warning: "3 == 4",
			check:   func(r *run) { r.failsAt("bare", result.Errored, "runtests.jl", 3, "1 == 2") },
		},
		{
			name: "no test", warning: "no test that jlci could see",
			script: `println("hello")`,
			cases:  `runtests.jl :1 passed {0 0 0 0}`,
		},
		{
			name: "a retry", flags: []string{"--retries=1"},
			script: `@testset "steady" begin @test true end
				@testset "flaky" begin @test isfile(ENV["SCRATCH"] * "/tried"); touch(ENV["SCRATCH"] * "/tried") end
				left = joinpath(dirname(Base.active_project()), "LocalPreferences.toml"); isfile(left) ? exit(1) : touch(left)`,
			cases: `steady :1 passed {1 0 0 0}
				flaky :2 passed {1 0 0 0}`,
			check: func(r *run) {
				if !r.item("flaky", result.Passed).Flaky || r.item("steady", result.Passed).Flaky {
					r.Error(asJSON(r.results.Items))
				}
			},
		},
	})
}

func TestScriptsFaults(t *testing.T) {
	const passes = "@testset \"before\" begin @test true end\n"
	const keptAndErrored = "before :1 passed {1 0 0 0}\nruntests.jl :2 errored {0 0 0 0}"
	runScripts(t, []scriptCase{
		{
			name: "a syntax error", code: 1,
			script: passes + `include("x.jl")`,
			files:  map[string]string{"x.jl": "@testset \"x\" begin @test true end\nx = (1,, 2)\n"},
			check:  func(r *run) { r.failsAt("x.jl", result.Errored, "x.jl", 2, ",") },
			cases: `before :1 passed {1 0 0 0}
				x x.jl:1 passed {1 0 0 0}
				x.jl x.jl:2 errored {0 0 0 0}`,
		},
		{
			name: "a missing include", code: 1, script: passes + `include("missing.jl")`, cases: keptAndErrored,
			check: func(r *run) { r.failsAt("runtests.jl", result.Errored, "runtests.jl", 2, "missing.jl") },
		},
		{
			name: "a using that fails", code: 1, script: passes + `using Absent`, cases: keptAndErrored,
			check: func(r *run) {
				r.failsAt("runtests.jl", result.Errored, "runtests.jl", 2, "Package Absent not found", "Add Absent to test/Project.toml")
			},
		},
		{
			name: "an abort", code: 1, flags: []string{"--env=MY_TOKEN=hunter2hunter2"},
			script: `@testset "all" begin
					@testset "s$i" for i in 1:5
						@test true; println("output of $i ", ENV["MY_TOKEN"])
						i == 3 && (@test ENV["MY_TOKEN"] == ""; ccall(:abort, Cvoid, ()))
					end
				end`,
			cases: `all / s1 :2 passed {1 0 0 0}
				all / s2 :2 passed {1 0 0 0}
				all / s3 :2 crash {0 1 0 0}`,
			check: func(r *run) {
				crash := r.failsAt("all / s3", result.Crash, "runtests.jl", 4, "Test Failed", "process ended")
				r.contains(text(crash.Output), "output of 3 ***")
				r.lacks(text(crash.Output), "output of 2")
				r.lacks(r.read("results.json"), "hunter2")
			},
		},
		{
			name: "a set that never ends", code: 1, flags: []string{"--timeout=5"},
			script: `spin() = while true end
				@testset "all" begin
					@testset "s$i" for i in 1:4; sleep(1.4); @test true; end
					@testset "endless" begin
						spin()
					end
				end`,
			cases: `all / s1 :3 passed {1 0 0 0}
				all / s2 :3 passed {1 0 0 0}
				all / s3 :3 passed {1 0 0 0}
				all / s4 :3 passed {1 0 0 0}
				all / endless :4 timeout {0 0 0 0}`,
			check: func(r *run) {
				timeout := r.failsAt("all / endless", result.Timeout, "runtests.jl", 4, "Timed out after 5 s")
				// Julia 1.0 may give no backtrace on a busy machine.
				if runtime.GOOS != "windows" && !strings.HasPrefix(r.results.Legs[0].JuliaVersion, "1.0.") {
					r.contains(asJSON(timeout.Messages[0].StackFrames), "runtests.jl")
				}
			},
		},
		{
			name: "a process that does not exit after a timeout", since: "1.12", code: 1, flags: []string{"--timeout=1"},
			script: "const R = Ref(0); finalizer(_ -> Libc.systemsleep(1000), R)\n@testset \"a\" begin sleep(1000) end",
			cases:  "a :2 timeout {0 0 0 0}",
		},
		{
			name: "no clock outside sets", since: "1.12", flags: []string{"--timeout=3"},
			script: passes + "sleep(3.5)",
			cases:  "before :1 passed {1 0 0 0}",
		},
		{
			name: "coverage, of a child process too", since: "1.6", flags: []string{"--coverage-lcov=$SCRATCH/lcov.info"},
			script: "using P; @test P.f(1) == 2\n@test success(`$(Base.julia_cmd()) -e 'using P; P.g(1)'`)",
			cases:  "runtests.jl :1 passed {2 0 0 0}",
			check:  func(r *run) { r.contains(r.read("lcov.info"), "SF:src/P.jl\n", "LF:2\nLH:2\n") },
		},
	})
}

func TestScriptsBesideItems(t *testing.T) {
	const item = `@testitem "item" begin open(io -> print(io, "x"), ENV["SCRATCH"] * "/runs", "a"); @test true end`
	files := map[string]string{
		"items.jl": item, "x.jl": `@testset "x" begin @test false end`,
		"fake/TestItemRunner.jl": "__precompile__(false)\nmodule TestItemRunner\nexport @run_package_tests\nmacro run_package_tests() :(error(\"the items ran again\")) end\nend",
	}
	runsOnce := func(r *run) {
		if r.read("runs") != "x" || r.results.Items[0].Kind != result.TestItem {
			r.Errorf("%q: %s", r.read("runs"), asJSON(r.results.Items))
		}
	}
	runScripts(t, []scriptCase{
		{
			name: "a failing script", code: 1, files: files, check: runsOnce,
			script: `for f in ["x.jl"]; include(f); end`,
			cases:  "item items.jl:1 passed {1 0 0 0}\nx x.jl:1 failed {0 1 0 0}",
		},
		{
			// It would fail if it were started, since the package is not there.
			name: "only the item runner", files: map[string]string{"items.jl": item}, check: runsOnce,
			script: `using TestItemRunner; @run_package_tests`,
			cases:  "item items.jl:1 passed {1 0 0 0}",
		},
		{
			name: "another package's item runner", code: 1,
			files:  map[string]string{"items.jl": item, "fake/TestItemRunner.jl": files["fake/TestItemRunner.jl"], "../other/script.jl": "@run_package_tests"},
			script: "push!(LOAD_PATH, abspath(\"fake\"))\nusing TestItemRunner\n@run_package_tests\nfolder = \"other\"\ninclude(string(\"../\", folder, \"/script\", \".\", \"jl\"))",
			cases:  "item items.jl:1 passed {1 0 0 0}\n../other/script.jl script.jl:1 errored {0 0 0 0}",
		},
		{
			name: "the item runner and a set", files: map[string]string{"items.jl": item, "fake/TestItemRunner.jl": files["fake/TestItemRunner.jl"]}, check: runsOnce,
			script: "push!(LOAD_PATH, abspath(\"fake\"))\nusing TestItemRunner\n@run_package_tests\n@testset \"t\" begin @test true end",
			cases:  "item items.jl:1 passed {1 0 0 0}\nt :4 passed {1 0 0 0}",
		},
	})
}
