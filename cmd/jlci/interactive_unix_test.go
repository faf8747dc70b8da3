//go:build unix

package main

import (
	"reflect"
	"syscall"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestInteractiveItems(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("terminal"), "--interactive").onTerminal()
	r.shows("── asks", "Which number? ").types("42\n").shows("Any more? ").types(ctrlD)
	r.shows("── fails", "Which word? ").types("wrong\n").shows("FAILED", "terminal.jl:12")
	r.shows("Sleeping once").types(ctrlC).shows("Sleeping twice").types(ctrlC).ends(130)
	r.closes()
	r.exits(130).item("asks", result.Passed)
	if message := r.item("fails", result.Failed).Messages[0]; text(message.ActualOutput) != `"wrong"` || message.Line != 12 {
		t.Errorf("the failure is %s", asJSON(message))
	}
	r.item("catches Ctrl-C", result.Passed)
	r.failsAt("is interrupted", result.Errored, "terminal.jl", 22, "InterruptException")
	r.item("never starts", result.Skipped)
}

func TestKilledInteractiveRunLeavesNothing(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("terminal")+"::hangs at a prompt", "--interactive").onTerminal()
	r.waitUntilStuck()
	if reflect.DeepEqual(r.mode(), r.modeAtStart) {
		t.Fatal("the item has not changed the terminal's mode")
	}
	r.signals(syscall.SIGKILL)
	r.ends(128 + 9)
	r.leftNothing("julia", "child")
	r.closes()
}

// The two share a package, which is resolved once.
func TestPlainSuiteByHand(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"Project.toml": project(t, "P") + testjulia.TestTarget,
		"test/runtests.jl": `using Test
			@testset "asks" begin
				print("Which number? ")
				@test readline() == "42"
			end
			using P
			@testset "logs" begin
				@test_logs (:info, "never") nothing
			end`,
		"test/part.jl": "kept = nameof(P)\n@test Base.JLOptions().check_bounds == 1\n@test ARGS == [\"right\"]\nafter = true",
	})
	r := prepare(t, "1.6", dir, "--interactive").onTerminal()
	r.shows("Which number? ").types("42\n").shows("again with: ", " --interactive").ends(1)
	r.closes()
	r.exits(1).item("asks", result.Passed)
	r.failsAt("logs", result.Failed, "runtests.jl", 8, "Log Test Failed")

	part := prepareRepl(t, "1.6", dir+"/test/part.jl", "--", "wrong").reads(`passed = rerun(); @show passed kept after; ARGS[1] = "right"; rerun()`, 1)
	part.contains(part.output.String(), "FAILED  part.jl", "passed = false", "kept = :P", "after = true", "passed  part.jl")
	testjulia.WriteFiles(t, dir, map[string]string{"test/runtests.jl": "using Test\n@test Test.get_testset_depth() == 0\nusing P"})
	whole := prepareRepl(t, "1.6", dir).reads(`@test !isdefined(Main, :P); @test rerun(); P`, 0)
	whole.contains(whole.output.String(), "passed  runtests.jl")
}
