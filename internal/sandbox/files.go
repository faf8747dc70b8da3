package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

func writeFolder(dir string, files map[string]string) error {
	if err := os.RemoveAll(dir); err != nil {
		return install.CacheError(err)
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return install.CacheError(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return install.CacheError(err)
		}
	}
	return nil
}

func allExist(all []string) bool {
	return !slices.ContainsFunc(all, func(path string) bool { return !paths.Exists(path) })
}

// entriesOf returns the paths of the entries of all dirs.
func entriesOf(dirs []string) []string {
	var paths []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// walkFiles visits the files under dir in order, outside folders whose names start with a dot, or for which skip is true.
func walkFiles(dir string, skip func(dir string) bool, visit func(path string)) {
	// With the trailing separator, WalkDir follows dir if it is a link.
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
