package sandbox

import (
	"cmp"
	"maps"
	"slices"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// environment is the part of a project file that says what can be loaded, and at which versions.
type environment struct {
	Deps     map[string]string `toml:"deps,omitempty"`
	WeakDeps map[string]string `toml:"weakdeps,omitempty"`
	Extras   map[string]string `toml:"extras,omitempty"`
	Compat   map[string]string `toml:"compat,omitempty"`
	Sources  map[string]source `toml:"sources,omitempty"`
	// Syntax, from Julia 1.14 on, has the version of the language that the project's own code is in.
	Syntax map[string]string `toml:"syntax,omitempty"`
	// Workspace is set only in the scratch project that resolves a workspace.
	Workspace workspace `toml:"workspace,omitempty"`
}

// clone copies the tables that callers change. None of the copies is nil.
func (e environment) clone() environment {
	e.Deps, e.Compat, e.Sources = cloned(e.Deps), cloned(e.Compat), cloned(e.Sources)
	return e
}

func cloned[V any](m map[string]V) map[string]V {
	return maps.Collect(maps.All(m))
}

type source struct {
	Path   string `toml:"path,omitempty"`
	URL    string `toml:"url,omitempty"`
	Rev    string `toml:"rev,omitempty"`
	Subdir string `toml:"subdir,omitempty"`
}

type workspace struct {
	Projects []string `toml:"projects"`
}

// project is a project file as this Julia understands it, with its paths made absolute.
type project struct {
	*projectfile.Project
	dir string
	// ignoredSources are the names in [sources], if this Julia is too old for them.
	ignoredSources []string
}

// project reads the project in dir. It is nil if there is none.
func (b *builder) project(dir string) (*project, error) {
	if b.inputs.find(dir, projectfile.FileNames...) == "" {
		return nil, nil
	}
	file, err := projectfile.Load(dir)
	if err != nil {
		return nil, unresolved("%v", err)
	}
	p := &project{Project: file, dir: dir}
	if b.Julia.AtLeast(1, 9) {
		// A package in both [deps] and [weakdeps] is a dependency only for the Julias that have no extensions.
		maps.DeleteFunc(p.Deps, func(name, _ string) bool { return p.WeakDeps[name] != "" })
	}
	if b.upstream != nil {
		delete(p.Sources, b.upstream.Name)
	}
	if !b.Julia.AtLeast(1, 11) {
		p.ignoredSources, p.Sources = slices.Collect(maps.Keys(p.Sources)), nil
	}
	if !b.Julia.AtLeast(1, 12) {
		p.Workspace = nil
	}
	for name, source := range p.Sources {
		source.Path, source.URL = absoluteSource(dir, source.Path, source.URL)
		p.Sources[name] = source
	}
	for i, member := range p.Workspace {
		p.Workspace[i] = absolute(dir, member)
	}
	return p, nil
}

// version is the one that Pkg gives the package.
func (p *project) version() string {
	return cmp.Or(p.Version, "0.0.0")
}

// standalone is p's environment without its workspace. It is a copy, which the caller may change.
func (p *project) standalone() environment {
	env := environment{Deps: p.Deps, WeakDeps: p.WeakDeps, Extras: p.Extras, Compat: p.Compat}.clone()
	if p.SyntaxVersion != "" {
		env.Syntax = map[string]string{"julia_version": p.SyntaxVersion}
	}
	for name, from := range p.Sources {
		env.Sources[name] = source(from)
	}
	return env
}
