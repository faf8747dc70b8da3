package pool

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/coverage"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/sandbox"
)

// LaunchOptions say how Julia is started, for a run or for a REPL.
type LaunchOptions struct {
	JuliaArg []string `name:"julia-arg" setting:"julia-args" sep:"none" placeholder:"ARG" rerun:"" help:"Pass an argument to Julia, as in --julia-arg=--optimize=1."`

	Threads string `name:"threads" takes:"threads" placeholder:"V" rerun:"" input:"" workflow:"" help:"Julia's --threads for each process."`

	WorkerInit string `name:"worker-init" takes:"path" placeholder:"FILE" rerun:"" help:"Julia file to run at each worker's start."`

	CheckBounds string `name:"check-bounds" enum:",auto,yes,no" default:"" placeholder:"MODE" rerun:"" input:"" input-default:"yes" workflow:"" help:"yes ignores @inbounds, and no skips every bounds check. auto honours @inbounds, and reuses ordinary precompile caches. By default items get auto, and test/runtests.jl what Pkg.test gives it: yes before Julia 1.13." input-help:"yes ignores @inbounds, as Pkg.test does before Julia 1.13, and no skips every bounds check. auto honours @inbounds, and reuses ordinary precompile caches."`

	Depwarn string `name:"depwarn" enum:"yes,no,error" default:"yes" placeholder:"MODE" rerun:"" input:"" workflow:"" help:"Julia's --depwarn: yes, no or error."`

	Inline string `name:"inline" enum:"yes,no" default:"yes" placeholder:"MODE" rerun:"" input:"" workflow:"" help:"Julia's --inline: yes or no."`

	CompiledModules string `name:"compiled-modules" enum:"yes,no,existing,strict" default:"yes" placeholder:"MODE" rerun:"" input:"compiled_modules" workflow:"" help:"Julia's --compiled-modules: yes or no, and from Julia 1.11 existing or strict."`

	TestArgs []string `name:"test-arg" setting:"test-args" group:"Running" sep:"none" placeholder:"ARG" rerun:"" help:"Add an argument to the tests' ARGS. Everything after -- is added too."`

	LogLevel string `name:"log-level" enum:"debug,info,warn,error" default:"info" rerun:"" input:"test-log-level" workflow:"" help:"The lowest log level shown for the code under test: debug, info, warn or error."`
}

// ResolveOptions say which versions the tests' dependencies get.
type ResolveOptions struct {
	Resolve string `name:"resolve" enum:"default,oldest" default:"default" placeholder:"MODE" rerun:"" help:"oldest tests with the lowest versions that [compat] admits and that fit together. default resolves as Pkg.test does."`

	ForceLatestCompatible bool `name:"force-latest-compatible-version" rerun:"" help:"Require the newest version that each compat bound admits."`

	NoReresolve bool `name:"no-reresolve" rerun:"" help:"Fail if the tests' dependencies do not fit the package's versions, instead of resolving again."`
}

// Options say how each Julia process is started and kept. A worker is reused only under the same ones.
type Options struct {
	LaunchOptions `embed:""`

	// With a default, the input would be a boolean of the workflow, and callers pass it as a string.
	GCBetweenItems bool `name:"gc-between-testitems" negatable:"" rerun:"" input:"" input-default:"" workflow:"" help:"Collect garbage after each item." input-help:"Collect garbage after each item. Off when empty."`

	MemoryThreshold float64 `name:"memory-threshold" takes:"fraction" placeholder:"FRACTION" input:"" input-takes:"positive-fraction" workflow:"" help:"Replace a worker between items when more of the machine's memory than this is in use."`

	ActivationTimeout option.Seconds `name:"activation-timeout" placeholder:"SECONDS" rerun:"" input:"" workflow:"" help:"Limit for resolving, precompiling and loading the package, and for each setup module."`

	ResolveOptions `embed:""`

	Coverage bool `name:"coverage" group:"Running" rerun:"" input:"" workflow:"" workflow-default:"true" help:"Measure line coverage. An LCOV report implies it."`

	Measuring coverage.Options `embed:"" group:"Running"`

	CompileCache bool `name:"compile-cache" group:"Running" negatable:"" default:"true" rerun:"" input:"" workflow:"" help:"Keep the code that the tests compile, and reuse it in later runs (the default)." input-help:"Keep the code that the tests compile, and reuse it in later runs."`

	LogDir string `name:"log-dir" group:"Output" takes:"path" placeholder:"DIR" input:"" help:"A folder for the full output of every process."`
}

// Prepare makes the path of the start-up file absolute, and creates the folder for logs.
func (o *Options) Prepare() error {
	if o.WorkerInit != "" {
		path, err := paths.Real(o.WorkerInit)
		if err != nil {
			return fmt.Errorf("--worker-init %w", err)
		}
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return fmt.Errorf("--worker-init %s: expected a Julia file", o.WorkerInit)
		}
		o.WorkerInit = path
	}
	if o.LogDir != "" {
		if err := os.MkdirAll(o.LogDir, 0o777); err != nil {
			return fmt.Errorf("--log-dir: %w", err)
		}
	}
	return nil
}

// resolution is the part of a sandbox's request that the options decide.
func (o *Options) resolution() sandbox.Request {
	return sandbox.Request{ForceLatestCompatible: o.ForceLatestCompatible, NoReresolve: o.NoReresolve, Oldest: o.Resolve == "oldest"}
}

// ArgumentPaths has what may be a path in each --julia-arg: all of it, or what is joined to a flag, as in --load=FILE and -LFILE.
func (o *Options) ArgumentPaths() []string {
	var candidates []string
	for _, arg := range o.JuliaArg {
		if _, value, joined := strings.Cut(arg, "="); joined {
			arg = value
		} else if len(arg) > 2 && arg[0] == '-' {
			arg = arg[2:]
		}
		candidates = append(candidates, arg)
	}
	return candidates
}

// configure returns the flags for julia's workers: those of Pkg.test, then the user's, which win.
// A Julia from before --threads gets that setting in its environment.
func (o *Options) configure(julia *install.Julia, forScript bool) []string {
	flags := []string{"--depwarn=" + cmp.Or(o.Depwarn, "yes")}
	if o.Inline == "no" {
		flags = append(flags, "--inline=no")
	}
	if o.CompiledModules != "" && o.CompiledModules != "yes" {
		flags = append(flags, "--compiled-modules="+o.CompiledModules)
	}
	if julia.AtLeast(1, 10) {
		flags = append(flags, "--warn-overwrite=yes")
	}
	switch {
	case o.CheckBounds == "yes" || o.CheckBounds == "no":
		flags = append(flags, "--check-bounds="+o.CheckBounds)
	case o.CheckBounds == "" && forScript && !julia.AtLeast(1, 13):
		flags = append(flags, "--check-bounds=yes")
	}
	defaultPool, _, _ := strings.Cut(o.Threads, ",")
	switch {
	case o.Threads == "":
	case julia.AtLeast(1, 9):
		flags = append(flags, "--threads="+o.Threads)
	case julia.AtLeast(1, 5):
		flags = append(flags, "--threads="+defaultPool)
	default:
		count := strings.Replace(defaultPool, "auto", strconv.Itoa(runtime.NumCPU()), 1)
		julia.Env = append(slices.Clip(julia.Env), "JULIA_NUM_THREADS="+count)
	}
	return append(flags, o.JuliaArg...)
}
