package migrate

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/paths"
)

// leaveOutOtherPackages keeps the packages below dir untested, as Pkg.test does unless the script runs their items.
func (m *migration) leaveOutOtherPackages(dir string) {
	if !hasOtherPackages(dir) {
		return
	}
	m.set("project", inputs.NearestProject)
	const script = "test/runtests.jl"
	if text, _ := os.ReadFile(filepath.Join(dir, script)); bytes.Contains(text, []byte("TestItemRunner")) {
		m.note(matrix.Place{File: path.Join(m.projectPath, script)},
			"TestItemRunner also runs any items of the packages below this one, which the input project leaves out. To test those packages, remove it.")
	}
}

// hasOtherPackages looks below dir for a package with tests, which jlci would run and Pkg.test would not.
func hasOtherPackages(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case name == "." || !entry.IsDir():
			return nil
		case strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		if pkg, err := project.Load(filepath.Join(dir, name)); err == nil && pkg.IsPackage() && paths.Exists(filepath.Join(dir, name, "test")) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
