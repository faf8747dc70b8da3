package pool

import (
	"context"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// Lease is one run's workers: how many may live, and which are idle. It is used by one goroutine.
type Lease struct {
	pool *Pool
	size int
	// live counts workers that are starting, running, idle or stopping.
	live int
	idle []*Process
}

// Lease lets a run have up to size workers at once. The caller must close it.
func (p *Pool) Lease(size int) *Lease {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.capacity = max(p.capacity, size)
	return &Lease{pool: p, size: size}
}

// Open gives a group for each environment, in order. It is a kept one with the same key, whose workers are now idle
// in the lease, or else the environment itself without workers. If fresh is set, no kept worker is used.
func (l *Lease) Open(ctx context.Context, environments []Environment, fresh bool) []*Group {
	groups := make([]*Group, len(environments))
	for i, environment := range environments {
		dir := environment.BuildDir()
		if !fresh && l.HasRoom() {
			groups[i] = l.reuse(ctx, environment)
		}
		if groups[i] == nil {
			groups[i] = &Group{Environment: environment}
		}
		if dir == "" {
			continue
		}
		// This environment may build there, and would replace the products under the other workers.
		sharesDir := func(kept *Group) bool { return kept.BuildDir() == dir && !sharesBuild(kept, environment) }
		for other := l.pool.take(sharesDir); other != nil; other = l.pool.take(sharesDir) {
			other.discard(ctx)
		}
	}
	return groups
}

// sharesBuild reports whether environment will use the products that a reloading group has, as they are.
func sharesBuild(kept *Group, environment Environment) bool {
	old, isJulia := kept.Environment.(*juliaEnvironment)
	if !isJulia || !old.Reloads || kept.isWarming() && old.preloads || old.sandbox == nil {
		return false
	}
	now := environment.(*juliaEnvironment)
	return old.julia.Build == now.julia.Build && slices.Equal(old.julia.Env, now.julia.Env) && old.ResolveOptions == now.ResolveOptions && old.sandbox.UpToDate()
}

// reuse adds a kept group's workers to the lease, as far as there is room. It returns nil if none is up to date.
func (l *Lease) reuse(ctx context.Context, wanted Environment) *Group {
	group := l.pool.takeUpToDate(ctx, wanted)
	if group != nil {
		group.shrink(ctx, l.size-l.live)
		l.live += len(group.Workers)
		l.idle = append(l.idle, group.Workers...)
	}
	return group
}

func (p *Pool) takeUpToDate(ctx context.Context, wanted Environment) *Group {
	// An editor's runs overlap, so another could take a group between its reload and its lease.
	if e, isJulia := wanted.(*juliaEnvironment); isJulia && e.Editor != nil {
		group, whyNot := p.takeReloaded(ctx, e)
		if whyNot != "" {
			e.Debug("%s: a kept process is not used: %s", e.pkg.Name, whyNot)
		}
		return group
	}
	hasKey := func(kept *Group) bool { return kept.Key() == wanted.Key() && !kept.isWarming() }
	for group := p.take(hasKey); group != nil; group = p.take(hasKey) {
		if group.UpToDate() {
			return group
		}
		group.discard(ctx)
	}
	return nil
}

// HasRoom reports whether another worker may start.
func (l *Lease) HasRoom() bool {
	return l.live < l.size
}

// Reserve counts a worker that is about to start, and names it.
func (l *Lease) Reserve() string {
	l.live++
	return l.pool.nextName()
}

// Release counts a worker that has stopped, or did not start.
func (l *Lease) Release() {
	l.live--
}

// Put makes a worker idle.
func (l *Lease) Put(process *Process) {
	l.idle = append(l.idle, process)
}

// Take removes and returns the first idle worker that is wanted, or nil.
func (l *Lease) Take(wanted func(*Process) bool) *Process {
	index := slices.IndexFunc(l.idle, wanted)
	if index < 0 {
		return nil
	}
	process := l.idle[index]
	l.idle = slices.Delete(l.idle, index, index+1)
	return process
}

// Keep hands an environment that has a key, and whose workers are all idle, to the pool. The pool will finish it.
func (l *Lease) Keep(environment Environment, warnings []result.Diagnostic) {
	group := &Group{Environment: environment, Warnings: warnings}
	belongs := func(process *Process) bool { return process.Environment == environment }
	for process := l.Take(belongs); process != nil; process = l.Take(belongs) {
		if w, isJulia := process.Worker.(*juliaWorker); isJulia {
			w.leaveRun()
		}
		process.Used = true
		group.Workers = append(group.Workers, process)
		l.Release()
	}
	l.pool.keep(group)
}

// Close stops the kept workers that the pool has no room for. Every worker of the lease has been stopped or kept.
func (l *Lease) Close(ctx context.Context) {
	l.pool.trim(ctx)
}
