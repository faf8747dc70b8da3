package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	projectfile "github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/paths"
)

// removeStaleCompiled removes the precompiled files of the packages in dirs that Julia would use although their source
// has changed. Before 1.11 it compares only modification times. What imports such a package is then stale to Julia too.
func removeStaleCompiled(julia *install.Julia, dirs []string) (warnings []string) {
	if julia.AtLeast(1, 11) {
		return nil
	}
	for _, dir := range dirs {
		for name, moduleFile := range moduleFiles(dir) {
			for _, path := range entriesOf(inDepots(julia, "compiled", julia.MinorName(), name)) {
				if filepath.Ext(path) != ".ji" || !hidesAnEdit(julia, path, moduleFile) {
					continue
				}
				if err := removeCompiled(path); err != nil {
					warnings = append(warnings, fmt.Sprintf("Julia may run old code of %s, from a precompile cache that jlci cannot delete: %v", name, err))
				}
			}
		}
	}
	return warnings
}

// moduleFiles has the file of the package in dir, and those of its extensions, by the module's name.
func moduleFiles(dir string) map[string]string {
	found := map[string]string{}
	for _, path := range entriesOf([]string{filepath.Join(dir, "ext")}) {
		// Julia prefers ext/Name/Name.jl, and the folder is listed first.
		name, isFile := strings.CutSuffix(filepath.Base(path), ".jl")
		if !isFile {
			path = filepath.Join(path, name+".jl")
		}
		if found[name] == "" && paths.Exists(path) {
			found[name] = path
		}
	}
	if p, err := projectfile.Load(dir); err == nil {
		found[p.Name] = filepath.Join(dir, "src", p.Name+".jl")
	}
	return found
}

// hidesAnEdit reports whether the .ji at path was made from moduleFile, and has old text of a file whose time says otherwise.
func hidesAnEdit(julia *install.Julia, path, moduleFile string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	compiled := readCompiledFile(julia, io.NewSectionReader(file, 0, info.Size()))
	// After an ordinary edit the file is Julia's to replace. Removing it could fail another Julia that is about to open it.
	if compiled == nil || !sameFile(compiled.inputs[0].path, moduleFile) || slices.ContainsFunc(compiled.inputs, hasAnotherTime) {
		return false
	}
	for source, old := range compiled.sources() {
		if !paths.IsRegularFile(source) {
			continue
		}
		if now, err := os.ReadFile(source); err == nil && !bytes.Equal(now, old) {
			return true
		}
	}
	return false
}

// hasAnotherTime reports whether Julia is sure to see that input has changed. It allows for a time that was rounded
// to a second, and for the time 1, which Nix gives every file.
func hasAnotherTime(input compiledInput) bool {
	info, err := os.Stat(input.path)
	if err != nil {
		return false
	}
	modified := float64(info.ModTime().UnixMicro()) / 1e6
	return math.Abs(modified-input.modified) > 1 && modified != 1
}

// removeCompiled removes a .ji and the native code beside it. Julia ignores that without the .ji, so it may stay if it is in use.
func removeCompiled(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, extension := range []string{".so", ".dylib", ".dll"} {
		_ = os.Remove(strings.TrimSuffix(path, ".ji") + extension)
	}
	return nil
}
