package sandbox

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// A build may replace files that other tests are still using. It cannot wait for those tests: they may belong to
// another package of the same run, whose sandbox stays open to the end. So it only warns. Failures to lock
// are ignored, since all that they lose is the warning.

func (s buildScript) usersLock(cacheDir string) *flock.Flock {
	return flock.New(s.statePrefix(cacheDir) + ".users")
}

// useBuilds marks the scripts' output as in use until Close.
func (s *Sandbox) useBuilds(request Request, scripts []buildScript) {
	for _, script := range scripts {
		lock := script.usersLock(request.CacheDir)
		_ = lock.RLock()
		s.buildLocks = append(s.buildLocks, lock)
	}
}

// filesInUse has the fingerprints of the checkout's files, or none if no sandbox is using its build.
func (s buildScript) filesInUse(cacheDir string) map[string]string {
	lock := s.usersLock(cacheDir)
	free, err := lock.TryLock()
	_ = lock.Close()
	if free || err != nil {
		return nil
	}
	files := map[string]string{}
	walkFiles(s.Dir, nil, func(path string) { files[path] = fingerprint(path) })
	return files
}

func (s *Sandbox) warnIfReplaced(request Request, script buildScript, inUse map[string]string) {
	managed := managedFolders(request)
	for _, path := range slices.Sorted(maps.Keys(inUse)) {
		if hasExtension(path, logExtensions) || withinAny(managed, path) || fingerprint(path) == inUse[path] {
			continue
		}
		name, _ := filepath.Rel(script.Dir, path)
		s.Warnings = append(s.Warnings, fmt.Sprintf(
			"the build of %s on Julia %s changed %s while other tests were using the build before it; test one Julia and one package at a time",
			script.Package, request.Julia.Version, filepath.ToSlash(name)))
		return
	}
}
