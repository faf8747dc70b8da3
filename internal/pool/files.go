package pool

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

// fileStates has what is known of each file that a worker may have read, by its real path.
type fileStates map[string]fileState

type fileState struct {
	size, modified int64
	// digest is of a file of code, since a tool may keep its size and time. source is the text of one that loads with a package.
	digest [sha256.Size]byte
	source string
	// hasItems is also true for setups, and for a file that only mentions either. It is known only where the text is read.
	hasItems bool
}

var itemMacro = regexp.MustCompile(`@test(item|module|snippet|setup)\b`)

// changedSince lists the files that were added, removed or changed.
func (now fileStates) changedSince(before fileStates) (changed []string) {
	for path, state := range now {
		if earlier, existed := before[path]; !existed || earlier != state {
			changed = append(changed, path)
		}
	}
	for path := range before {
		if _, exists := now[path]; !exists {
			changed = append(changed, path)
		}
	}
	slices.Sort(changed)
	return changed
}

// hasSameSources reports whether the files that load with a package are the same.
func (now fileStates) hasSameSources(before fileStates) bool {
	return !slices.ContainsFunc(now.changedSince(before), func(path string) bool { return now[path].source != before[path].source })
}

// namedFiles are those that options have Julia run as it starts.
func (e *juliaEnvironment) namedFiles() (files []string) {
	for _, path := range append(e.ArgumentPaths(), e.WorkerInit) {
		// Julia starts in the package's folder. An argument that names a folder, such as --project, loads nothing from it.
		if !filepath.IsAbs(path) {
			path = filepath.Join(e.pkg.Dir, path)
		}
		if real, err := paths.Real(path); err == nil && paths.IsRegularFile(real) {
			files = append(files, real)
		}
	}
	return files
}

// developedDirs are real paths.
func (e *juliaEnvironment) developedDirs() (dirs []string) {
	for _, dir := range e.sandbox.DevelopedDirs {
		if real, err := paths.Real(dir); err == nil {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// readFiles looks at every file of the repository and of the developed packages, and at those that options name.
// Which of them a worker has read is not known, since a setup may read anything.
func (e *juliaEnvironment) readFiles() fileStates {
	r := fileReader{states: fileStates{}, visited: map[string]bool{}, readsAllCode: !e.Reloads || e.Editor != nil}
	// A run writes into these.
	for _, dir := range slices.Concat([]string{e.CacheDir, e.LogDir}, e.julia.Depots, e.Reports) {
		if resolved, err := paths.Real(dir); err == nil && dir != "" {
			r.ignored = append(r.ignored, resolved)
		}
	}
	developed := e.developedDirs()
	for _, dir := range developed {
		r.sourceDirs = append(r.sourceDirs, filepath.Join(dir, "src"), filepath.Join(dir, "ext"))
	}
	for _, path := range slices.Concat([]string{e.Root, e.pkg.Dir}, developed, e.namedFiles()) {
		r.add(path)
	}
	return r.states
}

type fileReader struct {
	states fileStates
	// visited has real paths of folders, since links may form a loop.
	visited map[string]bool
	// ignored has real paths of folders that are not entered from outside, and sourceDirs those whose Julia files are kept.
	ignored, sourceDirs []string
	// readsAllCode is off where a fresh process checks the result anyway, and the time is the user's.
	readsAllCode bool
}

func (r *fileReader) add(path string) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	if !info.IsDir() {
		r.addFile(path, info)
		return
	}
	resolved, _ := filepath.EvalSymlinks(path)
	if r.visited[resolved] {
		return
	}
	r.visited[resolved] = true
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if inner := filepath.Join(resolved, entry.Name()); entry.Name() != ".git" && !slices.Contains(r.ignored, inner) {
			r.add(inner)
		}
	}
}

func (r *fileReader) addFile(path string, info os.FileInfo) {
	state := fileState{size: info.Size(), modified: info.ModTime().UnixNano()}
	isJulia := strings.HasSuffix(path, ".jl")
	switch {
	case !info.Mode().IsRegular():
	case isJulia && slices.ContainsFunc(r.sourceDirs, func(dir string) bool { return paths.WithinReal(dir, path) }):
		text, _ := os.ReadFile(path)
		state = fileState{source: string(text), hasItems: itemMacro.Match(text)}
	case r.readsAllCode && (isJulia || strings.HasSuffix(path, ".toml")):
		text, _ := os.ReadFile(path)
		state.digest, state.hasItems = sha256.Sum256(text), isJulia && itemMacro.Match(text)
	}
	r.states[path] = state
}
