package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// snapshot is a resolved environment, with what must stay as it is for that to be the right one.
type snapshot struct {
	Maker string
	// Files are the sandbox's, by name.
	Files    map[string]string
	Warnings []string
	// Packages are the names in the manifest, standard libraries aside.
	Packages []string
	// DevelopedDirs are the folders of those that are taken by path.
	DevelopedDirs []string

	Inputs inputs
	// Needed are the installed packages and artifacts.
	Needed []string
	// Registries is their digest, or empty if nothing came from one.
	Registries string
	// Checkout is set if the versions are simply the newest that were known. A new checkout then asks
	// for newer ones, as Pkg.test does, or a cached depot would hold CI at the same versions for ever.
	Checkout string

	// Scripts are in the order that they run in. BuildID marks their records, and is "" until all are built.
	Scripts []buildScript
	BuildID string

	// Precompiled has the packages' folders of precompiled files for each precompileKey.
	Precompiled map[string][]string
}

func (s *snapshot) holds(request Request) bool {
	return s.Inputs.unchanged() && allExist(s.Needed) &&
		(s.Registries == "" || s.Registries == registriesDigest(request.Julia)) &&
		(s.Checkout == "" || s.Checkout == checkoutStamp(request.PackageDir))
}

func (s *snapshot) isBuilt(request Request) bool {
	return !slices.ContainsFunc(s.Scripts, func(script buildScript) bool { return s.BuildID == "" || !script.isBuilt(request, s.BuildID) })
}

func (s *snapshot) isPrecompiled(request Request) bool {
	folders, done := s.Precompiled[precompileKey(request)]
	return done && allExist(folders)
}

func (s *snapshot) markPrecompiled(request Request) {
	key := precompileKey(request)
	checkout, _, _ := strings.Cut(key, " ")
	for old := range s.Precompiled {
		if !strings.HasPrefix(old, checkout) {
			delete(s.Precompiled, old)
		}
	}
	s.Precompiled[key] = compiledFolders(request.Julia, s.Packages)
}

// precompileKey changes with a new checkout too: in CI that comes with another CPU, for which the
// cached depot's native code may be of no use.
func precompileKey(request Request) string {
	return checkoutStamp(request.PackageDir) + " " +
		digest(request.JuliaFlags, install.Getenv(request.Julia.Env, "JULIA_CPU_TARGET"))
}

// checkoutStamp tells one clone of a package from the next at the same path.
func checkoutStamp(packageDir string) string {
	var times []int64
	for _, name := range projectfile.FileNames {
		if info, err := os.Stat(filepath.Join(packageDir, name)); err == nil {
			times = append(times, info.ModTime().UnixNano())
		}
	}
	return digest(times)
}

// copyTo also undoes what the items of an earlier run did there, such as adding packages or setting preferences.
func (s *snapshot) copyTo(sandbox *Sandbox) error {
	sandbox.snapshot, sandbox.DevelopedDirs = s, slices.Clone(s.DevelopedDirs)
	sandbox.Warnings = slices.Concat(s.Warnings, sandbox.Warnings)
	return writeFolder(sandbox.Dir, s.Files)
}

func writeFolder(dir string, files map[string]string) error {
	if err := os.RemoveAll(dir); err != nil {
		return install.CacheError(err)
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return install.CacheError(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return install.CacheError(err)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func allExist(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !exists(path) })
}
