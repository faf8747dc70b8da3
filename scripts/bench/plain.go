//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	millionTests = `using Bench, Test
@testset "all" begin
    for i in 1:1_000_000
        @test Bench.increment(i) == i + 1
    end
end
`
	manySets = `using Bench, Test
@testset "all" begin
    @testset "set $i" for i in 1:10_000
        @test Bench.increment(i) == i + 1
    end
end
`
	// savingScript stands in for the tests once, to keep the environment and the command that Pkg.test gives them.
	savingScript = `cp(dirname(Base.active_project()), ENV["BENCH_ENVIRONMENT"])
command = [Base.julia_cmd().exec; "--warn-overwrite=" * (Base.JLOptions().warn_overwrite == 1 ? "yes" : "no")]
write(joinpath(ENV["BENCH_ENVIRONMENT"], "command"), join(command, '\n'))
`
)

// plainComparisons are those of a plain test/runtests.jl: two generated ones, and that of each package.
func (b *bench) plainComparisons(packages []string) []comparison {
	list := []comparison{
		{"Plain suite: 1,000,000 tests in one set", false, func() ([]timedCommand, error) { return b.generatedSuite("million", millionTests) }},
		{"Plain suite: 10,000 small sets", false, func() ([]timedCommand, error) { return b.generatedSuite("sets", manySets) }},
	}
	for i, source := range packages {
		list = append(list, comparison{"Plain suite: " + filepath.Base(source), true, func() ([]timedCommand, error) {
			return b.publishedSuite(source, filepath.Join(b.dir, fmt.Sprint("package", i), filepath.Base(source)))
		}})
	}
	return list
}

func (b *bench) generatedSuite(name, script string) ([]timedCommand, error) {
	dir := filepath.Join(b.dir, name)
	if err := writeFiles(dir, packageFiles, map[string]string{testScript: script}); err != nil {
		return nil, err
	}
	bare, _, jlci, err := b.suiteCommands(dir)
	jlci.targets, jlci.ownMemoryTarget = []target{{0, 1.3}}, 100e6
	return []timedCommand{bare, jlci}, err
}

// publishedSuite works on a copy in dir.
func (b *bench) publishedSuite(source, dir string) ([]timedCommand, error) {
	if err := copyFolder(source, dir); err != nil {
		return nil, err
	}
	bare, pkgTest, jlci, err := b.suiteCommands(dir, noCache)
	jlci.targets = []target{{0, 1.1}, {1, 1}}
	return []timedCommand{bare, pkgTest, jlci}, err
}

// suiteCommands are the three ways to run the script of the package in dir.
func (b *bench) suiteCommands(dir string, jlciFlags ...string) (bare, pkgTest, jlci timedCommand, err error) {
	depot, saved := filepath.Join(b.dir, "depot"), dir+"-environment"
	env := []string{"JULIA_DEPOT_PATH=" + depot + ":" + userDepotPath()}
	pkgTest = b.pkgTest(dir, env, false)
	if err = writeEmptyRegistry(depot); err != nil {
		return bare, pkgTest, jlci, err
	}
	command, err := b.saveTestEnvironment(pkgTest, saved)
	bare = timedCommand{
		name: "bare Julia", args: append(command, "--project="+saved, "runtests.jl"), dir: filepath.Join(dir, "test"),
		env: append([]string{"JULIA_LOAD_PATH=@:" + saved}, env...),
	}
	return bare, pkgTest, b.jlciRun("jlci", dir, env, jlciFlags...), err
}

// saveTestEnvironment copies the environment that pkgTest builds to saved, and returns the Julia command that it starts.
func (b *bench) saveTestEnvironment(pkgTest timedCommand, saved string) ([]string, error) {
	pkgTest.env = append([]string{"BENCH_ENVIRONMENT=" + saved}, pkgTest.env...)
	if err := b.runWithFiles(pkgTest, map[string]string{testScript: savingScript}); err != nil {
		return nil, err
	}
	command, err := os.ReadFile(filepath.Join(saved, "command"))
	return strings.Split(string(command), "\n"), err
}
