package compilecache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Set is the caches of one run, which builds one image at a time. It is safe for concurrent use. A nil Set has no caches.
type Set struct {
	root string
	// cores is how many Julias the machine has room for.
	cores int
	debug func(format string, args ...any)
	// onlyReads says that its workers load images, and add nothing.
	onlyReads bool

	lock   sync.Mutex
	caches []*Cache
	// missingReason says why an environment got no cache, if one did not.
	missingReason string
	emptied       bool
	// busy counts the workers that are starting or running a job, and busyTime adds up how long they did.
	busy     int
	busyTime time.Duration

	// isUrgent says that the builds are waited for, and so run at the usual priority.
	isUrgent  bool
	began     time.Time
	building  *activeBuild
	stopTicks context.CancelFunc
	stopped   chan struct{}
}

// NewSet starts to build whenever fewer than cores workers are busy. The caller must close it.
func NewSet(cacheDir string, cores int, debug func(format string, args ...any)) *Set {
	ctx, stop := context.WithCancel(context.Background())
	s := &Set{root: filepath.Join(cacheDir, "compiled"), cores: cores, debug: debug, began: time.Now(), stopTicks: stop, stopped: make(chan struct{})}
	go s.buildWhileIdle(ctx)
	return s
}

// NewReadingSet is for workers whose code may not be that on disk. It never keeps another run from building. The caller must close it.
func NewReadingSet(cacheDir string, debug func(format string, args ...any)) *Set {
	s := &Set{root: filepath.Join(cacheDir, "compiled"), debug: debug, onlyReads: true, stopTicks: func() {}, stopped: make(chan struct{})}
	close(s.stopped)
	return s
}

// Open gives a cache, or nil if there can be none. The set must not be nil.
func (s *Set) Open(config Config) *Cache {
	s.lock.Lock()
	defer s.lock.Unlock()
	whyNot := whyNoCache(config.Julia, config.Flags)
	if whyNot == "" {
		dir := filepath.Join(s.root, config.key())
		if at := slices.IndexFunc(s.caches, func(c *Cache) bool { return c.dir == dir }); at >= 0 {
			return s.caches[at]
		}
		c, err := openCache(s, config, dir)
		if err == nil {
			s.caches = append(s.caches, c)
			return c
		}
		whyNot = err.Error()
	}
	s.missingReason = fmt.Sprintf("%s on Julia %s has no compile cache: %s", config.PackageName, config.Julia.Version, whyNot)
	s.debug("%s", s.missingReason)
	return nil
}

// Busy counts a worker as using a core until done is called.
func (s *Set) Busy() (done func()) {
	if s == nil {
		return func() {}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.busy++
	began := time.Now()
	return func() {
		s.lock.Lock()
		defer s.lock.Unlock()
		s.busy--
		s.busyTime += time.Since(began)
	}
}

// Usage counts signatures: methods with the argument types that they were compiled for.
type Usage struct {
	// Reused are in the images that were loaded, and Outdated in those that were made from other code.
	Reused, Outdated int
	// Compiled were compiled by the workers.
	Compiled int
	// Emptied says that Discard threw something away.
	Emptied bool
}

// Usage is what the workers have done so far.
func (s *Set) Usage() (u Usage) {
	if s == nil {
		return u
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.readRecorders()
	u.Emptied = s.emptied
	for _, c := range s.caches {
		for i := range c.reused {
			u.Reused += len(i.Signatures)
		}
		u.Outdated, u.Compiled = u.Outdated+c.outdated, u.Compiled+len(c.compiled)
	}
	return u
}

func (s *Set) readRecorders() {
	for _, c := range s.caches {
		for _, r := range c.recorders {
			r.read()
		}
	}
}

// HasLoaded reports whether a worker has loaded a package of that name.
func (s *Set) HasLoaded(name string) bool {
	if s == nil {
		return false
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.readRecorders()
	return name != "Main" && slices.ContainsFunc(s.caches, func(c *Cache) bool { return c.loadedInRun[name] })
}

// Discard empties the caches, and keeps them empty for the rest of the run.
func (s *Set) Discard() {
	if s == nil {
		return
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	// Notes that come later would not find their images.
	s.readRecorders()
	for _, c := range s.caches {
		if c.isDiscarded {
			continue
		}
		s.emptied = s.emptied || c.owner != nil && len(c.index.Images) > 0
		c.index.Images, c.index.Pending, c.index.Recorded, c.isDiscarded = nil, nil, "", true
		c.save()
	}
	if s.building != nil {
		s.building.cancel(nil)
	}
}

func (c *Cache) stampOf(tests string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, c.stamp(), c.Coverage, tests)))
}

// MarkRecorded says that the run has gone to its end. tests is any text that changes with what it was asked to run.
func (s *Set) MarkRecorded(tests string) {
	if s == nil {
		return
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, c := range s.caches {
		if c.isWritable() && !c.lostSignatures && c.stamp != nil && len(c.loadedInRun) > 0 {
			c.index.Recorded = c.stampOf(tests)
		}
	}
}

// Close stops the build that is under way, and saves what is pending for a later run.
func (s *Set) Close() {
	if s == nil {
		return
	}
	s.stopTicking()
	stopped, stop := context.WithCancel(context.Background())
	stop()
	s.awaitBuild(stopped)
	s.lock.Lock()
	defer s.lock.Unlock()
	s.readRecorders()
	for _, c := range s.caches {
		c.close()
	}
}
