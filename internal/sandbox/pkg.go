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
	exitConflict     = 10
	exitPkgError     = 11
	exitUnregistered = 12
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
	// unregistered says that Pkg knows no version at all of some package.
	unregistered bool
}

func (c *versionConflict) Unwrap() error {
	return c.UnresolvedError
}

func (b *builder) resolve(ctx context.Context, l *layout, spec resolveSpec) (*resolution, error) {
	plan, unlock, err := b.setUpScratch(ctx, l, spec)
	if err != nil {
		return nil, err
	}
	defer unlock()
	task := "resolve"
	if spec.forceLatest {
		task = "latest"
	}
	if err := b.runPkg(ctx, plan, task); err != nil {
		return nil, err
	}
	path := filepath.Join(b.scratchProject(), "Manifest.toml")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	if names := b.takeUnbuilt(file.entries); len(names) > 0 {
		if err := b.runPkg(ctx, "keep", "build", names...); err != nil {
			return nil, err
		}
	}
	return &resolution{file.entries, string(text)}, b.checkResolved(spec, file.entries)
}

// setUpScratch writes the scratch project and returns its registryPlan. The caller unlocks the registries once Pkg has ended.
func (b *builder) setUpScratch(ctx context.Context, l *layout, spec resolveSpec) (plan string, unlock func(), err error) {
	if err := b.checkDependencies(spec); err != nil {
		return "", nil, err
	}
	if err := writeFolder(b.scratchProject(), b.scratchFiles(l, spec)); err != nil {
		return "", nil, err
	}
	if b.registryPlan(l, spec) == "none" {
		return "none", func() {}, nil
	}
	lock, err := lockRegistries(ctx, b.Request)
	if err != nil {
		return "", nil, err
	}
	// Another run may have installed a registry meanwhile.
	return b.registryPlan(l, spec), func() { _ = lock.Close() }, nil
}

// runPkg has resolve.jl do one of its tasks in the scratch project.
func (b *builder) runPkg(ctx context.Context, plan, task string, words ...string) error {
	args := []string{"-O0", "--", b.file("resolve.jl"), b.work, plan, b.registryRefresh(), task}
	return b.pkgError(proc.Run(ctx, b.command(b.scratchProject(), append(args, words...)...)))
}

// askPkg is runPkg for a task that gives an answer.
func (b *builder) askPkg(ctx context.Context, answer any, plan, task string, words ...string) error {
	if err := b.runPkg(ctx, plan, task, words...); err != nil {
		return err
	}
	return readTOML(b.file("answer.toml"), answer)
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
	if !b.Julia.AtLeast(1, 7) {
		// An older Pkg fails if it has installed a package that it then discards.
		spec.environment = spec.clone()
		for _, entry := range spec.seed {
			if entry.held {
				spec.Deps[entry.name] = entry.UUID
			}
		}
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
	case exitConflict, exitUnregistered:
		return &versionConflict{&UnresolvedError{Reason: reason}, exit.ExitCode() == exitUnregistered}
	case exitPkgError:
		return &UnresolvedError{Reason: reason}
	}
	return fmt.Errorf("cannot prepare the test environment: %s", cmp.Or(reason, "Julia "+b.describeExit(exit)))
}
