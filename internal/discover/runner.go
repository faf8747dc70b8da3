package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/suite"
)

// An item runner is TestItemRunner or ReTestItems. This file reads what a test/runtests.jl does besides calling one.

// script is what the source of a test/runtests.jl shows.
type script struct {
	owner *owner
	file  *syntax.File
	// callsRunner is whether a top-level statement runs the package's own items.
	callsRunner bool
	// doesMore is whether it may do anything but that, load packages and define items.
	doesMore bool
	// otherRunner is the offset of a call that looks like an item runner's but may run other tests, or -1.
	otherRunner int
}

func (s *search) readScript(owner *owner) *script {
	read := &script{owner: owner, file: scanFile(runtestsFile(owner.pkg)), otherRunner: -1}
	file := read.file
	if file == nil {
		read.doesMore = true
		return read
	}
	read.doesMore = len(file.SyntaxErrors)+len(file.StrayEnds) > 0 || !read.onlyRunsItems(file.Statements())
	for _, call := range slices.Concat(file.FunctionCalls("run_tests"), file.FunctionCalls("runtests")) {
		if read.otherRunner < 0 && read.looksLikeRunner(call) && !read.runsOwnItems(call) {
			read.otherRunner = call.Offset
		}
	}
	return read
}

func (s *script) onlyRunsItems(statements []syntax.Expr) bool {
	for _, statement := range statements {
		if call, ok := statement.FunctionCall(); ok && s.runsOwnItems(call) {
			s.callsRunner = true
		} else if call, ok := statement.Macro(); ok {
			if !s.macroOnlyRunsItems(call) {
				return false
			}
		} else if inner, ok := statement.Statements(); ok {
			if !s.onlyRunsItems(inner) {
				return false
			}
		} else if !statement.IsImport() {
			return false
		}
	}
	return true
}

func (s *script) macroOnlyRunsItems(call syntax.Call) bool {
	switch call.Name {
	case "run_package_tests":
		s.callsRunner = true
		return true
	case "testset":
		args := call.Args()
		return len(args) > 0 && !slices.ContainsFunc(args[:len(args)-1], mayRunCode) && s.onlyRunsItems(args[len(args)-1:])
	}
	return syntax.IsDefinition(call.Name) && !call.Qualified
}

// mayRunCode is false for a test set's name, and for an option such as verbose=true.
func mayRunCode(arg syntax.Expr) bool {
	if _, value, ok := arg.Keyword(); ok {
		return !value.IsLiteral()
	}
	return !arg.IsString() || strings.Contains(arg.Source(), "$(")
}

// looksLikeRunner reports whether call is one that Script.SkipsItemRunner leaves out.
func (s *script) looksLikeRunner(call syntax.FunctionCall) bool {
	if call.Name == "run_tests" {
		return call.Module == "TestItemRunner"
	}
	return s.owner.pkg.Dialect == suite.ReTestItems && (call.Module == "" || call.Module == "ReTestItems")
}

func (s *script) runsOwnItems(call syntax.FunctionCall) bool {
	targets := call.Positional
	switch {
	case call.Name == "run_tests" && s.isFrom("TestItemRunner", call) && len(targets) == 1:
	case call.Name == "runtests" && s.isFrom("ReTestItems", call):
		if len(targets) > 0 && call.TakesFunction && strings.Contains(targets[0].Source(), "->") {
			targets = targets[1:]
		}
	default:
		return false
	}
	return !slices.ContainsFunc(targets, func(target syntax.Expr) bool { return !s.isOwnFolder(target) })
}

// isFrom reports whether the function that is called is surely a module's.
func (s *script) isFrom(module string, call syntax.FunctionCall) bool {
	if call.Module != "" {
		return call.Module == module
	}
	if importers := s.file.Importers(call.Name); len(importers) > 0 {
		return !slices.ContainsFunc(importers, func(importer string) bool { return importer != module }) && !s.file.Defines(call.Name)
	}
	return module == "ReTestItems" && s.file.Uses(module) && !s.file.Uses("ParallelTestRunner") && !s.file.Defines(call.Name)
}

// isOwnFolder reports whether a runner's argument means the package, its test folder, or a part of it in which items were found.
func (s *script) isOwnFolder(target syntax.Expr) bool {
	pkg := s.owner.pkg
	if slices.Contains([]string{pkg.Name, "pkgdir(" + pkg.Name + ")", "dirname(dirname(pathof(" + pkg.Name + ")))", "pwd()"}, target.Source()) {
		return true
	}
	pattern := target.PathPattern()
	if strings.Contains(pattern, "*") || strings.HasPrefix(pattern, "/") || filepath.IsAbs(pattern) {
		return false
	}
	test := filepath.Join(pkg.Dir, "test")
	folder := filepath.Join(test, filepath.FromSlash(pattern))
	return folder == pkg.Dir || folder == test || paths.Within(pkg.Dir, folder) && slices.ContainsFunc(s.owner.files, func(file *sourceFile) bool {
		return len(file.items) > 0 && paths.Within(folder, file.path)
	})
}
