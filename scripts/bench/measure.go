//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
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
	reset   func() error
	targets []target
	// ownMemoryTarget, if set, is the most bytes that the process may take without its children.
	ownMemoryTarget int64
	// watchTree asks for the memory of all its processes together.
	watchTree bool
	// instead, if set, is timed in place of a command, and stop is called after its last run.
	instead func() (time.Duration, error)
	stop    func()
	// limit, if set, is the most time that it may take.
	limit time.Duration
}

// target is the most time that a command may take, as a ratio to the command with this index in its comparison.
type target struct {
	against int
	ratio   float64
}

// within gives c a target against the first command of its comparison.
func (c timedCommand) within(ratio float64) timedCommand {
	c.targets = []target{{0, ratio}}
	return c
}

// usage is what one run of a command took.
type usage struct {
	took time.Duration
	// peak is the bytes of its largest process, ownPeak those of its first, and treePeak those of all at one time.
	peak, ownPeak, treePeak int64
	exitCode                int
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
	for _, command := range commands {
		if command.stop != nil {
			defer command.stop()
		}
	}
	runs := b.runs
	if c.slow {
		runs = b.slowRuns()
	}
	times := make([][]float64, len(commands))
	peaks, ownPeaks := make([]int64, len(commands)), make([]int64, len(commands))
	// Round 0 warms the caches.
	for round := range 1 + runs {
		for i, command := range commands {
			used, err := b.measure(command)
			if err != nil {
				return err
			}
			if round > 0 {
				times[i], peaks[i], ownPeaks[i] = append(times[i], used.took.Seconds()), max(peaks[i], used.peak), max(ownPeaks[i], used.ownPeak)
			}
		}
	}
	title := c.title
	for i, command := range commands {
		took := median(times[i])
		var targets []string
		for _, t := range command.targets {
			ratio := took / median(times[t.against])
			targets = append(targets, fmt.Sprintf("%.2f× %s, %s %g×", ratio, commands[t.against].name, relation(ratio <= t.ratio), t.ratio))
		}
		if limit := command.limit.Seconds(); limit > 0 {
			targets = append(targets, fmt.Sprintf("%s %g s", relation(took <= limit), limit))
		}
		if limit := command.ownMemoryTarget; limit > 0 && ownPeaks[i] == 0 {
			targets = append(targets, "its own memory is measured only on Linux")
		} else if limit > 0 {
			targets = append(targets, fmt.Sprintf("%d MB of its own, %s %d MB", ownPeaks[i]/1e6, relation(ownPeaks[i] <= limit), limit/1e6))
		}
		fmt.Printf("| %s | %s | %.3f s | %.2f× | %d MB | %s |\n", title, command.name, took, took/median(times[0]), peaks[i]/1e6, strings.Join(targets, "; "))
		title = ""
	}
	return nil
}

func (b *bench) slowRuns() int {
	return min(b.runs, 3)
}

func relation(isMet bool) string {
	if isMet {
		return "within"
	}
	return "**over**"
}

// measure takes a wrong exit code for an error.
func (b *bench) measure(c timedCommand) (usage, error) {
	used, err := b.execute(c)
	if code := used.exitCode; err == nil && (code != 0 && !c.fails || code != 1 && c.fails) {
		err = fmt.Errorf("%s exited with %d:\n%.4000s", c.name, code, b.lastOutput())
	}
	return used, err
}

func (b *bench) outputFile() string {
	return filepath.Join(b.dir, "output")
}

func (b *bench) lastOutput() string {
	text, _ := os.ReadFile(b.outputFile())
	return string(text)
}

var failureLine = regexp.MustCompile(`(?m)^.*(Test Failed|Error During Test|ERROR:|jlci:).*$`)

// describeExit is one line on why the command that ran last failed.
func (b *bench) describeExit(name string, code int) string {
	output := strings.TrimSpace(strings.ReplaceAll(b.lastOutput(), b.dir, ""))
	line := cmp.Or(failureLine.FindString(output), output[strings.LastIndex(output, "\n")+1:])
	return fmt.Sprintf("**%s exited with %d**: %.200s", name, code, strings.TrimSpace(line))
}

func (b *bench) command(c timedCommand) *exec.Cmd {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env = c.dir, slices.Concat(os.Environ(), []string{"JULIA=" + b.julia, "JULIA_PKG_OFFLINE=true", "JULIA_PKG_SERVER="}, c.env)
	return cmd
}

func (b *bench) execute(c timedCommand) (usage, error) {
	if c.instead != nil {
		took, err := c.instead()
		return usage{took: took}, err
	}
	if c.reset != nil {
		if err := c.reset(); err != nil {
			return usage{}, err
		}
	}
	output, err := os.Create(b.outputFile())
	if err != nil {
		return usage{}, err
	}
	defer output.Close()
	cmd := b.command(c)
	cmd.Stdout, cmd.Stderr = output, output
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return usage{}, err
	}
	var ownPeak, largest, treePeak int64
	stop := func() {}
	if pid := cmd.Process.Pid; c.ownMemoryTarget > 0 {
		stop = every(5*time.Millisecond, func() { ownPeak = max(ownPeak, readOwnPeak(pid)) })
	} else if c.watchTree {
		stop = every(200*time.Millisecond, func() {
			one, all := readTreeMemory(pid)
			largest, treePeak = max(largest, one), max(treePeak, all)
		})
	}
	err = cmd.Wait()
	used := usage{took: time.Since(started)}
	stop()
	if cmd.ProcessState == nil {
		return usage{}, err
	}
	used.exitCode = cmd.ProcessState.ExitCode()
	used.peak = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		used.peak *= 1024
	}
	// wait4 misses a process that its parent did not wait for.
	used.peak, used.ownPeak, used.treePeak = max(used.peak, largest), ownPeak, treePeak
	return used, nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
