package sandbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/textfile"
)

// maxUnusedAge is how long an entry is kept without a run. By then its checkout or its Julia is probably gone.
const maxUnusedAge = 30 * 24 * time.Hour

// cacheEntry is the folder for one checkout on one Julia. It contains the latest snapshot, and a numbered
// sandbox folder for each concurrent run. Those folders are reused, since Julia names its
// precompiled files after the project's path and keeps only a few.
type cacheEntry string

func openEntry(request Request) (cacheEntry, error) {
	parent, err := filepath.Abs(filepath.Join(request.CacheDir, "sandboxes"))
	if err != nil {
		return "", err
	}
	// An entry cannot be moved, since Pkg may write paths that are relative to it.
	julia := request.Julia
	dir := filepath.Join(parent, digest(parent, request.PackageDir, julia.Build, julia.Depots, julia.LoadPath, isOffline(julia),
		request.ForceLatestCompatible, request.NoReresolve, request.Oldest, request.UpstreamDir, request.ProjectDir))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", install.CacheError(err)
	}
	entry := cacheEntry(dir)
	entry.markUsed()
	return entry, nil
}

// markUsed keeps other runs from pruning the entry.
func (e cacheEntry) markUsed() {
	_ = os.Chtimes(string(e), time.Time{}, time.Now())
}

// pruneOthers removes the entries that have not been opened for a long time.
func (e cacheEntry) pruneOthers() {
	for _, other := range entriesOf([]string{filepath.Dir(string(e))}) {
		if info, err := os.Lstat(other); err == nil && info.IsDir() && other != string(e) && time.Since(info.ModTime()) > maxUnusedAge {
			_ = os.RemoveAll(other)
		}
	}
}

func (e cacheEntry) file(name string) string {
	return filepath.Join(string(e), name)
}

// reserveSandbox locks the first sandbox folder that no run is using.
func (e cacheEntry) reserveSandbox() (*Sandbox, error) {
	for n := 1; ; n++ {
		dir := e.file(strconv.Itoa(n))
		dirLock := flock.New(dir + ".lock")
		switch free, err := dirLock.TryLock(); {
		case err != nil:
			return nil, install.CacheError(err)
		case free:
			return &Sandbox{Dir: dir, dirLock: dirLock}, nil
		}
	}
}

// loadSnapshot returns the saved snapshot, or nil if it is missing or out of date.
func (e cacheEntry) loadSnapshot(request Request) *snapshot {
	var saved snapshot
	// A warm run takes no lock, and on Windows a read fails for a moment while another run replaces the file.
	content, err := robustio.ReadFile(e.file("snapshot.json"))
	if err == nil && json.Unmarshal(content, &saved) == nil && saved.JLCIVersion == jlciVersion() && saved.isValid(request) {
		return &saved
	}
	return nil
}

func (e cacheEntry) save(saved *snapshot) error {
	saved.JLCIVersion = jlciVersion()
	content, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return install.CacheError(textfile.WriteBytes(e.file("snapshot.json"), content))
}

// jlciVersion identifies this build of jlci, since another may make an environment differently.
func jlciVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	// A build outside a clean repository, such as the action's own, has no version that identifies its source.
	executable, _ := os.Executable()
	return fileStamp(executable)
}
