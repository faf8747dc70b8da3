package pool

import (
	"context"
	"io"
	"slices"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/coverage"
	"github.com/jlci/jlci/internal/worker"
)

// precompileFlags decide which precompile caches the workers accept.
func (e *juliaEnvironment) precompileFlags() []string {
	if !e.Coverage {
		return e.flags
	}
	return slices.Concat(e.flags, coverage.SandboxFlags(e.julia))
}

func (e *juliaEnvironment) openCompileCache(ctx context.Context) *compilecache.Cache {
	if e.CompileCaches == nil {
		return nil
	}
	// Starting the worker reports an error of this.
	workerDir, err := worker.InstallSource(ctx, e.CacheDir, e.forScript)
	if err != nil {
		return nil
	}
	return e.CompileCaches.Open(compilecache.Config{
		Julia: e.julia, Flags: e.precompileFlags(), PackageName: e.pkg.Name, PackageDir: e.pkg.Dir,
		WorkerDir: workerDir, ExtraLoadPath: worker.ExtraLoadPath(e.julia), Coverage: e.Coverage,
	})
}

// OpenCompileCache adds an environment's cache to the settings' set, ready for building, without starting a worker.
// The environment cannot be used after that.
func OpenCompileCache(ctx context.Context, environment Environment) error {
	e := environment.(*juliaEnvironment)
	cache := e.openCompileCache(ctx)
	if cache == nil {
		return nil
	}
	if err := e.prepareSandbox(ctx, io.Discard, &Startup{}); err != nil {
		return err
	}
	cache.UseSandbox(e.sandbox.Dir, e.sandbox.DevelopedDirs)
	return e.sandbox.Close()
}
