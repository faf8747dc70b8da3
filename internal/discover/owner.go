package discover

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/suite"
)

// owner is the package that the files of a folder belong to. pkg is nil if there is none.
type owner struct {
	pkg          *suite.Package
	whyNoPackage string
	// isBroken is whether there is no package because a project file could not be read.
	isBroken bool
	hasItems bool
	// testDir is the package's test folder, with a separator at its end.
	testDir string
	// files are those of the package that mention a definition or are test files.
	files []*sourceFile
	// dependsOnRunner is whether the package's tests can load TestItemRunner or ReTestItems.
	dependsOnRunner bool
	script          scriptStatus
	// scanScript gives the package's test/runtests.jl, or nil if that cannot be read.
	scanScript func() *syntax.File
}

// isTestFile reports whether a file's folder or name marks it as one of the package's test files.
func (o *owner) isTestFile(file string) bool {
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
		return &owner{whyNoPackage: err.Error(), isBroken: true}
	case err == nil && loaded.IsPackage():
		dialect, dependsOnRunner := dialectOf(loaded)
		pkg := &suite.Package{Name: loaded.Name, UUID: loaded.UUID, Dir: dir, Dialect: dialect, Setups: map[string]*suite.Setup{}}
		return &owner{
			pkg: pkg, testDir: filepath.Join(dir, "test") + separator, dependsOnRunner: dependsOnRunner,
			scanScript: sync.OnceValue(func() *syntax.File { return scanFile(runtestsFile(pkg)) }),
		}
	case dir == filepath.Dir(dir):
		return &owner{whyNoPackage: "no folder above it has a Project.toml with a name and a uuid"}
	}
	return s.ownerOf(filepath.Dir(dir))
}

func pathInPackage(p *suite.Package, file string) string {
	return validText(relativeSlashPath(p.Dir, file))
}
