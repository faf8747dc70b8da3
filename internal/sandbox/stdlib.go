package sandbox

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

// workerLibraries are the standard libraries that a worker has loaded before it is given an environment.
// A test compares them with the worker's project.
var workerLibraries = []string{"Logging", "Random", "Test"}

func isStandardLibrary(julia *install.Julia, name string) bool {
	return paths.Exists(standardLibraryDir(julia, name))
}

func standardLibraryDir(julia *install.Julia, name string) string {
	return filepath.Join(julia.Home, "..", "share", "julia", "stdlib", julia.MinorName(), name)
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
	return entry.RepoURL != "" || entry.Path != "" && !sameFile(entry.Path, standardLibraryDir(b.Julia, entry.name))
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
