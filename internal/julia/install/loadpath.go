package install

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/paths"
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
		switch entry = paths.ExpandHome(entry, home); {
		case entry == "":
			entries = append(entries, DefaultLoadPath...)
		case entry == "@.":
			dir, err := physicalPath(".")
			if err != nil {
				return nil, err
			}
			for project.File(dir) == "" && dir != home && dir != filepath.Dir(dir) {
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
