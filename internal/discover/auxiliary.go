package discover

import (
	"path/filepath"
	"regexp"

	"github.com/jlci/jlci/internal/paths"
)

var auxiliaryFolder = regexp.MustCompile(`(?i)^(tests?|docs?|deps|examples?|benchmarks?)$`)

// isAuxiliary reports whether the package in dir only serves one around it, as a fixture or an example does.
// It is not if the user asked for it, or for the folder of such packages. To ask for test/ is to ask for the outer package's tests.
func (s *search) isAuxiliary(dir, searched string) bool {
	for folder := dir; paths.Within(searched, folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		name := filepath.Base(folder)
		if !auxiliaryFolder.MatchString(name) && !dataFolder.MatchString(name) {
			continue
		}
		own, outer := s.ownerOf(folder).pkg, s.ownerOf(filepath.Dir(folder)).pkg
		namesPackage := own != nil && own.Dir == folder && own.Name == name // such as lib/Resources
		if outer != nil && !namesPackage && (folder != searched || folder == filepath.Join(outer.Dir, "test")) {
			return true
		}
	}
	return false
}
