//go:build unix

package main

import (
	"io"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestTaskThatNeverGivesWay(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", trap("spinning")).exits(1)
	for _, name := range []string{"leaves a task that spins", "leaves a task that spins later", "is held up by it"} {
		if outcome := r.item(name, result.Passed); outcome.Attempts != 1 || outcome.Flaky {
			t.Errorf("%s: %s", name, asJSON(outcome))
		}
	}
	r.item("spins in a task of its own", result.Timeout)
	r.item("is held up by that", result.Timeout)
	r.warnsAsMarked(trap("spinning"))
}

// notePID is Julia code after which waitUntilStuck returns.
const notePID = "write(ENV[\"SCRATCH\"] * \"/pid\", string(getpid())); mv(ENV[\"SCRATCH\"] * \"/pid\", ENV[\"SCRATCH\"] * \"/julia.pid\")\n"

func TestSuspensionIsNoTimeout(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/a.jl": "@testitem \"a\" begin\n" + notePID + "while !isfile(ENV[\"SCRATCH\"] * \"/continued\") sleep(0.1) end\nsleep(0.5)\nend\n",
	})
	r := prepare(t, "1.12", dir, "--timeout=10").start()
	r.waitUntilStuck()
	julia, _ := strconv.Atoi(r.read("julia.pid"))
	signalBoth := func(signal syscall.Signal) {
		for _, pid := range []int{r.cmd.Process.Pid, julia} {
			if err := syscall.Kill(pid, signal); err != nil {
				t.Fatal(err)
			}
		}
	}
	signalBoth(syscall.SIGSTOP)
	time.Sleep(11 * time.Second)
	testjulia.WriteFiles(t, r.scratch, map[string]string{"continued": ""})
	signalBoth(syscall.SIGCONT)
	r.exits(0).item("a", result.Passed)
}

func TestUnreadStreamIsNoTimeout(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/a.jl": "@testitem \"a\" timeout=10 begin\n" + notePID + "print((\"x\"^99 * \"\\n\")^20_000)\nend\n" +
			"@testitem \"endless\" timeout=1 begin\nwhile true println(\"y\"); sleep(0.001) end\nend\n",
	})
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	r := prepare(t, "1.12", dir, "--stream")
	r.cmd.Stdout = writer
	r.start()
	writer.Close()
	r.waitUntilStuck()
	time.Sleep(11 * time.Second)
	if count, err := io.Copy(io.Discard, reader); err != nil || count < 2_000_000 {
		t.Errorf("read %d bytes: %v", count, err)
	}
	r.exits(1).item("a", result.Passed)
	r.item("endless", result.Timeout)
}
