package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

// cacheDir is where sandboxes and run history live: in the first depot of env, which
// julia-actions/cache already keeps, unless JLCI_CACHE_DIR says otherwise.
func cacheDir(env []string) (string, error) {
	if dir := install.Getenv(env, "JLCI_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	depot := depotEntries(env)[0]
	if inHome, ok := strings.CutPrefix(depot, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the cache: %w; set JLCI_CACHE_DIR", err)
		}
		depot = filepath.Join(home, inHome)
	}
	return filepath.Abs(install.ScratchSpace(depot))
}

// depotEntries are the parts of JULIA_DEPOT_PATH as written, with the default depot for an empty one.
func depotEntries(env []string) []string {
	entries := strings.Split(install.Getenv(env, "JULIA_DEPOT_PATH"), string(os.PathListSeparator))
	for i, entry := range entries {
		entries[i] = cmp.Or(entry, "~/.julia")
	}
	return entries
}

// depotDirs are the realPaths of env's depots and of jlci's cache, as far as they exist.
func depotDirs(env []string) []string {
	dirs := depotEntries(env)
	if cache, err := cacheDir(env); err == nil {
		dirs = append(dirs, cache)
	}
	var existing []string
	for _, dir := range dirs {
		if dir == "~" || strings.HasPrefix(dir, "~/") {
			dir = cmp.Or(install.Getenv(env, "HOME"), install.Getenv(env, "USERPROFILE")) + dir[1:]
		}
		if resolved, err := realPath(dir); err == nil {
			existing = append(existing, resolved)
		}
	}
	return existing
}

// realPath makes path absolute and resolves its links, as Julia does for the files that it reports.
func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if os.IsNotExist(err) {
		return "", fmt.Errorf("%s: no such file or folder", path)
	}
	return resolved, err
}

// repositoryRoot is the workspace in CI, else the git work tree around path, else path's folder.
// path is a realPath.
func (h *host) repositoryRoot(path string) string {
	if workspace := h.getenv("GITHUB_WORKSPACE"); workspace != "" {
		if root, err := realPath(workspace); err == nil && isWithin(root, path) {
			return root
		}
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return path
}
