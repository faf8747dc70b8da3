package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

var (
	//go:embed julia/resolve.jl
	resolveScript string
	//go:embed julia/releases.jl
	releasesScript string
	//go:embed julia/trial.jl
	trialScript string
	//go:embed julia/oldest.jl
	oldestScript string
	//go:embed julia/fetch.jl
	fetchScript string
	//go:embed julia/precompile.jl
	precompileScript string
	//go:embed julia/build.jl
	buildRunnerScript string
)

// emptyRegistry lists no packages. Pkg downloads General unless it finds some registry.
const emptyRegistry = `name = "None"
uuid = "b5a4c7de-3f0a-4f6b-8a51-0c9d2e7f1a63"
repo = ""

[packages]
`

// builder resolves, builds and precompiles after a cache miss. No other run uses its work folder meanwhile.
type builder struct {
	Request
	work     string
	inputs   inputs
	warnings []string
	notes    []string
	// upstream is the project in UpstreamDir, or nil.
	upstream *project
	// unbuilt has the names of installed packages whose build may not have finished.
	unbuilt map[string]bool
	// lastOutput is the end of what the latest command printed.
	lastOutput tail
}

func newBuilder(request Request, work string) (*builder, error) {
	return &builder{Request: request, work: work, inputs: inputs{}}, writeFolder(work, map[string]string{
		"resolve.jl":                          resolveScript,
		"releases.jl":                         releasesScript,
		"trial.jl":                            trialScript,
		"oldest.jl":                           oldestScript,
		"fetch.jl":                            fetchScript,
		"build.jl":                            buildRunnerScript,
		"precompile.jl":                       precompileScript,
		"depot/registries/None/Registry.toml": emptyRegistry,
	})
}

func (b *builder) close() {
	_ = os.RemoveAll(b.work)
	_ = os.RemoveAll(b.scratchProject())
}

// scratchProject lies beside the sandboxes, so that a relative path that Pkg writes there is valid in them too.
func (b *builder) scratchProject() string {
	return b.work + "-project"
}

func (b *builder) file(name string) string {
	return filepath.Join(b.work, name)
}

// resolveAll resolves and installs the test environment, and those of the build scripts.
func (b *builder) resolveAll(ctx context.Context) (*snapshot, error) {
	b.inputs, b.warnings, b.notes = inputs{}, nil, nil
	checkout := checkoutStamp(b.PackageDir)
	if err := b.readUpstream(); err != nil {
		return nil, err
	}
	l, err := b.findLayout()
	if err != nil {
		return nil, err
	}
	tests, err := b.target(l, "test", "test")
	if err != nil {
		return nil, err
	}
	if err := b.beginInstalls(); err != nil {
		return nil, err
	}
	resolve := b.resolveTests
	if l.upstream != nil {
		resolve = b.resolveDownstream
	}
	resolved, err := resolve(ctx, l, tests)
	if err != nil {
		return nil, withSourcesHint(err, l.pkg, tests.project)
	}
	saved := &snapshot{Files: tests.files(resolved.text), Inputs: b.inputs, Precompiled: map[string][]string{}}
	if err := b.planBuilds(ctx, l, resolved.entries, saved); err != nil {
		return nil, err
	}
	saved.Warnings, saved.Notes = b.warnings, b.notes
	for _, entry := range resolved.entries.sorted() {
		saved.Packages = append(saved.Packages, entry.name)
		saved.Needed = append(saved.Needed, installedPaths(b.Julia, entry)...)
		if entry.Path != "" {
			saved.DevelopedDirs = append(saved.DevelopedDirs, l.developedDir(entry))
			b.inputs.find(entry.Path, projectfile.FileNames...)
			b.inputs.find(entry.Path, artifactNames...)
		}
	}
	if len(resolved.entries.filter(func(entry manifestEntry) bool { return entry.Path == "" })) > 0 {
		saved.Registries = registriesDigest(b.Julia)
		if (l.manifest == nil || b.Oldest) && !isOffline(b.Julia) {
			saved.Checkout = checkout
		}
	}
	return saved, b.endInstalls()
}

// withSourcesHint explains a failure that names a package whose source this Julia ignores.
func withSourcesHint(err error, pkg, tests *project) error {
	var failure *UnresolvedError
	if !errors.As(err, &failure) {
		return err
	}
	named := func(name string) bool { return name != pkg.Name && strings.Contains(failure.Reason, name) }
	for _, p := range []*project{pkg, tests} {
		if p != nil && slices.ContainsFunc(p.ignoredSources, named) {
			return unresolved("%s\nJulia reads the [sources] of %s only from 1.11 on.", failure.Reason, p.File)
		}
	}
	return err
}

func uuidsOf(deps map[string]string) []string {
	return slices.Collect(maps.Values(deps))
}
