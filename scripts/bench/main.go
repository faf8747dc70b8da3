//go:build unix

// Command bench times jlci against the minimum that bare tools need for the same work, and against other test runners.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// bench is the set-up that all comparisons share.
type bench struct {
	jlci, julia string
	runs        int
	// peers are other runners, as shell commands to run in a package's folder.
	peers []timedCommand
	dir   string
	// reviseDepot is "" if the rows that need Revise are left out.
	reviseDepot string
	// peerServer is a shell command, or "".
	peerServer string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	var packages, plainPackages []string
	flag.StringVar(&b.jlci, "jlci", "bin/jlci", "the jlci to measure")
	flag.StringVar(&b.julia, "julia", "julia", "the Julia to measure on")
	flag.IntVar(&b.runs, "runs", 5, "timed runs of each command; slow comparisons take at most 3")
	flag.StringVar(&b.reviseDepot, "revise-depot", "", "also measure watch with Revise, which the default environment of the depot at this absolute `path` has")
	flag.StringVar(&b.peerServer, "peer-server", "", "a shell `command` that serves the protocol of jlci serve on stdin and stdout; $JULIA is the Julia")
	only := flag.String("only", "", "run only the comparisons whose title matches this `regexp`")
	flag.Func("peer", "`NAME=COMMAND` that runs the items of the package in its working folder; $JULIA is the Julia", func(value string) error {
		name, command, found := strings.Cut(value, "=")
		if !found {
			return errors.New("expected NAME=COMMAND")
		}
		b.peers = append(b.peers, timedCommand{name: name, args: []string{"sh", "-c", command}})
		return nil
	})
	flag.Func("item-package", "also measure the items of the package in this `folder`: the compile cache on copies, and the peers in your own depot", func(dir string) error {
		dir, err := filepath.Abs(dir)
		packages = append(packages, dir)
		return err
	})
	flag.Func("packages", "also measure copies of the plain suites in these `folders`, separated by commas", func(dirs string) error {
		for dir := range strings.SplitSeq(dirs, ",") {
			dir, err := filepath.Abs(dir)
			if err != nil {
				return err
			}
			if _, err := os.Stat(filepath.Join(dir, testScript)); err != nil {
				return err
			}
			plainPackages = append(plainPackages, dir)
		}
		return nil
	})
	skipped := map[string]bool{}
	flag.Func("skip", "`parts` of \""+agreementTitle+"\" to leave out, separated by commas: timing (Pkg.test), coverage or no-coverage", func(parts string) error {
		for part := range strings.SplitSeq(parts, ",") {
			if !slices.Contains([]string{timingPart, coveragePart, noCoveragePart}, part) {
				return fmt.Errorf("there is no part %q", part)
			}
			skipped[part] = true
		}
		if skipped[coveragePart] && skipped[noCoveragePart] {
			return errors.New("that leaves nothing to compare")
		}
		return nil
	})
	flag.Parse()
	if b.runs < 1 {
		return errors.New("-runs must be 1 or more")
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if b.jlci, err = filepath.Abs(b.jlci); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "jlci-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	// With CI set, jlci builds nothing after the tests.
	if err := os.Unsetenv("CI"); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d CPUs.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	comparisons := slices.Concat(
		b.comparisons(packages), b.plainComparisons(plainPackages), b.partComparisons(plainPackages), b.watchComparisons(packages), b.serveComparisons())
	comparisons = slices.DeleteFunc(comparisons, func(c comparison) bool { return !wanted.MatchString(c.title) })
	if len(comparisons) > 0 {
		printHeading("Ratios are of medians, to the first line of each group.", "Work", "Command", "Median:", "Ratio:", "Peak memory:", "Targets")
	}
	for _, c := range comparisons {
		if err := b.compare(c); err != nil {
			return fmt.Errorf("%s: %w", c.title, err)
		}
	}
	if wanted.MatchString(watchTitle + ": idle") {
		if err := b.idleSection(); err != nil {
			return fmt.Errorf("%s: %w", watchTitle, err)
		}
	}
	checkoutsFor := func(title string) []string {
		return slices.DeleteFunc(slices.Concat(plainPackages, packages), func(dir string) bool {
			return !wanted.MatchString(title + ": " + filepath.Base(dir))
		})
	}
	if err := b.cacheSection(checkoutsFor(cacheTitle)); err != nil {
		return fmt.Errorf("%s: %w", cacheTitle, err)
	}
	if err := b.agreementSection(checkoutsFor(agreementTitle), skipped); err != nil {
		return fmt.Errorf("%s: %w", agreementTitle, err)
	}
	if len(plainPackages) == 0 {
		fmt.Println("\nThe plain suites of published packages are left out. Name their checkouts with -packages DIR,DIR.")
	}
	return nil
}
