package pool

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Bringing kept workers up to date with the files, instead of replacing them.

const (
	// maxReloads bounds the memory of a worker, which keeps the code of every item that it has run.
	maxReloads = 200
	// reloadLimit is for applying edits, and for loading a Revise that is precompiled.
	reloadLimit = 30 * time.Second
	// A run waits this long for workers that are getting ready. A script's has compiled no test yet, so less is lost without it.
	patienceForItems, patienceForScript = 5 * time.Second, 300 * time.Millisecond
	// finishGrace lets a short item end when its run is cancelled, so that its worker need not be killed.
	finishGrace = 300 * time.Millisecond
)

// Reload readies the kept workers of an environment for the next lease, and reports whether there are any.
// If it had to give some up, whyNot says why. The environment's settings ask for reloading.
func (p *Pool) Reload(ctx context.Context, environment Environment) (isReady bool, whyNot string) {
	group, whyNot := p.takeReloaded(ctx, environment.(*juliaEnvironment))
	if group != nil {
		p.keep(group)
	}
	return group != nil, whyNot
}

// takeReloaded gives nil if no kept workers can be brought up to date.
func (p *Pool) takeReloaded(ctx context.Context, wanted *juliaEnvironment) (group *Group, whyNot string) {
	if group = p.take(func(kept *Group) bool { return kept.Key() == wanted.key }); group == nil {
		return nil, ""
	}
	patience := patienceForItems
	if wanted.forScript {
		patience = patienceForScript
	}
	group.awaitWarming(ctx, patience)
	if group.isWarming() {
		p.keep(group)
		if wanted.forScript {
			return nil, ""
		}
		return nil, "the kept process is still getting Revise ready"
	}
	// A reload that is cut short would leave nothing to keep.
	ctx, cancel := afterGrace(ctx)
	defer cancel()
	switch whyNot, isFinal := group.reload(ctx, wanted); {
	case isFinal:
		group.discard(ctx)
		// Runs that overlapped have each left a group.
		other, _ := p.takeReloaded(ctx, wanted)
		return other, whyNot
	case whyNot != "":
		p.keep(group)
		return nil, whyNot
	}
	return group, ""
}

// reload says why not if the workers are not up to date now. isFinal says that they never will be.
func (g *Group) reload(ctx context.Context, wanted *juliaEnvironment) (whyNot string, isFinal bool) {
	e := g.Environment.(*juliaEnvironment)
	hadWorkers := len(g.Workers) > 0
	g.dropDead(ctx)
	switch e.reloads, e.isReloaded = e.reloads+1, false; {
	case !hadWorkers:
		return "", true
	case len(g.Workers) == 0:
		return "a kept process has ended", true
	case e.hasOtherSources.Load():
		return "the package changed while a kept process was loading it", true
	case e.reloads > maxReloads:
		return "the kept processes are replaced now and then, to free their memory", true
	case e.Editor != nil && e.Editor.ContentHash != wanted.Editor.ContentHash, !e.sandbox.UpToDate():
		return "the environment changed", true
	}
	files := e.readFiles()
	changes, whyNot := e.classify(files, wanted)
	if whyNot != "" {
		return whyNot, true
	}
	reasons, areFinal := make([]string, len(g.Workers)), make([]bool, len(g.Workers))
	g.eachWorker(func(i int, w *juliaWorker) {
		if changes.affectSetups || len(changes.edits) > 0 {
			w.process.ForgetSetups()
		}
		if len(changes.edits) > 0 {
			w.observed.setStatus(Revising)
			defer w.observed.setStatus(Idle)
			reasons[i], areFinal[i] = w.process.Reload(ctx, e.developedDirs(), changes.edits, reloadLimit)
		}
	})
	if whyNot = slices.Max(reasons); whyNot == "" {
		e.files, e.pkg, e.isReloaded = files, wanted.pkg, true
	}
	return whyNot, slices.Contains(areFinal, true)
}

func (g *Group) dropDead(ctx context.Context) {
	g.Workers = slices.DeleteFunc(g.Workers, func(process *Process) bool {
		w := process.Worker.(*juliaWorker)
		isDead := !w.process.IsAlive() || w.observed.isTerminated()
		if isDead {
			process.Stop(ctx)
		}
		return isDead
	})
}

func (g *Group) eachWorker(do func(i int, w *juliaWorker)) {
	var working sync.WaitGroup
	for i, process := range g.Workers {
		working.Add(1)
		go func() {
			defer working.Done()
			do(i, process.Worker.(*juliaWorker))
		}()
	}
	working.Wait()
}

// afterGrace is a context that ends a moment after ctx.
func afterGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(finishGrace, func() { cancel(context.Cause(ctx)) }) })
	return later, func() { stop(); cancel(nil) }
}
