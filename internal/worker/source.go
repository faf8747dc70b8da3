package worker

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/textfile"
)

//go:embed julia/*.jl
var juliaSource embed.FS

const (
	packageName = "JLCIWorker"
	projectFile = `name = "JLCIWorker"
uuid = "%x-%x-%x-%x-%x"

[deps]
Logging = "56ddb016-857b-54e1-b83d-db4d58db5568"
Random = "9a3f8284-a2c9-5f02-9a11-845980a1fd5c"
Test = "8dfed614-e22c-5e08-85e1-65c5234f0b40"
`
	lockPoll = 50 * time.Millisecond
)

// installSource writes the worker's package under cacheDir, once, and returns the folder to put on the
// load path. Folder and UUID follow the content, so two releases of jlci keep separate precompile caches.
func installSource(cacheDir string) (string, error) {
	source, err := fs.Sub(juliaSource, "julia")
	if err != nil {
		return "", err
	}
	names, err := fs.Glob(source, "*")
	if err != nil {
		return "", err
	}
	contents := make([][]byte, len(names))
	hash := sha256.New()
	for i, name := range names {
		if contents[i], err = fs.ReadFile(source, name); err != nil {
			return "", err
		}
		fmt.Fprintln(hash, name, len(contents[i]))
		hash.Write(contents[i])
	}
	sum := hash.Sum(nil)
	dir := filepath.Join(cacheDir, "worker", fmt.Sprintf("%x", sum[:8]))
	err = once(context.Background(), filepath.Join(dir, "written"), func() error {
		for i, name := range names {
			if err := textfile.WriteBytes(filepath.Join(dir, packageName, "src", name), contents[i]); err != nil {
				return err
			}
		}
		project := fmt.Appendf(nil, projectFile, sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
		return textfile.WriteBytes(filepath.Join(dir, packageName, "Project.toml"), project)
	})
	if err != nil {
		return "", install.CacheError(err)
	}
	return filepath.EvalSymlinks(dir)
}

// once calls do unless the file stamp says that it has succeeded before. Other processes wait their turn.
func once(ctx context.Context, stamp string, do func() error) error {
	if _, err := os.Stat(stamp); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(stamp), 0o777); err != nil {
		return err
	}
	lock := flock.New(stamp + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(stamp); err == nil {
		return nil
	}
	if err := do(); err != nil {
		return err
	}
	return os.WriteFile(stamp, nil, 0o666)
}
