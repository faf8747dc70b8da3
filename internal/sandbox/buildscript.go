package sandbox

import (
	"context"
	"maps"
	"path/filepath"
)

// buildScript is the deps/build.jl of the package, or of a developed dependency.
type buildScript struct {
	Package, Dir string
	// Files has the content of the project that it runs in, by file name.
	Files map[string]string
}

// statePrefix is the path, without an extension, of the files that all sandboxes share for the script's checkout.
func (s buildScript) statePrefix(cacheDir string) string {
	dir, err := filepath.EvalSymlinks(s.Dir)
	if err != nil {
		dir = s.Dir
	}
	return filepath.Join(cacheDir, "sandboxes", digest(dir))
}

// planBuilds resolves an environment for the build script of each developed package.
// Pkg builds the other packages when it installs them.
func (b *builder) planBuilds(ctx context.Context, l *layout, versions manifest, saved *snapshot) error {
	for _, entry := range versions.dependenciesFirst() {
		if entry.Path == "" {
			continue
		}
		dir := l.developedDir(entry)
		if b.inputs.find(filepath.Join(dir, "deps"), "build.jl") == "" {
			continue
		}
		owner := *l
		var err error
		if owner.pkg, err = b.project(dir); err != nil {
			return err
		} else if owner.pkg == nil {
			continue
		}
		t, resolved, err := b.buildEnvironment(ctx, &owner, versions)
		if err != nil {
			return err
		}
		saved.Scripts = append(saved.Scripts, buildScript{entry.name, dir, t.files(resolved.text)})
		for _, needed := range resolved.entries.sorted() {
			saved.Needed = append(saved.Needed, installedPaths(b.Julia, needed)...)
		}
	}
	return nil
}

// buildEnvironment is made from deps/Project.toml or the build target, with the tests' versions where they fit.
func (b *builder) buildEnvironment(ctx context.Context, l *layout, versions manifest) (target, *resolution, error) {
	t, err := b.target(l, "build", "deps")
	if err != nil {
		return t, nil, err
	}
	seed := manifest{}
	if l.manifest != nil {
		maps.Copy(seed, l.manifest.entries)
	}
	maps.Copy(seed, versions)
	l.developMembers(seed)
	if err := b.addTargetManifest(seed, l, t); err != nil {
		return t, nil, err
	}
	resolved, err := b.resolveOrStartOver(ctx, l, resolveSpec{target: t, seed: seed})
	return t, resolved, err
}
