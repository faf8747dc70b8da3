package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
)

var (
	//go:embed julia/resolve.jl
	resolveScript string
	//go:embed julia/precompile.jl
	precompileScript string
)

// standInRegistry lists nothing. Pkg downloads General unless it finds some registry.
const standInRegistry = `name = "None"
uuid = "b5a4c7de-3f0a-4f6b-8a51-0c9d2e7f1a63"
repo = ""

[packages]
`

// builder does what the cache could not, in a folder that it has to itself.
type builder struct {
	Request
	work     string
	inputs   inputs
	warnings []string
}

func newBuilder(request Request, work string) (*builder, error) {
	return &builder{Request: request, work: work, inputs: inputs{}}, writeFolder(work, map[string]string{
		"resolve.jl":                          resolveScript,
		"precompile.jl":                       precompileScript,
		"depot/registries/None/Registry.toml": standInRegistry,
	})
}

func (b *builder) close() {
	_ = os.RemoveAll(b.work)
	_ = os.RemoveAll(b.scratchProject())
}

// scratchProject lies beside the sandboxes, so that a relative path that Pkg writes there holds in them too.
func (b *builder) scratchProject() string {
	return b.work + "-project"
}

func (b *builder) file(name string) string {
	return filepath.Join(b.work, name)
}

// build resolves and installs the test environment, and runs the package's build script.
func (b *builder) build(ctx context.Context) (*snapshot, error) {
	checkout := checkoutStamp(b.PackageDir)
	l, err := b.findLayout()
	if err != nil {
		return nil, err
	}
	tests, err := b.target(l, "test", "test")
	if err != nil {
		return nil, err
	}
	resolved, err := b.resolveTests(ctx, l, tests)
	if err != nil {
		return nil, withSourcesHint(err, l.pkg, tests.project)
	}
	saved := &snapshot{Files: tests.files(resolved.text), Inputs: b.inputs, Precompiled: map[string][]string{}}
	if saved.Needed, err = b.runBuildScript(ctx, l, resolved.entries); err != nil {
		return nil, err
	}
	saved.Warnings = b.warnings
	for _, entry := range resolved.entries {
		saved.Packages = append(saved.Packages, entry.name)
		saved.Needed = append(saved.Needed, installed(b.Julia, entry)...)
		if entry.Path != "" {
			b.inputs.find(entry.Path, projectNames...)
			b.inputs.find(entry.Path, artifactNames...)
		}
	}
	if len(resolved.entries.where(func(entry manifestEntry) bool { return entry.Path == "" })) > 0 {
		saved.Registries = registriesDigest(b.Julia)
		if l.manifest == nil && !isOffline(b.Julia) {
			saved.Checkout = checkout
		}
	}
	return saved, nil
}

func withSourcesHint(err error, projects ...*project) error {
	var failure *UnresolvedError
	for _, p := range projects {
		if p != nil && p.ignoredSources && errors.As(err, &failure) {
			return unresolved("%s\nJulia reads the [sources] of %s only from 1.11 on.", failure.Reason, p.File)
		}
	}
	return err
}

// command runs Julia with nothing but the project in dir and the standard library to load from.
func (b *builder) command(dir string, args ...string) *exec.Cmd {
	cmd := b.Julia.Command(append([]string{"--color=no", "--project=" + dir}, args...)...)
	cmd.Env = append(install.Unsetenv(cmd.Env, "JULIA_PROJECT"),
		"JULIA_LOAD_PATH=@"+string(os.PathListSeparator)+"@stdlib", "JULIA_PKG_PRECOMPILE_AUTO=0")
	cmd.Stdout, cmd.Stderr = b.Output, b.Output
	return cmd
}

// precompile does not fail with a package: the worker that loads it meets the same error, and can report it in place.
func (b *builder) precompile(ctx context.Context, dir string) error {
	args := append(withCoverageFile(b.JuliaFlags, b.file("unused.info")), "--", b.file("precompile.jl"), b.file("depot"))
	err := proc.Run(ctx, b.command(dir, args...))
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return nil
	}
	return err
}

// withCoverageFile replaces the file for a worker's coverage, which is new each time and for that worker only.
func withCoverageFile(workerFlags []string, file string) []string {
	var flags []string
	for _, flag := range workerFlags {
		if strings.HasPrefix(flag, "--code-coverage=") && strings.HasSuffix(flag, ".info") {
			flag = "--code-coverage=" + file
		}
		flags = append(flags, flag)
	}
	return flags
}

func uuidsOf(deps map[string]string) []string {
	return slices.Collect(maps.Values(deps))
}
