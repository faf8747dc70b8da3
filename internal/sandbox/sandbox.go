// Package sandbox builds, outside the checkout, the environment that Pkg.test would give a package.
package sandbox

import (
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
	// ProjectDir, if not "", is a project whose manifest is used in place of any other, if that develops the package.
	ProjectDir string
	// JuliaFlags are the flags that all workers share, so that they can use what is precompiled here.
	JuliaFlags            []string
	ForceLatestCompatible bool
	// NoReresolve is Pkg.test's allow_reresolve=false.
	NoReresolve bool
	// Oldest asks for the lowest versions that [compat] admits and that fit together.
	// It wins over ForceLatestCompatible and NoReresolve.
	Oldest bool
	// UpstreamDir is the absolute folder of a checkout that the package's tests are to run against, or "".
	UpstreamDir string
	// ForItems says that the workers run test items, which jlci does without TestItemRunner or ReTestItems.
	ForItems bool
	CacheDir string
	// Output receives what Pkg and build steps print. Nothing is written on a cache hit.
	Output io.Writer
}

// Sandbox is a resolved and precompiled test environment. No other caller gets its folder until Close,
// so what an item writes there affects no other sandbox.
type Sandbox struct {
	// Dir contains its Project.toml and manifest.
	Dir string
	// DevelopedDirs are the absolute folders of the packages that it takes by path, the package under test included.
	DevelopedDirs []string
	Warnings      []string
	// Notes say how the versions were chosen, in one line each.
	Notes []string

	// What it was made from, for UpToDate.
	request  Request
	entry    cacheEntry
	snapshot *snapshot
	// buildRecords is the digest of the records of the builds that it uses.
	buildRecords string

	// dirLock reserves Dir.
	dirLock *flock.Flock
	// buildLocks are shared locks, which tell another build that this sandbox uses the files it would replace.
	buildLocks []*flock.Flock
}

// Restore undoes what tests have done in Dir, such as adding packages or setting preferences.
func (s *Sandbox) Restore() error {
	return writeFolder(s.Dir, s.snapshot.Files)
}

// Close releases Dir for another run. So does the end of the process.
func (s *Sandbox) Close() error {
	for _, lock := range s.buildLocks {
		_ = lock.Close()
	}
	return s.dirLock.Close()
}

// UnresolvedError says that the package's environment cannot be made because of the package itself,
// so its items are errored. Any other error means that jlci could not do its job.
type UnresolvedError struct {
	// Reason is Pkg's message, without a stack trace.
	Reason string
}

func (e *UnresolvedError) Error() string {
	return e.Reason
}

// IncompatibleError says that a downstream package's bounds rule out the checkout or this Julia, so its tests are skipped.
type IncompatibleError struct {
	// Reason is one short sentence, and then any message of Pkg's.
	Reason string
}

func (e *IncompatibleError) Error() string {
	return e.Reason
}

func incompatible(format string, args ...any) error {
	return &IncompatibleError{Reason: fmt.Sprintf(format, args...)}
}

func unresolved(format string, args ...any) error {
	return &UnresolvedError{Reason: fmt.Sprintf(format, args...)}
}
