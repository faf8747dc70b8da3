// Package project reads Julia project files and their compat bounds.
package project

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// MaxFileSize is the size in bytes above which a project file is refused.
const MaxFileSize = 1 << 20

// FileNames are the names of a project file, in the order that Julia looks for them.
var FileNames = []string{"JuliaProject.toml", "Project.toml"}

// ErrNotFound is wrapped by Load's error for a folder that has no project file.
var ErrNotFound = errors.New("no Project.toml or JuliaProject.toml")

// Project is a project file. What the file leaves out is empty.
type Project struct {
	File      string // the folder given to Load, and the file's name
	Name      string
	UUID      string
	Version   string
	Manifest  string            // the manifest that the file names, relative to its folder
	Deps      map[string]string // UUIDs by name, as are WeakDeps and Extras
	WeakDeps  map[string]string
	Extras    map[string]string
	Compat    map[string]string // bounds by name, unparsed
	Targets   map[string][]string
	Sources   map[string]Source
	Workspace []string // folders of the member projects, relative to this one
	// SyntaxVersion is julia_version in [syntax].
	SyntaxVersion string

	text string
}

// Source says where an unregistered dependency is.
type Source struct {
	Path, URL, Rev, Subdir string
}

// Error is an error in a project file. Line is 0 where it is unknown.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// File is the project file that Julia reads in dir, or "" if there is none.
func File(dir string) string {
	for _, name := range FileNames {
		if path := filepath.Join(dir, name); paths.IsRegularFile(path) {
			return path
		}
	}
	return ""
}

// Load reads the project file in dir. An error in its content is an *Error.
func Load(dir string) (*Project, error) {
	file := File(dir)
	if file == "" {
		return nil, fmt.Errorf("%s: %w", dir, ErrNotFound)
	}
	text, err := textfile.Read(file, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(file, string(text))
}

// IsPackage tells a package from a bare environment, such as test/ or docs/.
func (p *Project) IsPackage() bool {
	return p.Name != "" && p.UUID != ""
}

// parse decodes into maps, since decoding into a struct would ignore the letter case, which matters to Pkg.
func parse(file, text string) (*Project, error) {
	values, err := DecodeTOML(text)
	if err != nil {
		var syntax toml.ParseError
		if errors.As(err, &syntax) {
			return nil, &Error{file, syntax.Position.Line, "not valid TOML: " + syntax.Message}
		}
		if nesting := new(NestingError); errors.As(err, &nesting) {
			return nil, &Error{file, nesting.Line, nesting.Message}
		}
		return nil, &Error{File: file, Message: err.Error()}
	}
	p := &Project{File: file, Targets: map[string][]string{}, Sources: map[string]Source{}, text: text}
	var firstError error
	root := table{project: p, values: values, firstError: &firstError}
	p.Name, p.UUID, p.Version, p.Manifest = root.text("name"), root.text("uuid"), root.text("version"), root.text("manifest")
	p.Deps, p.WeakDeps, p.Extras = root.table("deps").stringMap(), root.table("weakdeps").stringMap(), root.table("extras").stringMap()
	p.Compat = root.table("compat").stringMap()
	p.SyntaxVersion = root.table("syntax").text("julia_version")
	p.Workspace = root.table("workspace").list("projects")
	targets, sources := root.table("targets"), root.table("sources")
	for _, name := range targets.keys() {
		p.Targets[name] = targets.list(name)
	}
	for _, name := range sources.keys() {
		source := sources.table(name)
		p.Sources[name] = Source{source.text("path"), source.text("url"), source.text("rev"), source.text("subdir")}
	}
	if firstError != nil {
		return nil, firstError
	}
	return p, nil
}
