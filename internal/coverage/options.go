package coverage

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Options say what is measured.
type Options struct {
	Folders []string `name:"coverage-dir" setting:"coverage-dirs" takes:"subfolder" sep:"none" placeholder:"DIR" input:"" input-takes:"subfolders" workflow:"" help:"A folder of the package to measure, in place of src and ext. It implies --coverage." input-help:"The folders of the package to measure, in place of src and ext. It implies coverage."`
}

// packageFolders hold the code that loads with a package.
var packageFolders = []string{"ext", "src"}

func (o Options) folders() []string {
	if len(o.Folders) == 0 {
		return packageFolders
	}
	return o.Folders
}

// Check refuses a folder that none of the packages has, since nothing in it would ever be missed.
func (o Options) Check(packageDirs []string) error {
	for _, folder := range o.Folders {
		if len(packageDirs) > 0 && !slices.ContainsFunc(packageDirs, func(dir string) bool {
			info, err := os.Stat(filepath.Join(dir, folder))
			return err == nil && info.IsDir()
		}) {
			return fmt.Errorf("--coverage-dir %s: no package under test has such a folder; name it from the package's own folder, as in src", folder)
		}
	}
	return nil
}
