// Package paths resolves and compares the paths of this machine's files.
package paths

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Real makes path absolute and resolves its links, as Julia does for the files that it reports.
func Real(path string) (string, error) {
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

// Within reports whether path is folder or lies under it. Both are absolute.
func Within(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// WithinReal is Within for paths that come from Real. It is quick enough to ask of every pair among thousands.
func WithinReal(folder, path string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1]))
}

// Common is the innermost path that all of the absolute paths are within.
func Common(all []string) (string, error) {
	common := all[0]
	for _, path := range all {
		for !Within(common, path) {
			if common == filepath.Dir(common) {
				return "", fmt.Errorf("%s and %s are on different drives; test them one at a time", all[0], path)
			}
			common = filepath.Dir(common)
		}
	}
	return common, nil
}

// StartsAtHome reports whether path is ~ or starts with ~/.
func StartsAtHome(path string) bool {
	return path == "~" || strings.HasPrefix(path, "~/")
}

// ExpandHome puts home in the place of a leading ~.
func ExpandHome(path, home string) string {
	if !StartsAtHome(path) {
		return path
	}
	return filepath.Join(home, path[1:])
}

// Exists follows links.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsRegularFile is false for a folder, a device, a pipe, and what does not exist.
func IsRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsJuliaFile goes by the extension alone, in any letter case.
func IsJuliaFile(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".jl")
}

// Folder is path, or the folder that holds it if it is a file.
func Folder(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// RepositoryRoot is workspace if that holds path, else the git work tree around path, else path's folder.
// path comes from Real, and workspace may be empty.
func RepositoryRoot(path, workspace string) string {
	if workspace != "" {
		if root, err := Real(workspace); err == nil && Within(root, path) {
			return root
		}
	}
	path = Folder(path)
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return path
}

// FromWorkingFolder shortens a real path, if it is under that folder.
func FromWorkingFolder(path string) string {
	here, _ := Real(".")
	if inside, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}
