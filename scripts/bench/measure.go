//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// timedCommand is one command to time.
type timedCommand struct {
	name string
	args []string
	dir  string
	env  []string
	// fails says that the command must exit 1 and not 0.
	fails bool
	// reset, if set, runs untimed before each run.
	reset func() error
}

// comparison is a group of commands that are timed in turn, so that other load on the machine slows them all alike.
type comparison struct {
	title string
	slow  bool
	// prepare writes the input. Ratios are to the first command.
	prepare func() ([]timedCommand, error)
}

func (b *bench) compare(c comparison) error {
	commands, err := c.prepare()
	if err != nil {
		return err
	}
	runs := b.runs
	if c.slow {
		runs = min(runs, 3)
	}
	times := make([][]time.Duration, len(commands))
	peaks := make([]int64, len(commands))
	// Round 0 warms the caches.
	for round := range 1 + runs {
		for i, command := range commands {
			took, peak, err := b.measure(command)
			if err != nil {
				return err
			}
			if round > 0 {
				times[i], peaks[i] = append(times[i], took), max(peaks[i], peak)
			}
		}
	}
	title := c.title
	for i, command := range commands {
		fmt.Printf("| %s | %s | %.3f s | %.2f× | %d MB |\n", title, command.name, median(times[i]), median(times[i])/median(times[0]), peaks[i]/1e6)
		title = ""
	}
	return nil
}

// measure returns the wall time of a command, and the peak bytes of the largest process in it.
func (b *bench) measure(c timedCommand) (time.Duration, int64, error) {
	if c.reset != nil {
		if err := c.reset(); err != nil {
			return 0, 0, err
		}
	}
	output, err := os.Create(filepath.Join(b.dir, "output"))
	if err != nil {
		return 0, 0, err
	}
	defer output.Close()
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, output, output
	cmd.Env = slices.Concat(os.Environ(), []string{"JULIA=" + b.julia, "JULIA_PKG_OFFLINE=true", "JULIA_PKG_SERVER="}, c.env)
	started := time.Now()
	err = cmd.Run()
	took := time.Since(started)
	if cmd.ProcessState == nil {
		return 0, 0, err
	}
	if code := cmd.ProcessState.ExitCode(); code != 0 && !c.fails || code != 1 && c.fails {
		text, _ := os.ReadFile(output.Name())
		return 0, 0, fmt.Errorf("%s exited with %d:\n%.4000s", c.name, code, text)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return took, peak, nil
}

func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]).Seconds() / 2
}
