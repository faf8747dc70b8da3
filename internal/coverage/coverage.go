// Package coverage turns the counters of Julia's processes into hits per line of a package's source.
package coverage

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
)

//go:embed julia/*.jl
var scripts embed.FS

// abandonedAfter is the age at which a scratch folder is taken to be left by a jlci that was killed.
const abandonedAfter = 7 * 24 * time.Hour

// Measurement measures one package on one Julia.
type Measurement struct {
	julia      *install.Julia
	packageDir string
	// scratch contains the scripts, and receives each process's counters and notes.
	scratch string
	workers atomic.Int64

	sources []*source
	// The sources are parsed while the tests run. parsed is closed once parseErr and their functions are set.
	parsed      chan struct{}
	parseErr    error
	stopParsing context.CancelFunc
}

// Begin must be called before any worker starts, and be followed by Finish.
func (o Options) Begin(julia *install.Julia, packageDir, cacheDir string) (*Measurement, error) {
	m := &Measurement{julia: julia, packageDir: packageDir, sources: findSources(packageDir, o.folders()), parsed: make(chan struct{})}
	if err := m.makeScratch(filepath.Join(cacheDir, "coverage"), o.Folders); err != nil {
		return nil, install.CacheError(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	m.stopParsing = cancel
	go func() {
		defer close(m.parsed)
		m.parseErr = m.findFunctions(ctx)
	}()
	return m, nil
}

func (m *Measurement) makeScratch(parent string, chosen []string) (err error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	others, _ := os.ReadDir(parent)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, other.Name()))
		}
	}
	if m.scratch, err = os.MkdirTemp(parent, "run-"); err != nil {
		return err
	}
	julia, err := fs.Sub(scripts, "julia")
	if err != nil {
		return err
	}
	// Code in the package's own folders may have inlined that of a chosen one, so workers watch those too.
	var watched []string
	for _, folder := range slices.Concat(packageFolders, chosen) {
		watched = append(watched, filepath.Join(m.packageDir, folder))
	}
	return errors.Join(os.CopyFS(m.scratch, julia), os.WriteFile(filepath.Join(m.scratch, "folders"), []byte(strings.Join(watched, "\x00")), 0o666))
}

// SandboxFlags have Julia write precompile caches that a process with WorkerFlags accepts.
// Julia 1.9 and 1.10 turn package images off under coverage, and then need caches of their own.
// The coverage flag itself would leave .cov files beside whatever runs while precompiling.
func SandboxFlags(julia *install.Julia) []string {
	if julia.AtLeast(1, 9) && !julia.AtLeast(1, 11) {
		return []string{"--pkgimages=no"}
	}
	return nil
}

// WorkerFlags are the flags for one new process. It is safe for concurrent use.
func (m *Measurement) WorkerFlags() []string {
	scope := "user"
	if m.julia.AtLeast(1, 8) {
		scope = "@" + m.packageDir
	}
	flags := []string{"--load=" + filepath.Join(m.scratch, "load.jl"), "--code-coverage=" + scope}
	// Julia replaces %p with its process id. It passes a name with %p on to the Julias that a test starts.
	tracefile := filepath.Join(strings.ReplaceAll(m.scratch, "%", "%%"), fmt.Sprintf("%d-%%p.info", m.workers.Add(1)))
	if m.julia.AtLeast(1, 1) {
		flags = append(flags, "--code-coverage="+tracefile)
	}
	return flags
}

// Finish gives the coverage and warnings about it, once every worker has ended, and cleans up.
// When ctx is done it does not wait for the sources to be parsed.
func (m *Measurement) Finish(ctx context.Context) ([]result.FileCoverage, []result.Diagnostic) {
	defer os.RemoveAll(m.scratch)
	if m.workers.Load() > 0 {
		select {
		case <-m.parsed:
		case <-ctx.Done():
		}
	}
	m.stopParsing()
	<-m.parsed
	if m.workers.Load() == 0 {
		return nil, nil
	}
	counts := m.collect()
	warnings := counts.warnings
	if !counts.measured {
		return nil, append(warnings, m.warning("there is no coverage data: no worker loaded the package and wrote its counters"))
	}
	if m.parseErr != nil {
		warnings = append(warnings, m.warning("coverage leaves out functions that never ran, since the source was not parsed: %v", m.parseErr))
	}
	var files []result.FileCoverage
	for _, source := range m.sources {
		if source.unparsed {
			warnings = append(warnings, source.warning(0, fmt.Sprintf(
				"Julia %s cannot parse this file, so its coverage leaves out functions that never ran", m.julia.Version)))
		}
		// From 1.4 a statement keeps its counter however the compiler rewrites it.
		hits, problems := source.coverage(m.julia.AtLeast(1, 4))
		warnings = append(warnings, problems...)
		if hits != nil {
			files = append(files, result.FileCoverage{URI: result.FileURI(source.path), Coverage: hits})
		}
	}
	return files, warnings
}

func (m *Measurement) warning(format string, args ...any) result.Diagnostic {
	message := fmt.Sprintf("%s on Julia %s: ", filepath.Base(m.packageDir), m.julia.Version) + fmt.Sprintf(format, args...)
	return result.Diagnostic{Message: strings.ToValidUTF8(message, "\uFFFD")}
}
