// Package coverage turns the counters of Julia's processes into hits per line of a package's source.
package coverage

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
)

// Session measures one package on one Julia.
type Session struct {
	julia      *install.Julia
	packageDir string
	// scratch receives each process's counters.
	scratch string
	workers atomic.Int64
}

// Begin must be called before any worker starts, and be followed by Finish.
func Begin(julia *install.Julia, packageDir, cacheDir string) (*Session, error) {
	if err := os.MkdirAll(filepath.Join(cacheDir, "coverage"), 0o777); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(filepath.Join(cacheDir, "coverage"), "run-")
	return &Session{julia: julia, packageDir: packageDir, scratch: scratch}, err
}

// WorkerFlags are the flags for one new process. It is safe for concurrent use.
func (s *Session) WorkerFlags() []string {
	return []string{"--code-coverage=@" + s.packageDir, "--code-coverage=" + filepath.Join(s.scratch, fmt.Sprintf("%d-%%p.info", s.workers.Add(1)))}
}

// Finish gives the coverage and warnings about it, once every worker has ended, and cleans up.
func (s *Session) Finish(context.Context) ([]result.FileCoverage, []result.Diagnostic) {
	_ = os.RemoveAll(s.scratch)
	return nil, []result.Diagnostic{{Message: "Coverage is not read yet."}}
}
