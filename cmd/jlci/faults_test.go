package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestTimerThatExitsAnIdleWorker(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("timer"), "--max-workers=2").exits(0)
	r.item("leaves a timer", result.Passed)
	r.contains(asJSON(r.results.Warnings), "exit code 3 outside any item")
}

func TestSetupTimeIsNotTheItems(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("slow_setup")).exits(0)
	if duration := *r.item("instant", result.Passed).Duration; duration > 2000 {
		t.Errorf("the item took %v ms", duration)
	}
}

func TestActivationTimeoutBoundsASetup(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/a.jl": "@testmodule Stuck begin sleep(600) end\n@testitem \"a\" setup=[Stuck] begin end\n@testitem \"b\" begin end\n",
	})
	// The limit also bounds resolving, which no machine does in a millisecond.
	r := prepare(t, "1.12", dir, "--activation-timeout=0.001").exits(1)
	r.contains(messagesOf(r.item("b", result.Errored)), "could not be prepared: Timed out")
	prepare(t, "1.12", dir, "--name=b").exits(0)
	r = prepare(t, "1.12", dir, "--activation-timeout=10").exits(1)
	r.contains(messagesOf(r.item("a", result.Errored)), "Stuck failed: Timed out after 10 s")
	r.item("b", result.Passed)
}

func TestFloodTakesFlatMemory(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	r := prepare(t, "1.12", fault("flood"), "--log-dir="+logs, "--env=SOME_TOKEN=not-in-the-output").exits(1)
	flood := r.item("floods", result.Errored)
	output := text(flood.Output)
	if !strings.HasPrefix(output, "first line\n") || !strings.HasSuffix(output, "last line\n") || len(output) < 1<<20 || len(output) > 1<<20+100 {
		t.Errorf("kept %d bytes: %.20q", len(output), output)
	}
	if size := len(messagesOf(flood)); size > 65<<10 {
		t.Errorf("the message has %d bytes", size)
	}
	if quiet := r.item("is quiet", result.Passed); quiet.Output != nil {
		t.Errorf("the next item got %.100q", *quiet.Output)
	}
	files, _ := filepath.Glob(filepath.Join(logs, "*"))
	if info, err := os.Stat(strings.Join(files, "")); err != nil || info.Size() < 200e6 {
		t.Errorf("the log does not hold it all: %v, %v", files, err)
	}
	if runtime.GOOS == "linux" {
		peak, _ := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(r.read("status"))[1])
		t.Logf("peak memory: %d kB", peak)
		if peak > 100_000 {
			t.Errorf("jlci took %d kB", peak)
		}
	}
}

func TestItemsStartOtherJulias(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.12", fault("other_julias")).exits(0)
	r.item("addprocs", result.Passed)
	r.item("julia_cmd", result.Passed)
}

func TestManyItemsOnManyWorkers(t *testing.T) {
	t.Parallel()
	var many, big strings.Builder
	many.WriteString("@testitem \"crashes\" begin exit(1) end\n")
	for i := range 499 {
		fmt.Fprintf(&many, "@testitem \"%d\" begin print(%d) end\n", i, i)
	}
	for i := range 20 {
		fmt.Fprintf(&big, "@testitem \"%d\" begin big = fill(0x01, 200_000_000); @test Sys.maxrss() < 2.5e9 end\n", i)
	}
	dir := newPackage(t, t.TempDir(), map[string]string{"test/many.jl": many.String(), "test/big.jl": big.String()})

	r := prepare(t, "1.12", filepath.Join(dir, "test", "many.jl"), "--max-workers=8").exits(1)
	r.contains(messagesOf(r.item("crashes", result.Crash)), "exit code 1")
	for i := range 499 {
		if output := text(r.item(strconv.Itoa(i), result.Passed).Output); output != strconv.Itoa(i) {
			t.Errorf("item %d has the output %q", i, output)
		}
	}
	// Together they bind 4 GB.
	prepare(t, "1.12", filepath.Join(dir, "test", "big.jl")).exits(0)
}

func TestRetries(t *testing.T) {
	t.Parallel()
	r := prepare(t, "1.10", fault("retries"), "--retries=1", "--name=once").exits(0)
	for name, first := range map[string]result.Status{"times out once": result.Timeout, "fails once": result.Failed} {
		flaky := r.item(name, result.Passed)
		if !flaky.Flaky || flaky.Attempts != 2 || flaky.EarlierAttempts[0].Status != first || *flaky.Duration < *flaky.EarlierAttempts[0].Duration {
			t.Errorf("%s: %s", name, asJSON(flaky))
		}
	}
	for _, version := range []string{"1.6", "1.10", "1.12"} {
		failed := prepare(t, version, fault("retries"), "--retries=1", "--name=always").exits(1).item("always fails", result.Failed)
		if failed.Flaky || failed.Attempts != 3 || text(failed.Output) == text(failed.EarlierAttempts[1].Output) {
			t.Errorf("on %s, want three attempts with different random numbers: %s", version, asJSON(failed))
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	r := prepare(t, "1.12", fault("secrets"), `--env=API_TOKEN=hunter2$"hunter2`, "--env=SHORT_KEY=visible", "--stream",
		"--log-dir="+out, "--report=jsonl="+filepath.Join(out, "events.jsonl"))
	r.cmd.Env = append(r.cmd.Env, "db_password=hunter2-inherited")
	leaks := r.exits(1).item("leaks", result.Errored)
	r.contains(text(leaks.Output), "*** *** visible")
	r.contains(r.output.String(), "*** *** visible")
	r.contains(text(leaks.Messages[0].ActualOutput), `"***"`)
	r.lacks(r.output.String()+r.read("results.json"), "hunter2")
	files, _ := filepath.Glob(filepath.Join(out, "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		r.contains(string(content), "***")
		r.lacks(string(content), "hunter2")
	}
}

func TestPackageThatWillNotLoad(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.6", "1.12"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := newPackage(t, t.TempDir(), map[string]string{
				"src/P.jl":  "module P\nopen(io -> print(io, '.'), ENV[\"SCRATCH\"] * \"/loads\", \"a\")\nerror(\"will not load\")\nend\n",
				"test/a.jl": "@testitem \"a\" begin end\n@testitem \"b\" begin end\n@testitem \"c\" begin end\n@testitem \"apart\" default_imports=false begin end\n",
			})
			r := prepare(t, version, dir, "--max-workers=4").exits(1)
			for _, name := range []string{"a", "b", "c"} {
				message := r.item(name, result.Errored).Messages[0]
				r.contains(message.Message, "P could not be loaded", "will not load")
				r.contains(text(message.Source), "will not load")
			}
			r.item("apart", result.Passed)
			// Once as the environment is precompiled, and once by the first worker.
			if loads := len(r.read("loads")); loads > 2 {
				t.Errorf("the package was tried %d times", loads)
			}
		})
	}
}

func TestEnvironmentThatWillNotResolve(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"Project.toml": project(t, "P") + "[deps]\nAbsent = \"3daf6b85-4e97-4c3a-9d6c-9a5b8fac2e43\"\n",
		"test/a.jl":    "@testitem \"a\" begin end\n",
	})
	r := prepare(t, "1.12", dir).exits(1)
	r.contains(messagesOf(r.item("a", result.Errored)), "could not be prepared", "Absent")
}

func TestWorkerThatCannotStartBesideAnother(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{
		"init.jl": "try mkdir(ENV[\"SCRATCH\"] * \"/lock\") catch; touch(ENV[\"SCRATCH\"] * \"/exiting\"); error(\"taken\") end\n",
	})
	// The first item holds its worker until the second worker has failed.
	r := prepare(t, "1.12", fault("timer"), "--max-workers=2", "--worker-init="+filepath.Join(dir, "init.jl")).exits(0)
	r.item("leaves a timer", result.Passed)
	r.contains(asJSON(r.results.Warnings), "no more workers are added", "taken")
}
