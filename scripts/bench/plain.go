//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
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
	// Without any registry, Pkg downloads the General one even when it is offline.
	emptyRegistry = "name = \"Bench\"\nuuid = \"0c7b1f5e-3d42-4a96-8b17-e5a2d9c4f630\"\nrepo = \"\"\n\n[packages]\n"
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
	if err := writeFiles(dir, packageFiles, map[string]string{"test/runtests.jl": script}); err != nil {
		return nil, err
	}
	bare, _, jlci, err := b.suiteCommands(dir)
	jlci.targets, jlci.ownMemoryTarget = []target{{0, 1.3}}, 100e6
	return []timedCommand{bare, jlci}, err
}

// publishedSuite works on a copy in dir, since Pkg.test writes a manifest and tests may write anything.
func (b *bench) publishedSuite(source, dir string) ([]timedCommand, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// os.CopyFS refuses symbolic links.
	if output, err := exec.Command("cp", "-R", source+"/.", dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	bare, pkgTest, jlci, err := b.suiteCommands(dir)
	jlci.targets = []target{{0, 1.1}, {1, 1}}
	return []timedCommand{bare, pkgTest, jlci}, err
}

// suiteCommands are the three ways to run the script of the package in dir.
func (b *bench) suiteCommands(dir string) (bare, pkgTest, jlci timedCommand, err error) {
	depot, saved := filepath.Join(b.dir, "depot"), dir+"-environment"
	// The user's depots have the package's dependencies.
	env := []string{"JULIA_DEPOT_PATH=" + depot + ":" + cmp.Or(os.Getenv("JULIA_DEPOT_PATH"), os.ExpandEnv("$HOME/.julia:"))}
	pkgTest = timedCommand{name: "Pkg.test", args: []string{b.julia, "--startup-file=no", "--project=.", "-e", "using Pkg; Pkg.test()"}, dir: dir, env: env}
	if err = writeFiles(depot, map[string]string{"registries/Bench/Registry.toml": emptyRegistry}); err != nil {
		return bare, pkgTest, jlci, err
	}
	command, err := b.saveTestEnvironment(pkgTest, saved)
	bare = timedCommand{
		name: "bare Julia", args: append(command, "--project="+saved, "runtests.jl"), dir: filepath.Join(dir, "test"),
		env: append([]string{"JULIA_LOAD_PATH=@:" + saved}, env...),
	}
	return bare, pkgTest, b.jlciRun("jlci", dir, env), err
}

// saveTestEnvironment copies the environment that pkgTest builds to saved, and returns the Julia command that it starts.
func (b *bench) saveTestEnvironment(pkgTest timedCommand, saved string) ([]string, error) {
	script := filepath.Join(pkgTest.dir, "test", "runtests.jl")
	if err := os.Rename(script, script+".kept"); err != nil {
		return nil, err
	}
	if err := os.WriteFile(script, []byte(savingScript), 0o666); err != nil {
		return nil, err
	}
	pkgTest.env = append([]string{"BENCH_ENVIRONMENT=" + saved}, pkgTest.env...)
	_, err := b.measure(pkgTest)
	if err = errors.Join(err, os.Rename(script+".kept", script)); err != nil {
		return nil, err
	}
	command, err := os.ReadFile(filepath.Join(saved, "command"))
	return strings.Split(string(command), "\n"), err
}
