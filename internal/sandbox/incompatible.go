package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

var (
	versionInBound = regexp.MustCompile(`\d+(\.\d+){0,2}`)
	// The package in the resolver's heading, and the one that its log ends with.
	clashing = regexp.MustCompile(`(?m)^(?:Unsatisfiable requirements detected for package| └─found to have no compatible versions left with) (\S+)`)
)

// judgeConflict returns an IncompatibleError only if the upstream checkout is the cause, since skipped tests are green.
func (b *builder) judgeConflict(ctx context.Context, l *layout, tests target, conflict *versionConflict) error {
	spec, err := b.fixedSpec(l, tests, l.seed())
	if err != nil {
		return err
	}
	if l.manifest == nil && len(l.members) > 1 {
		spec.members = ownResolveSpec(l, nil, nil).projects()
	}
	// Each of these rules out versions that might fit.
	if b.NoReresolve || b.ForceLatestCompatible || isOffline(b.Julia) {
		_, err := b.tryVersions(ctx, l, spec)
		if err == nil {
			return conflict.UnresolvedError
		} else if !errors.As(err, &conflict) {
			return err
		}
	}
	if conflict.unregistered {
		return conflict.UnresolvedError
	}
	if err := b.checkWithoutCheckout(ctx, l, spec); err != nil {
		return err
	}
	return incompatible("%s\n%s", describeConflict(l, tests, conflict.Reason), conflict.Reason)
}

// checkWithoutCheckout returns an error unless the spec resolves without the upstream checkout, and needs that package.
func (b *builder) checkWithoutCheckout(ctx context.Context, l *layout, spec resolveSpec) error {
	uuid := strings.ToLower(l.upstream.UUID)
	spec.seed = maps.Clone(spec.seed)
	delete(spec.seed, uuid)
	uuids, err := b.tryVersions(ctx, l, spec)
	if err == nil && !slices.Contains(uuids, uuid) {
		return l.notDownstream()
	}
	if conflict := new(versionConflict); !errors.As(err, &conflict) {
		return err
	}
	// The package may need a version of the upstream that no registry has. An empty package then stands in for it.
	bounds, needed := b.boundsOnUpstream(l, spec)
	if !needed {
		return err
	}
	standIn := &project{dir: b.file("stand-in"), Project: &projectfile.Project{
		Name: l.upstream.Name, UUID: l.upstream.UUID, Version: versionWithin(bounds, l.upstream.version()),
	}}
	if err := writeFolder(standIn.dir, map[string]string{
		"Project.toml":                formatTOML(table{"name": standIn.Name, "uuid": standIn.UUID, "version": standIn.Version}),
		"src/" + standIn.Name + ".jl": "",
	}); err != nil {
		return err
	}
	spec.seed.develop(standIn)
	_, err = b.tryVersions(ctx, l, spec)
	return err
}

// tryVersions returns the UUIDs of the packages that spec resolves to. From Julia 1.6 it does not install them.
func (b *builder) tryVersions(ctx context.Context, l *layout, spec resolveSpec) ([]string, error) {
	if !b.Julia.AtLeast(1, 6) {
		resolved, err := b.resolve(ctx, l, spec)
		if err != nil {
			return nil, err
		}
		return slices.Collect(maps.Keys(resolved.entries)), nil
	}
	plan, unlock, err := b.setUpScratch(ctx, l, spec)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var answer struct{ UUIDs []string }
	err = b.askPkg(ctx, &answer, plan, "trial")
	return answer.UUIDs, err
}

// boundsOnUpstream are those of the spec's projects and developed packages. needed says that one of them depends on it.
func (b *builder) boundsOnUpstream(l *layout, spec resolveSpec) (bounds []*projectfile.Bound, needed bool) {
	projects := spec.projects()
	for _, entry := range b.dependencies(spec) {
		if entry.Path == "" {
			continue
		}
		if p, _ := b.project(entry.Path); p != nil {
			projects = append(projects, p.standalone())
		}
	}
	for _, env := range projects {
		needed = needed || strings.EqualFold(env.Deps[l.upstream.Name], l.upstream.UUID)
		if bound, err := projectfile.ParseBound(env.Compat[l.upstream.Name]); err == nil {
			bounds = append(bounds, bound)
		}
	}
	return bounds, needed
}

// versionWithin is a version that all bounds admit. It is preferred if they admit that, or have none in common.
func versionWithin(bounds []*projectfile.Bound, preferred string) string {
	// What the bounds have in common starts where one of them does.
	candidates := slices.Concat([]string{preferred}, versionInBound.FindAllString(fmt.Sprint(bounds), -1), []string{"0"})
	for _, text := range candidates {
		version, err := semver.NewVersion(text)
		if err == nil && !slices.ContainsFunc(bounds, func(bound *projectfile.Bound) bool { return !bound.Admits(version) }) {
			return version.String()
		}
	}
	return preferred
}

// describeConflict is the one sentence that comes before Pkg's message.
func describeConflict(l *layout, tests target, message string) string {
	down, up, version := l.pkg.Name, l.upstream.Name, l.upstream.version()
	excludes := func(text string) bool {
		bound, boundErr := projectfile.ParseBound(text)
		parsed, versionErr := semver.NewVersion(version)
		return boundErr == nil && versionErr == nil && !bound.Admits(parsed)
	}
	switch {
	case cmp.Or(l.pkg.Deps[up], l.pkg.WeakDeps[up]) != "" && excludes(l.pkg.Compat[up]):
		return fmt.Sprintf("%s needs %s %s, and this checkout is %s", down, up, l.pkg.Compat[up], version)
	case excludes(tests.Compat[up]):
		return fmt.Sprintf("The tests of %s need %s %s, and this checkout is %s", down, up, tests.Compat[up], version)
	}
	for _, match := range clashing.FindAllStringSubmatch(message, -1) {
		if name := match[1]; name != up && name != down {
			return fmt.Sprintf("No version of %s fits both %s and this checkout of %s %s", name, down, up, version)
		}
	}
	return fmt.Sprintf("%s cannot be resolved with this checkout of %s %s", down, up, version)
}
