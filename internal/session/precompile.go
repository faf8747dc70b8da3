package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/seed"
)

// Precompile brings the compile cache of a request's tests fully up to date. If that takes running them, their events go to
// reporter, and failing tests are no error. It closes reporter before it builds, and says on notes what it waits for.
func (s *Session) Precompile(ctx context.Context, request Request, reporter event.Reporter, notes io.Writer) (compilecache.Contents, error) {
	request.Running.Repeat, request.Settings = 0, request.Settings.With("repeat")
	variant, err := request.onlyVariant("precompile")
	if err != nil {
		return compilecache.Contents{}, closeAfter(ctx, err, reporter)
	}
	p, err := s.newPlanner(ctx, request, variant, seed.ParseOrPick(""))
	if err != nil {
		return compilecache.Contents{}, closeAfter(ctx, err, reporter)
	}
	defer p.Selected.Close()
	if !p.request.Workers.CompileCache || request.DryRun {
		return compilecache.Contents{}, closeAfter(ctx, errors.New("precompile has nothing to do under --no-compile-cache or --dry-run"), reporter)
	}
	p.caches = p.openCompileCaches()
	defer p.caches.Close()
	isRecorded, err := p.isRecorded(ctx, notes)
	if err == nil && !isRecorded {
		err = runVariants(ctx, []*planner{p}, reporter)
	} else {
		err = closeAfter(ctx, err, reporter)
	}
	if err != nil {
		return compilecache.Contents{}, err
	}
	contents, err := p.caches.BuildAll(ctx, func() { fmt.Fprintln(notes, "Building the compile cache") })
	if err != nil && ctx.Err() == nil {
		err = errors.New(p.masker.Mask(err.Error()))
	}
	contents.Note = p.masker.Mask(contents.Note)
	return contents, err
}

// isRecorded opens the cache of each environment, and reports whether they all know what their tests compile.
func (p *planner) isRecorded(ctx context.Context, notes io.Writer) (bool, error) {
	plan, err := p.plan()
	if err != nil {
		return false, err
	}
	if len(plan.Tasks) == 0 {
		// The run says why there is none.
		return false, nil
	}
	for _, environment := range environmentsOf(plan) {
		if err := pool.OpenCompileCache(ctx, environment); err != nil {
			return false, cmp.Or(context.Cause(ctx), errors.New(p.masker.Mask("the test environment could not be prepared: "+err.Error())))
		}
	}
	err = p.caches.TakeOver(ctx, func() { fmt.Fprintln(notes, "Waiting for another run to give up the compile cache") })
	return err == nil && p.caches.IsRecorded(p.describeTests()), err
}

func environmentsOf(plan *runner.Plan) []pool.Environment {
	var environments []pool.Environment
	seen := map[pool.Environment]bool{}
	for _, task := range plan.Tasks {
		if !seen[task.Environment] {
			seen[task.Environment], environments = true, append(environments, task.Environment)
		}
	}
	return environments
}
