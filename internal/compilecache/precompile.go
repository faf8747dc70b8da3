package compilecache

import (
	"context"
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
	// IsPartial says that an image failed.
	IsPartial bool
	// Note says why a cache is missing, empty or partial, if one is.
	Note string
}

// TakeOver waits until no other run has the caches, and forgets what failed in the past. Builds then no longer give way.
func (s *Set) TakeOver(ctx context.Context, announceWait func()) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.isUrgent = true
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
		c.index.Failures = [2]int{}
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
// It isRemoved on after an image that fails. That is an error only if the caches are left empty.
func (s *Set) BuildAll(ctx context.Context, announce func()) (Contents, error) {
	s.stopTicking()
	announce = sync.OnceFunc(announce)
	var failure error
	for s.awaitBuild(ctx); ctx.Err() == nil; {
		s.lock.Lock()
		// The package's own code comes last, so that its image can use the others'.
		c, g, _ := s.mostPending(func(_ *Cache, g *group) bool { return !g.Own })
		if g == nil {
			c, g, _ = s.mostPending(func(*Cache, *group) bool { return true })
		}
		if g == nil {
			contents := s.contents()
			s.lock.Unlock()
			if failure != nil && contents.Signatures > 0 {
				contents.Note, contents.IsPartial, failure = failure.Error(), true, nil
			}
			return contents, failure
		}
		active := s.startBuild(c, g.first(math.Inf(1)))
		s.lock.Unlock()
		announce()
		if s.awaitBuild(ctx); active.err != nil && failure == nil {
			failure = fmt.Errorf("an image for the compile cache of %s could not be built: %w", c.PackageName, active.err)
		}
	}
	return Contents{}, context.Cause(ctx)
}

func (s *Set) contents() Contents {
	contents := Contents{Note: s.missingReason}
	for _, c := range s.caches {
		for _, i := range c.usableImages() {
			contents.Signatures, contents.Bytes = contents.Signatures+len(i.Signatures), contents.Bytes+i.Bytes
		}
		contents.HasGrown = contents.HasGrown || c.hasBuilt
		if c.isDiscarded {
			contents.Note = "nothing is kept, since the compile cache could change the outcome of a test"
		}
	}
	return contents
}
