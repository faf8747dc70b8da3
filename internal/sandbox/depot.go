package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

var artifactNames = []string{"JuliaArtifacts.toml", "Artifacts.toml"}

// minorName is "v1.10", as in the names of Julia's folders.
func minorName(julia *install.Julia) string {
	return fmt.Sprintf("v%d.%d", julia.Version.Major(), julia.Version.Minor())
}

func isOffline(julia *install.Julia) bool {
	value := strings.ToLower(install.Getenv(julia.Env, "JULIA_PKG_OFFLINE"))
	return slices.Contains([]string{"true", "t", "yes", "y", "1"}, value)
}

func isStandardLibrary(julia *install.Julia, name string) bool {
	return exists(standardLibraryDir(julia, name))
}

func standardLibraryDir(julia *install.Julia, name string) string {
	return filepath.Join(julia.Home, "..", "share", "julia", "stdlib", minorName(julia), name)
}

// inDepots is the paths that exist at a place in any of Julia's depots.
func inDepots(julia *install.Julia, place ...string) []string {
	var paths []string
	for _, depot := range julia.Depots {
		if path := filepath.Join(depot, filepath.Join(place...)); exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func children(dirs []string) []string {
	var paths []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// registries are those that this Julia can read: folders and, from 1.7 on, the descriptions of packed ones.
func registries(julia *install.Julia) []string {
	return slices.DeleteFunc(children(inDepots(julia, "registries")), func(path string) bool {
		packed := filepath.Ext(path) == ".toml" && julia.AtLeast(1, 7)
		return !packed && !exists(filepath.Join(path, "Registry.toml"))
	})
}

func registriesDigest(julia *install.Julia) string {
	var states []string
	for _, registry := range registries(julia) {
		states = append(states, registry, registryState(registry))
	}
	return digest(states)
}

// registryState reads a registry's own record of its content where it has one: General has too many files to visit.
func registryState(registry string) string {
	for _, record := range []string{registry, filepath.Join(registry, ".tree_info.toml")} {
		if state := fileDigest(record); state != "" {
			return state
		}
	}
	git := filepath.Join(registry, ".git")
	if head, err := os.ReadFile(filepath.Join(git, "HEAD")); err == nil {
		branch := strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))
		return digest(branch, fileDigest(filepath.Join(git, branch)), fileDigest(filepath.Join(git, "packed-refs")))
	}
	return digest(fileStamps(registry))
}

// fileStamp is a file's size and time, or "" if there is no such file.
func fileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// fileStamps has the stamp of every file under dir, outside folders whose names start with a dot.
func fileStamps(dir string) map[string]string {
	stamps := map[string]string{}
	walkFiles(dir, nil, func(path string) {
		if stamp := fileStamp(path); stamp != "" {
			stamps[path] = stamp
		}
	})
	return stamps
}

// walkFiles visits the files under dir in order, outside folders whose names start with a dot, or that skip names.
func walkFiles(dir string, skip func(dir string) bool, visit func(path string)) {
	// The separator has a linked dir followed.
	root := dir + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || path == root:
		case !entry.IsDir():
			visit(path)
		case strings.HasPrefix(entry.Name(), ".") || skip != nil && skip(path):
			return fs.SkipDir
		}
		return nil
	})
}

// installed lists the source folders and artifacts that the depots hold for entry. Other versions of
// the package are among them, so losing one of those costs a needless resolve.
func installed(julia *install.Julia, entry manifestEntry) []string {
	folders := []string{entry.Path}
	if entry.Path == "" {
		folders = children(inDepots(julia, "packages", entry.name))
	}
	var paths []string
	for _, folder := range folders {
		if src := filepath.Join(folder, "src"); exists(src) {
			paths = append(paths, src)
		}
		for _, tree := range artifactTrees(folder) {
			paths = append(paths, inDepots(julia, "artifacts", tree)...)
		}
	}
	return paths
}

// artifactTrees are the hashes of a package's artifacts, for every platform.
func artifactTrees(packageDir string) []string {
	var artifacts table
	if path := (inputs{}).find(packageDir, artifactNames...); path == "" || readTOML(path, &artifacts) != nil {
		return nil
	}
	var trees []string
	for _, artifact := range artifacts {
		builds, _ := artifact.([]table)
		if only, ok := artifact.(table); ok {
			builds = []table{only}
		}
		for _, build := range builds {
			if tree, ok := build["git-tree-sha1"].(string); ok {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}

func compiledFolders(julia *install.Julia, packages []string) []string {
	var folders []string
	for _, name := range packages {
		folders = append(folders, inDepots(julia, "compiled", minorName(julia), name)...)
	}
	return folders
}
