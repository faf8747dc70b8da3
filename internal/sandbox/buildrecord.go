package sandbox

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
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

// buildRecord is the state in which a script's latest build left the files that it may have read or written.
// All sandboxes share it, as they do the checkout. There is none unless that build succeeded.
type buildRecord struct {
	// Julia, PackageDir and BuildID are those of the sandbox that built, and Environment is the digest of the script's project.
	Julia, PackageDir, BuildID, Environment string
	// Checkout tells a new clone, which may have placeholders where the products were.
	Checkout string
	// Files has the fingerprints of the files that the build is known to have used.
	Files map[string]string
	// Sources is the digest of those that it may have used unseen, through a compiler or another program.
	Sources string
}

func (s buildScript) recordFile(cacheDir string) string {
	return s.stateFile(cacheDir) + ".build"
}

// isBuilt reports whether the latest build is up to date, and will do for the snapshot with this BuildID.
func (s buildScript) isBuilt(request Request, buildID string) bool {
	var r buildRecord
	content, err := robustio.ReadFile(s.recordFile(request.CacheDir))
	if err != nil || json.Unmarshal(content, &r) != nil || r.Julia != request.Julia.Build {
		return false
	}
	// Packages that need the same checkout take each other's builds, or each would undo the other's in every run.
	isShared := r.PackageDir != request.PackageDir && (buildID != "" || r.Environment == digest(s.Files))
	if r.BuildID != buildID && !isShared {
		return false
	}
	for path, recorded := range r.Files {
		if fingerprint(path) != recorded {
			return false
		}
	}
	return r.Checkout == checkoutStamp(s.Dir) && r.Sources == sourcesDigest(request, s.Dir)
}

// add takes the files of its checkout that a script changed or names, and the list that build.jl writes.
func (r *buildRecord) add(request Request, touched []string, list string) {
	used := slices.DeleteFunc(touched, func(path string) bool { return hasExtension(path, logExtensions) })
	managed := managedFolders(request)
	for entry := range strings.SplitSeq(list, "\x00") {
		if entry == "" {
			continue
		}
		switch kind, path := entry[0], entry[1:]; {
		case withinAny(managed, path):
		case kind == 'e':
			r.Files[path] = outOfDate
		case kind == 'p':
			walkFiles(filepath.Dir(path), nil, func(file string) {
				if !hasExtension(file, logExtensions) {
					used = append(used, file)
				}
			})
		default:
			used = append(used, path)
		}
	}
	for _, path := range used {
		if _, added := r.Files[path]; !added && !withinAny(managed, path) {
			r.Files[path] = ""
		}
	}
}

var (
	// fileName matches the end of a path in a script, or a whole URL, which for a package ends like its source file.
	fileName = regexp.MustCompile(`["']?https?://[^\s"']*|["'/\\]([\pL\pN_.+-]+)`)
	// editorFile matches the swap files and backups of editors, and the notes of a file manager.
	editorFile = regexp.MustCompile(`^\..*\.sw[a-p]$|~$|^\.?#|^\.DS_Store$`)
)

// namedInDeps are the files of a checkout whose names are in the text of one in deps, or of a Julia file that is
// itself named. They may be copied, or given to another program or another Julia, without this Julia's `open`.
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

// save takes the fingerprints, and stores the record as that of script.
func (r *buildRecord) save(request Request, script buildScript) error {
	for path, recorded := range r.Files {
		if recorded != outOfDate {
			r.Files[path] = fingerprint(path)
		}
	}
	r.Julia, r.PackageDir, r.Environment = request.Julia.Build, request.PackageDir, digest(script.Files)
	r.Checkout, r.Sources = checkoutStamp(script.Dir), sourcesDigest(request, script.Dir)
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return install.CacheError(textfile.WriteBytes(script.recordFile(request.CacheDir), content))
}

// managedFolders have files that Julia, Pkg, jlci or the system change by themselves.
func managedFolders(request Request) []string {
	folders := []string{request.CacheDir, standardLibraryDir(request.Julia, ""), "/proc", "/sys", "/dev/fd", "/dev/stdout", "/dev/stderr"}
	for _, name := range []string{"compiled", "logs", "packages", "registries"} {
		folders = append(folders, inDepots(request.Julia, name)...)
	}
	return folders
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// sourcesDigest covers the files of a checkout that a build is likely to read: those in deps, and the others that are not everyday ones.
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
		return dir == deps || filepath.Dir(dir) == checkout && slices.Contains(everydayFolders, filepath.Base(dir)) ||
			slices.ContainsFunc(ownFolders, func(own string) bool { return sameFolder(own, dir) })
	}
	walkFiles(checkout, skip, func(path string) {
		if !hasExtension(path, everydayExtensions) {
			add(path)
		}
	})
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
