package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

var artifactNames = []string{"JuliaArtifacts.toml", "Artifacts.toml"}

func isOffline(julia *install.Julia) bool {
	value := strings.ToLower(install.Getenv(julia.Env, "JULIA_PKG_OFFLINE"))
	return slices.Contains([]string{"true", "t", "yes", "y", "1"}, value)
}

// inDepots joins place to each of Julia's depots, and returns the paths that exist.
func inDepots(julia *install.Julia, place ...string) []string {
	var found []string
	for _, depot := range julia.Depots {
		if path := filepath.Join(depot, filepath.Join(place...)); paths.Exists(path) {
			found = append(found, path)
		}
	}
	return found
}

// installedPaths lists the source folders and artifacts that the depots have for entry. That includes other
// versions of the package, so deleting one of those causes a needless resolve.
func installedPaths(julia *install.Julia, entry manifestEntry) []string {
	folders := []string{entry.Path}
	if entry.Path == "" {
		folders = entriesOf(inDepots(julia, "packages", entry.name))
	}
	var found []string
	for _, folder := range folders {
		if src := filepath.Join(folder, "src"); paths.Exists(src) {
			found = append(found, src)
		}
		for _, tree := range artifactTrees(folder) {
			found = append(found, inDepots(julia, "artifacts", tree)...)
		}
	}
	return found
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
