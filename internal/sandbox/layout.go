package sandbox

import (
	"iter"
	"path/filepath"
	"slices"
)

// layout is a package with the projects around it that affect its environment.
type layout struct {
	pkg *project
	// active is the project that one would call Pkg.test from: the package, or one that develops it.
	active *project
	// members are all the projects of the package's workspace, or just the package.
	members []*project
	// manifest is nil if the user has none.
	manifest *manifestFile
	// upstream is the checkout that takes the place of one of the package's dependencies, or nil.
	upstream *project
}

func (b *builder) findLayout() (*layout, error) {
	pkg, err := b.project(b.PackageDir)
	if err != nil {
		return nil, err
	}
	if pkg == nil || !pkg.IsPackage() {
		return nil, unresolved("%s has no Project.toml with a name and a uuid", b.PackageDir)
	}
	l := &layout{pkg: pkg, active: pkg, upstream: b.upstream}
	root := b.workspaceChain(pkg)[0]
	if l.members, err = b.withMembers(nil, root); err != nil {
		return nil, err
	}
	if b.ProjectDir != "" && !containsFolder(l.members, b.ProjectDir) {
		if chosen, _ := b.project(b.ProjectDir); chosen != nil && b.useManifestOf(l, chosen) {
			return l, nil
		}
	}
	if path := b.findManifest(root); path != "" {
		l.manifest, err = b.readUserManifest(path)
		return l, err
	}
	for outer := range b.projectsAbove(root.dir) {
		if b.useManifestOf(l, outer) {
			break
		}
	}
	return l, nil
}

// useManifestOf makes a project the active one, if its manifest develops the package.
func (b *builder) useManifestOf(l *layout, other *project) bool {
	path := b.findManifest(other)
	if path == "" {
		return false
	}
	if file, err := b.readUserManifest(path); err == nil {
		if entry, _ := file.entries.lookup(l.pkg.UUID); sameFile(entry.Path, l.pkg.dir) {
			l.active, l.manifest = other, file
			return true
		}
	}
	return false
}

// projectsAbove goes outwards from dir. It skips a damaged project, which may have nothing to do with the package.
func (b *builder) projectsAbove(dir string) iter.Seq[*project] {
	return func(yield func(*project) bool) {
		for dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
			if p, _ := b.project(dir); p != nil && !yield(p) {
				return
			}
		}
	}
}

// workspaceChain leads from the root of p's workspace, through any nested ones, to p.
func (b *builder) workspaceChain(p *project) []*project {
	chain := []*project{p}
	for outer := range b.projectsAbove(p.dir) {
		if slices.ContainsFunc(outer.Workspace, func(dir string) bool { return sameFile(dir, chain[0].dir) }) {
			chain = slices.Insert(chain, 0, outer)
		}
	}
	return chain
}

// withMembers appends p and the projects of its workspace to found.
func (b *builder) withMembers(found []*project, p *project) ([]*project, error) {
	if containsFolder(found, p.dir) {
		return found, nil
	}
	found = append(found, p)
	for _, dir := range p.Workspace {
		member, err := b.project(dir)
		if err == nil && member != nil {
			found, err = b.withMembers(found, member)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func containsFolder(projects []*project, dir string) bool {
	return slices.ContainsFunc(projects, func(p *project) bool { return sameFile(p.dir, dir) })
}

// inWorkspace says whether the target's project shares the package's manifest.
func (l *layout) inWorkspace(t target) bool {
	return t.project != nil && containsFolder(l.members, t.project.dir)
}

// developMembers makes m take the package, the other packages of its workspace, and any upstream from their folders.
func (l *layout) developMembers(m manifest) {
	for _, member := range l.members {
		if member.IsPackage() {
			m.develop(member)
		}
	}
	m.develop(l.pkg)
	if l.upstream != nil {
		// Only the resolver can tell whether it is needed.
		m.develop(l.upstream)
		m.hold(l.pkg.UUID, l.upstream.UUID)
	}
}

// developedDir is the folder of an entry that has a path. For the package under test and the upstream it is
// spelled as in the request, though Pkg may have resolved links.
func (l *layout) developedDir(entry manifestEntry) string {
	if sameFile(entry.Path, l.pkg.dir) {
		return l.pkg.dir
	}
	if l.upstream != nil && sameFile(entry.Path, l.upstream.dir) {
		return l.upstream.dir
	}
	return entry.Path
}
