package discover

import (
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/textfile"
)

// readRuntests finds in a package's test/runtests.jl what Pkg.test would do that jlci does not.
func (s *search) readRuntests(owner *owner) {
	pkg := owner.pkg
	path := runtestsFile(pkg)
	runtests := owner.scanScript()
	if runtests == nil {
		pkg.UsedInMain = pkg.Dialect == suite.ReTestItems
		return
	}
	pkg.UsedInMain = runtests.Uses(pkg.Name)
	wasSearched := s.isSearched(path) && slices.ContainsFunc(owner.files, func(file *sourceFile) bool { return file.path == path })
	if offset := ownFilter(runtests); offset >= 0 && owner.hasItems && wasSearched {
		why := "this filter is not applied, since jlci does not execute test/runtests.jl"
		if owner.script == scriptRuns {
			why = "this filter is not applied to the items that jlci runs itself"
		}
		s.OwnFilters = append(s.OwnFilters, diagnostic(path, runtests.Line(offset), runtests.Column(offset),
			"%s; give jlci the same selection with --filter", why))
	}
}

func runtestsFile(p *suite.Package) string {
	return filepath.Join(p.Dir, "test", "runtests.jl")
}

// scanFile is nil for a file that cannot be read, which is reported if the search reaches it.
func scanFile(path string) *syntax.File {
	content, err := textfile.Read(path, syntax.MaxSize)
	if err != nil {
		return nil
	}
	file := &syntax.File{}
	file.Scan(string(content))
	return file
}

// ownFilter is the offset at which a file passes a selection to TestItemRunner or ReTestItems, or -1.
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
