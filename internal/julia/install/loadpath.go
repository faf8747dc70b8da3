package install

import (
	"os"
	"path/filepath"
	"strings"
)

// DefaultLoadPath is what an empty entry of JULIA_LOAD_PATH stands for.
var DefaultLoadPath = []string{"@", "@v#.#", "@stdlib"}

// ParseLoadPath reads a value of JULIA_LOAD_PATH as a Julia started in the working folder would.
// Each entry of the result is an absolute path, or a name that starts with @. It is nil for an empty value.
func ParseLoadPath(value string) ([]string, error) {
	if value == "" {
		return nil, nil
	}
	home, _ := os.UserHomeDir()
	entries := []string{}
	for entry := range strings.SplitSeq(value, string(os.PathListSeparator)) {
		if entry == "~" || strings.HasPrefix(entry, "~/") {
			entry = home + entry[1:]
		}
		switch {
		case entry == "":
			entries = append(entries, DefaultLoadPath...)
		case entry == "@.":
			dir, err := physicalPath(".")
			if err != nil {
				return nil, err
			}
			for !hasProject(dir) && dir != home && dir != filepath.Dir(dir) {
				dir = filepath.Dir(dir)
			}
			entries = append(entries, dir)
		case strings.HasPrefix(entry, "@"):
			entries = append(entries, entry)
		default:
			path, err := physicalPath(entry)
			if err != nil {
				return nil, err
			}
			entries = append(entries, path)
		}
	}
	return entries, nil
}

func hasProject(dir string) bool {
	_, plain := os.Stat(filepath.Join(dir, "Project.toml"))
	_, prefixed := os.Stat(filepath.Join(dir, "JuliaProject.toml"))
	return plain == nil || prefixed == nil
}

// physicalPath is Julia's abspath, which starts from the working folder's real path and not from $PWD.
func physicalPath(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, path), err
}
