package pool

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// When a Julia worker may serve another run. A worker has loaded code and run setups, so any doubt replaces it.

// keyOf covers all that a worker is started with. Setups count by their text, which may not be what is on disk.
func keyOf(e *juliaEnvironment) string {
	// Julia writes its coverage counters only as it exits.
	if !e.KeepWorkers || e.Coverage {
		return ""
	}
	text, err := json.Marshal([]any{e.Options, e.CacheDir, e.julia, e.julia.Path, e.julia.Env, e.julia.LoadPath, e.pkg})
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

// stampFiles changes with any file of the package, of its developed dependencies, or of --worker-init.
func (e *juliaEnvironment) stampFiles() string {
	stamp := fileStamp{Hash: sha256.New(), visited: map[string]bool{}}
	for _, path := range slices.Concat([]string{e.pkg.Dir, e.WorkerInit}, e.sandbox.DevelopedDirs) {
		stamp.add(path)
	}
	return string(stamp.Sum(nil))
}

type fileStamp struct {
	hash.Hash
	// visited has real paths of folders, since links may form a loop.
	visited map[string]bool
}

// add takes in a file's size and time, and the text of code too, since a tool may keep both. It passes over hidden names.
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
		if !strings.HasPrefix(entry.Name(), ".") {
			s.add(filepath.Join(path, entry.Name()))
		}
	}
}
