package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// FileNames may hold the table. Other tools read the first too, and some of them object to a table that they do not know.
var FileNames = []string{"JuliaTestItems.toml", "jlci.toml"}

// startsTable matches a line that is about jlci's table, in a file that may not be valid TOML.
var startsTable = regexp.MustCompile(`(?im)^[\s\["']*jlci\b`)

// Find reads the nearest settings at or above a real path, within its repository or workspace. It gives nil if there are none.
// options gives all that the file may set.
func Find(path, workspace string, options func() []option.Option) (*File, error) {
	top := outermost(paths.Folder(path), workspace)
	for dir := paths.Folder(path); ; dir = filepath.Dir(dir) {
		if file, err := readIn(dir, options); file != nil || err != nil || dir == top || paths.Exists(filepath.Join(dir, ".git")) {
			return file, err
		}
	}
}

// outermost is the package's folder where there is no repository. A file further up, as in /tmp, could be anyone's.
func outermost(dir, workspace string) string {
	if root := paths.RepositoryRoot(dir, workspace); root != dir {
		return root
	}
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if pkg, err := project.Load(above); err == nil && pkg.IsPackage() {
			return above
		}
	}
	return dir
}

func readIn(dir string, options func() []option.Option) (found *File, err error) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !isFileName(entry.Name()) || entry.IsDir() {
			continue
		}
		file, err := read(filepath.Join(dir, entry.Name()), options)
		switch {
		case err != nil:
			return nil, err
		case file != nil && found != nil:
			return nil, fmt.Errorf("both %s and %s have a [jlci] table; keep one", paths.FromWorkingFolder(found.Path), paths.FromWorkingFolder(file.Path))
		case file != nil:
			found = file
		}
	}
	return found, nil
}

// In is the path of a file with the table that lies in dir itself, or "". It does not check that file.
func In(dir string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isFileName(entry.Name()) {
			if text, _ := textfile.Read(path, project.MaxFileSize); startsTable.Match(text) {
				return path
			}
		}
	}
	return ""
}

// isFileName disregards letter case, so that a file is found on every system or on none.
func isFileName(name string) bool {
	return strings.EqualFold(name, FileNames[0]) || strings.EqualFold(name, FileNames[1])
}

// read gives nil for a file without the table. What else is wrong with such a one is for the search for tests to report.
func read(path string, options func() []option.Option) (*File, error) {
	text, err := textfile.Read(path, project.MaxFileSize)
	isOwn, shown := strings.EqualFold(filepath.Base(path), FileNames[1]), paths.FromWorkingFolder(path)
	if !isOwn && !startsTable.Match(text) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// An error quotes the file, which a link could make any file of the machine.
	if target, err := paths.Real(path); err != nil || !paths.Within(paths.RepositoryRoot(filepath.Dir(path), ""), target) {
		return nil, fmt.Errorf("%s is a link to a file outside the repository", shown)
	}
	values, err := project.DecodeTOML(string(text))
	if invalid := (toml.ParseError{}); errors.As(err, &invalid) {
		return nil, fmt.Errorf("%s:%d: not valid TOML: %s", shown, invalid.Position.Line, invalid.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	f := &File{Path: path, text: string(text)}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key != "jlci" && (isOwn || strings.EqualFold(key, "jlci") || key == "variants") {
			return nil, f.errorAt(toml.Key{key}, "unknown key %q; settings go under [jlci], in lower case", key)
		}
	}
	if values["jlci"] == nil {
		return nil, nil
	}
	return f, f.decode(values["jlci"], options())
}
