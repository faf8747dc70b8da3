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
	"strings"
)

// bench is the set-up that all comparisons share.
type bench struct {
	jlci, julia string
	runs        int
	// peers are other runners, as shell commands to run in a package's folder.
	peers []timedCommand
	dir   string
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
	only := flag.String("only", "", "run only the comparisons whose title matches this `regexp`")
	flag.Func("peer", "`NAME=COMMAND` that runs the items of the package in its working folder; $JULIA is the Julia", func(value string) error {
		name, command, found := strings.Cut(value, "=")
		if !found {
			return errors.New("expected NAME=COMMAND")
		}
		b.peers = append(b.peers, timedCommand{name: name, args: []string{"sh", "-c", command}})
		return nil
	})
	flag.Func("item-package", "also compare jlci and the peers on the items of the package in this `folder`, in your own depot", func(dir string) error {
		packages = append(packages, dir)
		return nil
	})
	flag.Func("packages", "also compare jlci, Pkg.test and bare Julia on copies of the plain suites in these `folders`, separated by commas", func(dirs string) error {
		for dir := range strings.SplitSeq(dirs, ",") {
			dir, err := filepath.Abs(dir)
			if err != nil {
				return err
			}
			if _, err := os.Stat(filepath.Join(dir, "test", "runtests.jl")); err != nil {
				return err
			}
			plainPackages = append(plainPackages, dir)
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

	fmt.Printf("%s/%s, %d CPUs. Ratios are of medians, to the first line of each group.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Work | Command | Median | Ratio | Peak memory | Targets |\n|---|---|--:|--:|--:|---|")
	for _, c := range append(b.comparisons(packages), b.plainComparisons(plainPackages)...) {
		if wanted.MatchString(c.title) {
			if err := b.compare(c); err != nil {
				return fmt.Errorf("%s: %w", c.title, err)
			}
		}
	}
	if len(plainPackages) == 0 {
		fmt.Println("\nThe plain suites of published packages are left out. Name their checkouts with -packages DIR,DIR.")
	}
	return nil
}
