package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/textfile"
)

const (
	// maxDigestBytes is the size above which a file is told from another by its size and time alone.
	maxDigestBytes = 256 << 10
	// outOfDate is the fingerprint of no file.
	outOfDate = "out of date"
)

// Outside deps, these are edited or written between runs, so they count only if the build is seen to use them.
var (
	everydayFolders    = []string{"test", "docs", "benchmark"}
	everydayExtensions = append([]string{".jl", ".md", ".json", ".xml"}, logExtensions...)
	// A run may be writing these during the build.
	logExtensions = []string{".cov", ".mem", ".info", ".lcov", ".jsonl", ".tap", ".log", ".out"}
)

// buildRecord is the state in which a successful build left the files that it may have read or written.
type buildRecord struct {
	// ID is also in a file for each checkout, which the start of any other build there replaces.
	ID string
	// Checkout tells a new clone, which may have placeholders where the products were.
	Checkout string
	// Files has the fingerprints of the files that the build is known to have used.
	Files map[string]string
	// Sources is the digest of those that it may have used unseen, through a compiler or another program.
	Sources string
}

func (r *buildRecord) upToDate(request Request, scripts []buildScript) bool {
	for _, script := range scripts {
		if id, _ := os.ReadFile(script.stateFile(request.CacheDir) + ".build"); string(id) != r.ID {
			return false
		}
	}
	for path, recorded := range r.Files {
		if fingerprint(path) != recorded {
			return false
		}
	}
	return r.Checkout == checkoutStamp(request.PackageDir) && r.Sources == sourcesDigest(request, scripts)
}

// add takes the files of its checkout that a script changed or names, and the list that build.jl writes.
func (r *buildRecord) add(request Request, touched []string, list string) {
	paths := slices.DeleteFunc(touched, func(path string) bool { return hasExtension(path, logExtensions) })
	managed := managedFolders(request)
	for entry := range strings.SplitSeq(list, "\x00") {
		if entry == "" {
			continue
		}
		switch kind, path := entry[0], entry[1:]; {
		case isInside(managed, path):
		case kind == 'e':
			r.Files[path] = outOfDate
		case kind == 'p':
			walkFiles(filepath.Dir(path), nil, func(file string) {
				if !hasExtension(file, logExtensions) {
					paths = append(paths, file)
				}
			})
		default:
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if _, added := r.Files[path]; !added && !isInside(managed, path) {
			r.Files[path] = ""
		}
	}
}

// fileName matches the end of a path in a script.
var fileName = regexp.MustCompile(`["'/\\]([\pL\pN_.+-]+)`)

// namedInDeps are the files of a checkout whose names are in the text of one in deps. They may
// be copied, or given to another program, without Julia's `open`.
func namedInDeps(dir string) []string {
	names := map[string]bool{}
	walkFiles(filepath.Join(dir, "deps"), nil, func(path string) {
		if fingerprint(path) == "" || hasExtension(path, logExtensions) {
			return
		}
		text, _ := textfile.Read(path, maxDigestBytes)
		for _, match := range fileName.FindAllSubmatch(text, -1) {
			names[string(match[1])] = true
		}
	})
	var paths []string
	walkFiles(dir, nil, func(path string) {
		if names[filepath.Base(path)] {
			paths = append(paths, path)
		}
	})
	return paths
}

// finish takes the fingerprints once all scripts have run, since one may write what another has used.
func (r *buildRecord) finish(request Request, scripts []buildScript) {
	for path, recorded := range r.Files {
		if recorded != outOfDate {
			r.Files[path] = fingerprint(path)
		}
	}
	r.Checkout, r.Sources = checkoutStamp(request.PackageDir), sourcesDigest(request, scripts)
}

// managedFolders have files that Julia, Pkg, jlci or the system change by themselves.
func managedFolders(request Request) []string {
	folders := []string{request.CacheDir, standardLibraryDir(request.Julia, ""), "/proc", "/sys", "/dev/fd", "/dev/stdout", "/dev/stderr"}
	for _, name := range []string{"compiled", "logs", "packages", "registries"} {
		folders = append(folders, inDepots(request.Julia, name)...)
	}
	return folders
}

func isInside(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(rest)
	})
}

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// sourcesDigest covers all of deps in each script's checkout, and the files elsewhere in it that are not everyday ones.
func sourcesDigest(request Request, scripts []buildScript) string {
	var found []string
	ownFolders := append(slices.Clone(request.Julia.Depots), request.CacheDir)
	for _, script := range scripts {
		deps := filepath.Join(script.Dir, "deps")
		walkFiles(deps, nil, func(path string) { found = append(found, path, fingerprint(path)) })
		skip := func(dir string) bool {
			return dir == deps || filepath.Dir(dir) == script.Dir && slices.Contains(everydayFolders, filepath.Base(dir)) ||
				slices.ContainsFunc(ownFolders, func(own string) bool { return sameFolder(own, dir) })
		}
		walkFiles(script.Dir, skip, func(path string) {
			if !hasExtension(path, everydayExtensions) {
				found = append(found, path, fingerprint(path))
			}
		})
	}
	return digest(found)
}

// fingerprint changes with a file's content. It is "" if there is no such file.
func fingerprint(path string) string {
	switch info, err := os.Stat(path); {
	case err != nil || info.Mode()&fs.ModeType != 0:
		return ""
	case info.Size() > maxDigestBytes:
		return fileStamp(path)
	}
	return fileDigest(path)
}
