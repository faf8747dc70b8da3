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

// effect is what one changed file may do to a kept worker.
type effect struct {
	hasItems, mayBeLoaded, affectsSetups bool
}

// classify says why not if no worker can take the changes in.
func (e *juliaEnvironment) classify(files fileStates, wanted *juliaEnvironment) (c changes, whyNot string) {
	c.affectSetups = !maps.EqualFunc(e.pkg.Setups, wanted.pkg.Setups, func(a, b *suite.Setup) bool {
		return a.Body.Text == b.Body.Text && a.Snippet == b.Snippet && a.File == b.File
	})
	named, developed := e.namedFiles(), packageDirs(e.developedDirs())
	setupsInclude := slices.ContainsFunc(slices.Collect(maps.Values(e.pkg.Setups)), func(s *suite.Setup) bool { return strings.Contains(s.Body.Text, "include") })
	for _, path := range files.changedSince(e.files) {
		before, after := e.files[path], files[path]
		var file effect
		if e.Editor != nil {
			file = developed.effectForEditor(path, before.hasItems || after.hasItems, setupsInclude)
		} else {
			_, hasItems := wanted.Sources[path]
			file = developed.effectForWatch(path, hasItems)
		}
		switch isSource := before.source+after.source != ""; {
		case paths.IsEditorFile(path):
		// Only items can change without it.
		case isSource && e.whyNoRevise != "" && !file.hasItems:
			return c, e.whyNoRevise
		// Precompiling the package anew is then likely to be quicker.
		case isSource && e.forScript && !e.rehearsed[path]:
			return c, "Revise was not ready for " + filepath.Base(path)
		case isSource:
			c.edits = append(c.edits, worker.Edit{File: path, Before: before.source, After: after.source})
		case slices.Contains(named, path), file.mayBeLoaded:
			return c, filepath.Base(path) + " changed, which may have been loaded"
		case file.affectsSetups:
			c.affectSetups = true
		}
	}
	return c, ""
}

// packageDirs are the real paths of the developed packages.
type packageDirs []string

// have reports whether path is in one of these folders of any of the packages.
func (dirs packageDirs) have(path string, folders ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return paths.WithinReal(filepath.Join(dir, folder), path) })
	})
}

// mayLoad allows for a package that includes a file from anywhere, and reads its own as it precompiles.
func (dirs packageDirs) mayLoad(path string) bool {
	return dirs.have(path, "src", "ext", "deps") || paths.IsJuliaFile(path) && !dirs.have(path, "test", "docs")
}

// effectForWatch takes a file with items to hold nothing else that matters.
func (dirs packageDirs) effectForWatch(path string, hasItems bool) effect {
	return effect{hasItems: hasItems, mayBeLoaded: !hasItems && dirs.mayLoad(path), affectsSetups: !hasItems}
}

// effectForEditor also allows for data anywhere in a package, a helper that stays loaded, and a setup that includes a file with items.
func (dirs packageDirs) effectForEditor(path string, hasItems, setupsInclude bool) effect {
	isOutsideTests := dirs.have(path, ".") && !dirs.have(path, "test", "docs")
	isHelper := paths.IsJuliaFile(path) && !hasItems && !dirs.have(path, "docs")
	return effect{hasItems: hasItems, mayBeLoaded: dirs.mayLoad(path) || isOutsideTests || isHelper, affectsSetups: !hasItems || setupsInclude}
}
