package discover

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/outline"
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

// scriptStatus is what became of a package's test/runtests.jl.
type scriptStatus int

const (
	// scriptUnused is one that is missing, has no tests of its own, or is ruled out by Never.
	scriptUnused scriptStatus = iota
	scriptRuns
	// scriptAuxiliary is that of a fixture or an example.
	scriptAuxiliary
	// scriptOutside would run if it, or a test that it includes, were under the path.
	scriptOutside
)

// addScripts makes a job of each test/runtests.jl under the paths that is to run.
func (s *search) addScripts(ctx context.Context) {
	if s.Runtests == Never {
		return
	}
	for _, path := range s.searched {
		s.addScriptsUnder(ctx, path)
	}
	for _, path := range s.searched {
		s.addScriptOutside(ctx, path)
	}
}

func (s *search) addScriptsUnder(ctx context.Context, path string) {
	for _, dir := range slices.Concat(projectAbove(path), s.projectsUnder[path]) {
		switch owner := s.ownerOf(dir); {
		case ctx.Err() != nil || !hasScript(dir):
		case owner.pkg == nil || owner.pkg.Dir != dir:
			s.reportScriptInNoPackage(dir, path)
		case owner.script == scriptRuns:
		case s.isAuxiliary(dir, path):
			owner.script = scriptAuxiliary
		default:
			s.addScript(ctx, owner, true)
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

// hasScript is true of one that cannot be read too, so that running it says why.
func hasScript(dir string) bool {
	test := filepath.Join(dir, "test")
	if info, err := os.Stat(test); err != nil || !info.IsDir() {
		return false
	}
	_, err := os.Lstat(filepath.Join(test, suite.ScriptName))
	return !errors.Is(err, fs.ErrNotExist)
}

// reportScriptInNoPackage fails the run for a broken project file, since the other packages' tests might pass without its own.
func (s *search) reportScriptInNoPackage(dir, path string) {
	file := filepath.Join(dir, "test", suite.ScriptName)
	switch owner := s.ownerOf(dir); {
	case s.isAuxiliary(dir, path):
	case owner.isBroken:
		s.Errors = append(s.Errors, diagnostic(file, 0, 0, "this script is not run: %s", owner.whyNoPackage))
	default:
		s.Warnings = append(s.Warnings, diagnostic(file, 0, 0,
			"this script is not run: it is in no package's test folder; a package has a Project.toml with a name and a uuid"))
	}
}

// addScript makes a job of a package's script. isWhole says that the script itself is under a path.
func (s *search) addScript(ctx context.Context, owner *owner, isWhole bool) {
	pkg, file := owner.pkg, runtestsFile(owner.pkg)
	scanned := owner.scanScript()
	purpose := purposeOf(owner, scanned)
	// An item runner takes the items of nested packages too.
	itemsHere := owner.hasItems || slices.ContainsFunc(s.Jobs, func(job *suite.Job) bool {
		return job.Script == nil && strings.HasPrefix(job.File, pkg.Dir+separator)
	})
	itemsElsewhere := !itemsHere && !s.isSearched(pkg.Dir) && (purpose != doesMore || mayLoadRunner(owner, scanned)) &&
		slices.ContainsFunc(s.readRest(ctx, owner), func(file *sourceFile) bool { return len(file.items) > 0 })
	warn := func(format string, args ...any) {
		s.Warnings = append(s.Warnings, diagnostic(file, 0, 0, format, args...))
	}
	if isWhole && itemsElsewhere && (purpose != doesMore || scanned != nil && runsItems.MatchString(scanned.Source) || pkg.Dialect == suite.ReTestItems) {
		warn("the test items of %s are outside the path that was given, and are not run; to run them, give jlci the package's folder", pkg.Name)
	}
	if s.Runtests == Auto && (purpose == runsItemsOnly || purpose == onlyLoads && (owner.hasItems || itemsElsewhere)) {
		if !itemsHere && !itemsElsewhere {
			warn("this script only calls a test item runner, and %s has no items to run; --runtests always runs it anyway", pkg.Name)
		}
		return
	}
	owner.script = scriptRuns
	job := &suite.Job{
		ID: scriptID(pkg, s.Jobs), Name: suite.ScriptName, File: file, Line: 1, Package: pkg,
		Script: &suite.Script{SkipsItemRunner: (itemsHere || itemsElsewhere) && !s.needsRunner(owner)},
	}
	at, _ := slices.BinarySearchFunc(s.Jobs, file, func(job *suite.Job, file string) int { return compareAsWalked(job.File, file) })
	s.Jobs = slices.Insert(s.Jobs, at, job)
}

// mayLoadRunner saves searching the rest of a package for items that its script could not run.
func mayLoadRunner(owner *owner, script *syntax.File) bool {
	return owner.dependsOnRunner || script == nil || strings.Contains(script.Source, "TestItemRunner") || strings.Contains(script.Source, "ReTestItems")
}

// needsRunner reports, and warns, if leaving out the script's calls of item runners could lose tests that jlci does not run.
func (s *search) needsRunner(owner *owner) bool {
	graph := newIncludeGraph(owner)
	reach := graph.reachOfScript()
	var scanned syntax.File
	for _, file := range graph.sortedFiles() {
		mayRun := reach.named[file.path] || reach.open && !file.hasDefinitions && owner.inTestFolder(file.path)
		if !mayRun || !strings.Contains(file.text, "tests(") && !strings.Contains(file.text, "run_package_tests") {
			continue
		}
		scanned.Scan(file.text)
		_, others := runnerCalls{owner, file.path, &scanned, owner.scanScript()}.classify()
		// @run_package_tests searches the folder above that of its file.
		if s.ownerOf(filepath.Dir(filepath.Dir(file.path))) != owner {
			others = append(others, runnerMacros(&scanned)...)
		}
		if len(others) > 0 {
			offset := slices.Min(others)
			s.Warnings = append(s.Warnings, diagnostic(file.path, scanned.Line(offset), scanned.Column(offset),
				"this may run other tests than the items of %s, so the script's calls of item runners are kept, and items may run twice", owner.pkg.Name))
			return true
		}
	}
	return false
}

// addScriptOutside adds the script that includes tests from a path inside its package, or else explains an empty search there.
func (s *search) addScriptOutside(ctx context.Context, path string) {
	owner := s.ownerOf(filepath.Dir(path))
	if owner.pkg == nil || s.isSearched(runtestsFile(owner.pkg)) || slices.Contains(s.projectsUnder[path], path) && s.ownerOf(path) != owner ||
		!hasScript(owner.pkg.Dir) || purposeOf(owner, owner.scanScript()) != doesMore {
		return
	}
	if outline.Read(runtestsFile(owner.pkg)).HasTestsUnder(path) {
		if owner.script != scriptRuns {
			s.addScript(ctx, owner, false)
		}
		return
	}
	if owner.script != scriptRuns {
		owner.script = scriptOutside
	}
	if !slices.ContainsFunc(s.Jobs, func(job *suite.Job) bool { return paths.WithinReal(path, job.File) }) {
		s.Warnings = append(s.Warnings, diagnostic(path, 0, 0, "there are no test items here, nor tests that test/runtests.jl includes"))
	}
}

func compareAsWalked(a, b string) int {
	return slices.Compare(strings.Split(a, separator), strings.Split(b, separator))
}
