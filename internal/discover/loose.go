package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// A loose test is a test outside every item and setup, so it runs only if one of them, or test/runtests.jl, includes its file.

// maxLooseWarnings is how many places are named for one package.
const maxLooseWarnings = 25

// testingFunctions are the functions in files that contain a test, or call a function that does.
func testingFunctions(files []*sourceFile) map[string]bool {
	callers := map[string][]string{}
	var pending []string
	for _, file := range files {
		for _, call := range file.outside {
			if call.function != "" && call.isTest {
				pending = append(pending, call.function)
			} else if call.function != "" {
				callers[call.name] = append(callers[call.name], call.function)
			}
		}
	}
	testing := map[string]bool{}
	for i := 0; i < len(pending); i++ {
		if name := pending[i]; !testing[name] {
			testing[name] = true
			pending = append(pending, callers[name]...)
		}
	}
	return testing
}

// warnOfLooseTests checks the files of one package that were searched. It needs the package's other files too.
func (s *search) warnOfLooseTests(ctx context.Context, owner *owner) {
	pkg := owner.pkg
	hasCalls := func(file *sourceFile) bool { return len(file.outside) > 0 }
	if !owner.hasItems && (owner.script != scriptUnused || s.isFixture(pkg)) {
		return
	}
	if scanPlainFiles(ctx, owner.files); !slices.ContainsFunc(owner.files, hasCalls) {
		return
	}
	graph := newIncludeGraph(owner)
	underPkgTest := graph.includedBy(runtestsFile(pkg))
	var reached reach
	if owner.script == scriptRuns {
		reached = graph.reachOfScript()
	}
	files := slices.DeleteFunc(graph.sortedFiles(), func(file *sourceFile) bool { return !hasCalls(file) })
	testing := testingFunctions(files)
	// Loose tests next to items come first, so that a large suite of plain tests does not push them over the limit.
	var besideItems, others []looseTests
	for _, file := range files {
		found := file.looseTests(testing)
		switch {
		case len(found) == 0:
		case !s.isSearched(file.path) && (!underPkgTest[file.path] || !s.isSearched(runtestsFile(pkg))):
		case reached.named[file.path] || graph.itemsInclude(file.path):
		case reached.open:
			besideItems = append(besideItems, slices.DeleteFunc(found, func(tests looseTests) bool { return !tests.looksCutOff() })...)
		case file.path == runtestsFile(pkg) && s.Runtests == Auto && owner.script == scriptUnused: // its test sets hold only the items
		case file.path == runtestsFile(pkg) || file.hasDefinitions:
			besideItems = append(besideItems, found...)
		case underPkgTest[file.path] || owner.hasItems && !inDataFolder(pkg, file.path) && !graph.itemsReference(file.path):
			others = append(others, found...)
		}
	}
	all := slices.Concat(besideItems, others)
	if !owner.hasItems { // one warning says enough about a package that does not use test items
		all = all[:min(len(all), 1)]
	}
	for i, tests := range all[:min(len(all), maxLooseWarnings)] {
		warning := tests.warning(underPkgTest[tests.file.path], reached.open)
		if left := len(all) - maxLooseWarnings; left > 0 && i == maxLooseWarnings-1 {
			warning.Message += fmt.Sprintf(". Tests that are not run in %d more places of %s are not listed", left, pkg.Name)
		}
		s.Warnings = append(s.Warnings, warning)
	}
}

// looseTests are the loose tests between two definitions.
type looseTests struct {
	file  *sourceFile
	first outsideCall
	more  int
}

func (f *sourceFile) looseTests(testingFunctions map[string]bool) []looseTests {
	var found []looseTests
	for _, call := range f.outside {
		switch {
		case call.function != "" || !call.isTest && !testingFunctions[call.name]:
		case len(found) > 0 && found[len(found)-1].first.after == call.after:
			found[len(found)-1].more++
		default:
			found = append(found, looseTests{file: f, first: call})
		}
	}
	return found
}

// looksCutOff reports whether the tests seem to be the rest of a definition that ended too early.
func (l looseTests) looksCutOff() bool {
	return l.first.after.name != "" && l.first.isTest && !strings.HasSuffix(l.first.name, "testset")
}

func (l looseTests) warning(underPkgTest, scriptMayRun bool) result.Diagnostic {
	text, owner := syntax.File{Source: l.file.text}, l.file.owner
	what := "this " + l.first.name + " is not run"
	if l.first.name[0] != '@' {
		what = "this call of " + l.first.name + ", which holds tests, is not run"
	}
	if scriptMayRun {
		what = "this " + l.first.name + " runs only if test/runtests.jl includes this file"
	} else if l.more > 0 {
		what += fmt.Sprintf(" (nor %d more after it)", l.more)
	}
	why := "it is in no test item, and no item that runs includes this file; move it into a @testitem, or exclude the file in " + configName
	switch after := l.first.after; {
	case after.name != "" && l.file.path != runtestsFile(owner.pkg):
		why = fmt.Sprintf("it is in no test item; move it into one, or check whether the %s of line %d ends too early", after.name, text.Line(after.offset))
	case underPkgTest && owner.script == scriptAuxiliary:
		why = "the test/runtests.jl of a fixture or an example runs only if jlci is given its package's folder"
	case underPkgTest:
		why = "jlci runs test items, and does not execute test/runtests.jl under --runtests never; leave that option out to run it"
	case l.file.hasDefinitions:
		why = "it is in no test item; move it into one"
	case owner.script == scriptRuns:
		why = "it is in no test item, and neither an item nor test/runtests.jl includes this file; include it, or exclude it in " + configName
	}
	return diagnostic(l.file.path, text.Line(l.first.offset), text.Column(l.first.offset), "%s: %s", what, why)
}

var dataFolder = regexp.MustCompile(`(?i)^_?(test[_-]?)?(fixtures?|data|assets|resources|files|inputs|samples|templates?|snapshots|references)$`)

// inDataFolder reports whether path is under a folder whose name suggests test data. If src has a
// folder of that name too, the folder is taken to contain the tests of that one.
func inDataFolder(p *suite.Package, path string) bool {
	return slices.ContainsFunc(strings.Split(pathInPackage(p, path), "/"), func(name string) bool {
		return dataFolder.MatchString(name) && !paths.Exists(filepath.Join(p.Dir, "src", name))
	})
}

// isFixture reports whether a package is a fixture for the tests of the package around it.
func (s *search) isFixture(pkg *suite.Package) bool {
	outer := s.ownerOf(filepath.Dir(pkg.Dir))
	if !outer.hasItems || outer.pkg == pkg {
		return false
	}
	return outer.inTestFolder(pkg.Dir) || inDataFolder(outer.pkg, pkg.Dir)
}
