package discover

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/suite"
)

// owner is whom the files of a folder belong to: a package, or nobody.
type owner struct {
	pkg *suite.Package
	// whyNone says why there is no package.
	whyNone  string
	hasItems bool
	// testDir is the package's test folder, with a separator at its end.
	testDir string
	// files are the package's that mention a definition or are test files.
	files []*sourceFile
}

// hasAsTest reports whether a file's place or name marks it as one of the package's test files.
func (o *owner) hasAsTest(file string) bool {
	return o.inTestFolder(file) || o.pkg != nil && o.pkg.Dialect == suite.ReTestItems && dialectReads(o.pkg, file)
}

func (o *owner) inTestFolder(path string) bool {
	return o.testDir != "" && strings.HasPrefix(path, o.testDir)
}

func (s *search) ownerOf(dir string) *owner {
	known, ok := s.owners[dir]
	if !ok {
		known = s.findOwner(dir)
		s.owners[dir] = known
	}
	return known
}

func (s *search) findOwner(dir string) *owner {
	loaded, err := project.Load(dir)
	switch {
	case err != nil && !errors.Is(err, project.ErrNotFound):
		return &owner{whyNone: err.Error()}
	case err == nil && loaded.IsPackage():
		pkg := &suite.Package{Name: loaded.Name, UUID: loaded.UUID, Dir: dir, Dialect: dialectOf(loaded), Setups: map[string]*suite.Setup{}}
		return &owner{pkg: pkg, testDir: filepath.Join(dir, "test") + separator}
	case dir == filepath.Dir(dir):
		return &owner{whyNone: "no folder above it has a Project.toml with a name and a uuid"}
	}
	return s.ownerOf(filepath.Dir(dir))
}

func dialectOf(pkg *project.Project) suite.Dialect {
	loadable := pkg.Targets["test"]
	if test, err := project.Load(filepath.Join(filepath.Dir(pkg.File), "test")); err == nil {
		loadable = slices.Collect(maps.Keys(test.Deps))
	}
	names := func(name string) bool {
		return slices.Contains(loadable, name) || pkg.Deps[name] != "" || pkg.Name == name
	}
	if names("ReTestItems") && !names("TestItemRunner") {
		return suite.ReTestItems
	}
	return suite.TestItems
}

var reTestItemsFile = regexp.MustCompile(`^([^.].*)?[_-]test(setup)?s?\.jl$`)

// dialectReads reports whether the package's framework looks into a file.
func dialectReads(p *suite.Package, file string) bool {
	return p.Dialect != suite.ReTestItems || reTestItemsFile.MatchString(filepath.Base(file))
}

func pathInPackage(p *suite.Package, file string) string {
	return validText(slashedFrom(p.Dir, file))
}

// idPrefix is what the ids of a file's items start with.
func idPrefix(p *suite.Package, file string) string {
	return p.Name + "@" + strings.ToLower(p.UUID[:min(len(p.UUID), 8)]) + "/" + pathInPackage(p, file) + "::"
}

func validText(s string) string {
	return strings.ToValidUTF8(s, "\uFFFD")
}
