package sandbox

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/textfile"
)

// outOfDate is a fingerprint that matches no file, and so forces a new build.
const outOfDate = "out of date"

// buildRecord is the state in which a script's latest build left the files that it may have read or written.
// All sandboxes share the record, as they share the checkout. It exists only if that build succeeded.
type buildRecord struct {
	// Julia, PackageDir and BuildID are those of the sandbox that built, and Environment is the digest of the script's project.
	Julia, PackageDir, BuildID, Environment string
	// Checkout detects a new clone, which may have placeholders in place of the build's output.
	Checkout string
	// Files has the fingerprints of the files that the build is known to have used.
	Files map[string]string
	// Sources is the digest of the files that it may have used through a compiler or another program, which jlci cannot observe.
	Sources string
}

func (s buildScript) recordFile(cacheDir string) string {
	return s.statePrefix(cacheDir) + ".build"
}

// isBuilt reports whether the latest build is up to date, and valid for the snapshot with this BuildID.
func (s buildScript) isBuilt(request Request, buildID string) bool {
	var r buildRecord
	content, err := robustio.ReadFile(s.recordFile(request.CacheDir))
	if err != nil || json.Unmarshal(content, &r) != nil || r.Julia != request.Julia.Build {
		return false
	}
	// Packages that need the same checkout accept each other's builds. Otherwise each would build again in every run.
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

// add records the files that a build used: those of its checkout that it changed or names, and those in the list from julia/build.jl.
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

// save computes the fingerprints, and stores the record as script's.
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
