package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pbnjay/memory"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

const (
	maxDefaultWorkers = 8
	bytesPerWorker    = 2 << 30
)

// workerFlags say how each Julia process is started and kept.
type workerFlags struct {
	MaxWorkers         int       `placeholder:"N" help:"Most Julia processes at once (default: the CPUs, at most 8, at most one per 2 GiB)."`
	CheckBounds        string    `enum:"auto,yes" default:"auto" help:"yes checks bounds everywhere, as Pkg.test does before Julia 1.13; auto shares precompile caches."`
	Threads            string    `placeholder:"V" help:"Julia's --threads."`
	JuliaArg           []string  `sep:"none" placeholder:"ARG" help:"Pass an argument to Julia, as in --julia-arg=--depwarn=error."`
	WorkerInit         string    `placeholder:"FILE" help:"Julia file to run at each worker's start."`
	LogLevel           string    `enum:"debug,info,warn,error" default:"info" help:"Log level of the code under test: debug, info, warn or error."`
	GCBetweenTestitems bool      `name:"gc-between-testitems" negatable:"" help:"Collect garbage after each item."`
	MemoryThreshold    float64   `placeholder:"FRACTION" help:"Replace a worker between items when more of the machine's memory is in use."`
	ActivationTimeout  timeLimit `placeholder:"SECONDS" help:"Limit for resolving, precompiling and loading the package, and for each setup module."`

	ForceLatestCompatibleVersion bool `help:"Require the newest version that each compat bound admits."`
}

func (f *workerFlags) check() error {
	switch {
	case f.MaxWorkers < 0:
		return fmt.Errorf("--max-workers %d: expected a count, or 0 for the default", f.MaxWorkers)
	case !(f.MemoryThreshold >= 0 && f.MemoryThreshold <= 1):
		return fmt.Errorf("--memory-threshold %g: expected a fraction from 0 to 1, such as 0.9", f.MemoryThreshold)
	case f.Threads != "" && !regexp.MustCompile(`^(auto|[1-9]\d*)(,(auto|\d+))?$`).MatchString(f.Threads):
		return fmt.Errorf("--threads %q: expected a count, auto, or two of them with a comma", f.Threads)
	}
	return nil
}

func (f *workerFlags) workerCount() int {
	if f.MaxWorkers > 0 {
		return f.MaxWorkers
	}
	count := min(runtime.NumCPU(), maxDefaultWorkers)
	if total := memory.TotalMemory(); total > 0 {
		count = min(count, int(total/bytesPerWorker))
	}
	return max(count, 1)
}

// initFile is --worker-init as a path that holds in any folder.
func (f *workerFlags) initFile() (string, error) {
	if f.WorkerInit == "" {
		return "", nil
	}
	path, err := paths.Real(f.WorkerInit)
	if err != nil {
		return "", fmt.Errorf("--worker-init %w", err)
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return "", fmt.Errorf("--worker-init %s: expected a Julia file", f.WorkerInit)
	}
	return path, nil
}

// configure returns the flags for julia's workers: those of Pkg.test, then the user's, which win.
// A Julia from before --threads gets that setting in its environment.
func (f *workerFlags) configure(julia *install.Julia) []string {
	flags := []string{"--depwarn=yes"}
	if julia.AtLeast(1, 10) {
		flags = append(flags, "--warn-overwrite=yes")
	}
	if f.CheckBounds == "yes" {
		flags = append(flags, "--check-bounds=yes")
	}
	defaultPool, _, _ := strings.Cut(f.Threads, ",")
	switch {
	case f.Threads == "":
	case julia.AtLeast(1, 9):
		flags = append(flags, "--threads="+f.Threads)
	case julia.AtLeast(1, 5):
		flags = append(flags, "--threads="+defaultPool)
	default:
		count := strings.Replace(defaultPool, "auto", strconv.Itoa(runtime.NumCPU()), 1)
		julia.Env = append(slices.Clip(julia.Env), "JULIA_NUM_THREADS="+count)
	}
	return append(flags, f.JuliaArg...)
}

// timeLimit is a flag in seconds. Zero means no limit.
type timeLimit time.Duration

func (l *timeLimit) UnmarshalText(text []byte) error {
	value := strings.ToLower(strings.TrimSpace(string(text)))
	if value == "none" {
		value = "0"
	}
	seconds, err := strconv.ParseFloat(cmp.Or(value, "0"), 64)
	if err != nil || !(seconds >= 0) || seconds > math.MaxInt32 {
		return errors.New("expected seconds, or 0 or none for no limit, but got " + strconv.Quote(string(text)))
	}
	*l = timeLimit(math.Ceil(seconds * float64(time.Second)))
	return nil
}
