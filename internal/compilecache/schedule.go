package compilecache

import (
	"context"
	"errors"
	"time"
)

// When images are built, and from which signatures. Seconds here are those that the tests took to compile.

const (
	tick = 200 * time.Millisecond
	// On published suites, an image took this long before it compiled anything, and then this many times as long as the tests.
	buildStartSeconds, buildSlowdown = 1.5, 1.4
	// Since an image is slow to start, none is built unless this much is pending in all, and in its group.
	minPendingSeconds, minGroupSeconds = 1.5, 0.3
	// A build is lost if the run ends first. So it takes half of what is pending, but no less than this.
	minBatchSeconds = 3.0
	// minShareAfterTests is the part of an uncached run that must be pending for jlci to go on building after the tests.
	minShareAfterTests = 0.06
	// maxFailures stops the builds of a cache whose images keep failing, for failureBackoff or until `jlci precompile`.
	maxFailures, failureBackoff = 3, 24 * time.Hour
)

// activeBuild is a builder that is running.
type activeBuild struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
	err    error
}

// buildableBy is how many seconds' worth of signatures can be built by the deadline.
func buildableBy(deadline time.Time) float64 {
	return (time.Until(deadline).Seconds() - buildStartSeconds) / buildSlowdown
}

func (s *Set) buildWhileIdle(ctx context.Context) {
	defer close(s.stopped)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.lock.Lock()
		s.readRecorders()
		if s.building == nil && s.busy > 0 && s.busy < s.cores {
			if c, g, total := s.mostPending(worthBuilding); total >= minPendingSeconds {
				s.startBuild(c, idleBatch(g, total))
			}
		}
		s.lock.Unlock()
	}
}

// idleBatch is the part of g that one build takes, when this many seconds are pending in all.
func idleBatch(g *group, pending float64) *group {
	return g.first(max(minBatchSeconds, pending/2))
}

func (s *Set) stopTicking() {
	s.stopTicks()
	<-s.stopped
}

func worthBuilding(c *Cache, g *group) bool {
	// Until a worker has loaded the package, its last known build may be of other code.
	isUnconfirmed := func(name string) bool { return c.isOwn(name) && !c.loadedInRun[name] }
	return len(c.loadedInRun) > 0 && c.index.Failures[layerOf(g.Own)] < maxFailures && g.seconds() >= minGroupSeconds && !g.Needs.hasAny(isUnconfirmed)
}

// mostPending chooses among the wanted groups, and adds up their seconds. Code that outlasts an edit counts double.
func (s *Set) mostPending(wanted func(*Cache, *group) bool) (cache *Cache, best *group, total float64) {
	bestScore := -1.0
	for _, c := range s.caches {
		for _, g := range c.index.Pending {
			if !c.isWritable() || c.sandboxDir == "" || !c.usesLayer(g.Own) || !wanted(c, g) {
				continue
			}
			score := g.seconds()
			total += score
			if !g.Own {
				score *= 2
			}
			if score > bestScore {
				cache, best, bestScore = c, g, score
			}
		}
	}
	return cache, best, total
}

// startBuild is called under the lock, while no build is under way.
func (s *Set) startBuild(c *Cache, batch *group) *activeBuild {
	ctx, cancel := context.WithCancelCause(context.Background())
	b, active := c.newBuilder(batch), &activeBuild{cancel: cancel, done: make(chan struct{})}
	s.building = active
	isUrgent := s.isUrgent
	go func() {
		defer close(active.done)
		defer cancel(nil)
		began := time.Now()
		active.err = b.run(ctx, isUrgent)
		s.debug("compile cache: building %d signatures (%.1f s) that need %v took %v, error: %v",
			len(batch.Signatures), batch.seconds(), batch.Needs.sorted(), time.Since(began), active.err)
		s.lock.Lock()
		defer s.lock.Unlock()
		s.building = nil
		if !errors.Is(active.err, context.Canceled) {
			b.finish(active.err)
		}
	}()
	return active
}

// awaitBuild waits for the build that is under way, and stops it when ctx is done.
func (s *Set) awaitBuild(ctx context.Context) {
	s.lock.Lock()
	active := s.building
	s.lock.Unlock()
	if active != nil {
		defer context.AfterFunc(ctx, func() { active.cancel(ctx.Err()) })()
		<-active.done
	}
}

// BuildAfterTests isRemoved on building if much is pending, which is when the tests left no core idle or were over too soon.
// It stops by the time that one process without a cache would have finished the tests. If it builds, it first calls announce.
func (s *Set) BuildAfterTests(ctx context.Context, announce func(limit time.Duration)) {
	if s == nil {
		return
	}
	s.stopTicking()
	wanted := func(c *Cache, g *group) bool {
		// After an edit, another is more likely than a second run of the same code. So what the edit added waits for that run.
		return worthBuilding(c, g) && (!g.Own || !c.wasEdited) && (c.hadBacklog || len(c.reused)+c.outdated == 0)
	}
	s.lock.Lock()
	_, _, total := s.mostPending(wanted)
	uncached := s.timeWithoutCache()
	s.lock.Unlock()
	deadline := s.began.Add(uncached)
	if total < max(minPendingSeconds, minShareAfterTests*uncached.Seconds()) || buildableBy(deadline) < minPendingSeconds {
		return
	}
	announce(time.Until(deadline))
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for s.awaitBuild(ctx); ctx.Err() == nil; s.awaitBuild(ctx) {
		fits := buildableBy(deadline)
		s.lock.Lock()
		c, g, _ := s.mostPending(wanted)
		if g == nil || fits < min(minPendingSeconds, g.seconds()) {
			s.lock.Unlock()
			return
		}
		s.startBuild(c, g.first(fits))
		s.lock.Unlock()
	}
}

// BuildWhileIdle builds what is worth an image, until none is left or ctx is done. It gives way to other work.
func (s *Set) BuildWhileIdle(ctx context.Context) {
	if s == nil {
		return
	}
	s.stopTicking()
	for s.awaitBuild(ctx); ctx.Err() == nil; s.awaitBuild(ctx) {
		s.lock.Lock()
		c, g, total := s.mostPending(worthBuilding)
		if total < minPendingSeconds {
			s.lock.Unlock()
			return
		}
		s.startBuild(c, idleBatch(g, total))
		s.lock.Unlock()
	}
}

// timeWithoutCache estimates how long one process would have taken over the tests, which is less than Pkg.test takes.
func (s *Set) timeWithoutCache() time.Duration {
	seconds := s.busyTime.Seconds()
	for _, c := range s.caches {
		seconds -= c.repeatedSeconds
		for i := range c.reused {
			seconds += i.Seconds
		}
	}
	return time.Duration(seconds * float64(time.Second))
}
