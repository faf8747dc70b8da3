// Package discover finds the test items, test scripts, setups and definition errors under a path.
package discover

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/suite"
)

// Options apply to one search.
type Options struct {
	// Depots are folders to skip, absolute and with their links resolved.
	Depots   []string
	Runtests Runtests
}

// Find searches absolute paths, each a folder or one file. They may overlap. Problems in the files are reported
// in the suite. An error means that a path itself could not be read, or that ctx ended between two files.
func Find(ctx context.Context, searched []string, options Options) (*suite.Suite, error) {
	search := &search{Suite: &suite.Suite{}, Options: options, owners: map[string]*owner{}, searched: searched}
	sources, err := search.allSources(ctx)
	if err != nil {
		return nil, err
	}
	files := readAll(ctx, sources)
	search.Sources = make(map[string]string, len(files))
	for _, file := range files {
		search.add(file)
	}
	search.addSetupsOutside(ctx)
	numberRepeatedIDs(search.Jobs)
	search.addScripts(ctx)
	for _, owner := range search.packages {
		if ctx.Err() == nil {
			search.readRuntests(owner)
			search.warnOfLooseTests(ctx, owner)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	sortByPosition(search.Errors)
	sortByPosition(search.Warnings)
	search.Errors, search.Warnings = slices.Compact(search.Errors), slices.Compact(search.Warnings)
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
	searched []string
	// projects are the folders that the latest walk found a project file in, in order. projectsUnder has those of each searched path.
	projects      []string
	projectsUnder map[string][]string
}

// isSearched reports whether a file or a folder is under one of the paths.
func (s *search) isSearched(path string) bool {
	return slices.ContainsFunc(s.searched, func(searched string) bool { return paths.WithinReal(searched, path) })
}

// allSources lists each file once, in the order of one walk.
func (s *search) allSources(ctx context.Context) (all []source, err error) {
	s.projectsUnder = map[string][]string{}
	for _, path := range s.searched {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() && !paths.IsJuliaFile(path) {
			return nil, fmt.Errorf("%s is not a Julia file; expected a folder or a file named *.jl", path)
		}
		sources, err := s.sourcesUnder(ctx, path, info.IsDir())
		if err != nil {
			return nil, err
		}
		all, s.projectsUnder[path], s.projects = append(all, sources...), s.projects, nil
	}
	if len(s.searched) > 1 {
		slices.SortFunc(all, func(a, b source) int { return compareAsWalked(a.path, b.path) })
	}
	return slices.Compact(all), nil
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
