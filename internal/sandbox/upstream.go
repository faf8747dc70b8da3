package sandbox

import (
	"context"
	"errors"
	"strings"
)

// readUpstream comes before any other project is read, since their [sources] for it are then ignored.
func (b *builder) readUpstream() error {
	b.upstream = nil
	if b.UpstreamDir == "" {
		return nil
	}
	upstream, err := b.project(b.UpstreamDir)
	if err != nil {
		return err
	}
	if upstream == nil || !upstream.IsPackage() {
		return unresolved("%s has no Project.toml with a name and a uuid", b.UpstreamDir)
	}
	b.upstream = upstream
	return nil
}

// resolveDownstream is resolveTests for a package whose tests must use the upstream checkout.
func (b *builder) resolveDownstream(ctx context.Context, l *layout, tests target) (*resolution, error) {
	if strings.EqualFold(l.pkg.UUID, l.upstream.UUID) {
		return nil, unresolved("%s cannot be downstream of itself", l.pkg.Name)
	}
	if err := b.checkJuliaBound(l.pkg, l.pkg.Name); err != nil {
		return nil, err
	}
	if err := b.checkJuliaBound(l.upstream, "This checkout of "+l.upstream.Name); err != nil {
		return nil, err
	}
	resolved, err := b.resolveTests(ctx, l, tests)
	if conflict := new(versionConflict); errors.As(err, &conflict) {
		return nil, b.judgeConflict(ctx, l, tests, conflict)
	} else if err != nil {
		return nil, err
	}
	entry, used := resolved.entries.reachable(uuidsOf(tests.Deps)).lookup(l.upstream.UUID)
	if !used {
		return nil, l.notDownstream()
	}
	if !sameFile(entry.Path, l.upstream.dir) {
		return nil, unresolved("Pkg did not take %s from %s", l.upstream.Name, l.upstream.dir)
	}
	return resolved, nil
}

// checkJuliaBound is needed because most versions of Pkg let a developed package's bound on Julia pass.
func (b *builder) checkJuliaBound(p *project, subject string) error {
	bound, err := p.JuliaBound()
	if err != nil {
		return unresolved("%v", err)
	}
	if bound != nil && !bound.Admits(b.Julia.Version) {
		return incompatible("%s needs Julia %s, and this is %s", subject, bound, b.Julia.Version)
	}
	return nil
}

func (l *layout) notDownstream() error {
	return unresolved("%s does not depend on %s, so its tests would not use this checkout", l.pkg.Name, l.upstream.Name)
}
