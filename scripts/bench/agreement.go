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
	agreementTitle = "Cached beside uncached"
	// The parts that -skip can name.
	timingPart, coveragePart, noCoveragePart = "timing", "coverage", "no-coverage"
)

// agreement is the runs of one package without and with the compile cache. It is empty if they were skipped.
type agreement struct {
	uncached, cached *record
	precompile       usage
	differences      []string
}

// cachedPackage is ready to be timed. Each tool has a copy of its own, so that jlci does not see Pkg.test's manifest.
type cachedPackage struct {
	name                string
	forJLCI, forPkgTest *checkout
}

// agreementSection checks that the compile cache changes nothing but time, and then times it.
func (b *bench) agreementSection(sources []string, skipped map[string]bool) error {
	if len(sources) == 0 {
		return nil
	}
	depot, err := b.newDepot("agreement-depot")
	if err != nil {
		return err
	}
	printHeading(agreementTitle+". Times are of the uncached run, `jlci precompile` and the cached run. Differences read uncached → cached.",
		"Package", "Without coverage", "Reused:", "Times:", "With coverage", "Reused:", "Times:", "Notes")
	var toTime []cachedPackage
	var unequal, unfinished []string
	for _, source := range sources {
		p, note := cachedPackage{name: filepath.Base(source)}, ""
		noCoverage, coverage, err := b.checkPackage(&p, source, depot.env, skipped)
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", p.name, err)
			note, _, _ = strings.Cut("**not finished**: "+err.Error(), "\n")
			unfinished = append(unfinished, p.name)
		} else if len(noCoverage.differences)+len(coverage.differences) > 0 {
			unequal = append(unequal, p.name)
		}
		if err == nil && p.forPkgTest != nil {
			toTime = append(toTime, p)
		}
		printRow(slices.Concat([]string{p.name}, noCoverage.cells(), coverage.cells(), []string{note})...)
	}
	fmt.Printf("\nEqual: %d of %d. Different: %v. Not finished: %v.\n", len(sources)-len(unequal)-len(unfinished), len(sources), unequal, unfinished)
	return b.timeCached(toTime, depot.env)
}

func (b *bench) checkPackage(p *cachedPackage, source string, env []string, skipped map[string]bool) (noCoverage, coverage agreement, err error) {
	p.forJLCI, err = b.copyCheckout(source, env)
	if err == nil && !skipped[noCoveragePart] {
		noCoverage, err = b.checkAgreement(p.forJLCI, env)
	}
	if err == nil && !skipped[coveragePart] {
		coverage, err = b.checkAgreement(p.forJLCI, env, "--coverage")
	}
	if err != nil || skipped[timingPart] || skipped[noCoveragePart] {
		return noCoverage, coverage, err
	}
	if p.forPkgTest, err = b.copyCheckout(source, env); err == nil {
		err = b.warmPkgTest(p.forPkgTest, env, false)
	}
	return noCoverage, coverage, err
}

func (b *bench) timeCached(packages []cachedPackage, env []string) error {
	if len(packages) == 0 {
		return nil
	}
	printHeading("A full compile cache beside Pkg.test", "Package", "jlci:", "`Pkg.test`:", "Ratio:", "Notes")
	var ratios []float64
	var timed []string
	for _, p := range packages {
		cached, err := b.recordRun(p.forJLCI.dir, env)
		if err != nil {
			return err
		}
		pkgTest, err := b.execute(b.pkgTest(p.forPkgTest.dir, env, false))
		if err != nil {
			return err
		}
		ratio, note := cached.took.Seconds()/pkgTest.took.Seconds(), ""
		if pkgTest.exitCode != 0 {
			note = b.describeExit("Pkg.test", pkgTest.exitCode)
		}
		if pkgTest.exitCode != cached.exitCode {
			printRow(p.name, "", "", "", "no ratio, since Pkg.test's verdict is another. "+note)
			continue
		}
		ratios, timed = append(ratios, ratio), append(timed, p.name)
		printRow(p.name, inSeconds(cached.took.Seconds()), inSeconds(pkgTest.took.Seconds()), asRatio(ratio), note)
	}
	if len(ratios) > 0 {
		worst := slices.Max(ratios)
		fmt.Printf("\nOver %d: median %s, worst %s (%s).\n", len(ratios), asRatio(median(ratios)), asRatio(worst), timed[slices.Index(ratios, worst)])
	}
	return nil
}

func (b *bench) checkAgreement(c *checkout, env []string, flags ...string) (a agreement, err error) {
	if err = b.warmJLCI(c, env, flags...); err != nil {
		return a, err
	}
	if a.uncached, err = b.recordRun(c.dir, env, append([]string{noCache}, flags...)...); err != nil {
		return a, err
	}
	if len(a.uncached.results.Items) == 0 {
		return a, errors.New("the uncached run had no test")
	}
	if a.precompile, err = b.measure(b.jlciCommand("precompile", "jlci precompile", c.dir, env, flags...)); err != nil {
		return a, err
	}
	if a.cached, err = b.recordRun(c.dir, env, flags...); err != nil {
		return a, err
	}
	a.differences = differences(a.uncached, a.cached, c.dir)
	return a, nil
}

func (a agreement) cells() []string {
	if a.cached == nil {
		return []string{"", "", ""}
	}
	verdict := fmt.Sprintf("equal: exit %d, %d tests", a.cached.exitCode, a.cached.totals().Total())
	if lines := len(a.cached.statusOfLines("")); lines > 0 {
		verdict += fmt.Sprintf(", %d lines", lines)
	}
	if len(a.differences) > 0 {
		verdict = "**different**: " + strings.Join(a.differences, "; ")
	}
	return []string{verdict, fmt.Sprint(a.cached.reused),
		fmt.Sprintf("%.1f, %.1f, %.1f s", a.uncached.took.Seconds(), a.precompile.took.Seconds(), a.cached.took.Seconds())}
}
