package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// resolveTests takes Pkg.test's two steps. The package's own dependencies get their versions first, from its
// manifest or afresh. The tests' dependencies are then resolved with those versions kept.
// Only on a conflict is everything resolved again.
func (b *builder) resolveTests(ctx context.Context, l *layout, tests target) (*resolution, error) {
	if b.Oldest {
		return b.resolveOldest(ctx, l, tests)
	}
	seed, err := b.ownVersions(ctx, l, tests)
	if err != nil {
		return nil, err
	}
	if err := b.addTargetManifest(seed, l, tests); err != nil {
		return nil, err
	}
	spec := resolveSpec{target: tests, seed: seed, mustKeepSeed: b.NoReresolve}
	if b.ForceLatestCompatible && b.Julia.AtLeast(1, 7) {
		spec.forceLatest, spec.environment = true, withBoundsToForce(tests.environment, l.pkg, seed)
	}
	return b.resolveOrStartOver(ctx, l, spec)
}

// ownVersions is the first step: the versions of the package's own dependencies.
func (b *builder) ownVersions(ctx context.Context, l *layout, tests target) (manifest, error) {
	seed := l.seed()
	if l.manifest != nil || !b.needsOwnStep(l, tests) {
		return seed, nil
	}
	resolved, err := b.resolve(ctx, l, ownResolveSpec(l, tests.preferences, seed))
	if err != nil {
		return nil, err
	}
	l.developMembers(resolved.entries)
	return resolved.entries, nil
}

// seed is the user's manifest, with the folders that take the place of its entries.
func (l *layout) seed() manifest {
	seed := manifest{}
	if l.manifest != nil {
		seed = maps.Clone(l.manifest.entries)
	}
	l.developMembers(seed)
	return seed
}

// fixedSpec resolves the tests afresh. Of seed and the tests' manifest, it keeps only what the user fixed.
func (b *builder) fixedSpec(l *layout, tests target, seed manifest) (resolveSpec, error) {
	if err := b.addTargetManifest(seed, l, tests); err != nil {
		return resolveSpec{}, err
	}
	return resolveSpec{target: tests, seed: seed.reachable(uuidsOf(tests.Deps)).onlyFixed(l.pkg.UUID)}, nil
}

// needsOwnStep is false where resolving everything at once is sure to give the same versions as the two steps.
func (b *builder) needsOwnStep(l *layout, tests target) bool {
	withoutStdlibs := func(deps map[string]string) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(deps)), func(name string) bool {
			return name == l.pkg.Name || isStandardLibrary(b.Julia, name)
		})
	}
	if len(l.members) == 1 && tests.project == nil && slices.Equal(withoutStdlibs(l.pkg.Deps), withoutStdlibs(tests.Deps)) {
		return false
	}
	return slices.ContainsFunc(l.members, func(p *project) bool {
		return p.dir != filepath.Join(l.pkg.dir, "test") && len(withoutStdlibs(p.Deps)) > 0
	})
}

// ownResolveSpec has a project for each member of the workspace, so that the bounds of all of them count.
func ownResolveSpec(l *layout, preferences table, seed manifest) resolveSpec {
	var projects []environment
	for _, member := range l.members {
		env := member.standalone()
		if member.IsPackage() {
			env.Deps[member.Name] = member.UUID
		}
		projects = append(projects, env)
	}
	return resolveSpec{target: target{environment: projects[0], preferences: preferences}, members: projects[1:], seed: seed}
}

// addTargetManifest adds, from a manifest such as test/Manifest.toml, the packages that seed does not have.
func (b *builder) addTargetManifest(seed manifest, l *layout, t target) error {
	if t.project == nil || l.inWorkspace(t) {
		return nil
	}
	path := b.findManifest(t.project)
	if path == "" {
		return nil
	}
	file, err := b.readUserManifest(path)
	if err != nil {
		return err
	}
	entries := file.entries
	if !b.Julia.AtLeast(1, 11) {
		// Before 1.11 Pkg takes only what the user fixed, with all that it needs.
		entries = entries.reachable(slices.DeleteFunc(uuidsOf(t.project.Deps), func(uuid string) bool {
			entry, _ := entries.lookup(uuid)
			return !entry.isFixed()
		}))
	}
	for uuid, entry := range entries {
		if _, taken := seed[uuid]; !taken {
			seed[uuid] = entry
		}
	}
	return nil
}

// withBoundsToForce prepares an environment for force_latest_compatible_version. It adds the package's own bounds,
// which a compat bot widens but Pkg ignores when the tests have a project. It drops the bounds on packages
// from a folder or a repository, for which no registry has a latest version.
func withBoundsToForce(tests environment, pkg *project, seed manifest) environment {
	env := tests.clone()
	for name, uuid := range pkg.Deps {
		if _, bounded := env.Compat[name]; !bounded && pkg.Compat[name] != "" {
			env.Deps[name], env.Compat[name] = uuid, pkg.Compat[name]
		}
	}
	for name, uuid := range env.Deps {
		_, hasSource := env.Sources[name]
		if entry, _ := seed.lookup(uuid); hasSource || entry.Path != "" || entry.RepoURL != "" {
			delete(env.Compat, name)
		}
	}
	return env
}

// resolveOrStartOver first tries to keep the versions in the seed. On a conflict it keeps only those that the user fixed.
func (b *builder) resolveOrStartOver(ctx context.Context, l *layout, spec resolveSpec) (*resolution, error) {
	spec.seed = spec.seed.reachable(spec.roots())
	chosen := spec.seed.filter(func(entry manifestEntry) bool { return !entry.isFixed() })
	resolved, err := b.resolve(ctx, l, spec)
	conflict := new(versionConflict)
	if !errors.As(err, &conflict) || len(chosen) == 0 {
		return resolved, err
	}
	if spec.mustKeepSeed {
		conflict.Reason = "its versions would have to be resolved again, which --no-reresolve (allow_reresolve: false) forbids.\n" + conflict.Reason
		return nil, conflict
	}
	spec.seed = spec.seed.onlyFixed(l.pkg.UUID)
	if resolved, err = b.resolve(ctx, l, spec); err != nil {
		return nil, err
	}
	b.warnOfChanges(chosen, resolved.entries)
	return resolved, nil
}

// warnOfChanges names the versions in the user's manifests that were not kept.
func (b *builder) warnOfChanges(before, after manifest) {
	changes := map[string][]string{}
	for uuid, old := range before {
		if now, ok := after[uuid]; ok && old.origin != "" && now.Version != old.Version {
			changes[old.origin] = append(changes[old.origin], fmt.Sprintf("%s %s to %s", old.name, old.Version, now.Version))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		slices.Sort(changes[path])
		name, err := filepath.Rel(b.PackageDir, path)
		if err != nil {
			name = path
		}
		b.warnings = append(b.warnings, fmt.Sprintf("the versions in %s do not resolve here, so they were resolved again: %s",
			filepath.ToSlash(name), strings.Join(changes[path], ", ")))
	}
}
