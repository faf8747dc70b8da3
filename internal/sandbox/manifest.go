package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

// manifestEntry has what decides which code a package is. Pkg fills in the rest again when it resolves.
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
}

// isFixed says that the user chose this entry, where the resolver chose the others.
func (e manifestEntry) isFixed() bool {
	return e.Path != "" || e.RepoURL != "" || e.Pinned
}

// manifest is keyed by UUID. It leaves out standard libraries, which each Julia supplies for itself.
type manifest map[string]manifestEntry

// manifestFile is a manifest with what its file says besides.
type manifestFile struct {
	entries      manifest
	juliaVersion string
	// registries, from Julia 1.13 on, are those that its packages came from.
	registries table
}

func manifestNames(julia *install.Julia) []string {
	names := []string{"JuliaManifest.toml", "Manifest.toml"}
	if julia.AtLeast(1, 11) || julia.AtLeast(1, 10) && julia.Version.Patch() >= 8 {
		suffix := fmt.Sprintf("Manifest-%s.toml", minorName(julia))
		return append([]string{"Julia" + suffix, suffix}, names...)
	}
	return names
}

// findManifest returns the path of p's own manifest, or "".
func (b *builder) findManifest(p *project) string {
	if p.Manifest != "" {
		return b.inputs.find(filepath.Split(absolute(p.dir, p.Manifest)))
	}
	return b.inputs.find(p.dir, manifestNames(b.Julia)...)
}

// usersManifest reads a manifest that any Julia may have written.
func (b *builder) usersManifest(path string) (*manifestFile, error) {
	file, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	sameJulia := strings.HasPrefix("v"+file.juliaVersion, minorName(b.Julia)+".")
	for uuid, entry := range file.entries {
		entry.origin = path
		file.entries[uuid] = entry
		// Packages move in and out of the standard library.
		if !sameJulia && !entry.isFixed() && isStandardLibrary(b.Julia, entry.name) {
			delete(file.entries, uuid)
		}
	}
	return file, nil
}

// readManifest reads either format, and makes paths absolute.
func readManifest(path string) (*manifestFile, error) {
	var header struct {
		Format       string `toml:"manifest_format"`
		JuliaVersion string `toml:"julia_version"`
		Registries   any
	}
	if err := readTOML(path, &header); err != nil {
		return nil, err
	}
	var body struct{ Deps map[string][]manifestEntry }
	var into any = &body
	if header.Format == "" {
		into = &body.Deps
	}
	if err := readTOML(path, into); err != nil {
		return nil, err
	}
	file := &manifestFile{entries: manifest{}, juliaVersion: header.JuliaVersion}
	file.registries, _ = header.Registries.(table)
	for name, entries := range body.Deps {
		for _, entry := range entries {
			if entry.Path == "" && entry.Tree == "" {
				continue
			}
			entry.name, entry.needs = name, neededUUIDs(entry.Deps, body.Deps)
			entry.Path, entry.RepoURL = absoluteSource(filepath.Dir(path), entry.Path, entry.RepoURL)
			file.entries[strings.ToLower(entry.UUID)] = entry
		}
	}
	return file, nil
}

func neededUUIDs(deps any, byName map[string][]manifestEntry) []string {
	var uuids []string
	switch deps := deps.(type) {
	case []any:
		for _, name := range deps {
			for _, entry := range byName[fmt.Sprint(name)] {
				uuids = append(uuids, entry.UUID)
			}
		}
	case table:
		for _, uuid := range deps {
			uuids = append(uuids, fmt.Sprint(uuid))
		}
	}
	return uuids
}

func (m manifest) lookup(uuid string) (manifestEntry, bool) {
	entry, ok := m[strings.ToLower(uuid)]
	return entry, ok
}

// develop makes m take p from its folder.
func (m manifest) develop(p *project) {
	m[strings.ToLower(p.UUID)] = manifestEntry{
		UUID: p.UUID, Version: cmp.Or(p.Version, "0.0.0"), Path: p.dir,
		name: p.Name, needs: uuidsOf(p.Deps),
	}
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

func (m manifest) where(keep func(manifestEntry) bool) manifest {
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(_ string, entry manifestEntry) bool { return !keep(entry) })
	return kept
}

// onlyFixed drops what the resolver chose. The rest is hung from the package with the UUID root, since Pkg
// would discard a fixed package that only dropped ones lead to.
func (m manifest) onlyFixed(root string) manifest {
	kept := m.where(manifestEntry.isFixed)
	root = strings.ToLower(root)
	entry := kept[root]
	entry.needs = slices.DeleteFunc(slices.Collect(maps.Keys(kept)), func(uuid string) bool { return uuid == root })
	kept[root] = entry
	return kept
}

// format writes m as julia reads it, whichever Julia it came from.
func (m manifest) format(julia *install.Julia, registries table) string {
	byName := map[string][]manifestEntry{}
	for _, entry := range m {
		deps := map[string]string{}
		for _, uuid := range entry.needs {
			if needed, ok := m.lookup(uuid); ok {
				deps[needed.name] = needed.UUID
			}
		}
		entry.Deps = deps
		byName[entry.name] = append(byName[entry.name], entry)
	}
	switch {
	case !julia.AtLeast(1, 7):
		return formatTOML(byName)
	case julia.AtLeast(1, 13) && len(registries) > 0:
		return formatTOML(table{"manifest_format": "2.1", "registries": registries, "deps": byName})
	}
	return formatTOML(table{"manifest_format": "2.0", "deps": byName})
}
