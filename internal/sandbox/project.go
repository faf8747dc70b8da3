package sandbox

import (
	"cmp"
	"maps"
	"path/filepath"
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
	// Workspace is only written, for the copy of a workspace.
	Workspace workspace `toml:"workspace,omitempty"`
}

// clone has tables of its own, none of them nil, for what gets changed.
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
		// What is in both is a dependency only for the Julias that have no extensions.
		maps.DeleteFunc(p.Deps, func(name, _ string) bool { return p.WeakDeps[name] != "" })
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

// standalone is p's environment without its place in a workspace, to be changed freely.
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

// withTarget is the environment of p's dependencies and those that [targets] lists for target.
func (p *project) withTarget(target string) (environment, error) {
	env := environment{Deps: p.Deps}.clone()
	for _, name := range p.Targets[target] {
		uuid := cmp.Or(p.Extras[name], p.WeakDeps[name], p.Deps[name])
		if uuid == "" {
			return env, unresolved("%s: %s is in the %s target, but not in [extras] or [weakdeps]", p.File, name, target)
		}
		env.Deps[name] = uuid
	}
	for name := range env.Deps {
		if bound, ok := p.Compat[name]; ok {
			env.Compat[name] = bound
		}
		if from, ok := p.Sources[name]; ok {
			env.Sources[name] = source(from)
		}
	}
	return env, nil
}

// target is an environment that Pkg would make for one of a package's scripts.
type target struct {
	environment
	// project is the one in the script's folder, or nil if [targets] was used.
	project     *project
	preferences table
}

// target chooses between the project in the package's folder of that name and its [targets].
func (b *builder) target(l *layout, name, folder string) (target, error) {
	pkg := l.pkg
	own, err := b.project(filepath.Join(pkg.dir, folder))
	if err != nil {
		return target{}, err
	}
	var t target
	// Pkg reads such projects from Julia 1.2 on. A package that has both means [targets] for the Julias before.
	if own != nil && (b.Julia.AtLeast(1, 2) || pkg.Targets[name] == nil) {
		t = target{environment: own.standalone(), project: own}
	} else if t.environment, err = pkg.withTarget(name); err != nil {
		return t, err
	}
	t.Deps[pkg.Name] = pkg.UUID
	// The manifest says where the package is.
	delete(t.Sources, pkg.Name)
	t.preferences, err = b.preferences(l, t)
	return t, err
}

// files are those of a project for t with this manifest.
func (t target) files(manifest string) map[string]string {
	files := map[string]string{"Project.toml": formatTOML(t.environment), "Manifest.toml": manifest}
	if len(t.preferences) > 0 {
		files["LocalPreferences.toml"] = formatTOML(t.preferences)
	}
	return files
}
