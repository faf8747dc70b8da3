package sandbox

import (
	"cmp"
	"maps"
	"path/filepath"
)

var projectNames = []string{"JuliaProject.toml", "Project.toml"}

// environment is the part of a project file that says what can be loaded, and at which versions.
type environment struct {
	Deps     map[string]string `toml:"deps,omitempty"`
	WeakDeps map[string]string `toml:"weakdeps,omitempty"`
	Extras   map[string]string `toml:"extras,omitempty"`
	Compat   map[string]string `toml:"compat,omitempty"`
	Sources  map[string]source `toml:"sources,omitempty"`
	// Workspace is only written, for the copy of a workspace.
	Workspace *workspace `toml:"workspace,omitempty"`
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
	environment
	Name, UUID, Version string
	Manifest            string
	Targets             map[string][]string
	Preferences         table

	dir, file string
	// ignoredSources is set if this Julia is too old for the file's [sources].
	ignoredSources bool
}

// project reads the project in dir. It is nil if there is none.
func (b *builder) project(dir string) (*project, error) {
	p := &project{dir: dir, file: b.inputs.find(dir, projectNames...)}
	if p.file == "" {
		return nil, nil
	}
	if err := readTOML(p.file, p); err != nil {
		return nil, err
	}
	if !b.Julia.AtLeast(1, 11) {
		p.ignoredSources, p.Sources = len(p.Sources) > 0, nil
	}
	if !b.Julia.AtLeast(1, 12) {
		p.Workspace = nil
	}
	for name, source := range p.Sources {
		source.Path, source.URL = relocate(dir, source.Path, source.URL)
		p.Sources[name] = source
	}
	return p, nil
}

func (p *project) isPackage() bool {
	return p.Name != "" && p.UUID != ""
}

// members are the folders that p's [workspace] lists.
func (p *project) members() []string {
	if p.Workspace == nil {
		return nil
	}
	var dirs []string
	for _, member := range p.Workspace.Projects {
		dirs = append(dirs, absolute(p.dir, member))
	}
	return dirs
}

// standalone is p's environment without its place in a workspace, to be changed freely.
func (p *project) standalone() environment {
	env := environment{
		Deps: map[string]string{}, Compat: map[string]string{}, Sources: map[string]source{},
		WeakDeps: p.WeakDeps, Extras: p.Extras,
	}
	maps.Copy(env.Deps, p.Deps)
	maps.Copy(env.Compat, p.Compat)
	maps.Copy(env.Sources, p.Sources)
	return env
}

// withTarget is the environment of p's dependencies and those that [targets] lists for target.
func (p *project) withTarget(target string) (environment, error) {
	env := (&project{}).standalone()
	maps.Copy(env.Deps, p.Deps)
	for _, name := range p.Targets[target] {
		uuid := cmp.Or(p.Extras[name], p.WeakDeps[name], p.Deps[name])
		if uuid == "" {
			return env, unresolved("%s: %s is in the %s target, but not in [extras] or [weakdeps]", p.file, name, target)
		}
		env.Deps[name] = uuid
	}
	for name := range env.Deps {
		if bound, ok := p.Compat[name]; ok {
			env.Compat[name] = bound
		}
		if source, ok := p.Sources[name]; ok {
			env.Sources[name] = source
		}
	}
	return env, nil
}

// target is an environment that Pkg would make for one of a package's scripts.
type target struct {
	environment
	// project is the one in the script's folder, or nil if [targets] was used.
	project *project
}

// target chooses between the project in the package's folder of that name and its [targets].
func (b *builder) target(pkg *project, name, folder string) (target, error) {
	own, err := b.project(filepath.Join(pkg.dir, folder))
	if err != nil {
		return target{}, err
	}
	var t target
	// Pkg reads such projects from Julia 1.2 on. A package that has both means [targets] for the Julias before.
	if own != nil && (b.Julia.AtLeast(1, 2) || pkg.Targets[name] == nil) {
		t = target{own.standalone(), own}
	} else if t.environment, err = pkg.withTarget(name); err != nil {
		return t, err
	}
	t.Deps[pkg.Name] = pkg.UUID
	// The manifest says where the package is.
	delete(t.Sources, pkg.Name)
	return t, nil
}
