package pool

import (
	"context"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// Environment starts workers for one package on one Julia. Start is called from several goroutines.
type Environment interface {
	// Start readies a worker, which has loaded the package if asked to. name is for its log.
	Start(ctx context.Context, name string, loadPackage bool) Startup
	// Key is equal for environments whose workers can stand in for each other. If it is "", they serve one run only.
	Key() string
	// UpToDate reports whether the workers that it has started still match the files on disk.
	UpToDate() bool
	// BuildDir is where its build script writes, or "". Environments that share one take turns.
	BuildDir() string
	// Precompiling names the packages that it began to precompile after since, and has not finished.
	Precompiling(since time.Time) []string
	// Finish is called once no worker is left.
	Finish(ctx context.Context) ([]result.FileCoverage, []result.Diagnostic)
}

// Startup is a Worker, or why there is none: a Failure, a SkipReason or an Err. It has none of these if it was interrupted.
type Startup struct {
	Worker Worker
	// Failure is the fault of the package under test. It is the outcome of the jobs that needed the worker.
	Failure *worker.Reply
	// OnlyLoadFailed says that jobs that do not import the package can still run.
	OnlyLoadFailed bool
	// SkipReason says why a downstream package cannot be used with the checkout, which is no failure.
	SkipReason string
	// Err means that jlci cannot do its work.
	Err      error
	Output   string
	Warnings []result.Diagnostic
	// Notes are for the leg.
	Notes []string
}

// NotTested is the warning that goes with a SkipReason.
func NotTested(downstream, reason string) result.Diagnostic {
	return result.Diagnostic{Message: "the tests of " + downstream + " are skipped: " + reason}
}

// Worker runs one job at a time. It is used by one goroutine at a time.
type Worker interface {
	Run(ctx context.Context, job *suite.Job, seed int64, limits worker.Limits, listener worker.Listener) worker.Reply
	// Usable reports whether it can take another job.
	Usable() bool
	// TakeIdleOutput returns what it has printed outside jobs since the last call.
	TakeIdleOutput() string
	// LogFile has all that it has printed, or is "".
	LogFile() string
	// Stop ends it, and returns warnings about how it ended.
	Stop(ctx context.Context) []result.Diagnostic
}
