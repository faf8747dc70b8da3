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
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/proc"
)

// Exit codes of resolve.jl, which leaves the message in a file.
const (
	exitConflict = 10
	exitRefused  = 11
)

// resolveJob is one call of Pkg's resolver.
type resolveJob struct {
	target
	// members are the other projects of its workspace.
	members []environment
	// seed has the versions to keep.
	seed        manifest
	forceLatest bool
}

func (j resolveJob) projects() []environment {
	return append([]environment{j.environment}, j.members...)
}

func (j resolveJob) roots() []string {
	var uuids []string
	for _, env := range j.projects() {
		uuids = append(uuids, uuidsOf(env.Deps)...)
	}
	return uuids
}

// resolution is a manifest whose packages are all installed.
type resolution struct {
	entries manifest
	text    string
}

// versionConflict is a failure that other versions might avoid, which a failed download or build is not.
type versionConflict struct {
	*UnresolvedError
}

func (c *versionConflict) Unwrap() error {
	return c.UnresolvedError
}

func (b *builder) resolve(ctx context.Context, l *layout, job resolveJob) (*resolution, error) {
	if err := b.checkDependencies(job); err != nil {
		return nil, err
	}
	dir := b.scratchProject()
	if err := writeFolder(dir, b.jobFiles(l, job)); err != nil {
		return nil, err
	}
	plan := b.registryPlan(l, job)
	if plan != "none" {
		// Pkg does not guard a registry against a second Pkg.
		lock, err := waitForLock(ctx, filepath.Join(b.CacheDir, "sandboxes", "registries.lock"), b.Output)
		if err != nil {
			return nil, err
		}
		defer lock.Close()
		plan = b.registryPlan(l, job)
	}
	if err := b.runPkg(ctx, plan, job.forceLatest); err != nil {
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
	return &resolution{file.entries, string(text)}, b.checkResolved(job, file.entries)
}

// runPkg resolves the scratch project or, if any are named, builds those of its packages.
func (b *builder) runPkg(ctx context.Context, plan string, forceLatest bool, build ...string) error {
	args := []string{"-O0", "--", b.file("resolve.jl"), b.work, plan, b.registryRefresh(), fmt.Sprint(forceLatest)}
	return b.explain(proc.Run(ctx, b.command(b.scratchProject(), append(args, build...)...)))
}

func (b *builder) jobFiles(l *layout, job resolveJob) map[string]string {
	var registries table
	// Pkg downloads any of them that the depot lacks.
	if l.manifest != nil && b.needsRegistry(job) {
		registries = l.manifest.registries
	}
	files := map[string]string{}
	for i, env := range job.members {
		job.Workspace.Projects = append(job.Workspace.Projects, strconv.Itoa(i))
		files[strconv.Itoa(i)+"/Project.toml"] = formatTOML(env)
	}
	// Preferences are among them, since they can decide which artifacts are installed.
	maps.Copy(files, job.files(job.seed.format(b.Julia, registries)))
	// Only Pkg.instantiate fetches a repository at the recorded tree.
	repositories := job.seed.where(func(entry manifestEntry) bool { return entry.RepoURL != "" })
	if len(repositories) > 0 {
		env := environment{Deps: map[string]string{}}
		for _, entry := range repositories {
			env.Deps[entry.name] = entry.UUID
		}
		files["fetch/Project.toml"] = formatTOML(env)
		files["fetch/Manifest.toml"] = job.seed.reachable(uuidsOf(env.Deps)).format(b.Julia, registries)
	}
	return files
}

// registryPlan is what resolve.jl does about registries before it starts: "none" to do without, "keep", or "refresh".
func (b *builder) registryPlan(l *layout, job resolveJob) string {
	switch {
	case !b.needsRegistry(job):
		return "none"
	case l.manifest == nil || job.forceLatest || len(registries(b.Julia)) == 0:
		return "refresh"
	}
	return "keep"
}

// registryRefresh is how resolve.jl would bring the registries up to date: "install", "update", or "skip".
func (b *builder) registryRefresh() string {
	switch {
	case isOffline(b.Julia) || exists(b.file("refreshed")):
		return "skip"
	case len(registries(b.Julia)) == 0:
		return "install"
	}
	return "update"
}

// needsRegistry is false if the job is made of standard libraries and folders alone.
func (b *builder) needsRegistry(job resolveJob) bool {
	return slices.ContainsFunc(b.dependencies(job), func(entry manifestEntry) bool {
		return entry.Path == "" && !isStandardLibrary(b.Julia, entry.name)
	})
}

// explain turns the failure of resolve.jl into the error that it stands for.
func (b *builder) explain(err error) error {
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
	case exitRefused:
		return &UnresolvedError{Reason: reason}
	}
	return fmt.Errorf("cannot prepare the test environment: %s", cmp.Or(reason, "Julia "+b.describeExit(exit)))
}
