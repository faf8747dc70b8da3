package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// snapshot is a resolved environment, with everything that must be unchanged for it to be valid.
type snapshot struct {
	JLCIVersion string `json:"Maker"`
	// Files has the content of the sandbox's files, by name.
	Files    map[string]string
	Warnings []string
	Notes    []string
	// Packages are the names in the manifest, standard libraries aside.
	Packages []string
	// DevelopedDirs are the folders of those that are taken by path.
	DevelopedDirs []string

	Inputs inputs
	// Needed are the installed packages and artifacts.
	Needed []string
	// Registries is the digest of the registries, or empty if no package came from one.
	Registries string
	// Checkout is the checkoutStamp, if no manifest chose the versions and they are simply the newest. A new checkout
	// then resolves again, as Pkg.test does. Otherwise a cached depot would keep CI at the same versions for ever.
	Checkout string

	// Scripts are the build scripts, in the order that they run. BuildID is written into their records, and is "" until all have run.
	Scripts []buildScript
	BuildID string

	// Precompiled has the packages' folders of precompiled files for each precompileKey, with or without partlyMark.
	Precompiled map[string][]string
}

func (s *snapshot) isValid(request Request) bool {
	return s.Inputs.unchanged() && allExist(s.Needed) &&
		(s.Registries == "" || s.Registries == registriesDigest(request.Julia)) &&
		(s.Checkout == "" || s.Checkout == checkoutStamp(request.PackageDir))
}

func (s *snapshot) isBuilt(request Request) bool {
	return !slices.ContainsFunc(s.Scripts, func(script buildScript) bool { return s.BuildID == "" || !script.isBuilt(request, s.BuildID) })
}

// checkoutStamp changes when a package is cloned again at the same path.
func checkoutStamp(packageDir string) string {
	var times []int64
	for _, name := range projectfile.FileNames {
		if info, err := os.Stat(filepath.Join(packageDir, name)); err == nil {
			times = append(times, info.ModTime().UnixNano())
		}
	}
	return digest(times)
}

// copyTo writes the files into the sandbox. That also undoes what the items of an earlier run did there,
// such as adding packages or setting preferences.
func (s *snapshot) copyTo(sandbox *Sandbox) error {
	sandbox.snapshot, sandbox.DevelopedDirs = s, slices.Clone(s.DevelopedDirs)
	sandbox.Warnings = slices.Concat(s.Warnings, sandbox.Warnings)
	sandbox.Notes = slices.Clone(s.Notes)
	return writeFolder(sandbox.Dir, s.Files)
}
