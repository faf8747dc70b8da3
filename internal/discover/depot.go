package discover

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/jlci/jlci/internal/paths"
)

// A depot contains other people's packages, whose items are not the checkout's. The search only ever
// looks down from its path, so a package that itself lies in a depot is searched as any other.

// depotFolders are where Julia and Pkg put things in a depot.
var depotFolders = []string{
	"artifacts", "clones", "compiled", "conda", "dev", "environments", "juliaup", "logs", "packages", "registries", "scratchspaces",
}

// isOnlyDepot reports whether dir is one of the given depots, and does not seem to contain the project's own code too.
func (s *search) isOnlyDepot(dir string) bool {
	name := filepath.Base(dir)
	return slices.Contains(s.Depots, dir) && name != "src" && name != "test" && s.ownerOf(dir) == s.ownerOf(filepath.Dir(dir))
}

// withoutDepotFolders drops Pkg's folders from the entries of dir, if dir is or has been used as a depot.
func (s *search) withoutDepotFolders(dir string, entries []fs.DirEntry) []fs.DirEntry {
	if !slices.Contains(s.Depots, dir) && !looksLikeDepot(dir, entries) {
		return entries
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool {
		// A repository of several packages may keep its own in packages/.
		return isDepotFolder(entry) && (entry.Name() != "packages" || hasInstalledPackages(filepath.Join(dir, "packages")))
	})
}

func isDepotFolder(entry fs.DirEntry) bool {
	return entry.IsDir() && slices.Contains(depotFolders, entry.Name())
}

// looksLikeDepot requires two of a depot's folders, and something in them that only Pkg writes.
func looksLikeDepot(dir string, entries []fs.DirEntry) bool {
	first := slices.IndexFunc(entries, isDepotFolder)
	if first < 0 || !slices.ContainsFunc(entries[first+1:], isDepotFolder) {
		return false
	}
	return paths.Exists(filepath.Join(dir, "logs", "manifest_usage.toml")) || hasInstalledPackages(filepath.Join(dir, "packages"))
}

// versionSlug is the name that Pkg gives the folder of one version of a package.
var versionSlug = regexp.MustCompile(`^[0-9A-Za-z]{4,5}$`)

// hasInstalledPackages reports whether dir is laid out as Name/slug/src/Name.jl, and nothing else.
func hasInstalledPackages(dir string) bool {
	found := false
	names, _ := os.ReadDir(dir)
	for _, name := range names {
		if !name.IsDir() || name.Name() == "temp" { // Pkg unpacks downloads in temp
			continue
		}
		versions, _ := os.ReadDir(filepath.Join(dir, name.Name()))
		for _, version := range versions {
			if version.Name()[0] == '.' || filepath.Ext(version.Name()) == ".pid" {
				continue
			}
			if !version.IsDir() || !versionSlug.MatchString(version.Name()) {
				return false
			}
			found = found || paths.Exists(filepath.Join(dir, name.Name(), version.Name(), "src", name.Name()+".jl"))
		}
	}
	return found
}
