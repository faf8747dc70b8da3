package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// Pkg builds a package only at the time that it installs it, even if that build fails or is cut short.
// So until an environment is complete, a file lists the packages that were already installed at the first attempt.

func (b *builder) installsFile() string {
	return b.work + "-installs"
}

// beginInstalls finds the packages that an unfinished attempt installed, and so may not have built.
func (b *builder) beginInstalls() error {
	buildable := slices.DeleteFunc(entriesOf(entriesOf(inDepots(b.Julia, "packages"))), func(dir string) bool {
		return !paths.Exists(filepath.Join(dir, "deps", "build.jl"))
	})
	b.unbuilt = map[string]bool{}
	listed, err := os.ReadFile(b.installsFile())
	if err != nil {
		return install.CacheError(textfile.WriteBytes(b.installsFile(), []byte(strings.Join(buildable, "\n"))))
	}
	before := strings.Split(string(listed), "\n")
	for _, dir := range buildable {
		if !slices.Contains(before, dir) {
			b.unbuilt[filepath.Base(filepath.Dir(dir))] = true
		}
	}
	return nil
}

// takeUnbuilt returns the names of the packages in resolved that are still to be built.
func (b *builder) takeUnbuilt(resolved manifest) []string {
	var names []string
	for _, entry := range resolved.sorted() {
		if entry.Path == "" && b.unbuilt[entry.name] {
			names = append(names, entry.name)
			delete(b.unbuilt, entry.name)
		}
	}
	return names
}

func (b *builder) endInstalls() error {
	return install.CacheError(os.RemoveAll(b.installsFile()))
}
