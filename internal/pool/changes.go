package pool

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// What each changed file means for a kept worker. An editor's rules are stricter than a watch's, since no fresh run checks its results.

// changes are what a kept worker must take in.
type changes struct {
	edits        []worker.Edit
	affectSetups bool
}

// classify says why not if no worker can take the changes in.
func (e *juliaEnvironment) classify(files fileStates, wanted *juliaEnvironment) (c changes, whyNot string) {
	c.affectSetups = !maps.EqualFunc(e.pkg.Setups, wanted.pkg.Setups, func(a, b *suite.Setup) bool {
		return a.Body.Text == b.Body.Text && a.Snippet == b.Snippet && a.File == b.File
	})
	named, developed := e.namedFiles(), e.developedDirs()
	isIn := func(path string, folders ...string) bool {
		return slices.ContainsFunc(developed, func(dir string) bool {
			return slices.ContainsFunc(folders, func(folder string) bool { return paths.WithinReal(filepath.Join(dir, folder), path) })
		})
	}
	setupsInclude := slices.ContainsFunc(slices.Collect(maps.Values(e.pkg.Setups)), func(s *suite.Setup) bool { return strings.Contains(s.Body.Text, "include") })
	for _, path := range files.changedSince(e.files) {
		before, after, isJulia := e.files[path], files[path], paths.IsJuliaFile(path)
		_, hasItems := wanted.Sources[path]
		// A package may include a file from anywhere, and read its own as it precompiles.
		mayBeLoaded := isIn(path, "src", "ext", "deps") || isJulia && !isIn(path, "test", "docs")
		if e.Editor != nil {
			hasItems = before.hasItems || after.hasItems
			mayBeLoaded = mayBeLoaded || isIn(path, ".") && !isIn(path, "test", "docs") || isJulia && !hasItems && !isIn(path, "docs")
		}
		switch {
		case paths.IsEditorFile(path):
		// Only items can change without it.
		case before.source+after.source != "" && e.whyNoRevise != "" && !hasItems:
			return c, e.whyNoRevise
		// Precompiling the package anew is then likely to be quicker.
		case before.source+after.source != "" && e.forScript && !e.rehearsed[path]:
			return c, "Revise was not ready for " + filepath.Base(path)
		case before.source+after.source != "":
			c.edits = append(c.edits, worker.Edit{File: path, Before: before.source, After: after.source})
		case slices.Contains(named, path), mayBeLoaded && (!hasItems || e.Editor != nil):
			return c, filepath.Base(path) + " changed, which may have been loaded"
		case !hasItems, e.Editor != nil && setupsInclude:
			c.affectSetups = true
		}
	}
	return c, ""
}
