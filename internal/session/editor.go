package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// An editor chooses the jobs itself, and sends their text. Its runs leave no history, since that text may never be saved.

// What an editor asks of its workers, and hears of them.
type (
	Editor          = pool.Editor
	ProcessObserver = pool.ProcessObserver
	ProcessStatus   = pool.Status
)

// Batch is the jobs of one package that are to run in one way. Its events have Request.ProfileName as their profile.
type Batch struct {
	// Request has one path, the package's folder, and one Julia. Of its other options, only Workers and the timeout count.
	Request Request
	// Jobs get their Package from the session, and a script the rest of its Script.
	Jobs   []*suite.Job
	Setups map[string]*suite.Setup
	Editor Editor
	// Refused is told why the batch cannot run. Its jobs then get no events.
	Refused func(error)
}

// Discover finds all the jobs under the query's one real path, whatever the settings select.
func (s *Session) Discover(ctx context.Context, query Query) (*suite.Suite, error) {
	settle(&query, "", &query)
	listing := &Listing{Path: query.Paths[0], searched: query.Paths}
	err := s.search(ctx, query, listing)
	return listing.Suite, err
}

// RunBatches is Run for batches that share up to maxWorkers workers. It needs Config.Reloads.
func (s *Session) RunBatches(ctx context.Context, batches []Batch, maxWorkers int, reporter event.Reporter) error {
	joined := &runner.Plan{Options: runner.Options{MaxWorkers: maxWorkers}, FirstSeed: seed.ParseOrPick(""), LiveOutput: true}
	watched := reporter
	for _, batch := range batches {
		p, plan, err := s.planBatch(ctx, batch)
		if p != nil {
			defer p.caches.Close()
		}
		if err != nil {
			// The reporter ends the jobs of a run that was cancelled.
			if ctx.Err() == nil {
				batch.Refused(err)
			}
			continue
		}
		joined.Tasks, joined.Masker = append(joined.Tasks, plan.Tasks...), joined.Masker.With(plan.Masker)
		joined.SetupTimeout = max(joined.SetupTimeout, plan.SetupTimeout)
		watched = &withCompileCaches{Reporter: watched, caches: p.caches, watch: newCompilingWatch(p.caches.HasLoaded), isPartial: true}
	}
	return closeAfter(ctx, runner.Run(ctx, joined, s.workers, watched), reporter)
}

// Warm has the kept workers get ready for an edit, in the background. A run that comes meanwhile waits for a step of that.
func (s *Session) Warm() {
	s.workers.Warm()
}

// planBatch gives a planner whenever that has compile caches to close.
func (s *Session) planBatch(ctx context.Context, batch Batch) (*planner, *runner.Plan, error) {
	settled, _ := batch.Request.Settled("")
	// A copy, since kept workers would otherwise hold the whole batch in memory.
	editor := batch.Editor
	p := &planner{session: s, request: option.Defaults[Request](), editor: &editor}
	p.request.Julia, p.request.Workers, p.request.ProfileName, p.request.Schedule = settled.Julia, settled.Workers, settled.ProfileName, "contiguous"
	if err := p.request.Check(); err != nil {
		return nil, nil, err
	}
	var err error
	if p.Listing, err = s.listBatch(ctx, batch); err != nil {
		return nil, nil, err
	}
	for _, job := range batch.Jobs {
		// An item may stand at a breakpoint for any time.
		if job.Timeout == 0 && batch.Editor.LaunchDebugger == nil {
			job.Timeout = time.Duration(settled.Running.Timeout)
		}
	}
	if err := p.findJulias(ctx); err != nil {
		return nil, nil, err
	}
	// The cache would record what a debugger compiles.
	if batch.Editor.LaunchDebugger == nil {
		p.caches = p.openCompileCaches()
	}
	plan, err := p.plan()
	return p, plan, err
}

// listBatch stands in for a search and a selection.
func (s *Session) listBatch(ctx context.Context, batch Batch) (*Listing, error) {
	dir, err := paths.Real(batch.Request.Paths[0])
	if err != nil {
		return nil, err
	}
	pkg, err := discover.PackageOf(dir)
	if err != nil {
		return nil, err
	}
	if pkg.Dir != dir {
		return nil, fmt.Errorf("%s is not the folder of a package, but lies in that of %s", dir, pkg.Name)
	}
	pkg.Setups = batch.Setups
	for _, job := range batch.Jobs {
		if job.Package = pkg; job.Script != nil {
			if job.Script, err = scriptOf(ctx, pkg); err != nil {
				return nil, err
			}
		}
	}
	return &Listing{
		Path: dir, root: paths.RepositoryRoot(dir, s.config.Workspace),
		Suite: &suite.Suite{Jobs: batch.Jobs}, Selected: &selection.Selection{Jobs: batch.Jobs},
	}, nil
}

// scriptOf says how a run of the whole package would run its script.
func scriptOf(ctx context.Context, pkg *suite.Package) (*suite.Script, error) {
	found, err := discover.Find(ctx, []string{pkg.Dir}, discover.Options{Runtests: discover.Always})
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(found.Jobs, func(job *suite.Job) bool { return job.Script != nil && job.Package.Dir == pkg.Dir }); at >= 0 {
		return found.Jobs[at].Script, nil
	}
	return &suite.Script{}, nil
}
