package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

// CacheDir is where sandboxes and run history live: in the first depot of env, which
// julia-actions/cache already keeps, unless JLCI_CACHE_DIR says otherwise.
func CacheDir(env []string) (string, error) {
	if dir := Getenv(env, "JLCI_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	depot := depotEntries(env)[0]
	home, err := os.UserHomeDir()
	if err != nil && paths.StartsAtHome(depot) {
		return "", fmt.Errorf("no folder for the cache: %w; set JLCI_CACHE_DIR", err)
	}
	return filepath.Abs(ScratchSpace(paths.ExpandHome(depot, home)))
}

// depotEntries are the parts of JULIA_DEPOT_PATH as written, with the default depot for an empty one.
func depotEntries(env []string) []string {
	entries := strings.Split(Getenv(env, "JULIA_DEPOT_PATH"), string(os.PathListSeparator))
	for i, entry := range entries {
		entries[i] = cmp.Or(entry, "~/.julia")
	}
	return entries
}

// DepotDirs are the real paths of env's depots and of jlci's cache, as far as they exist.
func DepotDirs(env []string) []string {
	dirs := depotEntries(env)
	if cache, err := CacheDir(env); err == nil {
		dirs = append(dirs, cache)
	}
	home := cmp.Or(Getenv(env, "HOME"), Getenv(env, "USERPROFILE"))
	var existing []string
	for _, dir := range dirs {
		if resolved, err := paths.Real(paths.ExpandHome(dir, home)); err == nil {
			existing = append(existing, resolved)
		}
	}
	return existing
}
