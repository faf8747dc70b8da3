// Package discover finds the test items, test scripts, setups and definition errors under a path.
package discover

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jlci/jlci/internal/suite"
)

// Options apply to one search.
type Options struct {
	// Depots are folders to skip, absolute and with their links resolved.
	Depots   []string
	Runtests Runtests
}

// Find searches an absolute path, which is a folder or one file. Problems in the files
// are reported in the suite. An error means that path itself could not be read, or that ctx ended between two files.
func Find(ctx context.Context, path string, options Options) (*suite.Suite, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !isJuliaFile(path) {
		return nil, fmt.Errorf("%s is not a Julia file; expected a folder or a file named *.jl", path)
	}
	search := &search{Suite: &suite.Suite{}, Options: options, owners: map[string]*owner{}}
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
	numberRepeatedIDs(search.Jobs)
	search.addScripts(ctx, path)
	for _, owner := range search.packages {
		if ctx.Err() == nil {
			search.readRuntests(owner, path)
			search.warnOfLooseTests(ctx, owner, path)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	sortByPosition(search.Errors)
	sortByPosition(search.Warnings)
	return search.Suite, nil
}

// search is the state of one call of Find.
type search struct {
	*suite.Suite
	Options
	// owners caches the owner of each folder that has been looked up.
	owners map[string]*owner
	// packages are the owners of the files that were read, in order.
	packages []*owner
	// projects are the folders that were walked and have a project file, in order.
	projects []string
}

func (s *search) add(file *sourceFile) {
	s.Jobs = append(s.Jobs, file.items...)
	s.Errors = append(s.Errors, file.errors...)
	s.Warnings = append(s.Warnings, file.warnings...)
	s.addSetups(file)
	s.addToPackage(file)
	if len(file.items) > 0 {
		file.owner.hasItems = true
		s.Sources[file.path] = file.text
	}
}

// addToPackage saves a file for the checks that need all of its package's files.
func (s *search) addToPackage(file *sourceFile) {
	if owner := file.owner; owner.pkg != nil {
		if len(owner.files) == 0 {
			s.packages = append(s.packages, owner)
		}
		owner.files = append(owner.files, file)
	}
}
