package discover

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/suite"
)

// Runtests says when a package's test/runtests.jl is a job.
type Runtests string

// The values of --runtests.
const (
	// Auto leaves out a script that does nothing but run the package's items.
	Auto   Runtests = "auto"
	Always Runtests = "always"
	Never  Runtests = "never"
)

// addScripts makes a job of each test/runtests.jl under path that is to run.
func (s *search) addScripts(ctx context.Context, path string) {
	if s.Runtests == Never {
		return
	}
	for _, dir := range slices.Concat(projectAbove(path), s.projects) {
		owner := s.ownerOf(dir)
		if ctx.Err() == nil && owner.pkg != nil && owner.pkg.Dir == dir && !s.isAuxiliary(dir, path) {
			s.addScript(ctx, owner, path)
		}
	}
}

// projectAbove is the folder, if any, of which path is the test or the test/runtests.jl.
func projectAbove(path string) []string {
	for _, dir := range []string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))} {
		if !paths.Within(path, dir) && paths.Within(path, filepath.Join(dir, "test", suite.ScriptName)) {
			return []string{dir}
		}
	}
	return nil
}

func (s *search) addScript(ctx context.Context, owner *owner, path string) {
	pkg, file := owner.pkg, runtestsFile(owner.pkg)
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) || !isFolder(filepath.Dir(file)) {
		return
	}
	hasItems := owner.hasItems || s.ownerOf(filepath.Dir(file)).hasItems && filepath.Dir(file) == s.ownerOf(filepath.Dir(file)).pkg.Dir
	if !hasItems && !paths.Within(path, pkg.Dir) {
		hasItems = slices.ContainsFunc(s.readRest(ctx, path, owner), func(file *sourceFile) bool { return len(file.items) > 0 })
	}
	script := s.readScript(owner)
	if s.Runtests == Auto && !script.doesMore && (script.callsRunner || hasItems) {
		return
	}
	owner.runsScript = true
	job := &suite.Job{
		ID: scriptID(pkg, s.Jobs), Name: suite.ScriptName, File: file, Line: 1, Package: pkg,
		Script: &suite.Script{SkipsItemRunner: hasItems && script.otherRunner < 0},
	}
	at, _ := slices.BinarySearchFunc(s.Jobs, file, func(job *suite.Job, file string) int { return compareAsWalked(job.File, file) })
	s.Jobs = slices.Insert(s.Jobs, at, job)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func compareAsWalked(a, b string) int {
	return slices.Compare(strings.Split(a, separator), strings.Split(b, separator))
}
