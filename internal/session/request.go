package session

import (
	"errors"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/selection"
)

// Query says which tests are meant.
type Query struct {
	Paths []string `arg:"" name:"path" takes:"path" optional:"" sep:"none" input:"test-path" input-default:"." help:"The folders or files to search for tests, if not the current folder. FILE:LINE and FILE::NAME name one item or test set." input-help:"The folder or file to search for tests."`

	Runtests string `name:"runtests" group:"Selection" enum:"auto,always,never" default:"auto" rerun:"" input:"" workflow:"" help:"Whether to run test/runtests.jl: auto, always or never. auto runs it unless all it does is call a test item runner."`

	Variants []string `name:"variant" setting:"-" group:"Variants" placeholder:"NAME" rerun:"" input:"" help:"Use this variant of the settings file. Repeat it to run several; plain is the run without one." input-help:"The variant of the settings file to run."`

	Downstream string `name:"downstream" group:"Variants" placeholder:"PACKAGE" rerun:"" help:"Run the tests of another package against this checkout: a registered name, a folder, or a git URL with an optional #REV."`

	Settings Settings `kong:"-"`

	Selection selection.Options `embed:"" group:"Selection"`
	Julia     JuliaOptions      `embed:"" group:"Julia"`
}

// SearchedPaths are the folders and files that the query names, as they were written.
func (q *Query) SearchedPaths() []string {
	if len(q.Paths) == 0 {
		return []string{"."}
	}
	searched := make([]string, len(q.Paths))
	for i, text := range q.Paths {
		searched[i], _, _ = selection.SplitPlace(text)
	}
	return searched
}

// Request asks for a run. Every front end fills in this one struct, starting from option.Defaults.
type Request struct {
	Query `embed:""`

	// Round is nil unless the run is one of a watch.
	Round *Round `kong:"-"`

	Workers pool.Options   `embed:"" group:"Julia"`
	Running runner.Options `embed:"" group:"Running"`

	Order OrderOptions `embed:"" group:"Running"`

	Coverage CoverageOptions `embed:"" group:"Running"`

	DryRun bool `name:"dry-run" setting:"-" group:"Running" help:"Select tests and report them as skipped."`

	Schedule string `name:"schedule" group:"Running" enum:"duration,contiguous" default:"duration" input:"" workflow:"" help:"duration starts with past failures, then what takes longest; contiguous keeps source order."`

	FailOnDetectionError bool `name:"fail-on-detection-error" group:"Running" negatable:"" help:"Run nothing if there is a definition error. It fails the run either way."`

	ProfileName string `name:"profile-name" setting:"-" group:"Running" placeholder:"NAME" input:"" input-default:"Default" help:"This leg's name in the results and the report, if not Default."`

	AllowFailure bool `name:"allow-failure" hidden:"" input:"" help:"Report failures as warnings, and let the step pass."`

	Echo string `name:"output" whole-run:"" group:"Output" enum:"issues,all,none" default:"issues" input:"output-mode" workflow:"" help:"Which tests' output to show: issues, all or none. The results hold it either way."`
}

// Check refuses a value that an option does not take, and options that do not go together.
func (r *Request) Check() error {
	if r.Running.Stream && r.Running.MaxWorkers > 1 {
		return errors.New("--stream shows one worker's output, so it cannot go with --max-workers above 1")
	}
	if r.Running.Isolate && (len(r.Order.After) > 0 || r.Order.SameOrder) {
		return errors.New("--isolate gives each item its own process, so it cannot go with --after or --same-order")
	}
	return option.Check(r)
}
