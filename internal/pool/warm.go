package pool

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jlci/jlci/internal/worker"
)

// Work that gets kept workers ready for the next edit, while no run needs them.

// warming is that work, for one group. Nothing else touches the group's workers until it is done.
type warming struct {
	cancel context.CancelFunc
	done   chan struct{}
	// isWanted asks it to stop at the next step, since a run is waiting.
	isWanted atomic.Bool
}

// Revise rehearses on the newest files only. A script's worker serves one run, so fewer are worth it there.
const maxRehearsed, maxRehearsedForScript = 100, 3

// Warm has the kept workers load Revise and rehearse, as far as they have not, in the background.
func (p *Pool) Warm() {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, group := range p.kept {
		if e, isJulia := group.Environment.(*juliaEnvironment); isJulia && e.Reloads && !group.isWarming() {
			group.inBackground(group.getReady)
		}
	}
}

// KeepForScript starts, in the background, a worker that has loaded the package and waits for the environment's script.
// It does nothing if there is one. done is called once that no longer needs the settings' compile caches.
func (p *Pool) KeepForScript(environment Environment, done func()) {
	e := environment.(*juliaEnvironment)
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.closed || e.key == "" || p.has(e.key) {
		done()
		return
	}
	e.preloads = true
	group, name := &Group{Environment: e}, p.nextName()
	p.kept = append(p.kept, group)
	group.inBackground(func(ctx context.Context) {
		startup := e.Start(ctx, name, true)
		if startup.Worker != nil {
			group.Workers, group.Warnings = []*Process{{Worker: startup.Worker, Name: name, Environment: e, Used: true}}, startup.Warnings
			startup.Worker.(*juliaWorker).leaveRun()
		}
		done()
		group.getReady(ctx)
	})
}

// Has reports whether workers are kept for the environment.
func (p *Pool) Has(environment Environment) bool {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.has(environment.Key())
}

func (p *Pool) has(key string) bool {
	return slices.ContainsFunc(p.kept, func(kept *Group) bool { return kept.Key() == key })
}

// DropKept stops the kept workers.
func (p *Pool) DropKept(ctx context.Context) {
	for group := p.take(anyGroup); group != nil; group = p.take(anyGroup) {
		group.discard(ctx)
	}
}

func anyGroup(*Group) bool { return true }

func (g *Group) getReady(ctx context.Context) {
	e := g.Environment.(*juliaEnvironment)
	if len(g.Workers) == 0 {
		return
	}
	defer e.Debug("%s: the kept processes wait for an edit", e.pkg.Name)
	if e.rehearsed == nil {
		e.rehearsed, e.whyNoRevise = map[string]bool{}, g.rehearse(ctx)
	}
	for _, path := range e.newestSources() {
		if e.whyNoRevise != "" || g.warming.isWanted.Load() || ctx.Err() != nil {
			return
		}
		if text := e.files[path].source; !e.rehearsed[path] {
			// Whatever goes wrong here will again with a real edit, which reports it.
			g.rehearse(ctx, worker.Edit{File: path, Before: text, After: text})
			e.rehearsed[path] = true
		}
	}
}

// newestSources are the files most likely to be edited next.
func (e *juliaEnvironment) newestSources() []string {
	modified := map[string]time.Time{}
	for path, state := range e.files {
		if state.source == "" {
			continue
		}
		if info, err := os.Stat(path); err == nil {
			modified[path] = info.ModTime()
		}
	}
	newest := slices.SortedFunc(maps.Keys(modified), func(a, b string) int { return cmp.Or(modified[b].Compare(modified[a]), cmp.Compare(a, b)) })
	if e.forScript {
		return newest[:min(len(newest), maxRehearsedForScript)]
	}
	return newest[:min(len(newest), maxRehearsed)]
}

func (g *Group) rehearse(ctx context.Context, unchanged ...worker.Edit) (whyNot string) {
	e, began := g.Environment.(*juliaEnvironment), time.Now()
	var inTurn sync.Mutex
	reasons := make([]string, len(g.Workers))
	g.eachWorker(func(i int, w *juliaWorker) {
		// An older Julia cannot safely precompile a package twice at once.
		if !e.julia.AtLeast(1, 9) {
			inTurn.Lock()
			defer inTurn.Unlock()
		}
		reasons[i] = w.process.Rehearse(ctx, e.developedDirs(), unchanged...)
	})
	whyNot = slices.Max(reasons)
	e.Debug("%s: readying Revise for %d files took %v; %s", e.pkg.Name, len(unchanged), time.Since(began), cmp.Or(whyNot, "done"))
	return whyNot
}

func (g *Group) inBackground(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	w := &warming{cancel: cancel, done: make(chan struct{})}
	g.warming = w
	go func() {
		defer close(w.done)
		defer cancel()
		work(ctx)
	}()
}

func (g *Group) isWarming() bool {
	if g.warming == nil {
		return false
	}
	select {
	case <-g.warming.done:
		return false
	default:
		return true
	}
}

func (g *Group) awaitWarming(ctx context.Context, patience time.Duration) {
	if g.isWarming() {
		g.warming.isWanted.Store(true)
		select {
		case <-g.warming.done:
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
}

func (g *Group) stopWarming() {
	if g.warming != nil {
		g.warming.cancel()
		<-g.warming.done
	}
}
