package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/proc"
)

// Exit codes of resolve.jl, which leaves the message in a file.
const (
	exitConflict = 10
	exitPkgError = 11
)

// resolveSpec describes one call of Pkg's resolver.
type resolveSpec struct {
	target
	// members are the other projects of its workspace.
	members []environment
	// seed has the versions to keep.
	seed manifest
	// mustKeepSeed makes a conflict with them final.
	mustKeepSeed bool
	forceLatest  bool
}

func (s resolveSpec) projects() []environment {
	return append([]environment{s.environment}, s.members...)
}

func (s resolveSpec) roots() []string {
	var uuids []string
	for _, env := range s.projects() {
		uuids = append(uuids, uuidsOf(env.Deps)...)
	}
	return uuids
}

// resolution is a manifest whose packages are all installed.
type resolution struct {
	entries manifest
	text    string
}

// versionConflict is a failure that other versions might avoid, unlike a failed download or build.
type versionConflict struct {
	*UnresolvedError
}

func (c *versionConflict) Unwrap() error {
	return c.UnresolvedError
}

func (b *builder) resolve(ctx context.Context, l *layout, spec resolveSpec) (*resolution, error) {
	if err := b.checkDependencies(spec); err != nil {
		return nil, err
	}
	dir := b.scratchProject()
	if err := writeFolder(dir, b.scratchFiles(l, spec)); err != nil {
		return nil, err
	}
	plan := b.registryPlan(l, spec)
	if plan != "none" {
		// Pkg does not guard a registry against a second Pkg.
		lock, err := waitForLock(ctx, filepath.Join(b.CacheDir, "sandboxes", "registries.lock"), b.Output)
		if err != nil {
			return nil, err
		}
		defer lock.Close()
		plan = b.registryPlan(l, spec)
	}
	if err := b.runPkg(ctx, plan, spec.forceLatest); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "Manifest.toml")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	if names := b.takeUnbuilt(file.entries); len(names) > 0 {
		if err := b.runPkg(ctx, "keep", false, names...); err != nil {
			return nil, err
		}
	}
	return &resolution{file.entries, string(text)}, b.checkResolved(spec, file.entries)
}

// runPkg resolves the scratch project or, if any are named, builds those of its packages.
func (b *builder) runPkg(ctx context.Context, plan string, forceLatest bool, build ...string) error {
	args := []string{"-O0", "--", b.file("resolve.jl"), b.work, plan, b.registryRefresh(), fmt.Sprint(forceLatest)}
	return b.pkgError(proc.Run(ctx, b.command(b.scratchProject(), append(args, build...)...)))
}

func (b *builder) scratchFiles(l *layout, spec resolveSpec) map[string]string {
	var registries table
	// Pkg downloads any of them that the depot lacks.
	if l.manifest != nil && b.needsRegistry(spec) {
		registries = l.manifest.registries
	}
	files := map[string]string{}
	for i, env := range spec.members {
		spec.Workspace.Projects = append(spec.Workspace.Projects, strconv.Itoa(i))
		files[strconv.Itoa(i)+"/Project.toml"] = formatTOML(env)
	}
	// Preferences are among them, since they can decide which artifacts are installed.
	maps.Copy(files, spec.files(spec.seed.format(b.Julia, registries)))
	// Only Pkg.instantiate fetches a repository at the recorded tree.
	repositories := spec.seed.filter(func(entry manifestEntry) bool { return entry.RepoURL != "" })
	if len(repositories) > 0 {
		env := environment{Deps: map[string]string{}}
		for _, entry := range repositories {
			env.Deps[entry.name] = entry.UUID
		}
		files["fetch/Project.toml"] = formatTOML(env)
		files["fetch/Manifest.toml"] = spec.seed.reachable(uuidsOf(env.Deps)).format(b.Julia, registries)
	}
	return files
}

// pkgError turns the exit code and the failure file of resolve.jl into an error.
func (b *builder) pkgError(err error) error {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return err
	}
	message, _ := os.ReadFile(b.file("failure"))
	_ = os.Remove(b.file("failure"))
	reason := causeFirst(string(message))
	if whole := strings.TrimSpace(string(message)); whole != reason {
		fmt.Fprintln(b.Output, whole)
	}
	switch exit.ExitCode() {
	case exitConflict:
		return &versionConflict{&UnresolvedError{Reason: reason}}
	case exitPkgError:
		return &UnresolvedError{Reason: reason}
	}
	return fmt.Errorf("cannot prepare the test environment: %s", cmp.Or(reason, "Julia "+b.describeExit(exit)))
}
