package sandbox

import (
	"cmp"
	"path/filepath"
)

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

// target makes the environment from the project in the package's subfolder, or else from the entry of [targets] with this name.
func (b *builder) target(l *layout, name, folder string) (target, error) {
	pkg := l.pkg
	own, err := b.project(filepath.Join(pkg.dir, folder))
	if err != nil {
		return target{}, err
	}
	var t target
	// Pkg reads such projects from Julia 1.2 on. A package that has both means [targets] for the older Julias.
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
