package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
)

// openCompileCaches gives nil if the request wants none, and where the cache would record what a debugger compiles.
// It is nil too for a downstream package that measures the checkout, since the cache keeps counters only for the package under test.
func (p *planner) openCompileCaches() *compilecache.Set {
	if !p.request.Workers.CompileCache || p.session.config.Terminal != nil || p.downstream != nil && p.request.Workers.Coverage {
		return nil
	}
	if p.isProvisional() {
		return compilecache.NewReadingSet(p.cacheDir, p.logMasked)
	}
	return compilecache.NewSet(p.cacheDir, pool.Cores(), p.logMasked)
}

// logMasked is for a build's error, which has what the packages printed as they loaded.
func (p *planner) logMasked(format string, args ...any) {
	p.session.log.Print(p.masker.Mask(fmt.Sprintf(format, args...)))
}

// describeTests changes with what the run is asked to do, as far as that decides what it compiles.
func (p *planner) describeTests() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q\n", p.request.Workers.TestArgs, p.request.Workers.WorkerInit, p.request.Julia.Env, p.request.Julia.EnvJSON)
	for _, variable := range p.request.Julia.FromFile {
		fmt.Fprintf(hash, "%q %q\n", variable.Name, variable.Value)
	}
	if len(p.Selected.Parts) > 0 {
		fmt.Fprintf(hash, "%q %v %v\n", p.Selected.Filter, p.request.Selection.Shard, p.request.Selection.Split)
	}
	for _, job := range p.Selected.Jobs {
		fmt.Fprintf(hash, "%q %q\n", job.ID, job.Body.Text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// buildAfterTests is for when the verdict has been given.
func (p *planner) buildAfterTests(ctx context.Context) {
	if notes := p.session.config.BuildAfterTests; notes != nil && ctx.Err() == nil {
		p.caches.BuildAfterTests(ctx, func(limit time.Duration) {
			fmt.Fprintf(notes, "jlci: building the compile cache for up to %.0f s; Ctrl-C skips that and keeps the verdict\n", limit.Seconds())
		})
	}
}

// withCompileCaches tells the caches how the tests went, and adds their usage to the events.
type withCompileCaches struct {
	event.Reporter
	caches *compilecache.Set
	watch  *compilingWatch
	tests  string
	// isPartial says that a job was kept from running.
	isPartial bool
}

func (w *withCompileCaches) Report(e event.Event) error {
	// The caches could hide such an outcome from the next run, or could have caused it.
	if w.caches != nil && w.watch.dependsOnCompiling(e) {
		w.caches.Discard()
	}
	switch {
	case e.Outcome != nil:
		w.isPartial = w.isPartial || e.Outcome.WasKeptFromRunning()
	case e.Type == event.RunFinished:
		if usage := w.caches.Usage(); usage.Reused+usage.Outdated > 0 {
			e.CompileCache = &event.CompileCache{Reused: usage.Reused, Outdated: usage.Outdated, Compiled: usage.Compiled, Emptied: usage.Emptied}
		}
		if *e.Complete && !w.isPartial {
			w.caches.MarkRecorded(w.tests)
		}
	}
	return w.Reporter.Report(e)
}
