//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// partComparisons are those of --split, and of running one set.
func (b *bench) partComparisons(packages []string) []comparison {
	uneven := cpuBoundItems()
	for i := 1; i < len(uneven); i += 2 {
		uneven[i] = strings.Replace(uneven[i], "Bench.spin", "nothing === sleep", 1)
	}
	list := []comparison{
		{"Split: 40 sets that wait or compute", true, func() ([]timedCommand, error) { return b.generatedSplit("uneven", uneven, 2, 0.6) }},
		{"Split: 64 sets that wait", true, func() ([]timedCommand, error) {
			return b.generatedSplit("waiting", slices.Repeat([]string{"@test nothing === sleep(0.5)"}, 64), 8, 0.2)
		}},
	}
	for _, source := range packages {
		list = append(list,
			comparison{"One set: " + filepath.Base(source), true, func() ([]timedCommand, error) { return b.oneSet(source) }},
			comparison{"Split: " + filepath.Base(source), true, func() ([]timedCommand, error) { return b.publishedSplit(source) }})
	}
	return list
}

func (b *bench) generatedSplit(name string, bodies []string, workers int, ratio float64) ([]timedCommand, error) {
	dir, script := filepath.Join(b.dir, name), "using Bench, Test\n@testset \"all\" begin\n"
	for i, body := range bodies {
		script += fmt.Sprintf("    @testset \"set %d\" begin\n        %s\n    end\n", i, body)
	}
	return []timedCommand{
		b.jlciRun("jlci, 1 worker", dir, b.warmDepot(), noCache),
		b.jlciRun(fmt.Sprintf("jlci --split, %d workers", workers), dir, b.warmDepot(), noCache, "--split", fmt.Sprint("--max-workers=", workers)).within(ratio),
	}, writeFiles(dir, packageFiles, map[string]string{testScript: script + "end\n"})
}

// cachedCopy is a copy of a package whose compile cache is full, with the variables to run it in.
func (b *bench) cachedCopy(source string) (*checkout, []string, error) {
	depot := filepath.Join(b.dir, "depot")
	env := []string{"JULIA_DEPOT_PATH=" + depot + ":" + userDepotPath()}
	if err := writeEmptyRegistry(depot); err != nil {
		return nil, nil, err
	}
	c, err := b.copyCheckout(source, env)
	if err == nil {
		_, err = b.measure(b.jlciCommand("precompile", "jlci precompile", c.dir, env))
	}
	return c, env, err
}

func (b *bench) publishedSplit(source string) ([]timedCommand, error) {
	c, env, err := b.cachedCopy(source)
	if err != nil {
		return nil, err
	}
	return []timedCommand{b.jlciRun("jlci", c.dir, env), b.jlciRun("jlci --split, 2 workers", c.dir, env, "--split", "--max-workers=2").within(1.1)}, nil
}

// oneSet adds a test to a small set before each run. Each tool has a copy of its own.
func (b *bench) oneSet(source string) ([]timedCommand, error) {
	forJLCI, env, err := b.cachedCopy(source)
	if err != nil {
		return nil, err
	}
	forPkgTest, err := b.copyCheckout(source, env)
	if err != nil {
		return nil, err
	}
	whole, err := b.recordRun(forJLCI.dir, env)
	if err != nil {
		return nil, err
	}
	file, line, err := medianSet(&whole.results)
	place := fmt.Sprint(file, ":", line)
	pkgTest, jlci := b.pkgTest(forPkgTest.dir, env, false), b.jlciRun("jlci "+place, forJLCI.dir, env, place).within(0.2)
	pkgTest.reset = func() error { return forPkgTest.addTestAt(file, line) }
	jlci.reset = func() error { return forJLCI.addTestAt(file, line) }
	return []timedCommand{pkgTest, jlci}, err
}

var opensSet = regexp.MustCompile(`^\s*@testset "[^"$]*" begin\s*$`)

// medianSet is the place of the set that took the median time, of those that have a plain name and no set inside.
func medianSet(results *result.Result) (file string, line int, err error) {
	sets := slices.DeleteFunc(slices.Clone(results.Items), func(set result.Item) bool {
		text, _ := os.ReadFile(result.URIPath(set.URI))
		lines := strings.Split(string(text), "\n")
		isInside := func(other result.Item) bool { return strings.HasPrefix(other.Name, set.Name+result.SetSeparator) }
		return set.Line > len(lines) || !opensSet.MatchString(lines[set.Line-1]) || slices.ContainsFunc(results.Items, isInside)
	})
	if len(sets) == 0 {
		return "", 0, errors.New("it has no set to edit")
	}
	slices.SortFunc(sets, func(a, b result.Item) int { return cmp.Compare(*a.Profiles[0].Duration, *b.Profiles[0].Duration) })
	file, _ = results.Roots().Relative(sets[len(sets)/2].URI)
	return file, sets[len(sets)/2].Line, nil
}

// addTestAt puts a new test at the end of a line.
func (c *checkout) addTestAt(file string, line int) error {
	return c.rewrite(file, func(text string) (string, error) {
		lines := strings.Split(text, "\n")
		before, _, _ := strings.Cut(lines[line-1], " #==# ")
		lines[line-1] = before + " #==# " + c.newTest()
		return strings.Join(lines, "\n"), nil
	})
}
