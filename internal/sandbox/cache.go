package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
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

const (
	lockPoll = 50 * time.Millisecond
	// unusedAfter is the time without a run after which an entry's checkout or Julia is taken to be gone.
	unusedAfter = 30 * 24 * time.Hour
)

// cacheEntry is the folder for one checkout on one Julia. It holds the latest snapshot, and a numbered
// sandbox for each run that is going on at once. Those are reused, since Julia names its
// precompiled files after the project's path and keeps only a few.
type cacheEntry string

func openEntry(request Request) (cacheEntry, error) {
	parent, err := filepath.Abs(filepath.Join(request.CacheDir, "sandboxes"))
	if err != nil {
		return "", err
	}
	// An entry cannot be moved, since Pkg may write paths that are relative to it.
	julia := request.Julia
	dir := filepath.Join(parent, digest(parent, request.PackageDir, julia.Build, julia.Depots, julia.LoadPath, isOffline(julia), request.ForceLatestCompatible))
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
	for _, other := range children([]string{filepath.Dir(string(e))}) {
		if info, err := os.Lstat(other); err == nil && info.IsDir() && other != string(e) && time.Since(info.ModTime()) > unusedAfter {
			_ = os.RemoveAll(other)
		}
	}
}

func (e cacheEntry) file(name string) string {
	return filepath.Join(string(e), name)
}

// lend reserves the first sandbox that no run is using.
func (e cacheEntry) lend() (*Sandbox, error) {
	for n := 1; ; n++ {
		dir := e.file(strconv.Itoa(n))
		lease := flock.New(dir + ".lock")
		switch free, err := lease.TryLock(); {
		case err != nil:
			return nil, install.CacheError(err)
		case free:
			return &Sandbox{Dir: dir, lease: lease}, nil
		}
	}
}

// current is the saved snapshot, or nil if there is none that still holds.
func (e cacheEntry) current(request Request) *snapshot {
	var saved snapshot
	// A warm run takes no lock, and on Windows a read fails for a moment while another run replaces the file.
	content, err := robustio.ReadFile(e.file("snapshot.json"))
	if err == nil && json.Unmarshal(content, &saved) == nil && saved.Maker == maker() && saved.holds(request) {
		return &saved
	}
	return nil
}

func (e cacheEntry) save(saved *snapshot) error {
	saved.Maker = maker()
	content, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return install.CacheError(textfile.WriteBytes(e.file("snapshot.json"), content))
}

// maker tells one jlci from another, which may build an environment differently.
func maker() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	// A build outside a clean repository, such as the action's own, has no version that stands for its source.
	executable, _ := os.Executable()
	return fileStamp(executable)
}

func waitForLock(ctx context.Context, path string, output io.Writer) (*flock.Flock, error) {
	lock := flock.New(path)
	free, err := lock.TryLock()
	if err == nil && !free {
		fmt.Fprintln(output, "Waiting for another environment to be prepared")
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	switch {
	case err == nil:
		return lock, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, install.CacheError(err)
}

// digest is short, to leave room under Windows' limit on a path's length.
func digest(values ...any) string {
	hash := sha256.New()
	for _, value := range values {
		fmt.Fprintf(hash, "%#v\x00", value)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}
