package sandbox

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// workerLibraries are the standard libraries that a worker has loaded before it is given an environment.
// A test compares them with the worker's project.
var workerLibraries = []string{"Logging", "Random", "Test"}

// dependencies are the packages of a job that are known before it is resolved:
// those of its projects, of the folders that these lead to, and of its seed.
func (b *builder) dependencies(job resolveJob) []manifestEntry {
	found := manifest{}
	for queue := job.projects(); len(queue) > 0; queue = queue[1:] {
		for name, uuid := range queue[0].Deps {
			seeded, _ := job.seed.lookup(uuid)
			from := queue[0].Sources[name]
			entry := manifestEntry{name: name, UUID: uuid, Path: cmp.Or(from.Path, seeded.Path), RepoURL: cmp.Or(from.URL, seeded.RepoURL)}
			// Only one of the projects that need a package may say where it is.
			if known, seen := found.lookup(uuid); seen && (known.isFixed() || !entry.isFixed()) {
				continue
			}
			found[strings.ToLower(uuid)] = entry
			if entry.Path == "" {
				continue
			}
			// Pkg will say what is wrong with a folder that has no readable project.
			if p, _ := b.project(entry.Path); p != nil {
				queue = append(queue, p.standalone())
			}
		}
	}
	all := job.seed.reachable(job.roots()).where(manifestEntry.isFixed)
	maps.Copy(all, found)
	return all.sorted()
}

// checkDependencies refuses, before Julia is started, what cannot be tested or is past a limit.
func (b *builder) checkDependencies(job resolveJob) error {
	for _, entry := range b.dependencies(job) {
		if err := b.checkLoadable(entry); err != nil {
			return err
		}
		if entry.Path == "" {
			continue
		}
		for _, names := range [][]string{projectfile.FileNames, artifactNames} {
			if path := b.inputs.find(entry.Path, names...); path != "" {
				if _, err := readWithinLimits(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkResolved catches what only the resolver knows: a folder that a repository leads to, and
// a checkout of a standard library that an old Pkg has replaced with Julia's own.
func (b *builder) checkResolved(job resolveJob, resolved manifest) error {
	for _, entry := range b.dependencies(job) {
		now, _ := resolved.lookup(entry.UUID)
		if b.isOtherCopy(entry) && isStandardLibrary(b.Julia, entry.name) && !b.isOtherCopy(now) {
			return b.refuseCopy(entry, "that its Pkg does not take from elsewhere")
		}
	}
	for _, entry := range resolved.sorted() {
		if err := b.checkLoadable(entry); err != nil {
			return err
		}
	}
	return nil
}

// checkLoadable refuses a copy of a package that a worker has loaded already, since Julia would use the loaded one.
func (b *builder) checkLoadable(entry manifestEntry) error {
	uuid := strings.ToLower(entry.UUID)
	switch {
	case !b.isOtherCopy(entry):
	case slices.Contains(b.Julia.SystemImage, uuid):
		return b.refuseCopy(entry, "that is built into its system image")
	case isStandardLibrary(b.Julia, entry.name) && loadedByWorker(b.Julia)[uuid]:
		return b.refuseCopy(entry, "that jlci loads in order to run tests")
	}
	return nil
}

// isOtherCopy says that entry is from a repository, or from a folder that is not in Julia's standard library.
func (b *builder) isOtherCopy(entry manifestEntry) bool {
	return entry.RepoURL != "" || entry.Path != "" && !sameFolder(entry.Path, standardLibraryDir(b.Julia, entry.name))
}

func (b *builder) refuseCopy(entry manifestEntry, why string) error {
	return unresolved("%s is a standard library of Julia %s %s, so Julia's own copy would be tested and not the one in %s. "+
		"To test that one, give it another uuid in its project file.",
		entry.name, b.Julia.Version, why, cmp.Or(entry.RepoURL, entry.Path))
}

// loadedByWorker has the UUIDs of workerLibraries and of all that they need.
func loadedByWorker(julia *install.Julia) map[string]bool {
	loaded := map[string]bool{}
	for queue := slices.Clone(workerLibraries); len(queue) > 0; queue = queue[1:] {
		var library struct {
			UUID string
			Deps map[string]string
		}
		if readTOML(filepath.Join(standardLibraryDir(julia, queue[0]), "Project.toml"), &library) == nil && !loaded[library.UUID] {
			loaded[library.UUID] = true
			queue = slices.AppendSeq(queue, maps.Keys(library.Deps))
		}
	}
	return loaded
}
