package discover

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/suite"
)

func dialectOf(pkg *project.Project) (dialect suite.Dialect, dependsOnRunner bool) {
	loadable := pkg.Targets["test"]
	if test, err := project.Load(filepath.Join(filepath.Dir(pkg.File), "test")); err == nil {
		loadable = slices.Collect(maps.Keys(test.Deps))
	}
	names := func(name string) bool {
		return slices.Contains(loadable, name) || pkg.Deps[name] != "" || pkg.Name == name
	}
	if names("ReTestItems") && !names("TestItemRunner") {
		return suite.ReTestItems, true
	}
	return suite.TestItems, names("TestItemRunner")
}

var reTestItemsFile = regexp.MustCompile(`^([^.].*)?[_-]test(setup)?s?\.jl$`)

// dialectReads reports whether the package's framework looks into a file.
func dialectReads(p *suite.Package, file string) bool {
	return p.Dialect != suite.ReTestItems || reTestItemsFile.MatchString(filepath.Base(file))
}
