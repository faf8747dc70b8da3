package sandbox

import (
	"context"
	"io"
)

// Prepare returns the package's test environment, which the caller closes once its workers have ended.
// Julia is started only for what the cache lacks.
func Prepare(ctx context.Context, request Request) (*Sandbox, error) {
	if request.Output == nil {
		request.Output = io.Discard
	}
	if request.Oldest {
		request.ForceLatestCompatible, request.NoReresolve = false, false
	}
	entry, err := openEntry(request)
	if err != nil {
		return nil, err
	}
	sandbox, err := entry.reserveSandbox()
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

// fill puts the environment in the sandbox, after any resolving, building and precompiling that is still needed.
func fill(ctx context.Context, request Request, entry cacheEntry, sandbox *Sandbox) error {
	if saved := entry.loadSnapshot(request); saved != nil && saved.isPrecompiled(request) && saved.isBuilt(request) {
		sandbox.useBuilds(request, saved.Scripts)
		sandbox.Warnings = append(sandbox.Warnings, removeStaleCompiled(request.Julia, saved.DevelopedDirs)...)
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

	// Another run may have done the work while this one waited for the lock.
	saved := entry.loadSnapshot(request)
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
		// A script may load a developed package.
		removeStaleCompiled(request.Julia, saved.DevelopedDirs)
		if saved, err = builder.build(ctx, saved, sandbox); err != nil {
			return err
		}
		if err := entry.save(saved); err != nil {
			return err
		}
	}
	sandbox.Warnings = append(sandbox.Warnings, removeStaleCompiled(request.Julia, saved.DevelopedDirs)...)
	if !saved.isPrecompiled(request) {
		if err := builder.precompile(ctx, sandbox.Dir, saved); err != nil {
			return err
		}
		if err := entry.save(saved); err != nil {
			return err
		}
	}
	return saved.copyTo(sandbox)
}
