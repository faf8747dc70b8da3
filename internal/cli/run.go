package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/runner"
)

type runCommand struct {
	Path string `arg:"" optional:"" default:"." help:"Folder or file to search for items."`

	Selectors selectorFlags `embed:"" group:"Selection"`

	Timeout              timeLimit `group:"Running" placeholder:"SECONDS" help:"Limit for each item; 0 or none for no limit."`
	Retries              int       `group:"Running" placeholder:"N" help:"Try a failing item again, up to N times. One that then passes is flaky."`
	Failfast             bool      `group:"Running" help:"Start no more items after a failure."`
	DryRun               bool      `group:"Running" help:"Select items and report them as skipped."`
	Isolate              bool      `group:"Running" help:"Give each item a fresh process."`
	Schedule             string    `group:"Running" enum:"duration,contiguous" default:"duration" help:"duration: past failures and long items first; contiguous: source order."`
	Coverage             bool      `group:"Running" help:"Measure line coverage. An LCOV report implies it."`
	FailOnDetectionError bool      `group:"Running" negatable:"" help:"Run nothing if there is a definition error. It fails the run either way."`
	ProfileName          string    `group:"Running" placeholder:"NAME" help:"Name of this run in its results (default: Default)."`
	// AllowFailure is how run-testitems marks a leg that may fail.
	AllowFailure bool `hidden:""`

	Julia   juliaFlags  `embed:"" group:"Julia"`
	Workers workerFlags `embed:"" group:"Julia"`

	Outputs outputFlags `embed:"" group:"Output"`
	Output  string      `group:"Output" enum:"issues,all,none" default:"issues" help:"Which items' output to show: issues, all or none."`
	Stream  bool        `group:"Output" help:"Show output as it comes, with one worker."`
	LogDir  string      `group:"Output" placeholder:"DIR" help:"Write every process's full output there."`
	Debug   bool        `group:"Output" help:"Say on stderr what jlci is doing."`
}

func (c *runCommand) Run(ctx context.Context, h *host) error {
	if err := cmp.Or(c.Outputs.prepareOutputs(c.inputPaths()...), c.check()); err != nil {
		return err
	}
	p, err := c.newPlanner(ctx, h)
	if err != nil {
		return err
	}
	plan, err := p.plan()
	if err != nil {
		return err
	}
	outputs, err := c.Outputs.open(h)
	if err != nil {
		return err
	}
	outputs.timings = c.Selectors.Timings
	workers := c.Workers.workerCount()
	if c.Stream {
		workers = 1
	}
	reporter := bothReporters{outputs, history.NewRecorder(p.cacheDir, p.root)}
	runErr := runner.Run(ctx, plan, runner.NewPool(workers), reporter)
	if closeErr := reporter.Close(); closeErr != nil {
		return closeErr
	}
	if runErr != nil {
		return runErr
	}
	return outputs.verdict()
}

func (c *runCommand) inputPaths() []inputPath {
	paths := []inputPath{
		{what: "the file being tested", path: c.Path},
		{what: "the --worker-init file", path: c.Workers.WorkerInit},
		timingsInput(c.Selectors.Timings),
	}
	for _, julia := range c.Julia.JuliaCmd {
		paths = append(paths, inputPath{what: "the --julia-cmd", path: julia})
	}
	// A file may be an argument of its own, or joined to a flag as in --load=FILE and -LFILE.
	for _, arg := range c.Workers.JuliaArg {
		if _, value, joined := strings.Cut(arg, "="); joined {
			arg = value
		} else if len(arg) > 2 && arg[0] == '-' {
			arg = arg[2:]
		}
		paths = append(paths, inputPath{what: "named in a --julia-arg", path: arg})
	}
	return paths
}

// timingsInput lets a run keep its own timings up to date.
func timingsInput(path string) inputPath {
	return inputPath{what: "the file of timings", path: path, updatedBy: "results"}
}

func (c *runCommand) check() error {
	switch {
	case c.Retries < 0:
		return fmt.Errorf("--retries %d: expected 0 or more", c.Retries)
	case c.Stream && c.Workers.MaxWorkers > 1:
		return errors.New("--stream shows one worker's output, so it cannot go with --max-workers above 1")
	}
	return c.Workers.check()
}

type bothReporters [2]event.Reporter

func (r bothReporters) Report(e event.Event) error {
	return errors.Join(r[0].Report(e), r[1].Report(e))
}

func (r bothReporters) Close() error {
	return errors.Join(r[0].Close(), r[1].Close())
}
