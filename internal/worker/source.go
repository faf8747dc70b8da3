package worker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/textfile"
)

//go:embed julia
var juliaSource embed.FS

// The sandbox refuses a checkout of any library that the worker loads, and has its own list of these.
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

// InstallSource writes the worker's package under cacheDir, where it is missing or damaged, and returns the folder to
// put on the load path. The folder and the UUID are derived from the content, so two releases of jlci keep separate precompile caches.
func InstallSource(ctx context.Context, cacheDir string, forScript bool) (string, error) {
	folder := "julia/items"
	if forScript {
		folder = "julia/script"
	}
	// The only error is for a bad pattern.
	common, _ := fs.Glob(juliaSource, "julia/*.jl")
	builder, _ := fs.Glob(juliaSource, "julia/builder/*.jl")
	interactive, _ := fs.Glob(juliaSource, "julia/interactive/*.jl")
	own, _ := fs.Glob(juliaSource, folder+"/*.jl")
	files := map[string][]byte{}
	hash := sha256.New()
	for _, name := range slices.Concat(common, builder, interactive, own) {
		content, err := juliaSource.ReadFile(name)
		if err != nil {
			return "", err
		}
		files[filepath.Join("src", strings.TrimPrefix(name, "julia/"))] = content
		fmt.Fprintln(hash, name, len(content))
		hash.Write(content)
	}
	sum := hash.Sum(nil)
	files["Project.toml"] = fmt.Appendf(nil, projectFile, sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	dir := filepath.Join(cacheDir, "worker", fmt.Sprintf("%x", sum[:8]))
	for name, content := range files {
		file := filepath.Join(dir, packageName, name)
		isWritten := func() bool {
			found, err := os.ReadFile(file)
			return err == nil && bytes.Equal(found, content)
		}
		// Writing a file twice would change its time, and Julia would then think its precompile cache stale.
		err := runUnlessDone(ctx, filepath.Join(dir, "written.lock"), isWritten, func() error { return textfile.WriteBytes(file, content) })
		if err != nil {
			return "", cmp.Or(context.Cause(ctx), install.CacheError(err))
		}
	}
	return filepath.EvalSymlinks(dir)
}

// runOnce calls do unless the file stamp exists, and creates that if do succeeds.
func runOnce(ctx context.Context, stamp string, do func() error) error {
	isStamped := func() bool {
		_, err := os.Stat(stamp)
		return err == nil
	}
	return runUnlessDone(ctx, stamp+".lock", isStamped, func() error {
		if err := do(); err != nil {
			return err
		}
		return os.WriteFile(stamp, nil, 0o666)
	})
}

// runUnlessDone calls do unless isDone. Other processes wait for lockFile, and then check again.
func runUnlessDone(ctx context.Context, lockFile string, isDone func() bool, do func() error) error {
	if isDone() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(lockFile), 0o777); err != nil {
		return err
	}
	lock := flock.New(lockFile)
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	if isDone() {
		return nil
	}
	return do()
}
