//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
)

const watchTitle = "Watch"

// watchComparisons time a save to its first verdict, against a new run after the same edit. Each tool has a copy of its own.
func (b *bench) watchComparisons(packages []string) []comparison {
	editItem := func(c *checkout) error {
		return c.rewrite("test/part0_tests.jl", func(string) (string, error) { return itemSource(0, c.newTest()), nil })
	}
	editIncrement := func(c *checkout) error {
		c.changes++
		return writeFiles(c.dir, map[string]string{"src/Bench.jl": strings.Replace(packageFiles["src/Bench.jl"], "x + 1", fmt.Sprintf("x + %d - %d", c.changes+1, c.changes), 1)})
	}
	generated := func(withRevise bool, edit func(*checkout) error, ratio float64, limit time.Duration) func() ([]timedCommand, error) {
		return func() ([]timedCommand, error) {
			source := filepath.Join(b.dir, "one")
			if err := writePackage(source, trivialItems(1)); err != nil {
				return nil, err
			}
			return b.againstNewRun(source, withRevise, edit, ratio, limit)
		}
	}
	list := []comparison{
		{watchTitle + ": an item's body", false, generated(false, editItem, 0.5, 300*time.Millisecond)},
		{watchTitle + ": a function, without Revise", false, generated(false, editIncrement, 1, 0)},
	}
	if b.reviseDepot == "" {
		return list
	}
	list = append(list, comparison{watchTitle + ": a function, with Revise", false, generated(true, editIncrement, 1, time.Second)})
	for _, source := range packages {
		list = append(list, comparison{watchTitle + ": a function of " + filepath.Base(source) + ", with Revise", true, func() ([]timedCommand, error) {
			return b.againstNewRun(source, true, (*checkout).editFunction, 0.1, time.Second)
		}})
	}
	return list
}

// againstNewRun gives both tools the package's first item.
func (b *bench) againstNewRun(source string, withRevise bool, edit func(*checkout) error, ratio float64, limit time.Duration) ([]timedCommand, error) {
	depot, err := b.newDepot(fmt.Sprint("watch-", time.Now().UnixNano()))
	if err != nil {
		return nil, err
	}
	if withRevise {
		depot.env[0] += b.reviseDepot + ":"
	}
	forRun, runErr := b.copyCheckout(source, depot.env)
	forWatch, watchErr := b.copyCheckout(source, depot.env)
	if err := errors.Join(runErr, watchErr); err != nil {
		return nil, err
	}
	listed, err := b.recordRun(forRun.dir, depot.env, "--dry-run", noCache)
	if err != nil {
		return nil, err
	}
	file, _ := listed.results.Roots().Relative(listed.results.Items[0].URI)
	item := file + "::" + listed.results.Items[0].Name
	run := b.jlciRun("a new jlci run", forRun.dir, append(depot.env, "CI=true"), item)
	run.reset = func() error { return edit(forRun) }
	w, err := b.startWatch(b.jlciCommand("watch", "jlci watch", forWatch.dir, depot.env, item))
	if err != nil {
		return nil, err
	}
	watch := timedCommand{name: "jlci watch", limit: limit, stop: w.quit, instead: func() (time.Duration, error) {
		saved := time.Now()
		if err := edit(forWatch); err != nil {
			return 0, err
		}
		verdict, err := w.awaitCycle()
		return verdict.Sub(saved), err
	}}
	return []timedCommand{run, watch.within(ratio)}, nil
}

// watchProcess is a jlci watch that has ended its first run.
type watchProcess struct {
	cmd    *exec.Cmd
	keys   io.Writer
	events *json.Decoder
}

func (b *bench) startWatch(c timedCommand) (*watchProcess, error) {
	w := &watchProcess{cmd: b.command(c)}
	w.cmd.Args = append(w.cmd.Args, "--format=jsonl")
	events, eventsErr := w.cmd.StdoutPipe()
	keys, keysErr := w.cmd.StdinPipe()
	if err := errors.Join(eventsErr, keysErr, w.cmd.Start()); err != nil {
		return nil, err
	}
	w.keys, w.events = keys, json.NewDecoder(bufio.NewReader(events))
	_, err := w.awaitCycle()
	return w, err
}

// awaitCycle gives the time of the first verdict. It returns once the watch is idle, so that the next command has the machine to itself.
func (w *watchProcess) awaitCycle() (verdict time.Time, err error) {
	for {
		var e event.Event
		if err := w.events.Decode(&e); err != nil {
			return verdict, fmt.Errorf("jlci watch has ended: %w", err)
		}
		if e.EndsCase() && e.Outcome.Status.Failing() {
			return verdict, fmt.Errorf("%s failed in jlci watch: %v", e.Item, e.Outcome.Messages)
		}
		if e.EndsCase() && verdict.IsZero() {
			verdict = time.Now()
		}
		if e.Type == event.RunFinished && *e.Fresh && *e.Complete {
			break
		}
	}
	for w.shareOfCore(time.Second) > 0.1 {
	}
	return verdict, nil
}

// shareOfCore is what the watch and its processes use over a time.
func (w *watchProcess) shareOfCore(over time.Duration) float64 {
	before := readTreeCPU(w.cmd.Process.Pid)
	time.Sleep(over)
	// Less than before means that a process has ended, so it was at work.
	used := (readTreeCPU(w.cmd.Process.Pid) - before).Abs()
	return used.Seconds() / over.Seconds()
}

func (w *watchProcess) quit() {
	fmt.Fprint(w.keys, "q")
	_ = w.cmd.Wait()
}

func (b *bench) idleSection() error {
	if runtime.GOOS != "linux" {
		fmt.Println("\nAn idle watch is measured only on Linux.")
		return nil
	}
	dir := filepath.Join(b.dir, "listing")
	if err := writeSourceTree(dir, 5000); err != nil {
		return err
	}
	env := b.warmDepot()
	if b.reviseDepot != "" {
		env = slices.Concat(env, []string{env[0] + string(os.PathListSeparator) + b.reviseDepot + ":"})
	}
	if err := writeFiles(dir, map[string]string{"test/one_tests.jl": itemSource(-1, "@test true")}); err != nil {
		return err
	}
	w, err := b.startWatch(b.jlciCommand("watch", "jlci watch", dir, env, "--name=-1$"))
	if err != nil {
		return err
	}
	defer w.quit()
	share := 100 * w.shareOfCore(20*time.Second)
	fmt.Printf("\nAn idle watch of 5,000 files, with its Julias: %.2f%% of a core over 20 s, %s 1%%.\n", share, relation(share < 1))
	return nil
}
