package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/textfile"
)

// This file guesses which files a build depends on, beyond those that julia/build.jl saw it use.

// Outside deps, these often change between runs, so a change forces a new build only if the build was seen to use the file.
var (
	oftenChangedFolders    = []string{"test", "docs", "benchmark"}
	oftenChangedExtensions = append([]string{".jl", ".md", ".json", ".xml"}, logExtensions...)
	// A run may be writing these during the build.
	logExtensions = []string{".cov", ".mem", ".info", ".lcov", ".jsonl", ".tap", ".log", ".out"}
)

var (
	// fileName matches the end of a path in a script, or a whole URL, which for a package ends like its source file.
	fileName = regexp.MustCompile(`["']?https?://[^\s"']*|["'/\\]([\pL\pN_.+-]+)`)
	// editorFile matches the swap files and backups of editors, and the Finder's .DS_Store.
	editorFile = regexp.MustCompile(`^\..*\.sw[a-p]$|~$|^\.?#|^\.DS_Store$`)
)

// namedInDeps are the files of a checkout whose names are in the text of one in deps, or of a Julia file that is
// itself named. A script may copy them, or pass them to another process, which julia/build.jl does not see.
func namedInDeps(dir string) []string {
	byName := map[string][]string{}
	walkFiles(dir, nil, func(path string) { byName[filepath.Base(path)] = append(byName[filepath.Base(path)], path) })
	var unread, named []string
	walkFiles(filepath.Join(dir, "deps"), nil, func(path string) { unread = append(unread, path) })
	for ; len(unread) > 0; unread = unread[1:] {
		if fingerprint(unread[0]) == "" || hasExtension(unread[0], logExtensions) {
			continue
		}
		text, _ := textfile.Read(unread[0], maxDigestBytes)
		for _, match := range fileName.FindAllSubmatch(text, -1) {
			name := string(match[1])
			named = append(named, byName[name]...)
			if hasExtension(name, []string{".jl"}) {
				unread = append(unread, byName[name]...)
			}
			delete(byName, name)
		}
	}
	return named
}

// managedFolders have files that Julia, Pkg, jlci or the system change by themselves.
func managedFolders(request Request) []string {
	folders := []string{request.CacheDir, standardLibraryDir(request.Julia, ""), "/proc", "/sys", "/dev/fd", "/dev/stdout", "/dev/stderr"}
	for _, name := range []string{"compiled", "logs", "packages", "registries"} {
		folders = append(folders, inDepots(request.Julia, name)...)
	}
	return folders
}

// sourcesDigest covers the files of a checkout that a build is likely to read:
// all those in deps, and elsewhere those that do not often change.
func sourcesDigest(request Request, checkout string) string {
	var found []string
	add := func(path string) {
		if !editorFile.MatchString(filepath.Base(path)) {
			found = append(found, strings.TrimPrefix(path, checkout), fingerprint(path))
		}
	}
	deps := filepath.Join(checkout, "deps")
	walkFiles(deps, nil, add)
	ownFolders := append(slices.Clone(request.Julia.Depots), request.CacheDir)
	skip := func(dir string) bool {
		return dir == deps || filepath.Dir(dir) == checkout && slices.Contains(oftenChangedFolders, filepath.Base(dir)) ||
			slices.ContainsFunc(ownFolders, func(own string) bool { return sameFile(own, dir) })
	}
	walkFiles(checkout, skip, func(path string) {
		if !hasExtension(path, oftenChangedExtensions) {
			add(path)
		}
	})
	return digest(found)
}
