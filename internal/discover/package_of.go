package discover

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/jlci/jlci/internal/suite"
)

// PackageOf is the package that an absolute path is in, whether or not it has tests. Its setups are left out.
func PackageOf(path string) (*suite.Package, error) {
	dir := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir = filepath.Dir(path)
	}
	s := &search{owners: map[string]*owner{}}
	owner := s.ownerOf(dir)
	if owner.pkg == nil {
		return nil, fmt.Errorf("%s is in no package: %s", path, owner.whyNoPackage)
	}
	s.readRuntests(owner)
	return owner.pkg, nil
}
