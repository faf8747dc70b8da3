package discover

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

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

// addSetupsOutside searches the rest of each package that a path is a part of. The errors
// there are shown only if a setup is missing, since they may be the cause.
func (s *search) addSetupsOutside(ctx context.Context) {
	var errors []result.Diagnostic
	isRead := map[*owner]bool{}
	for _, path := range s.searched {
		enclosing := s.ownerOf(filepath.Dir(path))
		if !enclosing.hasItems || isRead[enclosing] {
			continue
		}
		isRead[enclosing] = true
		for _, file := range s.readRest(ctx, enclosing) {
			s.addSetups(file)
			s.addToPackage(file)
			errors = append(errors, file.errors...)
		}
	}
	if slices.ContainsFunc(s.Jobs, lacksSetup) {
		s.Errors = append(s.Errors, errors...)
	}
}

// readRest reads the files of a package that are under none of the paths.
func (s *search) readRest(ctx context.Context, enclosing *owner) []*sourceFile {
	rest := &search{Suite: &suite.Suite{}, Options: s.Options, owners: s.owners}
	sources, err := rest.sourcesUnder(ctx, enclosing.pkg.Dir, true)
	if err != nil {
		s.Warnings = append(s.Warnings, unreadable(enclosing.pkg.Dir, err))
	}
	return readAll(ctx, slices.DeleteFunc(sources, func(source source) bool {
		return source.owner != enclosing || s.isSearched(source.path)
	}))
}

func lacksSetup(item *suite.Job) bool {
	return slices.ContainsFunc(item.Setups, func(name string) bool { return item.Package.Setups[name] == nil })
}
