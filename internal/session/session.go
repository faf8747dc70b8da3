// Package session takes requests to list or run tests, one after another or at once, and keeps its workers between them.
// A request goes in and events come out; where they go is the front end's business.
package session

import (
	"context"
	"errors"
	"io"
	"log"
	"strings"
	"sync/atomic"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/runner"
)

// Config applies to all of a session's requests.
type Config struct {
	// Env has the variables that Julia's are made from, as NAME=VALUE.
	Env []string
	// Secrets names those among them whose values no report may show.
	Secrets []string
	// Workspace is the repository's root if the front end knows it, or "".
	Workspace string
	// RunAttempt is the attempt of the CI run, or 0 outside one.
	RunAttempt int
	// SingleRun ends the workers within their run, which then reports what they print as they exit.
	SingleRun bool
	// Reloads says that kept workers take in edits instead of being replaced, and that idle time builds the compile cache.
	Reloads bool
	// Color says that the user sees colours, and so would a script under Pkg.test.
	Color bool
	// BuildAfterTests, if not nil, lets a run go on building its compile cache after its verdict, and is told so.
	BuildAfterTests io.Writer
	Reader          Reader
	// Terminal, if not nil, is given to each worker, which then has no time limits. Requests must ask for one worker.
	Terminal *proc.Stdio
	// Debug, if not nil, receives a line for each step taken.
	Debug io.Writer
}

// Session is safe for concurrent use.
type Session struct {
	config  Config
	log     *log.Logger
	workers *pool.Pool
	spares  pool.Spares
	// loading counts the workers that are being started for a later run.
	loading atomic.Int32
}

// New opens a session, which the caller must close.
func New(config Config) *Session {
	s := &Session{config: config, log: log.New(io.Discard, "jlci: ", log.Lmicroseconds|log.Lmsgprefix), workers: pool.New(pool.DefaultSize())}
	if config.Reloads {
		// A script's worker is kept beside those of the items, and there may be a second Julia.
		s.workers = pool.New(2*pool.DefaultSize() + 2)
	}
	if config.Debug != nil {
		s.log.SetOutput(config.Debug)
	}
	return s
}

// Run runs the tests that request selects, reports the events, and closes reporter. Failing tests are no error.
// An error before the first event says why the run could not start, and one after it why the run is incomplete.
func (s *Session) Run(ctx context.Context, request Request, reporter event.Reporter) error {
	all, err := s.planners(ctx, request)
	if err != nil {
		return closeAfter(ctx, err, reporter)
	}
	defer closeSelections(all)
	for _, p := range all {
		p.caches = p.openCompileCaches()
		defer p.caches.Close()
	}
	if request.Round != nil {
		return runRound(ctx, all, reporter)
	}
	if err := runVariants(ctx, all, reporter); err != nil {
		return err
	}
	for _, p := range all {
		p.buildAfterTests(ctx)
	}
	return nil
}

// run does not close reporter, nor the recorder of the history.
func (p *planner) run(ctx context.Context, plan *runner.Plan, reporter event.Reporter) error {
	if terminal := p.session.config.Terminal; terminal != nil {
		for _, environment := range environmentsOf(plan) {
			pool.GiveTerminal(environment, terminal)
		}
	}
	if !p.isProvisional() {
		reporter = withHistory{reporter, p.recorder}
	}
	watched := &withCompileCaches{Reporter: reporter, caches: p.caches, watch: newCompilingWatch(p.caches.HasLoaded), tests: p.describeTests()}
	return runner.Run(ctx, plan, p.session.workers, watched)
}

// closeAfter closes the reporter of a run that ended with runErr, and returns what went wrong in either.
func closeAfter(ctx context.Context, runErr error, reporter event.Reporter) error {
	closeErr := reporter.Close()
	switch {
	case closeErr == nil:
		return runErr
	// An interruption would hide that a report is missing, and a broken stream fails both ways.
	case runErr == nil || ctx.Err() != nil || strings.Contains(closeErr.Error(), runErr.Error()):
		return closeErr
	}
	return errors.Join(runErr, closeErr)
}

// Close stops the workers that were kept, at once if ctx is done. A run that is still going stops its own when it ends.
func (s *Session) Close(ctx context.Context) {
	s.spares.Close()
	s.workers.Close(ctx)
}

// withHistory records the outcomes that it passes on.
type withHistory struct {
	event.Reporter
	recorder *history.Recorder
}

func (w withHistory) Report(e event.Event) error {
	return errors.Join(w.Reporter.Report(e), w.recorder.Report(e))
}
