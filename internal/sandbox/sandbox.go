// Package sandbox builds, outside the checkout, the environment that Pkg.test would give a package.
package sandbox

import (
	"context"
	"fmt"
	"io"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/julia/install"
)

// Request names an environment.
type Request struct {
	Julia *install.Julia
	// PackageDir is the absolute folder of the package under test.
	PackageDir string
	// JuliaFlags are those that all workers share, so that what is precompiled here serves them.
	JuliaFlags            []string
	ForceLatestCompatible bool
	CacheDir              string
	// Output receives what Pkg and build steps print. Nothing is written when the cache serves.
	Output io.Writer
}

// Sandbox is a resolved and precompiled test environment. It is its holder's alone until Close,
// so what an item writes there reaches no other run.
type Sandbox struct {
	// Dir holds its Project.toml and manifest.
	Dir string
	// DevelopedDirs are the absolute folders of the packages that it takes by path, the package under test included.
	DevelopedDirs []string
	Warnings      []string

	// What it was made from, for UpToDate.
	request  Request
	entry    cacheEntry
	snapshot *snapshot
	// buildRecords is the digest of the records of the builds that it uses.
	buildRecords string

	lease *flock.Flock
	// builds are shared locks, which tell a build that the checkout's products are in use.
	builds []*flock.Flock
}

// Close lets another run have Dir. So does the end of the process.
func (s *Sandbox) Close() error {
	for _, lock := range s.builds {
		_ = lock.Close()
	}
	return s.lease.Close()
}

// UnresolvedError says that the package's environment cannot be made: the fault is the package's,
// so its items are errored. Any other error means that jlci could not do its job.
type UnresolvedError struct {
	// Reason is Pkg's message, without a stack trace.
	Reason string
}

func (e *UnresolvedError) Error() string {
	return e.Reason
}

func unresolved(format string, args ...any) error {
	return &UnresolvedError{Reason: fmt.Sprintf(format, args...)}
}

// Prepare returns the package's test environment, which the caller closes once its workers have ended.
// Julia is started only for what the cache lacks.
func Prepare(ctx context.Context, request Request) (*Sandbox, error) {
	if request.Output == nil {
		request.Output = io.Discard
	}
	entry, err := openEntry(request)
	if err != nil {
		return nil, err
	}
	sandbox, err := entry.lend()
	if err != nil {
		return nil, err
	}
	if err := fill(ctx, request, entry, sandbox); err != nil {
		sandbox.Close()
		return nil, err
	}
	sandbox.request, sandbox.entry = request, entry
	sandbox.buildRecords = sandbox.snapshot.buildRecordsDigest(request.CacheDir)
	return sandbox, nil
}

func fill(ctx context.Context, request Request, entry cacheEntry, sandbox *Sandbox) error {
	if saved := entry.current(request); saved != nil && saved.isPrecompiled(request) && saved.isBuilt(request) {
		sandbox.useBuilds(request, saved.Scripts)
		return saved.copyTo(sandbox)
	}
	entry.pruneOthers()
	lock, err := waitForLock(ctx, entry.file("lock"), request.Output)
	if err != nil {
		return err
	}
	defer lock.Close()
	builder, err := newBuilder(request, entry.file("work"))
	if err != nil {
		return err
	}
	defer builder.close()

	// The run that held the lock may have done the work.
	saved := entry.current(request)
	if saved == nil {
		if saved, err = builder.resolveAll(ctx); err != nil {
			return err
		}
		if err := entry.save(saved); err != nil {
			return err
		}
	}
	if saved.isBuilt(request) {
		sandbox.useBuilds(request, saved.Scripts)
	} else {
		if saved, err = builder.build(ctx, saved, sandbox); err != nil {
			return err
		}
		if err := entry.save(saved); err != nil {
			return err
		}
	}
	if err := saved.copyTo(sandbox); err != nil || saved.isPrecompiled(request) {
		return err
	}
	if err := builder.precompile(ctx, sandbox.Dir, saved.Packages); err != nil {
		return err
	}
	saved.markPrecompiled(request)
	return entry.save(saved)
}
