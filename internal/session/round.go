package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// Focus is the part of a script that matters most after an edit.
type Focus = selection.Focus

// Round makes a run one of a watch, in a session that reloads.
type Round struct {
	// IsProvisional asks for the quickest answer: from kept workers, or from a part of a script. It leaves no history.
	// Otherwise every process is fresh, and Run goes on to build the compile cache until its context ends.
	IsProvisional bool
	// Choose gives those of the selected jobs that are to run. It is called for each variant.
	Choose func(selected []*suite.Job) []*suite.Job
	// Rank is lower for the jobs that are to start first. A fresh run keeps an order that an option asks for.
	Rank func(*suite.Job) int
	// Focus may be nil.
	Focus func(script *suite.Job) Focus
	// Uses is told of the files and folders that the run depends on, from any goroutine.
	Uses func(paths ...string)
	// Writes has the real paths of the watch's reports, which no test reads.
	Writes []string
}

// NotHotError says that a provisional run would be no quicker than a fresh one, and has not started.
type NotHotError struct {
	// Reason says why kept workers could not be used. It is "" if there were none.
	Reason string
}

func (e *NotHotError) Error() string {
	return cmp.Or(e.Reason, "no process is kept")
}

// DropWorkers stops the kept workers, so that the next run is fresh.
func (s *Session) DropWorkers(ctx context.Context) {
	s.workers.DropKept(ctx)
}

// IsLoading reports whether a worker is loading a package between runs.
func (s *Session) IsLoading() bool {
	return s.loading.Load() > 0
}

func (p *planner) isProvisional() bool {
	return p.request.Round != nil && p.request.Round.IsProvisional
}

// runRound closes reporter.
func runRound(ctx context.Context, all []*planner, reporter event.Reporter) error {
	s, notHot, hasJobs := all[0].session, &NotHotError{}, false
	scripts := make([][]*suite.Job, len(all))
	for i, p := range all {
		scripts[i] = slices.DeleteFunc(slices.Clone(p.Selected.Jobs), func(job *suite.Job) bool { return job.Script == nil })
		// Coverage is of use only for the whole.
		if !p.request.Workers.Coverage {
			p.narrow(p.request.Round.Choose(p.Selected.Jobs))
		}
		if p.isProvisional() {
			if err := p.keepQuickJobs(ctx, notHot); err != nil {
				return closeAfter(ctx, err, reporter)
			}
		}
		hasJobs = hasJobs || len(p.Selected.Jobs) > 0
	}
	if all[0].isProvisional() {
		if !hasJobs {
			return closeAfter(ctx, notHot, reporter)
		}
		return runVariants(ctx, all, reporter)
	}
	// By its first case a run has precompiled the package, and a long one should not keep the next from being quick.
	getReady := sync.OnceFunc(func() {
		for i, p := range all {
			p.keepWorkersFor(scripts[i], len(all)*len(p.julias) > 1)
		}
	})
	err := runVariants(ctx, all, afterCase{reporter, getReady})
	s.workers.Warm()
	if err != nil {
		return err
	}
	getReady()
	s.spares.Refill()
	for _, p := range all {
		p.caches.BuildWhileIdle(ctx)
	}
	return nil
}

// narrow leaves only these of the selected jobs, and has the results say so.
func (p *planner) narrow(jobs []*suite.Job) {
	if selected := p.Selected; len(jobs) < len(selected.Jobs) {
		const what = "what changed or failed"
		selected.Jobs, selected.AllowEmpty = jobs, true
		selected.Filter = strings.TrimPrefix(strings.TrimSuffix(selected.Filter, ", "+what)+", "+what, ", ")
	}
}

// keepQuickJobs reloads the kept workers. It leaves the jobs that have one, and the scripts of which only a part runs.
func (p *planner) keepQuickJobs(ctx context.Context, notHot *NotHotError) error {
	plan, err := p.plan()
	if err != nil {
		return err
	}
	isSlow, isHot := map[*suite.Job]bool{}, map[pool.Environment]bool{}
	for _, task := range plan.Tasks {
		isPart := p.Selected.IsFocused(task.Job) && !p.request.Workers.Coverage
		if _, isKnown := isHot[task.Environment]; !isKnown && p.mayReuse() {
			var whyNot string
			isHot[task.Environment], whyNot = p.session.workers.Reload(ctx, task.Environment)
			notHot.Reason = cmp.Or(notHot.Reason, p.masker.Mask(whyNot))
		}
		isSlow[task.Job] = isSlow[task.Job] || !isHot[task.Environment] && !isPart
	}
	p.narrow(slices.DeleteFunc(slices.Clone(p.Selected.Jobs), func(job *suite.Job) bool { return isSlow[job] }))
	return context.Cause(ctx)
}

// mayReuse is false where the options are about which process runs what.
func (p *planner) mayReuse() bool {
	r := &p.request
	return !r.Running.Isolate && len(r.Order.After) == 0 && !r.Order.SameOrder && !r.DryRun
}

// planRound keeps a fresh run's workers only where none are kept yet. Those that are have compiled more, and loaded Revise.
func (p *planner) planRound(plan *runner.Plan) {
	plan.NeedsFresh, plan.MakesDo = !p.isProvisional(), p.isProvisional()
	for _, task := range plan.Tasks {
		if plan.NeedsFresh && task.Environment.Key() != "" && (task.Job.Script != nil || !p.mayReuse() || p.session.workers.Has(task.Environment)) {
			pool.ServeOneRun(task.Environment)
		}
	}
}

// keepWorkersFor starts a worker for each script, which loads the package before the next edit comes.
// hasSeveral says that the run has several variants or Julias.
func (p *planner) keepWorkersFor(scripts []*suite.Job, hasSeveral bool) {
	for _, julia := range p.julias {
		for _, script := range scripts {
			settings, err := p.poolSettings()
			if err != nil || !p.mayReuse() {
				return
			}
			settings.Spares, settings.CompileCaches = nil, nil
			environment := pool.NewScriptEnvironment(settings, *julia, script.Package)
			// Each would build the package again, under the others.
			if hasSeveral && environment.BuildDir() != "" {
				continue
			}
			if p.caches != nil {
				settings.CompileCaches = compilecache.NewReadingSet(p.cacheDir, p.logMasked)
			}
			p.session.loading.Add(1)
			p.session.workers.KeepForScript(environment, func() {
				settings.CompileCaches.Close()
				p.session.loading.Add(-1)
			})
		}
	}
}

// afterCase calls do whenever a case of a script has ended without failing.
type afterCase struct {
	event.Reporter
	do func()
}

func (a afterCase) Report(e event.Event) error {
	err := a.Reporter.Report(e)
	if e.Type == event.CaseFinished && !e.Outcome.Status.Failing() {
		a.do()
	}
	return err
}
