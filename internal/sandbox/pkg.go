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
	cmd := b.command(dir, "-O0", "--", b.file("resolve.jl"), b.work, plan, b.registryRefresh(), fmt.Sprint(job.forceLatest))
	if err := proc.Run(ctx, cmd); err != nil {
		return nil, b.explain(err)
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
	return &resolution{file.entries, string(text)}, nil
}

func (b *builder) jobFiles(l *layout, job resolveJob) map[string]string {
	var registries table
	if l.manifest != nil {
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
	seen := map[string]bool{}
	for queue := job.projects(); len(queue) > 0; queue = queue[1:] {
		for name, uuid := range queue[0].Deps {
			entry, _ := job.seed.lookup(uuid)
			dir := cmp.Or(queue[0].Sources[name].Path, entry.Path)
			if seen[uuid] || dir == "" && isStandardLibrary(b.Julia, name) {
				continue
			}
			if dir == "" {
				return true
			}
			seen[uuid] = true
			// Pkg will say what is wrong with a folder that has no readable project.
			if p, _ := b.project(dir); p != nil {
				queue = append(queue, p.standalone())
			}
		}
	}
	return false
}

// explain turns the failure of resolve.jl into the error that it stands for.
func (b *builder) explain(err error) error {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return err
	}
	message, _ := os.ReadFile(b.file("failure"))
	_ = os.Remove(b.file("failure"))
	reason := strings.TrimSpace(string(message))
	switch exit.ExitCode() {
	case exitConflict:
		return &versionConflict{&UnresolvedError{Reason: reason}}
	case exitRefused:
		return &UnresolvedError{Reason: reason}
	}
	return fmt.Errorf("cannot prepare the test environment: %s", cmp.Or(reason, "Julia "+b.describeExit(exit)))
}
