//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	cacheTitle = "Compile cache"
	// The targets, as ratios to Pkg.test.
	unchangedTarget, editedTarget, anyRunTarget = 0.33, 0.6, 1.15
	// At most runsBeforeTarget runs may come before one meets unchangedTarget. The wait for it ends after lastEarlyRun.
	runsBeforeTarget, lastEarlyRun = 3, 5
)

// side is one tool with a depot and a copy of its own, so that neither precompiles for the other.
type side struct {
	depot   *privateDepot
	copy    *checkout
	command func(dir string, env []string, coverage bool) timedCommand
	// peak and treePeak are over the package's runs.
	peak, treePeak int64
}

// samples are one tool's runs in one state. failures describes those with a wrong exit code.
type samples struct {
	seconds  []float64
	failures []string
}

// cacheTrial takes one package through the states that the compile cache has targets for.
type cacheTrial struct {
	*bench
	name          string
	pkgTest, jlci side
	// worst is the highest ratio of any run with default flags.
	worst      float64
	worstState string
}

func (b *bench) cacheSection(sources []string) error {
	if len(sources) == 0 {
		return nil
	}
	pkgTest := side{command: b.pkgTest}
	jlci := side{command: func(dir string, env []string, coverage bool) timedCommand {
		if coverage {
			return b.jlciRun("jlci", dir, env, "--coverage")
		}
		return b.jlciRun("jlci", dir, env)
	}}
	if err := errors.Join(b.prepareDepot(&pkgTest, "pkg-test-depot"), b.prepareDepot(&jlci, "jlci-depot")); err != nil {
		return err
	}
	printHeading(cacheTitle+". Ratios are of medians, to `Pkg.test` in the same state.", "Package", "State", "`Pkg.test`:", "jlci:", "Ratio:", "Target", "Notes")
	for _, source := range sources {
		trial := cacheTrial{bench: b, name: filepath.Base(source), pkgTest: pkgTest, jlci: jlci}
		if err := trial.run(source); err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", trial.name, err)
			reason, _, _ := strings.Cut(err.Error(), "\n")
			trial.printNote("**not finished**", reason)
		}
	}
	return nil
}

// prepareDepot runs the tool on a generated package with an item and a script, which builds both of jlci's workers.
func (b *bench) prepareDepot(s *side, name string) (err error) {
	if s.depot, err = b.newDepot(name); err != nil {
		return err
	}
	dir := s.depot.dir + "-package"
	files := map[string]string{testScript: "using Bench, Test\n@test true\n", "test/one_tests.jl": itemSource(1, "@test true")}
	if err := writeFiles(dir, packageFiles, files); err != nil {
		return err
	}
	_, err = b.measure(s.command(dir, s.depot.env, false))
	s.depot.keepPrecompiled()
	return err
}

func (t *cacheTrial) run(source string) (err error) {
	for _, s := range []*side{&t.pkgTest, &t.jlci} {
		if s.copy, err = t.copyCheckout(source, s.depot.env); err != nil {
			return err
		}
		if err := errors.Join(s.copy.editFunction(), s.depot.makeCold()); err != nil {
			return err
		}
	}
	warm, err := t.earlyRuns()
	if err != nil {
		return err
	}
	cacheBytes := t.jlci.depot.compileCacheBytes()
	for _, s := range []state{
		{name: "nothing changed", target: unchangedTarget, pkgTest: warm},
		{name: "one test added", target: unchangedTarget, change: (*checkout).addTest},
		{name: "one function edited", target: editedTarget, change: (*checkout).editFunction},
		{name: "one function edited, with coverage", target: editedTarget, change: (*checkout).editFunction, coverage: true},
	} {
		if err := t.measureState(&s, t.slowRuns()); err != nil {
			return err
		}
	}
	printRow(t.name, "worst run with default flags", "", "", asRatio(t.worst), againstTarget(t.worst, anyRunTarget), t.worstState)
	t.printNote("peak memory", fmt.Sprintf("largest process: jlci %d MB, Pkg.test %d MB; all processes: jlci %d MB, Pkg.test %d MB",
		t.jlci.peak/1e6, t.pkgTest.peak/1e6, t.jlci.treePeak/1e6, t.pkgTest.treePeak/1e6))
	t.printNote("cache on disk", fmt.Sprintf("%.1f MB after the early runs, %.1f MB at the end", float64(cacheBytes)/1e6, float64(t.jlci.depot.compileCacheBytes())/1e6))
	return nil
}

// state is one row.
type state struct {
	name   string
	target float64
	// change, if set, is made before each run.
	change   func(*checkout) error
	coverage bool
	// pkgTest may start with a run from an earlier row in the same state, which saves one.
	pkgTest, jlci samples
}

func (s *state) ratio() float64 {
	return median(s.jlci.seconds) / median(s.pkgTest.seconds)
}

func (s *state) failures() []string {
	return slices.Concat(s.pkgTest.failures, s.jlci.failures)
}

// earlyRuns goes from a cold start until the cache pays, and returns the warm run of Pkg.test.
func (t *cacheTrial) earlyRuns() (warm samples, err error) {
	const title = "runs before one is fast"
	if err := t.measureState(&state{name: "first run", target: anyRunTarget}, 1); err != nil {
		return warm, err
	}
	for number := 2; number <= lastEarlyRun; number++ {
		s := &state{name: fmt.Sprint("run ", number), target: anyRunTarget, pkgTest: warm}
		if err := t.measureState(s, 1); err != nil {
			return warm, err
		}
		// One failure must not spoil the rows that follow.
		if len(s.pkgTest.failures) == 0 {
			warm = s.pkgTest
		}
		if before := number - 1; s.ratio() <= unchangedTarget && len(s.failures()) == 0 {
			printRow(t.name, title, "", fmt.Sprint(before), "", fmt.Sprint(relation(before <= runsBeforeTarget), " ", runsBeforeTarget), "")
			return warm, nil
		}
	}
	printRow(t.name, title, "", fmt.Sprint(lastEarlyRun, " or more"), "", fmt.Sprint(relation(false), " ", runsBeforeTarget), "")
	return warm, nil
}

// measureState runs the tools in turn and prints the row.
func (t *cacheTrial) measureState(s *state, runs int) error {
	var notes []string
	if s.coverage {
		var warmUp samples
		if err := errors.Join(t.warmPkgTest(t.pkgTest.copy, t.pkgTest.depot.env, true), t.sample(&t.jlci, &state{coverage: true}, &warmUp)); err != nil {
			return err
		}
		notes = append([]string{"jlci's warm-up took " + inSeconds(warmUp.seconds[0])}, warmUp.failures...)
	}
	for round := range runs {
		if len(s.pkgTest.seconds) <= round {
			if err := t.sample(&t.pkgTest, s, &s.pkgTest); err != nil {
				return err
			}
		}
		if err := t.sample(&t.jlci, s, &s.jlci); err != nil {
			return err
		}
		if ratio := s.jlci.seconds[round] / s.pkgTest.seconds[round]; ratio > t.worst && !s.coverage {
			t.worst, t.worstState = ratio, strings.Join(append([]string{s.name}, s.failures()...), "; ")
		}
	}
	if runs > 1 {
		notes = append(notes, fmt.Sprintf("Pkg.test %.1f, jlci %.1f", s.pkgTest.seconds, s.jlci.seconds))
	}
	printRow(t.name, s.name, inSeconds(median(s.pkgTest.seconds)), inSeconds(median(s.jlci.seconds)), asRatio(s.ratio()),
		againstTarget(s.ratio(), s.target), strings.Join(append(s.failures(), notes...), "; "))
	return nil
}

func (t *cacheTrial) sample(tool *side, s *state, into *samples) error {
	if s.change != nil {
		if err := s.change(tool.copy); err != nil {
			return err
		}
	}
	command := tool.command(tool.copy.dir, tool.depot.env, s.coverage)
	command.watchTree = true
	used, err := t.execute(command)
	if err != nil {
		return err
	}
	into.seconds = append(into.seconds, used.took.Seconds())
	if used.exitCode != 0 {
		into.failures = append(into.failures, t.describeExit(command.name, used.exitCode))
	}
	tool.peak, tool.treePeak = max(tool.peak, used.peak), max(tool.treePeak, used.treePeak)
	return nil
}

func (t *cacheTrial) printNote(title, note string) {
	printRow(t.name, title, "", "", "", "", note)
}

func againstTarget(ratio, target float64) string {
	return fmt.Sprintf("%s %g×", relation(ratio <= target), target)
}
