// Package runner runs test items on a pool of workers. Its only output is events.
//
// One goroutine, the dispatcher, owns a run's state. Whatever takes time happens in a goroutine
// of its own that shares nothing and sends the dispatcher one message when it is done.
package runner

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// Plan is a run that has not started.
type Plan struct {
	// Run is what run_started will say.
	Run      event.Run
	Warnings []result.Diagnostic
	// Jobs are in the order in which they should start: one for each of Run's items on each profile that it runs on.
	Jobs []Job

	// Timeout is for items that set none, and SetupTimeout for each setup module. Zero means no limit.
	Timeout      time.Duration
	SetupTimeout time.Duration
	Retries      int
	FailFast     bool
	Isolate      bool
	Stream       bool
	// SkipAll, if not empty, is the reason why nothing is to run.
	SkipAll string
	Masker  secret.Masker
	// Sources has the text that the items and setups were read from, by file.
	Sources map[string]string
}

// Job is one item on one profile.
type Job struct {
	Item        *suite.Job
	Profile     string
	Environment Environment
}

// Environment starts workers for one package on one Julia. Start is called from several goroutines.
type Environment interface {
	// Start readies a worker, which has loaded the package if asked to. name is for its log.
	Start(ctx context.Context, name string, loadPackage bool) Startup
	// BuildDir is where its build script writes, or "". Environments that share one take turns.
	BuildDir() string
	// Precompiling names the packages that it began to precompile after since, and has not finished.
	Precompiling(since time.Time) []string
	// Finish is called once no worker is left.
	Finish(ctx context.Context) ([]result.FileCoverage, []result.Diagnostic)
}

// Startup is a Worker, or why there is none: a Failure or an Err. It has none of the three if it was interrupted.
type Startup struct {
	Worker Worker
	// Failure is the fault of the package under test. It is the outcome of the items that needed the worker.
	Failure *worker.Reply
	// OnlyLoadFailed says that items that do not import the package can still run.
	OnlyLoadFailed bool
	// Err means that jlci cannot do its job.
	Err      error
	Output   string
	Warnings []result.Diagnostic
}

// reason is why there is no worker.
func (s Startup) reason() string {
	if s.Err != nil {
		return s.Err.Error()
	}
	var texts []string
	for _, message := range s.Failure.Messages {
		texts = append(texts, message.Message)
	}
	return strings.Join(texts, "\n")
}

// Worker runs one item at a time. It is used by one goroutine at a time.
type Worker interface {
	Run(ctx context.Context, item *suite.Job, limits worker.Limits, live io.Writer) worker.Reply
	// Spent reports whether it should be replaced.
	Spent() bool
	TakeIdleOutput() string
	// LogFile has all that it has printed, or is "".
	LogFile() string
	// Stop ends it, and returns warnings about how it ended.
	Stop(ctx context.Context) []result.Diagnostic
}
