// Package runner runs jobs on a pool's workers, with their timeouts and retries. Its only output is events.
//
// One goroutine, the dispatcher, owns a run's state. Whatever takes time happens in a goroutine
// of its own that shares nothing and sends the dispatcher one message when it is done.
package runner

import (
	"cmp"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
)

// Options say how jobs are run.
type Options struct {
	Timeout option.Seconds `name:"timeout" placeholder:"SECONDS" rerun:"" input:"testitem-timeout" input-default:"1200" workflow:"per-trigger" help:"Limit for each test item, and for each test set of a script; 0 or none for no limit."`

	Retries int `name:"retries" default:"0" placeholder:"N" input:"" input-max:"100" workflow:"" help:"Further attempts for an item or a script that fails. What then passes is reported as flaky."`

	Seed string `name:"seed" takes:"seed" placeholder:"N" rerun:"" input:"" workflow:"" help:"Fix the random numbers of each item and script. Without it jlci picks one, which the results record."`

	Repeat int `name:"repeat" takes:"repeats" placeholder:"N" rerun:"" input:"" workflow:"" help:"Run each item and script N times with different seeds, and count the failures. Nothing is retried."`

	FailFast bool `name:"failfast" help:"Start no more items or test sets after a failure."`

	Isolate bool `name:"isolate" rerun:"" help:"Give each item a fresh process."`

	MaxWorkers int `name:"max-workers" setting:"workers" placeholder:"N" input:"" input-max:"1024" workflow:"" help:"Most Julia processes at once. The default, and 0, is one for each CPU, at most 8, and at most one per 2 GiB."`

	Stream bool `name:"stream" group:"Output" help:"Show output as it comes, with one worker."`
}

func (o Options) workerCount() int {
	if o.Stream {
		return 1
	}
	return cmp.Or(o.MaxWorkers, pool.DefaultSize())
}

// Plan is a run that has not started.
type Plan struct {
	Options
	// Run is what run_started will say.
	Run      event.Run
	Warnings []result.Diagnostic
	// Notes are for each of the profiles. An empty one is left out.
	Notes []string
	// Tasks are in the order in which they should start: one for each of Run's jobs on each profile that it runs on,
	// and any that are unreported.
	Tasks []Task

	// FirstSeed is that of each job's first attempt.
	FirstSeed int64
	// SetupTimeout is for each setup module. Zero means no limit.
	SetupTimeout time.Duration
	// NeedsFresh says that no kept worker may be used, and MakesDo that no worker is started beside those that are kept.
	NeedsFresh, MakesDo bool
	// LiveOutput is Stream for any number of workers. No output is then saved in a file.
	LiveOutput bool
	// SkipAll, if not empty, is the reason why nothing is to run.
	SkipAll string
	Masker  secret.Masker
	// Sources has the text that the jobs and setups were read from, by file.
	Sources map[string]string
}

// Task is one job on one profile.
type Task struct {
	Job         *suite.Job
	Profile     string
	Environment pool.Environment
	// Flags and Upstream are for the circumstances of a failure.
	Flags    []string
	Upstream string
	// Sequence, if above 0, is shared by neighbouring tasks that are to run in order, in a process that runs nothing else.
	Sequence int
	// IsUnreported says that it runs only for what it leaves behind in its sequence's process.
	IsUnreported bool
	// Choice is nil unless the job is a script that does not run whole in one process, and Sharing unless that is split.
	Choice  *part.Choice
	Sharing *part.Sharing
}
