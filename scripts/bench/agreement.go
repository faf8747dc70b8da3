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

// agreementRow is what is known of one package. pkgTest is 0 if it was not timed.
type agreementRow struct {
	noCoverage, coverage agreement
	pkgTest              float64
	note                 string
}

// agreementSection checks that the compile cache changes nothing but time.
func (b *bench) agreementSection(sources []string, skipped map[string]bool) error {
	if len(sources) == 0 {
		return nil
	}
	depot, err := b.newDepot("agreement-depot")
	if err != nil {
		return err
	}
	printHeading(agreementTitle+". Times are of the uncached run, `jlci precompile` and the cached run. Differences read uncached → cached.",
		"Package", "Without coverage", "Reused:", "Times:", "With coverage", "Reused:", "Times:", "`Pkg.test`:", "Ratio:", "Notes")
	var ratios []float64
	var timed, unequal, unfinished []string
	for _, source := range sources {
		name, row := filepath.Base(source), agreementRow{}
		if err := b.fillAgreementRow(&row, source, depot.env, skipped); err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", name, err)
			row.note, _, _ = strings.Cut("**not finished**: "+err.Error(), "\n")
			unfinished = append(unfinished, name)
		} else if len(row.noCoverage.differences)+len(row.coverage.differences) > 0 {
			unequal = append(unequal, name)
		}
		timing := []string{"", ""}
		if row.pkgTest > 0 {
			ratio := row.noCoverage.cached.took.Seconds() / row.pkgTest
			timing, ratios, timed = []string{inSeconds(row.pkgTest), asRatio(ratio)}, append(ratios, ratio), append(timed, name)
		}
		printRow(slices.Concat([]string{name}, row.noCoverage.cells(), row.coverage.cells(), timing, []string{row.note})...)
	}
	fmt.Printf("\nEqual: %d of %d. Different: %v. Not finished: %v.\n", len(sources)-len(unequal)-len(unfinished), len(sources), unequal, unfinished)
	if len(ratios) > 0 {
		worst := slices.Max(ratios)
		fmt.Printf("Cached beside Pkg.test, over %d: median %s, worst %s (%s).\n", len(ratios), asRatio(median(ratios)), asRatio(worst), timed[slices.Index(ratios, worst)])
	}
	return nil
}

func (b *bench) fillAgreementRow(row *agreementRow, source string, env []string, skipped map[string]bool) error {
	c, err := b.copyCheckout(source, env)
	if err == nil && !skipped[noCoveragePart] {
		row.noCoverage, err = b.checkAgreement(c, env)
	}
	if err == nil && !skipped[coveragePart] {
		row.coverage, err = b.checkAgreement(c, env, "--coverage")
	}
	if err != nil || skipped[timingPart] || skipped[noCoveragePart] {
		return err
	}
	// Pkg.test comes last, so that jlci does not see its manifest.
	if err := b.warmPkgTest(c, env, false); err != nil {
		return err
	}
	used, err := b.execute(b.pkgTest(c.dir, env, false))
	if err != nil {
		return err
	}
	if used.exitCode != 0 {
		row.note = b.describeExit("Pkg.test", used.exitCode)
	}
	if used.exitCode == row.noCoverage.cached.exitCode {
		row.pkgTest = used.took.Seconds()
	} else {
		row.note = "no ratio, since Pkg.test's verdict is another. " + row.note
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
