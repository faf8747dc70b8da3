package compilecache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/julia/install"
)

// Recorder follows one worker: what it compiles, and which packages and images it has loaded by then.
// A nil Recorder is that of a worker without a cache.
type Recorder struct {
	cache *Cache
	dir   string
	// traces says that the worker writes a trace.
	traces bool

	traceRead, notesRead int64
	// notes have been read, and apply from a later point of the trace.
	notes []note
	// initial are the modules that every worker starts with, and packages those that it has loaded since.
	initial, packages names
	// loadedWithPackage are the packages that had been loaded along with the one under test.
	loadedWithPackage names
	// offered are the names of the images that the worker was given, and images those of them that it has loaded.
	offered names
	images  []*image
}

// NewRecorder is for a worker that is about to start. It must be closed once that has ended.
func (c *Cache) NewRecorder() *Recorder {
	if c == nil {
		return nil
	}
	dir, err := os.MkdirTemp(c.dir, "worker-")
	if err != nil {
		c.set.debug("the compile cache is not used: %v", err)
		return nil
	}
	r := c.RecorderIn(dir)
	c.set.lock.Lock()
	defer c.set.lock.Unlock()
	// Julia throws, wherever it then is, if it cannot create the trace.
	r.traces = c.isWritable() && os.WriteFile(r.file("trace"), nil, 0o666) == nil
	return r
}

// RecorderIn is NewRecorder for a worker that has been started with the TraceFlags of dir. It takes that folder over.
func (c *Cache) RecorderIn(dir string) *Recorder {
	if c == nil {
		return nil
	}
	c.set.lock.Lock()
	defer c.set.lock.Unlock()
	r := &Recorder{cache: c, dir: dir, initial: names{}, packages: names{}, offered: names{}}
	c.recorders = append(c.recorders, r)
	return r
}

func (r *Recorder) file(name string) string {
	return filepath.Join(r.dir, name)
}

// Flags are for the worker's Julia.
func (r *Recorder) Flags() []string {
	if r == nil || !r.traces {
		return nil
	}
	return TraceFlags(r.cache.Julia, r.dir)
}

// TraceFlags have Julia write what it compiles into dir.
func TraceFlags(julia *install.Julia, dir string) []string {
	flags := []string{"--trace-compile=" + filepath.Join(dir, "trace")}
	if julia.AtLeast(1, 12) {
		flags = append(flags, "--trace-compile-timing")
	}
	return flags
}

// Images are the files that the worker is to load when it can, and notes the file that it is to write.
func (r *Recorder) Images() (files []string, notes string) {
	if r == nil {
		return nil, ""
	}
	r.cache.set.lock.Lock()
	defer r.cache.set.lock.Unlock()
	for _, i := range r.cache.usableImages() {
		r.offered[i.Name] = true
		files = append(files, r.cache.imageFile(i))
	}
	return files, r.file("notes")
}

// Close reads the rest of what the worker wrote.
func (r *Recorder) Close() {
	if r == nil {
		return
	}
	c := r.cache
	c.set.lock.Lock()
	defer c.set.lock.Unlock()
	if slices.Contains(c.recorders, r) {
		r.read()
		c.recorders = slices.DeleteFunc(c.recorders, func(other *Recorder) bool { return other == r })
	}
	_ = os.RemoveAll(r.dir)
}

// read takes in what the worker has written since the last call.
func (r *Recorder) read() {
	for more := true; more; {
		// The trace is read first, so that every note from before its end is there too.
		trace := readFrom(r.file("trace"), r.traceRead)
		notes, size := parseNotes(readFrom(r.file("notes"), r.notesRead))
		r.notes, r.notesRead = append(r.notes, notes...), r.notesRead+int64(size)
		more = len(trace) == maxReadBytes
		// A line that fills the whole buffer is passed over in pieces.
		if end := bytes.LastIndexByte(trace, '\n'); end >= 0 || !more {
			trace = trace[:end+1]
		}
		for line := range bytes.Lines(trace) {
			r.applyNotes()
			if s := parseTraceLine(line); s != nil {
				r.record(s)
			}
			r.traceRead += int64(len(line))
		}
		r.applyNotes()
	}
}

func (r *Recorder) applyNotes() {
	for ; len(r.notes) > 0 && r.notes[0].position <= r.traceRead; r.notes = r.notes[1:] {
		switch n, c := r.notes[0], r.cache; n.kind {
		case "initial":
			r.initial[n.name] = true
			c.notePackage(n.name, n.build)
		case "package", "own":
			c.notePackage(n.name, n.build)
			// Groups share these sets, so they are never changed in place.
			r.packages = r.packages.union(names{n.name: true})
			if n.name == c.PackageName {
				r.loadedWithPackage = r.packages
			}
		case "loaded":
			if loaded := c.index.imageNamed(n.name); loaded != nil {
				r.images, c.reused[loaded], loaded.LastUsed = append(r.images, loaded), true, time.Now()
			}
		case "stale", "broken":
			c.dropImage(n.name, n.kind == "broken")
		}
	}
}

// record makes a signature pending, unless no image could have saved compiling it.
func (r *Recorder) record(s *signature) {
	c, hash := r.cache, hashOf(s.Text)
	c.countCompiled(hash, s.Seconds)
	// Main is where the tests' own types and functions are, and no image can have those.
	named := s.modules().filter(func(name string) bool { return !r.initial[name] || name == "Main" })
	if len(r.initial) == 0 || !named.within(r.packages) || named.hasAny(c.isForeign) {
		return
	}
	if known := c.pending[s.Text]; known != nil {
		known.RunsUnseen = 0
		return
	}
	// An image may have been built since the worker started.
	if slices.ContainsFunc(c.index.Images, func(i *image) bool { return !r.offered[i.Name] && c.usesLayer(i.Own) && i.contains(hash) }) {
		return
	}
	for _, needs := range r.choicesOfNeeds(named) {
		// The code in an image is lost when a package that it did not require adds methods that it could call.
		wasTried := func(i *image) bool { return i.contains(hash) && needs.within(i.Requires) }
		if !slices.ContainsFunc(r.images, wasTried) {
			c.addPending(s, needs, r.packages)
			return
		}
	}
}

// choicesOfNeeds lists what a signature's image could require, from the fewest packages to all that are loaded.
// With fewer, the image can be loaded sooner and lasts longer.
func (r *Recorder) choicesOfNeeds(named names) []names {
	c := r.cache
	isOwn := named.hasAny(c.isOwn)
	inLayer := func(name string) bool { return !c.isForeign(name) && (isOwn || !c.isOwn(name)) }
	return []names{
		named.union(r.loadedWithPackage.filter(inLayer)),
		r.packages.filter(inLayer),
		r.packages.filter(func(name string) bool { return !c.isForeign(name) }),
	}
}
