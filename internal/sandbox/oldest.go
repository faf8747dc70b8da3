package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/textfile"
)

// declared is a package that the package's project or the tests' project names.
type declared struct {
	Name, UUID string
	// Bounds are its [compat] entries.
	Bounds []string
	// Direct is false for a weak dependency or an extra that is there only if another package needs it.
	Direct bool
}

// lowered is what oldest.jl chose for one package.
type lowered struct {
	Version, Tree string
	// Lower is the lowest version within the bounds, if that is not the chosen one.
	Lower string
}

// resolveOldest searches for the versions without installing any, and then resolves around those that it found.
func (b *builder) resolveOldest(ctx context.Context, l *layout, tests target) (*resolution, error) {
	if !b.Julia.AtLeast(1, 6) {
		return nil, unresolved("finding the oldest versions needs Julia 1.6 or later, and this is %s", b.Julia.Version)
	}
	spec, err := b.oldestSpec(ctx, l, tests)
	if err != nil {
		return nil, err
	}
	packages := b.declaredPackages(l.pkg, tests)
	chosen, err := b.findOldest(ctx, l, spec, packages)
	if err != nil {
		return nil, err
	}
	for _, p := range packages {
		if choice, ok := chosen[p.UUID]; ok {
			spec.seed[p.UUID] = manifestEntry{name: p.Name, UUID: p.UUID, Version: choice.Version, Tree: choice.Tree}
			spec.seed.hold(l.pkg.UUID, p.UUID)
		}
	}
	resolved, err := b.resolve(ctx, l, spec)
	if conflict := new(versionConflict); errors.As(err, &conflict) && len(chosen) > 0 {
		// The search has shown that there are versions that fit, so this must not pass for a reason to skip tests.
		return nil, conflict.UnresolvedError
	} else if err != nil {
		return nil, err
	}
	used := resolved.entries.reachable(spec.roots())
	packages = slices.DeleteFunc(packages, func(p declared) bool {
		entry, present := used[p.UUID]
		return !present || entry.isFixed()
	})
	for _, p := range packages {
		if choice, ok := chosen[p.UUID]; ok && used[p.UUID].Version != choice.Version {
			return nil, unresolved("Pkg chose %s %s in place of the oldest version, %s", p.Name, used[p.UUID].Version, choice.Version)
		}
	}
	b.notes = append(b.notes, describeOldest(packages, chosen, isOffline(b.Julia)))
	return resolved, nil
}

// oldestSpec skips Pkg.test's first step, unless only that would read the [sources] of the rest of the workspace.
func (b *builder) oldestSpec(ctx context.Context, l *layout, tests target) (resolveSpec, error) {
	seed := l.seed()
	hasOtherSources := func(member *project) bool {
		if sameFile(member.dir, l.pkg.dir) || tests.project != nil && sameFile(member.dir, tests.project.dir) {
			return false
		}
		return slices.ContainsFunc(slices.Collect(maps.Values(member.standalone().Sources)), func(from source) bool {
			return !containsFolder(l.members, from.Path)
		})
	}
	if slices.ContainsFunc(l.members, hasOtherSources) {
		var err error
		if seed, err = b.ownVersions(ctx, l, tests); err != nil {
			return resolveSpec{}, err
		}
	}
	return b.fixedSpec(l, tests, seed)
}

// declaredPackages are in the order of their names, and leave out standard libraries.
func (b *builder) declaredPackages(pkg *project, tests target) []declared {
	found := map[string]declared{}
	add := func(uuids, compat map[string]string, direct, onlyIfUnbounded bool) {
		for name, uuid := range uuids {
			uuid = strings.ToLower(uuid)
			p := found[uuid]
			p.Name, p.UUID, p.Direct = name, uuid, p.Direct || direct
			if bound := compat[name]; bound != "" && (!onlyIfUnbounded || p.Bounds == nil) {
				p.Bounds = append(p.Bounds, bound)
			}
			if !isStandardLibrary(b.Julia, name) {
				found[uuid] = p
			}
		}
	}
	add(pkg.Deps, pkg.Compat, true, false)
	add(tests.Deps, tests.Compat, true, false)
	add(pkg.WeakDeps, pkg.Compat, false, false)
	add(tests.WeakDeps, tests.Compat, false, false)
	// Pkg does not hold the tests to these bounds, so they give way to any that it does.
	add(tests.Extras, tests.Compat, false, true)
	add(pkg.Extras, pkg.Compat, false, true)
	return slices.SortedFunc(maps.Values(found), func(a, b declared) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.UUID, b.UUID))
	})
}

// findOldest returns the choice for each package that could be lowered, by UUID.
func (b *builder) findOldest(ctx context.Context, l *layout, spec resolveSpec, packages []declared) (map[string]lowered, error) {
	bounded := slices.DeleteFunc(slices.Clone(packages), func(p declared) bool { return p.Bounds == nil || spec.seed[p.UUID].isFixed() })
	if len(bounded) == 0 {
		return nil, nil
	}
	list := b.file("bounded.toml")
	if err := textfile.WriteBytes(list, []byte(formatTOML(table{"Dependencies": bounded}))); err != nil {
		return nil, install.CacheError(err)
	}
	plan, unlock, err := b.setUpScratch(ctx, l, spec)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var chosen map[string]lowered
	err = b.askPkg(ctx, &chosen, plan, "oldest", list)
	return chosen, err
}

// describeOldest is the note on the registered packages that are in the environment.
func describeOldest(packages []declared, chosen map[string]lowered, offline bool) string {
	heading := "the oldest versions"
	var versions, unbounded, unfit []string
	for _, p := range packages {
		switch choice, ok := chosen[p.UUID]; {
		case ok && choice.Lower == "":
			versions = append(versions, p.Name+" "+choice.Version)
		case ok && offline:
			heading = "the oldest installed versions, since Pkg is offline"
			versions = append(versions, fmt.Sprintf("%s %s (%s is not installed or does not fit)", p.Name, choice.Version, choice.Lower))
		case ok:
			versions = append(versions, fmt.Sprintf("%s %s (%s does not fit)", p.Name, choice.Version, choice.Lower))
		case p.Bounds != nil:
			unfit = append(unfit, p.Name)
		case p.Direct:
			unbounded = append(unbounded, p.Name)
		}
	}
	var parts []string
	add := func(heading string, items []string) {
		if len(items) > 0 {
			parts = append(parts, heading+": "+strings.Join(items, ", "))
		}
	}
	add(heading, versions)
	add("not lowered, since Pkg found no fit within [compat]", unfit)
	if len(parts) == 0 {
		parts = []string{"no dependency has a bound to lower"}
	}
	add("not lowered, for lack of a [compat] entry", unbounded)
	return strings.Join(parts, "; ")
}
