//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// noCache is for the rows that show what the runner itself costs.
const noCache = "--no-compile-cache"

func (b *bench) comparisons(packages []string) []comparison {
	list := []comparison{
		{"1 passing item", false, func() ([]timedCommand, error) { return b.againstBareJulia("one", trivialItems(1), 1.25) }},
		{"1 failing item", false, b.failing},
		{"1,000 trivial items", false, func() ([]timedCommand, error) { return b.againstBareJulia("thousand", trivialItems(1000), 1.3) }},
		{"10,000 trivial items", true, b.tenThousandItems},
		{"First run on an empty depot", true, b.emptyDepot},
		{"40 CPU-bound items", true, b.cpuBound},
		{"Listing 5,000 files", false, b.listing},
		{"Report of 30 legs", true, b.reporting},
	}
	for _, dir := range packages {
		list = append(list, comparison{filepath.Base(dir), true, func() ([]timedCommand, error) {
			ours := []timedCommand{b.jlciRun("jlci", dir, nil, noCache), b.jlciRun("jlci, 1 worker", dir, nil, noCache, "--max-workers=1")}
			return append(ours, b.peersIn(dir, nil, false)...), nil
		}})
	}
	return list
}

// warmDepot comes before the user's own depots, which may have the peers installed.
func (b *bench) warmDepot() []string {
	return []string{"JULIA_DEPOT_PATH=" + filepath.Join(b.dir, "depot") + ":" + os.Getenv("JULIA_DEPOT_PATH")}
}

func (b *bench) jlciRun(name, dir string, env []string, flags ...string) timedCommand {
	return b.jlciCommand("run", name, dir, env, flags...)
}

func (b *bench) jlciCommand(command, name, dir string, env []string, flags ...string) timedCommand {
	return timedCommand{name: name, args: append([]string{b.jlci, command, "--julia-cmd=" + b.julia}, flags...), dir: dir, env: env}
}

func (b *bench) pkgTest(dir string, env []string, coverage bool) timedCommand {
	code := fmt.Sprintf("using Pkg; Pkg.test(coverage=%t)", coverage)
	return timedCommand{name: "Pkg.test", args: []string{b.julia, "--startup-file=no", "--project=.", "-e", code}, dir: dir, env: env}
}

func (b *bench) bareJulia(dir, script string) timedCommand {
	return timedCommand{name: "bare Julia", args: []string{b.julia, "--startup-file=no", "--project=.", script}, dir: dir, env: b.warmDepot()}
}

func (b *bench) peersIn(dir string, env []string, fail bool) []timedCommand {
	peers := slices.Clone(b.peers)
	for i := range peers {
		peers[i].dir, peers[i].env, peers[i].fails = dir, env, fail
	}
	return peers
}

func (b *bench) againstBareJulia(name string, bodies []string, ratio float64) ([]timedCommand, error) {
	dir := filepath.Join(b.dir, name)
	commands := []timedCommand{b.bareJulia(dir, bareScript), b.jlciRun("jlci", dir, b.warmDepot()).within(ratio)}
	return append(commands, b.peersIn(dir, b.warmDepot(), false)...), writePackage(dir, bodies)
}

func (b *bench) failing() ([]timedCommand, error) {
	dir := filepath.Join(b.dir, "failing")
	bare, jlci := b.bareJulia(dir, failingScript), b.jlciRun("jlci", dir, b.warmDepot())
	bare.fails, jlci.fails = true, true
	return append([]timedCommand{bare, jlci.within(0.33)}, b.peersIn(dir, b.warmDepot(), true)...), writePackage(dir, []string{failingItem})
}

func (b *bench) tenThousandItems() ([]timedCommand, error) {
	small, large := filepath.Join(b.dir, "thousand"), filepath.Join(b.dir, "ten-thousand")
	return []timedCommand{b.jlciRun("jlci, 1,000 items", small, b.warmDepot()), b.jlciRun("jlci", large, b.warmDepot()).within(11)},
		errors.Join(writePackage(small, trivialItems(1000)), writePackage(large, trivialItems(10000)))
}

func (b *bench) emptyDepot() ([]timedCommand, error) {
	dir, depot := filepath.Join(b.dir, "one"), filepath.Join(b.dir, "empty-depot")
	bare, jlci := b.bareJulia(dir, bareScript), b.jlciRun("jlci", dir, []string{"JULIA_DEPOT_PATH=" + depot + ":", "JLCI_CACHE_DIR="})
	bare.name = "bare Julia, warm"
	jlci.reset = func() error { return os.RemoveAll(depot) }
	return []timedCommand{bare, jlci.within(30)}, writePackage(dir, trivialItems(1))
}

func (b *bench) cpuBound() ([]timedCommand, error) {
	dir := filepath.Join(b.dir, "busy")
	return []timedCommand{
		b.jlciRun("jlci, 1 worker", dir, b.warmDepot(), noCache, "--max-workers=1"),
		b.jlciRun("jlci, 2 workers", dir, b.warmDepot(), noCache, "--max-workers=2").within(0.6),
	}, writePackage(dir, cpuBoundItems())
}

func (b *bench) listing() ([]timedCommand, error) {
	dir := filepath.Join(b.dir, "listing")
	return []timedCommand{
		{name: "grep -r @testitem", args: []string{"grep", "-r", "@testitem", "."}, dir: dir},
		{name: "jlci list", args: []string{b.jlci, "list"}, dir: dir, targets: []target{{0, 3}}},
	}, writeSourceTree(dir, 5000)
}

func (b *bench) reporting() ([]timedCommand, error) {
	const load = "import glob, json\nfor path in glob.glob('*.json'):\n    json.load(open(path))"
	small, large := filepath.Join(b.dir, "legs"), filepath.Join(b.dir, "large-legs")
	return []timedCommand{
		{name: "Python's json.load, 5,000 items", args: []string{"python3", "-c", load}, dir: small},
		{name: "jlci report, 5,000 items", args: []string{b.jlci, "report", "."}, dir: small, fails: true, targets: []target{{0, 1.5}}, ownMemoryTarget: 200e6},
		{name: "jlci report, 50,000 items", args: []string{b.jlci, "report", "."}, dir: large, fails: true, targets: []target{{1, 12}}},
	}, errors.Join(writeLegs(small, 30, 5000), writeLegs(large, 30, 50000))
}
