package sandbox

import (
	"cmp"
	"maps"
	"strings"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// dependencies are the packages that are known before resolving:
// those of the spec's projects, of the developed packages that these need, and of its seed.
func (b *builder) dependencies(spec resolveSpec) []manifestEntry {
	found := manifest{}
	for queue := spec.projects(); len(queue) > 0; queue = queue[1:] {
		for name, uuid := range queue[0].Deps {
			seeded, _ := spec.seed.lookup(uuid)
			from := queue[0].Sources[name]
			entry := manifestEntry{name: name, UUID: uuid, Path: cmp.Or(from.Path, seeded.Path), RepoURL: cmp.Or(from.URL, seeded.RepoURL)}
			// Only one of the projects that need a package may say where it is.
			if known, seen := found.lookup(uuid); seen && (known.isFixed() || !entry.isFixed()) {
				continue
			}
			found[strings.ToLower(uuid)] = entry
			if entry.Path == "" {
				continue
			}
			// Pkg will say what is wrong with a folder that has no readable project.
			if p, _ := b.project(entry.Path); p != nil {
				queue = append(queue, p.standalone())
			}
		}
	}
	all := spec.seed.reachable(spec.roots()).filter(manifestEntry.isFixed)
	maps.Copy(all, found)
	return all.sorted()
}

// checkDependencies refuses, before Julia is started, what cannot be tested or is over a limit.
func (b *builder) checkDependencies(spec resolveSpec) error {
	for _, entry := range b.dependencies(spec) {
		if err := b.checkLoadable(entry); err != nil {
			return err
		}
		if entry.Path == "" {
			continue
		}
		for _, names := range [][]string{projectfile.FileNames, artifactNames} {
			if path := b.inputs.find(entry.Path, names...); path != "" {
				if _, err := readWithinLimits(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkResolved catches what only the resolver knows: a developed package that a repository needs, and
// a checkout of a standard library that an old Pkg has replaced with Julia's own.
func (b *builder) checkResolved(spec resolveSpec, resolved manifest) error {
	for _, entry := range b.dependencies(spec) {
		now, _ := resolved.lookup(entry.UUID)
		if b.isOtherCopy(entry) && isStandardLibrary(b.Julia, entry.name) && !b.isOtherCopy(now) {
			return b.refuseCopy(entry, "that its Pkg does not take from elsewhere")
		}
	}
	for _, entry := range resolved.sorted() {
		if err := b.checkLoadable(entry); err != nil {
			return err
		}
	}
	return nil
}
