package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/suite"
)

// runnerCalls tells which calls in a file ask an item runner, TestItemRunner or ReTestItems, for the package's own items.
type runnerCalls struct {
	owner *owner
	path  string
	file  *syntax.File
	// script is the test/runtests.jl that may include file, if that is another file.
	script *syntax.File
}

// mostRunnerCalls bounds the work, since judging one call reads the whole file. A file with more is in doubt.
const mostRunnerCalls = 50

func possibleRunnerCalls(file *syntax.File) []syntax.FunctionCall {
	return slices.Concat(file.FunctionCalls("run_tests"), file.FunctionCalls("runtests"))
}

// runnerMacros gives the offset of each @run_package_tests.
func runnerMacros(file *syntax.File) (offsets []int) {
	file.Mentions(func(m syntax.Mention) bool {
		if strings.HasSuffix(m.Text, "run_package_tests") {
			offsets = append(offsets, m.Offset)
		}
		return false
	})
	return offsets
}

// classify gives the offsets of the calls that run the package's own items, and of the others that Script.SkipsItemRunner would leave out.
func (r runnerCalls) classify() (own, others []int) {
	for i, call := range possibleRunnerCalls(r.file) {
		if i < mostRunnerCalls && r.runsOwnItems(call) {
			own = append(own, call.Offset)
		} else if r.looksLikeRunner(call) {
			others = append(others, call.Offset)
		}
	}
	return own, others
}

func (r runnerCalls) looksLikeRunner(call syntax.FunctionCall) bool {
	if call.Name == "run_tests" {
		return call.Module == "TestItemRunner"
	}
	return call.Module == "ReTestItems" || call.Module == "" && r.owner.pkg.Dialect == suite.ReTestItems
}

func (r runnerCalls) runsOwnItems(call syntax.FunctionCall) bool {
	targets := call.Positional
	switch {
	case call.Name == "run_tests" && r.isFrom("TestItemRunner", call) && len(targets) == 1:
	case call.Name == "runtests" && r.isFrom("ReTestItems", call):
		// A filter may come first, as a function or by its name.
		if len(targets) > 0 && targets[0].IsFunction() || len(targets) > 1 && r.file.Defines(targets[0].Source()) {
			targets = targets[1:]
		}
	default:
		return false
	}
	return len(targets) <= mostRunnerCalls && !slices.ContainsFunc(targets, func(target syntax.Expr) bool { return !r.isOwnFolder(target) })
}

// isFrom reports whether the function that is called is surely a module's.
func (r runnerCalls) isFrom(module string, call syntax.FunctionCall) bool {
	if call.Module != "" {
		return call.Module == module
	}
	var listed []string
	exported, contested := false, false
	for _, file := range []*syntax.File{r.file, r.script} {
		if file == nil {
			continue
		}
		if file.Defines(call.Name) {
			return false
		}
		listed = append(listed, file.Importers(call.Name)...)
		exported = exported || module == "ReTestItems" && file.Uses(module)
		contested = contested || file.Uses("ParallelTestRunner")
	}
	if len(listed) > 0 {
		return slices.Equal(slices.Compact(listed), []string{module})
	}
	return exported && !contested
}

// isOwnFolder reports whether a runner's argument means the package, its test folder, or a part of it in which items were found.
func (r runnerCalls) isOwnFolder(target syntax.Expr) bool {
	pkg := r.owner.pkg
	if name, ok := target.Name(); ok {
		if value, ok := r.file.OnlyValue(name); ok {
			target = value
		}
	}
	switch target.Source() {
	case pkg.Name, "pkgdir(" + pkg.Name + ")", "dirname(dirname(pathof(" + pkg.Name + ")))", "pwd()":
		return true
	}
	pattern := target.PathPattern()
	if strings.Contains(pattern, "*") || strings.HasPrefix(pattern, "/") || filepath.IsAbs(pattern) {
		return false
	}
	folder := filepath.Join(filepath.Dir(r.path), filepath.FromSlash(pattern))
	hasItems := func(file *sourceFile) bool { return len(file.items) > 0 && paths.Within(folder, file.path) }
	return folder == pkg.Dir || folder == filepath.Join(pkg.Dir, "test") || paths.Within(pkg.Dir, folder) && slices.ContainsFunc(r.owner.files, hasItems)
}
