package sandbox

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

// manifestFile is a manifest with the other fields of its file.
type manifestFile struct {
	entries      manifest
	juliaVersion string
	// registries, from Julia 1.13 on, are those that its packages came from.
	registries table
}

func manifestNames(julia *install.Julia) []string {
	names := []string{"JuliaManifest.toml", "Manifest.toml"}
	if julia.AtLeast(1, 11) || julia.AtLeast(1, 10) && julia.Version.Patch() >= 8 {
		suffix := fmt.Sprintf("Manifest-%s.toml", julia.MinorName())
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

// readUserManifest reads a manifest that any Julia may have written.
func (b *builder) readUserManifest(path string) (*manifestFile, error) {
	file, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	sameJulia := strings.HasPrefix("v"+file.juliaVersion, b.Julia.MinorName()+".")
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
