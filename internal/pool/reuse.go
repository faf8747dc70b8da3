package pool

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/paths"
)

// When a Julia worker may serve another run. A worker has loaded code and run setups, so any doubt replaces it.

// keyOf covers all that a worker is started with. Setups count by their text, which may not be what is on disk.
func keyOf(e *juliaEnvironment) string {
	// Julia writes its coverage counters only as it exits.
	if !e.KeepWorkers || e.Coverage {
		return ""
	}
	text, err := json.Marshal([]any{e.Options, e.Root, e.UpstreamDir, e.CacheDir, e.julia, e.julia.Path, e.julia.Env, e.julia.LoadPath, e.pkg})
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func (e *juliaEnvironment) Key() string {
	return e.key
}

func (e *juliaEnvironment) UpToDate() bool {
	return e.sandbox.UpToDate() && e.stampFiles() == e.filesStamp
}

// stampFiles changes with any file of the repository or of a developed dependency, and with one that an option names.
// Which of them a worker has read is not known, since a setup may read anything.
func (e *juliaEnvironment) stampFiles() string {
	stamp := fileStamp{Hash: sha256.New(), visited: map[string]bool{}}
	// A run writes into these.
	for _, dir := range append([]string{e.CacheDir, e.LogDir}, e.julia.Depots...) {
		if resolved, err := paths.Real(dir); err == nil && dir != "" {
			stamp.ignored = append(stamp.ignored, resolved)
		}
	}
	named := e.ArgumentPaths()
	for i, path := range named {
		// Julia starts in the package's folder. An argument that names a folder, such as --project, loads nothing from it.
		if !filepath.IsAbs(path) {
			named[i] = filepath.Join(e.pkg.Dir, path)
		}
	}
	named = slices.DeleteFunc(named, func(path string) bool { return !paths.IsRegularFile(path) })
	for _, path := range slices.Concat([]string{e.Root, e.pkg.Dir, e.WorkerInit}, e.sandbox.DevelopedDirs, named) {
		stamp.add(path)
	}
	return string(stamp.Sum(nil))
}

type fileStamp struct {
	hash.Hash
	// visited has real paths of folders, since links may form a loop.
	visited map[string]bool
	// ignored has real paths of folders that are not entered from outside.
	ignored []string
}

// add takes in a file's size and time, and the text of code too, since a tool may keep both.
func (s fileStamp) add(path string) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	if !info.IsDir() {
		fmt.Fprintf(s, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
		if extension := filepath.Ext(path); info.Mode().IsRegular() && (extension == ".jl" || extension == ".toml") {
			text, _ := os.ReadFile(path)
			_, _ = s.Write(text)
		}
		return
	}
	resolved, _ := filepath.EvalSymlinks(path)
	if s.visited[resolved] {
		return
	}
	s.visited[resolved] = true
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if inner := filepath.Join(resolved, entry.Name()); entry.Name() != ".git" && !slices.Contains(s.ignored, inner) {
			s.add(inner)
		}
	}
}
