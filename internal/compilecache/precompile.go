package compilecache

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/julia/install"
)

// What `jlci precompile` asks of a set.

// Contents describes caches.
type Contents struct {
	Signatures int
	Bytes      int64
	// HasGrown says that this run has added to them.
	HasGrown bool
	// Note says why a cache is missing or empty, if one is.
	Note string
}

// TakeOver waits until no other run has the caches, and forgets what failed in the past.
func (s *Set) TakeOver(ctx context.Context, announceWait func()) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if slices.ContainsFunc(s.caches, func(c *Cache) bool { return c.owner == nil }) {
		announceWait()
		// Two runs that each kept some of the locks, or took them in another order, would wait for ever.
		for _, c := range s.caches {
			c.unlock()
		}
		slices.SortFunc(s.caches, func(a, b *Cache) int { return strings.Compare(a.dir, b.dir) })
	}
	for _, c := range s.caches {
		if c.owner == nil {
			lock := flock.New(c.lockFile())
			if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
				return install.CacheError(err)
			}
			c.owner = lock
			c.load()
		}
		c.index.Failures = 0
	}
	return nil
}

// IsRecorded reports whether running the tests would teach the caches nothing. tests is as for MarkRecorded.
func (s *Set) IsRecorded(tests string) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return !slices.ContainsFunc(s.caches, func(c *Cache) bool {
		return c.stamp == nil || c.index.Recorded != c.stampOf(tests) || !c.matchesDepot()
	})
}

// BuildAll builds all that is pending, however little or long. If anything is, it first calls announce.
func (s *Set) BuildAll(ctx context.Context, announce func()) (Contents, error) {
	s.stopTicking()
	announce = sync.OnceFunc(announce)
	for s.awaitBuild(ctx); ctx.Err() == nil; {
		s.lock.Lock()
		// The package's own code comes last, so that its image can use the others'.
		c, g, _ := s.mostPending(func(_ *Cache, g *group) bool { return !g.Own })
		if g == nil {
			c, g, _ = s.mostPending(func(*Cache, *group) bool { return true })
		}
		if g == nil {
			defer s.lock.Unlock()
			return s.contents(), nil
		}
		active := s.startBuild(c, g.first(math.Inf(1)), true)
		s.lock.Unlock()
		announce()
		if s.awaitBuild(ctx); active.err != nil && !errors.Is(active.err, context.Canceled) {
			return Contents{}, fmt.Errorf("the compile cache of %s could not be built: %w", c.PackageName, active.err)
		}
	}
	return Contents{}, context.Cause(ctx)
}

func (s *Set) contents() Contents {
	contents := Contents{Note: s.whyNot}
	for _, c := range s.caches {
		for _, i := range c.usableImages() {
			contents.Signatures, contents.Bytes = contents.Signatures+len(i.Signatures), contents.Bytes+i.Bytes
		}
		contents.HasGrown = contents.HasGrown || c.hasBuilt
		if c.isDistrusted {
			contents.Note = "nothing is kept while a test of inference, allocations or time fails, since the cache could change its outcome"
		}
	}
	return contents
}
