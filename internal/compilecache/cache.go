// Package compilecache keeps the code that tests compile, so that later runs load it instead.
//
// Workers trace the signatures that they compile. A Julia of its own precompiles those into images, which the workers of
// later runs load (worker/julia/images.jl). docs/reference/compile-cache.md has the rules and their reasons.
package compilecache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/cpu"

	"github.com/jlci/jlci/internal/julia/install"
)

// Config says which cache is meant. Coverage, and what UseSandbox gives, do not choose another.
type Config struct {
	Julia *install.Julia
	// Flags are those that all the workers share.
	Flags       []string
	PackageName string
	PackageDir  string
	// WorkerDir is where the worker's package is loaded from. It differs between releases, and between items and scripts.
	WorkerDir string
	// ExtraLoadPath is what the workers can load from besides the sandbox.
	ExtraLoadPath []string
	// Coverage says that the package under test must be compiled anew, since an image counts no lines.
	Coverage bool
}

// Cache holds the images of one package on one Julia with one set of flags. A nil Cache holds none.
// The set's lock guards it.
type Cache struct {
	Config
	set *Set
	dir string
	// owner is nil if another run has the cache, which this one then only reads.
	owner *flock.Flock
	index *index
	// pending has the index's pending signatures by their text.
	pending   map[string]*signature
	recorders []*Recorder

	// sandboxDir is "" until nothing stands in the way of a build.
	sandboxDir    string
	developedDirs []string
	// stamp waits for the digest of the sources as they were when the run began.
	stamp func() string

	// loadedInRun are the packages whose build this run has seen.
	loadedInRun names
	// wasEdited says that the package has changed since the last run, and hadBacklog that that run left enough pending to build.
	wasEdited, hadBacklog bool
	// isDiscarded says that Discard has emptied it.
	isDiscarded              bool
	lostSignatures, hasBuilt bool

	reused   map[*image]bool
	outdated int
	// compiled has the signatures that this run's workers compiled. repeatedSeconds went into those that another had.
	compiled        map[uint64]bool
	repeatedSeconds float64
}

// key names the cache's folder.
func (c *Config) key() string {
	// Julia cannot load machine code for a processor with other features, and its results could differ.
	text := fmt.Sprintf("%q %q %q %q %d %v %v", c.PackageDir, c.Julia.Build, compilerFlags(c.Flags), c.WorkerDir, indexVersion, cpu.X86, cpu.ARM64)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:20]
}

func openCache(set *Set, config Config, dir string) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now())
	c := &Cache{Config: config, set: set, dir: dir, loadedInRun: names{}, reused: map[*image]bool{}, compiled: map[uint64]bool{}}
	if !set.onlyReads {
		lock := flock.New(c.lockFile())
		switch free, err := lock.TryLock(); {
		case err != nil:
			return nil, err
		case free:
			c.owner = lock
		}
	}
	c.load()
	return c, nil
}

// load reads the index, less what is damaged or has long been unused.
func (c *Cache) load() {
	c.index = readIndex(filepath.Join(c.dir, indexName))
	tooMany := len(c.index.Images) > maxImages
	if c.index.removeImages(func(i *image) bool { return tooMany || time.Since(i.LastUsed) > maxUnusedAge || !c.isIntact(i) }) != nil {
		c.index.Recorded = ""
	}
	if time.Since(c.index.LastFailure) > failureBackoff {
		c.index.Failures = [2]int{}
	}
	if c.owner != nil {
		c.removeLeftovers()
	}
	c.pending = map[string]*signature{}
	c.index.removePending(func(s *signature) bool {
		if s.RunsUnseen++; s.RunsUnseen > maxRunsUnseen {
			c.index.Recorded = ""
			return true
		}
		c.pending[s.Text] = s
		return false
	})
	backlog := 0.0
	for _, g := range c.index.Pending {
		backlog += g.seconds()
	}
	c.hadBacklog = backlog >= minPendingSeconds
}

// UseSandbox gives the cache the environment to build in. developedDirs are the packages that it takes by path.
func (c *Cache) UseSandbox(dir string, developedDirs []string) {
	if c == nil {
		return
	}
	environment := digestOfFiles(dir)
	c.set.lock.Lock()
	defer c.set.lock.Unlock()
	c.sandboxDir, c.developedDirs, c.stamp = dir, developedDirs, stampInBackground(environment, developedDirs)
	if c.index.Environment != environment {
		c.index.Environment, c.index.Foreign = environment, names{}
	}
}

func (c *Cache) isWritable() bool {
	return c.owner != nil && !c.isDiscarded
}

func (c *Cache) isOwn(name string) bool {
	return c.index.Packages[name].Own
}

func (c *Cache) isForeign(name string) bool {
	return c.index.Foreign[name]
}

func (c *Cache) usesLayer(own bool) bool {
	return !own || !c.Coverage
}

func (c *Cache) usableImages() []*image {
	return slices.DeleteFunc(slices.Clone(c.index.Images), func(i *image) bool { return !c.usesLayer(i.Own) })
}

func (c *Cache) notePackage(name string, loaded packageBuild) {
	earlier, isKnown := c.index.Packages[name]
	if c.loadedInRun[name] && earlier.ID == loaded.ID {
		return
	}
	c.wasEdited = c.wasEdited || name == c.PackageName && isKnown && earlier.ID != loaded.ID
	loaded.Checksum = checksumAtEnd(loaded.File)
	c.index.Packages[name], c.loadedInRun[name] = loaded, true
}

func (c *Cache) countCompiled(hash uint64, seconds float64) {
	if c.compiled[hash] {
		c.repeatedSeconds += seconds
	}
	c.compiled[hash] = true
}

func (c *Cache) addPending(s *signature, needs, loaded names) {
	own := needs.hasAny(c.isOwn)
	if c.isWritable() && c.usesLayer(own) && len(c.pending) < maxPendingSignatures {
		c.pending[s.Text] = s
		c.index.addPending(s, needs, loaded, own)
	}
}

func (c *Cache) removePending(signatures []*signature) {
	for _, s := range signatures {
		delete(c.pending, s.Text)
	}
	c.index.removePending(func(s *signature) bool { return c.pending[s.Text] != s })
}

// dropImage forgets an image that a worker could not use. What it held becomes pending again as the tests compile it.
func (c *Cache) dropImage(name string, isBroken bool) {
	for _, removed := range c.index.removeImages(func(i *image) bool { return i.Name == name }) {
		c.outdated, c.index.Recorded = c.outdated+len(removed.Signatures), ""
		if isBroken && removed.Name == name {
			c.index.countFailure(removed.Own)
		}
	}
}

// forgetRecording is for when signatures that this run recorded have been lost.
func (c *Cache) forgetRecording() {
	c.index.Recorded, c.lostSignatures = "", true
}

// matchesDepot reports whether Julia still has the builds of the packages that the cache depends on.
func (c *Cache) matchesDepot() bool {
	required := names{"JLCIWorker": true}
	for _, i := range c.usableImages() {
		required = required.union(i.Requires)
	}
	for _, g := range c.index.Pending {
		required = required.union(g.Needs)
	}
	for name, known := range c.index.Packages {
		if required[name] && !bytes.Equal(checksumAtEnd(known.File), known.Checksum) {
			return false
		}
	}
	return true
}

func (c *Cache) save() {
	if c.owner == nil {
		return
	}
	if err := c.index.write(filepath.Join(c.dir, indexName)); err != nil {
		c.set.debug("the compile cache could not be saved: %v", err)
	}
}

// close gives the cache up. A worker that starts later can still read it.
func (c *Cache) close() {
	c.recorders = nil
	if c.owner != nil {
		c.save()
		c.removeLeftovers()
		c.unlock()
	}
}

func (c *Cache) unlock() {
	if c.owner != nil {
		_ = c.owner.Close()
		c.owner = nil
	}
}
