//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// launcher is a --julia-cmd that, like juliaup's on Windows, has the real Julia as its child.
func launcher(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "julia")
	script := fmt.Sprintf("#!/bin/sh\necho \"a notice on channel $JULIAUP_CHANNEL\"\n%s \"$@\"\nexit $?\n", shellquote.Join(testjulia.Path(t, "1.12")))
	// Written by another process, since a file that this one has open while it forks cannot be executed.
	write := exec.Command("sh", "-c", `cat > "$0" && chmod +x "$0"`, path)
	write.Stdin = strings.NewReader(script)
	if err := write.Run(); err != nil {
		t.Fatal(err)
	}
	return "--julia-cmd=" + path
}

func (r *run) eventually(what string, patience time.Duration, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("after %v it is still not so that %s", patience, what)
		}
	}
}

func (r *run) waitUntilStuck() {
	r.Helper()
	r.eventually("the item hangs", 5*time.Minute, func() bool {
		_, err := os.Stat(r.file("julia.pid"))
		return err == nil
	})
}

// leftNothing checks that each process that an item took note of is gone, or a zombie.
func (r *run) leftNothing(names ...string) {
	r.Helper()
	for _, name := range names {
		pid := r.read(name + ".pid")
		r.eventually("the process "+name+" is gone", 10*time.Second, func() bool {
			if runtime.GOOS != "linux" {
				state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
				return len(state) == 0 || state[0] == 'Z'
			}
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func TestTimeoutBehindALauncher(t *testing.T) {
	t.Parallel()
	r := prepare(t, "", fault("stuck"), launcher(t), "--juliaup-channel=1.12").exits(1)
	r.contains(asJSON(r.item("spins", result.Timeout).Messages[0].StackFrames), `stuck.jl","line":5`)
	r.contains(asJSON(r.item("waits", result.Timeout).Messages[0].StackFrames), "wait_long", `stuck.jl","line":10`)
	r.contains(asJSON(r.results.ProcessOutputs), "a notice on channel 1.12")
	r.leftNothing("julia", "child")
	if runtime.GOOS == "linux" {
		r.leftNothing("detached")
	}
}

func TestWhatItemsLeaveBehind(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("leftovers")).exits(0)
	r.contains(text(r.item("prints", result.Passed).Output), "still heard")
	r.contains(asJSON(r.results.Warnings), "had not exited")
	r.leftNothing("child")
}

func TestInterruption(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			r := prepare(t, "", fault("interrupted"), launcher(t)).start()
			r.waitUntilStuck()
			sent := time.Now()
			if err := r.cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			r.exits(130)
			if took := time.Since(sent); took > 5*time.Second {
				t.Errorf("took %v to stop", took)
			}
			r.item("finishes", result.Passed)
			r.contains(messagesOf(r.item("hangs", result.Skipped)), "interrupted")
			r.contains(messagesOf(r.item("never starts", result.Skipped)), "interrupted")
			if r.results.Legs[0].Complete {
				t.Error("the leg is marked complete")
			}
			r.leftNothing("julia")
		})
	}
}

func TestKilledRunEndsItsWorkersAndReplays(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "events.jsonl")
	r := prepare(t, "", fault("interrupted"), launcher(t), "--report=jsonl="+log).start()
	r.waitUntilStuck()
	if err := r.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	r.exits(-1).leftNothing("julia")

	replay := prepare(t, "", "")
	replay.cmd.Args = []string{"jlci", "replay", log, "--results-json=" + replay.file("results.json")}
	replay.exits(1).item("finishes", result.Passed)
	replay.item("hangs", result.Skipped)
}

func TestOddPaths(t *testing.T) {
	t.Parallel()
	files := map[string]string{"test/a.jl": "@testitem \"fails\" begin\n    @test 1 == 2\n    error(\"thrown\")\nend\n"}
	// Other systems refuse such a name.
	if runtime.GOOS == "linux" {
		files["test/\xff.jl"] = "@testitem \"in an odd file\" begin\n    @test true\nend\n"
	}
	r := prepare(t, "1.12", newPackage(t, filepath.Join(t.TempDir(), "my pkg", "é#1"), files)).exits(1)
	for i, message := range r.item("fails", result.Errored).Messages {
		r.contains(fmt.Sprint(message.URI, ":", message.Line), fmt.Sprint("my%20pkg/%C3%A9%231/test/a.jl:", i+2))
	}
	if runtime.GOOS == "linux" {
		r.item("in an odd file", result.Passed)
	}
}

func TestABuildThatHangsOrIsKilledCostsNoRunItsVerdict(t *testing.T) {
	t.Parallel()
	c := cached{t, "1.12", newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl": `module P
double(x) = 2x
function __init__()
    Base.generating_output() && haskey(ENV, "HANG") || return
    write(joinpath(ENV["SCRATCH"], "julia.pid"), string(getpid()))
    sleep(1000)
end
end`,
		"test/a.jl": `@testitem "a" begin @test P.double(1) == 2 end`,
	})}
	building := c.command("precompile")
	building.cmd.Env = append(building.cmd.Env, "HANG=1")
	building.start().waitUntilStuck()
	c.command("run").exits(0).item("a", result.Passed)
	if err := building.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	building.exits(-1).leftNothing("julia")

	c.precompile()
	if use := c.command("run").exits(0).cacheUse(); use.Reused == 0 {
		t.Errorf("the run after that used %+v", use)
	}
}
