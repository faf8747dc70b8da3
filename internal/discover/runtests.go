package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// readRuntests learns from each package's test/runtests.jl what Pkg.test would do that jlci does not.
func (s *search) readRuntests(sources []source) {
	searched := map[string]bool{}
	seen := map[*owner]bool{}
	var packages []*owner
	for _, source := range sources {
		if source.owner.pkg != nil && !seen[source.owner] {
			seen[source.owner] = true
			packages = append(packages, source.owner)
		}
		if strings.HasSuffix(source.path, "runtests.jl") {
			searched[source.path] = true
		}
	}
	for _, owner := range packages {
		pkg := owner.pkg
		path := filepath.Join(pkg.Dir, "test", "runtests.jl")
		runtests := scanFile(path)
		if runtests == nil {
			pkg.UsedInMain = pkg.Dialect == ReTestItems
			continue
		}
		pkg.UsedInMain = runtests.Uses(pkg.Name)
		if !searched[path] {
			continue
		}
		if warning, found := looseTest(path, runtests, map[string]bool{}); found {
			s.Warnings = append(s.Warnings, warning)
		}
		if offset := ownFilter(runtests); offset >= 0 && owner.hasItems {
			s.OwnFilters = append(s.OwnFilters, diagnostic(path, runtests.Line(offset), runtests.Column(offset),
				"this filter is not applied, since jlci does not execute test/runtests.jl; give jlci the same selection with --filter"))
		}
	}
}

// scanFile is nil for a file that cannot be read, which is reported if the search comes to it.
func scanFile(path string) *syntax.File {
	content, err := textfile.Read(path, syntax.MaxSize)
	if err != nil {
		return nil
	}
	file := &syntax.File{}
	file.Scan(string(content))
	return file
}

// looseTest finds the first test that is in no item, in a file or in those that it includes by name.
func looseTest(path string, file *syntax.File, visited map[string]bool) (warning result.Diagnostic, found bool) {
	visited[path] = true
	file.Walk(func(call syntax.Call) bool {
		isTest := call.Name == "test" || call.Name == "testset" || call.Name == "safetestset" || strings.HasPrefix(call.Name, "test_")
		if isTest && !found && nearMiss(call.Name) == "" {
			found = true
			warning = diagnostic(path, file.Line(call.Offset), file.Column(call.Offset),
				"this @%s is not run: jlci runs test items, and does not execute test/runtests.jl; move it into a @testitem", call.Name)
		}
		return !found && !syntax.IsDefinition(call.Name) && nearMiss(call.Name) == ""
	})
	for _, include := range file.FunctionCalls("include") {
		if found || len(include.Args) == 0 {
			continue
		}
		name, err := include.Args[0].Unquote()
		included := filepath.Join(filepath.Dir(path), filepath.FromSlash(name))
		if err != nil || visited[included] || !isJuliaFile(name) {
			continue
		}
		if inner := scanFile(included); inner != nil {
			warning, found = looseTest(included, inner, visited)
		}
	}
	return warning, found
}

// ownFilter is the place where a file passes a selection to TestItemRunner or ReTestItems, or -1.
func ownFilter(file *syntax.File) int {
	offset := -1
	find := func(args []syntax.Expr, selectors ...string) {
		for _, arg := range args {
			name, _, isKeyword := arg.Keyword()
			if !isKeyword {
				name, _ = arg.Name() // f(; filter) passes filter=filter
			}
			if offset < 0 && slices.Contains(selectors, name) {
				offset = arg.Offset()
			}
		}
	}
	file.Walk(func(call syntax.Call) bool {
		if call.Name == "run_package_tests" {
			find(call.Args(), "filter")
			return false
		}
		return !syntax.IsDefinition(call.Name)
	})
	for _, call := range file.FunctionCalls("run_tests") {
		find(call.Args, "filter")
	}
	for _, call := range file.FunctionCalls("runtests") {
		find(call.Args, "name", "tags")
		if offset < 0 && call.TakesFunction {
			offset = call.Offset
		}
	}
	return offset
}
