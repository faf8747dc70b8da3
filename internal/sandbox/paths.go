package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

// absolute resolves a path that was written in a file in dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	// Old versions of Pkg wrote backslashes on Windows.
	return filepath.Join(dir, strings.ReplaceAll(path, `\`, "/"))
}

// absoluteSource resolves a package's path, and its URL if that is a local path, as written in a file in dir.
func absoluteSource(dir, path, url string) (string, string) {
	if path != "" {
		path = absolute(dir, path)
	}
	if url != "" && !strings.Contains(url, ":") {
		url = absolute(dir, url)
	}
	return path, url
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}
