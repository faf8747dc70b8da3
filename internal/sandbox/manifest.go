package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// manifestEntry has the fields that identify a package's code. Pkg fills in the rest again when it resolves.
type manifestEntry struct {
	UUID       string `toml:"uuid"`
	Version    string `toml:"version,omitempty"`
	Path       string `toml:"path,omitempty"`
	Tree       string `toml:"git-tree-sha1,omitempty"`
	RepoURL    string `toml:"repo-url,omitempty"`
	RepoRev    string `toml:"repo-rev,omitempty"`
	RepoSubdir string `toml:"repo-subdir,omitempty"`
	Pinned     bool   `toml:"pinned,omitempty"`
	// Deps is a list of names or a table of UUIDs in a file. It is read into needs.
	Deps any `toml:"deps,omitempty"`

	name  string
	needs []string
	// origin is the user's manifest that the entry is from, if any.
	origin string
	// held marks an entry that may turn out not to be needed.
	held bool
}

// isFixed reports whether the user chose this entry, and not the resolver.
func (e manifestEntry) isFixed() bool {
	return e.Path != "" || e.RepoURL != "" || e.Pinned
}

// manifest is keyed by UUID. It leaves out standard libraries, which each Julia supplies for itself.
type manifest map[string]manifestEntry

func (m manifest) lookup(uuid string) (manifestEntry, bool) {
	entry, ok := m[strings.ToLower(uuid)]
	return entry, ok
}

// develop makes m take p from its folder.
func (m manifest) develop(p *project) {
	m[strings.ToLower(p.UUID)] = manifestEntry{
		UUID: p.UUID, Version: p.version(), Path: p.dir,
		name: p.Name, needs: uuidsOf(p.Deps),
	}
}

// hold keeps Pkg from discarding an entry before it resolves, by making it a dependency of the package with the UUID root.
// Pkg then writes that package's true dependencies.
func (m manifest) hold(root, uuid string) {
	root, uuid = strings.ToLower(root), strings.ToLower(uuid)
	if root == uuid {
		return
	}
	holder, entry := m[root], m[uuid]
	holder.needs, entry.held = append(slices.Clone(holder.needs), uuid), true
	m[root], m[uuid] = holder, entry
}

// reachable is the part of m that the packages with these UUIDs need.
func (m manifest) reachable(uuids []string) manifest {
	kept := manifest{}
	for queue := slices.Clone(uuids); len(queue) > 0; queue = queue[1:] {
		_, seen := kept.lookup(queue[0])
		if entry, ok := m.lookup(queue[0]); ok && !seen {
			kept[strings.ToLower(entry.UUID)] = entry
			queue = append(queue, entry.needs...)
		}
	}
	return kept
}

func (m manifest) sorted() []manifestEntry {
	return slices.SortedFunc(maps.Values(m), func(a, b manifestEntry) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.UUID, b.UUID))
	})
}

// dependenciesFirst has each entry after those that it needs.
func (m manifest) dependenciesFirst() []manifestEntry {
	var ordered []manifestEntry
	seen := map[string]bool{}
	var visit func(uuid string)
	visit = func(uuid string) {
		if entry, ok := m.lookup(uuid); ok && !seen[entry.UUID] {
			seen[entry.UUID] = true
			for _, needed := range entry.needs {
				visit(needed)
			}
			ordered = append(ordered, entry)
		}
	}
	for _, entry := range m.sorted() {
		visit(entry.UUID)
	}
	return ordered
}

func (m manifest) filter(keep func(manifestEntry) bool) manifest {
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(_ string, entry manifestEntry) bool { return !keep(entry) })
	return kept
}

// onlyFixed drops what the resolver chose. It makes the rest dependencies of the package with the UUID root,
// since Pkg would discard a fixed package that only dropped ones need.
func (m manifest) onlyFixed(root string) manifest {
	kept := m.filter(manifestEntry.isFixed)
	root = strings.ToLower(root)
	entry := kept[root]
	entry.needs = slices.DeleteFunc(slices.Collect(maps.Keys(kept)), func(uuid string) bool { return uuid == root })
	kept[root] = entry
	return kept
}
