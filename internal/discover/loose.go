package discover

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// A loose test stands outside every item and setup, so jlci runs it only if one of them includes its file.

// maxLooseWarnings is how many places are named for one package.
const maxLooseWarnings = 25

// outsideCall is a call in the code around a file's definitions.
type outsideCall struct {
	// name is a function's, or a macro's with its @.
	name   string
	offset int
	isTest bool
	// function is the one that the call stands in, if any.
	function string
	// after is the definition before the call. Its name is empty if there is none.
	after precedingDefinition
}

type precedingDefinition struct {
	name   string
	offset int
}

// runsItems matches the calls by which test/runtests.jl runs the items.
var runsItems = regexp.MustCompile(`@run_package_tests|TestItemRunner\.run_tests\(|ReTestItems\.runtests\(`)

// readOutside notes the calls around a file's definitions, and warns of look-alikes among them.
func (r *reader) readOutside() {
	var last precedingDefinition
	wrappersLeft := 10 // each is read to its end, so their number must not grow with the file
	r.scanned.WalkOutside(r.warnOfLookAlike, func(use syntax.Use) bool {
		macro, isMacro := strings.CutPrefix(use.Name, "@")
		if isMacro && (syntax.IsDefinition(macro) || nearMiss(macro) != "") {
			last = precedingDefinition{use.Name, use.Offset}
			return false
		}
		isTest := isTest(use)
		if macro == "testset" && wrappersLeft > 0 && filepath.Base(r.path) == "runtests.jl" && runsItems.MatchString(use.Source()) {
			wrappersLeft--
			return true
		}
		if isTest && use.Module != "" {
			use.Name = use.Module + "." + use.Name
		}
		r.outside = append(r.outside, outsideCall{use.Name, use.Offset, isTest, use.Function, last})
		return !isTest
	})
}

func isTest(use syntax.Use) bool {
	if macro, ok := strings.CutPrefix(use.Name, "@"); ok {
		return macro == "test" || macro == "inferred" || strings.HasPrefix(macro, "test_") || strings.HasSuffix(macro, "testset")
	}
	return (use.Module == "Aqua" || use.Module == "JET") && strings.HasPrefix(use.Name, "test_") || use.Name == "doctest"
}

// testingFunctions are the functions of files that hold a test, or call a function that does.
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

// warnOfLooseTests judges the files of one package that lie under path. It needs the package's other files too.
func (s *search) warnOfLooseTests(owner *owner, path string) {
	pkg := owner.pkg
	hasCalls := func(file *sourceFile) bool { return len(file.outside) > 0 }
	if !slices.ContainsFunc(owner.files, hasCalls) || !owner.hasItems && s.isFixture(pkg) {
		return
	}
	graph := newIncludeGraph(owner)
	underPkgTest := graph.includedBy(runtestsFile(pkg))
	files := slices.DeleteFunc(slices.Collect(maps.Values(graph.files)), func(file *sourceFile) bool { return !hasCalls(file) })
	slices.SortFunc(files, func(a, b *sourceFile) int { return strings.Compare(a.path, b.path) })
	testing := testingFunctions(files)
	// A slip beside the items comes first, and is not crowded out by a suite of plain tests.
	var besideItems, others []looseTests
	for _, file := range files {
		found := file.looseTests(testing)
		switch {
		case len(found) == 0:
		case !paths.Within(path, file.path) && (!underPkgTest[file.path] || !paths.Within(path, runtestsFile(pkg))):
		case graph.itemsInclude(file.path):
		case file.path == runtestsFile(pkg) || file.hasDefinitions:
			besideItems = append(besideItems, found...)
		case underPkgTest[file.path] || owner.hasItems && !keepsAsData(pkg, file.path) && !graph.itemsName(file.path):
			others = append(others, found...)
		}
	}
	all := slices.Concat(besideItems, others)
	if !owner.hasItems { // one warning says enough about a package that has not taken up test items
		all = all[:min(len(all), 1)]
	}
	for i, tests := range all[:min(len(all), maxLooseWarnings)] {
		warning := tests.warning(underPkgTest[tests.file.path])
		if left := len(all) - maxLooseWarnings; left > 0 && i == maxLooseWarnings-1 {
			warning.Message += fmt.Sprintf(". Tests that are not run in %d more places of %s are not listed", left, pkg.Name)
		}
		s.Warnings = append(s.Warnings, warning)
	}
}

// looseTests are those between two definitions.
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

func (l looseTests) warning(underPkgTest bool) result.Diagnostic {
	text := syntax.File{Source: l.file.text}
	what := "this " + l.first.name + " is not run"
	if l.first.name[0] != '@' {
		what = "this call of " + l.first.name + ", which holds tests, is not run"
	}
	if l.more > 0 {
		what += fmt.Sprintf(" (nor %d more after it)", l.more)
	}
	why := "it is in no test item, and no item that runs includes this file; move it into a @testitem, or exclude the file in " + configName
	switch after := l.first.after; {
	case after.name != "" && l.file.path != runtestsFile(l.file.owner.pkg):
		why = fmt.Sprintf("it is in no test item; move it into one, or check whether the %s of line %d ends too early", after.name, text.Line(after.offset))
	case underPkgTest:
		why = "jlci runs test items, and does not execute test/runtests.jl; move it into a @testitem"
	case l.file.hasDefinitions:
		why = "it is in no test item; move it into one"
	}
	return diagnostic(l.file.path, text.Line(l.first.offset), text.Column(l.first.offset), "%s: %s", what, why)
}

var dataFolder = regexp.MustCompile(`(?i)^_?(test[_-]?)?(fixtures?|data|assets|resources|files|inputs|samples|templates?|snapshots|references)$`)

// keepsAsData reports whether path is under a folder that by its name holds what tests read. If src has a
// folder of that name too, it holds the tests of that one.
func keepsAsData(p *suite.Package, path string) bool {
	return slices.ContainsFunc(strings.Split(pathInPackage(p, path), "/"), func(name string) bool {
		if !dataFolder.MatchString(name) {
			return false
		}
		_, err := os.Stat(filepath.Join(p.Dir, "src", name))
		return err != nil
	})
}

// isFixture reports whether a package is there for the tests of the package around it.
func (s *search) isFixture(pkg *suite.Package) bool {
	outer := s.ownerOf(filepath.Dir(pkg.Dir))
	if !outer.hasItems || outer.pkg == pkg {
		return false
	}
	return outer.inTestFolder(pkg.Dir) || keepsAsData(outer.pkg, pkg.Dir)
}
