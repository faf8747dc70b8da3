// Package discover finds the test items, setups and definition errors under a path.
package discover

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// Find searches an absolute path, which is a folder or one file. What is wrong with the files
// is in the suite; an error means that path itself could not be read, or that ctx ended between two files.
// depots are folders to stay out of, absolute and with their links resolved.
func Find(ctx context.Context, path string, depots []string) (*suite.Suite, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !isJuliaFile(path) {
		return nil, fmt.Errorf("%s is not a Julia file; expected a folder or a file named *.jl", path)
	}
	search := &search{Suite: &suite.Suite{}, depots: depots, owners: map[string]*owner{}}
	sources, err := search.sourcesUnder(ctx, path, info.IsDir())
	if err != nil {
		return nil, err
	}
	files := readAll(ctx, sources)
	search.Sources = make(map[string]string, len(files))
	for _, file := range files {
		search.add(file)
	}
	if enclosing := search.ownerOf(filepath.Dir(path)); enclosing.hasItems {
		search.addSetupsOutside(ctx, path, enclosing)
	}
	for _, owner := range search.packages {
		if ctx.Err() == nil {
			search.readRuntests(owner, path)
			search.warnOfLooseTests(owner, path)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	numberRepeatedIDs(search.Jobs)
	sortByPlace(search.Errors)
	sortByPlace(search.Warnings)
	return search.Suite, nil
}

// search is a Suite in the making.
type search struct {
	*suite.Suite
	depots []string
	// owners are the folders that have been asked about, and whom their files belong to.
	owners map[string]*owner
	// packages are the owners of the files that were read, in order.
	packages []*owner
}

func (s *search) add(file *sourceFile) {
	s.Jobs = append(s.Jobs, file.items...)
	s.Errors = append(s.Errors, file.errors...)
	s.Warnings = append(s.Warnings, file.warnings...)
	s.addSetups(file)
	s.keep(file)
	if len(file.items) > 0 {
		file.owner.hasItems = true
		s.Sources[file.path] = file.text
	}
}

// keep gives a file to its package, to be judged together with the others.
func (s *search) keep(file *sourceFile) {
	if owner := file.owner; owner.pkg != nil {
		if len(owner.files) == 0 {
			s.packages = append(s.packages, owner)
		}
		owner.files = append(owner.files, file)
	}
}

func (s *search) addSetups(file *sourceFile) {
	for _, setup := range file.setups {
		s.Sources[file.path] = file.text
		pkg := file.owner.pkg
		first, repeated := pkg.Setups[setup.Name]
		if !repeated {
			pkg.Setups[setup.Name] = setup.Setup
			continue
		}
		s.Errors = append(s.Errors, diagnostic(setup.File, setup.Line, setup.column,
			"the setup %s is also defined at %s:%d; a setup's name must be unique in its package",
			setup.Name, pathInPackage(pkg, first.File), first.Line))
	}
}

// addSetupsOutside searches the rest of the package that path is a part of. The errors
// there are shown only if a setup is missing, since they may be why.
func (s *search) addSetupsOutside(ctx context.Context, path string, enclosing *owner) {
	rest := &search{Suite: &suite.Suite{}, depots: s.depots, owners: s.owners}
	sources, err := rest.sourcesUnder(ctx, enclosing.pkg.Dir, true)
	if err != nil {
		s.Warnings = append(s.Warnings, unreadable(enclosing.pkg.Dir, err))
	}
	sources = slices.DeleteFunc(sources, func(source source) bool {
		return source.owner != enclosing || paths.Within(path, source.path)
	})
	var errors []result.Diagnostic
	for _, file := range readAll(ctx, sources) {
		s.addSetups(file)
		s.keep(file)
		errors = append(errors, file.errors...)
	}
	if slices.ContainsFunc(s.Jobs, lacksSetup) {
		s.Errors = append(s.Errors, errors...)
	}
}

func lacksSetup(item *suite.Job) bool {
	return slices.ContainsFunc(item.Setups, func(name string) bool { return item.Package.Setups[name] == nil })
}

// numberRepeatedIDs ends the ids that several items share with #1, #2 and so on, passing over any id that is taken.
func numberRepeatedIDs(items []*suite.Job) {
	uses := make(map[string]int, len(items))
	for _, item := range items {
		uses[item.ID]++
	}
	if len(uses) == len(items) {
		return
	}
	lastNumber := map[string]int{}
	for _, item := range items {
		for shared := item.ID; uses[shared] > 1 && uses[item.ID] > 0; {
			lastNumber[shared]++
			item.ID = shared + "#" + strconv.Itoa(lastNumber[shared])
		}
	}
}

func diagnostic(file string, line, column int, format string, args ...any) result.Diagnostic {
	return result.Diagnostic{Message: validText(fmt.Sprintf(format, args...)), URI: result.FileURI(file), Line: line, Column: column}
}

func sortByPlace(diagnostics []result.Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b result.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Line-b.Line, a.Column-b.Column)
	})
}
