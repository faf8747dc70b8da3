package worker

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
)

// startWorker starts a real worker in an empty package.
func startWorker(t *testing.T, version string) (*Process, *suite.Package) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	depot := testjulia.SharedDepot(t)
	p, err := Start(t.Context(), Config{Julia: testjulia.Julia(t, version, depot), Dir: dir, CacheDir: install.ScratchSpace(depot), Log: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(t.Context()) })
	pkg := &suite.Package{Name: "Empty", Dir: dir}
	if reply := p.Activate(t.Context(), Activation{Package: pkg, SandboxDir: dir, LogLevel: "info"}, 0); reply.Status != result.Passed {
		t.Fatalf("%+v", reply)
	}
	return p, pkg
}

// jobWithCases is a job whose body starts on line 2, and in which case(name, line) do … end runs a case.
func jobWithCases(pkg *suite.Package, body string) *suite.Job {
	const prelude = "using Test; case(f, name, line) = Main.JLCIWorker.run_case(f, name, @__FILE__, line)"
	return &suite.Job{
		Name: "job", File: filepath.Join(pkg.Dir, "job.jl"), Line: 1, Package: pkg, ReportsCases: true,
		Body: suite.Code{Line: 1, Text: prelude + body},
	}
}

// summary is a status, the line and test set of each message, and the output.
func summary(status result.Status, messages []result.Message, output string) string {
	text := string(status)
	for _, message := range messages {
		text += fmt.Sprint(" @", message.Line)
		if message.TestSet != nil {
			text += "(" + *message.TestSet + ")"
		}
	}
	return text + " [" + output + "]"
}

func summarizeInto(cases *[]string) func(Case) {
	return func(c Case) {
		*cases = append(*cases, fmt.Sprintf("%s:%d %s", c.Name, c.Line, summary(c.Status, c.Messages, c.Output)))
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const fiveCases = `
print("1")
case("passes", 3) do; print("2"); sleep(0.05); @test true; end
case("fails", 4) do
    @testset "set" begin
        @test 1 == 2
    end
    print(stderr, "3")
end
print("4")
case("throws", 11) do
    error("boom")
end
case("outer", 14) do
    print("5")
    case("inner", 16) do; ccall(:printf, Cint, (Cstring,), "6"); @test false; end
    print("7")
end
print("8")`

const unfinishedCase = `
case("first", 2) do; print("1"); @test false; end
print("2")
case("second", 4) do
    @test 1 == 2
    print("3")
    `

func TestCasesOnEveryJulia(t *testing.T) {
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			p, pkg := startWorker(t, version)
			var cases []string
			var live bytes.Buffer
			job := jobWithCases(pkg, fiveCases)
			reply := p.Run(t.Context(), job, Limits{}, Listener{Output: &live, CaseFinished: func(c Case) {
				summarizeInto(&cases)(c)
				if c.File != job.File || c.Duration <= 0 || c.Name == "passes" && c.Duration < 40*time.Millisecond {
					t.Errorf("%+v", c)
				}
			}})
			expect(t, "cases", cases, []string{
				"passes:3 passed [2]", "fails:4 failed @6(set) [3]", "throws:11 errored @12 []", "inner:16 failed @16 [6]", "outer:14 passed [57]",
			})
			expect(t, "job", summary(reply.Status, reply.Messages, reply.Output), "passed [148]")
			expect(t, "live output", live.String(), "12345678")

			cases = nil
			listener := Listener{CaseFinished: summarizeInto(&cases)}
			const merged = "errored @6(fails / set) @12(throws) @16(outer / inner) [12345678]"
			reply = p.Run(t.Context(), job, Limits{}, Listener{})
			expect(t, "job without a listener", summary(reply.Status, reply.Messages, reply.Output), merged)
			job.ReportsCases = false
			reply = p.Run(t.Context(), job, Limits{}, listener)
			expect(t, "job that reports no cases", summary(reply.Status, reply.Messages, reply.Output), merged)
			expect(t, "its cases", cases, nil)

			reply = p.Run(t.Context(), jobWithCases(pkg, "\n@test false\ncase(() -> nothing, \"a\", 3)\n@test false"), Limits{}, listener)
			expect(t, "job with failures of its own", summary(reply.Status, reply.Messages, reply.Output), "failed @2 @4 []")
			expect(t, "its cases", cases, []string{"a:3 passed []"})

			cases = nil
			reply = p.Run(t.Context(), jobWithCases(pkg, "\nwait(@async case(() -> nothing, \"a\", 2))"), Limits{}, listener)
			if reply.Status != result.Errored || !strings.Contains(reply.Messages[0].Message, "must be called from the task") {
				t.Errorf("a case in another task: %+v", reply)
			}

			reply = p.Run(t.Context(), jobWithCases(pkg, unfinishedCase+"exit(0)\nend"), Limits{}, listener)
			expect(t, "job that exits", summary(reply.Status, reply.Messages, reply.Output), "crash @5(second) @1 [23]")
			expect(t, "its cases", cases, []string{"first:2 failed @2 [1]"})
		})
	}
}

func TestCasesSurviveATimeout(t *testing.T) {
	p, pkg := startWorker(t, "1.12")
	// A first run compiles the code, so that little is left to do within the limit.
	p.Run(t.Context(), jobWithCases(pkg, unfinishedCase+"end"), Limits{}, Listener{})
	var cases []string
	job := jobWithCases(pkg, unfinishedCase+"sleep(600)\nend")
	reply := p.Run(t.Context(), job, Limits{Job: 4 * time.Second}, Listener{CaseFinished: summarizeInto(&cases)})
	expect(t, "job", summary(reply.Status, reply.Messages, reply.Output[:min(2, len(reply.Output))]), "timeout @5(second) @1 [23]")
	expect(t, "cases", cases, []string{"first:2 failed @2 [1]"})
}

func TestSlowListenerDoesNotUseUpTheLimit(t *testing.T) {
	p, pkg := startWorker(t, "1.12")
	job := jobWithCases(pkg, "\ncase(() -> nothing, \"slow\", 2)\ncase(() -> nothing, \"next\", 3)\nsleep(0.1)")
	p.Run(t.Context(), job, Limits{}, Listener{})
	const limit = 2 * time.Second
	reply := p.Run(t.Context(), job, Limits{Job: limit}, Listener{CaseFinished: func(c Case) {
		if c.Name == "slow" {
			time.Sleep(limit + time.Second)
		}
	}})
	expect(t, "status", reply.Status, result.Passed)
}

// cancelOn is a writer that cancels a context when it is given text.
type cancelOn struct {
	text   string
	cancel context.CancelFunc
}

func (c cancelOn) Write(output []byte) (int, error) {
	if bytes.Contains(output, []byte(c.text)) {
		c.cancel()
	}
	return len(output), nil
}

func TestInterruptedJobKeepsAFailedCase(t *testing.T) {
	p, pkg := startWorker(t, "1.12")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := jobWithCases(pkg, "\ncase(() -> @test(false), \"a\", 2)\nprint(\"!\"); sleep(600)")
	reply := p.Run(ctx, job, Limits{}, Listener{Output: cancelOn{"!", cancel}})
	expect(t, "job", summary(reply.Status, reply.Messages, reply.Output), "failed @2(a) [!]")
	expect(t, "interrupted", reply.Interrupted, true)
}
