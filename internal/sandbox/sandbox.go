// Package sandbox builds, outside the checkout, the environment that Pkg.test would give a package.
package sandbox

import (
	"io"

	"github.com/jlci/jlci/internal/julia/install"
)

// Request names an environment.
type Request struct {
	Julia *install.Julia
	// PackageDir is the absolute folder of the package under test.
	PackageDir string
	// JuliaFlags are the workers' own, so that what is precompiled here serves them.
	JuliaFlags            []string
	ForceLatestCompatible bool
	CacheDir              string
	// Output receives what Pkg and build steps print. Nothing is written when the cache serves.
	Output io.Writer
}

// Sandbox is a resolved and precompiled test environment.
type Sandbox struct {
	// Dir holds its Project.toml and manifest.
	Dir      string
	Warnings []string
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
