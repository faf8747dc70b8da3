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
// manifest or afresh. Those of the tests are then fitted around them, and only if they do not fit is all resolved anew.
func (b *builder) resolveTests(ctx context.Context, l *layout, tests target) (*resolution, error) {
	seed, err := b.ownVersions(ctx, l, tests)
	if err != nil {
		return nil, err
	}
	if err := b.addTargetManifest(seed, l, tests); err != nil {
		return nil, err
	}
	job := resolveJob{target: tests, seed: seed}
	if b.ForceLatestCompatible && b.Julia.AtLeast(1, 7) {
		job.forceLatest, job.environment = true, withBoundsToForce(tests.environment, l.pkg, seed)
	}
	return b.resolveOrStartOver(ctx, l, job)
}

func (b *builder) ownVersions(ctx context.Context, l *layout, tests target) (manifest, error) {
	seed := manifest{}
	if l.manifest != nil {
		seed = maps.Clone(l.manifest.entries)
	}
	l.developMembers(seed)
	if l.manifest != nil || !b.ownStepMatters(l, tests) {
		return seed, nil
	}
	resolved, err := b.resolve(ctx, l, ownJob(l, tests.preferences, seed))
	if err != nil {
		return nil, err
	}
	l.developMembers(resolved.entries)
	return resolved.entries, nil
}

// ownStepMatters is false where one step is sure to give the same versions as two.
func (b *builder) ownStepMatters(l *layout, tests target) bool {
	beyondStandard := func(deps map[string]string) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(deps)), func(name string) bool {
			return name == l.pkg.Name || isStandardLibrary(b.Julia, name)
		})
	}
	if len(l.members) == 1 && tests.project == nil && slices.Equal(beyondStandard(l.pkg.Deps), beyondStandard(tests.Deps)) {
		return false
	}
	return slices.ContainsFunc(l.members, func(p *project) bool {
		return p.dir != filepath.Join(l.pkg.dir, "test") && len(beyondStandard(p.Deps)) > 0
	})
}

// ownJob has a project for each member of the workspace, so that the bounds of all of them count.
func ownJob(l *layout, preferences table, seed manifest) resolveJob {
	var projects []environment
	for _, member := range l.members {
		env := member.standalone()
		if member.IsPackage() {
			env.Deps[member.Name] = member.UUID
		}
		projects = append(projects, env)
	}
	return resolveJob{target: target{environment: projects[0], preferences: preferences}, members: projects[1:], seed: seed}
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
	file, err := b.usersManifest(path)
	if err != nil {
		return err
	}
	entries := file.entries
	if !b.Julia.AtLeast(1, 11) {
		// There Pkg takes only what the user fixed, with all that it needs.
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

// withBoundsToForce adds the package's own bounds, which Pkg overlooks when the tests have a project, though
// it is those that a compat bot widens. It drops the bounds on folders, for which no registry has a latest version.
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

// resolveOrStartOver gives up the versions in the job's seed if it must, though never what the user fixed.
func (b *builder) resolveOrStartOver(ctx context.Context, l *layout, job resolveJob) (*resolution, error) {
	job.seed = job.seed.reachable(job.roots())
	chosen := job.seed.where(func(entry manifestEntry) bool { return !entry.isFixed() })
	resolved, err := b.resolve(ctx, l, job)
	if conflict := new(versionConflict); !errors.As(err, &conflict) || len(chosen) == 0 {
		return resolved, err
	}
	job.seed = job.seed.onlyFixed(l.pkg.UUID)
	if resolved, err = b.resolve(ctx, l, job); err != nil {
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
