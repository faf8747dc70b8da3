package sandbox

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

// table is a TOML table.
type table = map[string]any

// preferences merges those of the load path that Pkg sets up for a target. The later project wins.
func (b *builder) preferences(l *layout, t target) (table, error) {
	first := l.pkg
	if t.project != nil {
		first = t.project
	}
	projects := b.workspaceChain(first)
	if !l.inWorkspace(t) {
		projects = slices.Concat(b.defaultProject(), []*project{l.active}, projects)
	}
	merged := table{}
	for _, p := range projects {
		var file struct{ Preferences table }
		if err := readTOML(p.File, &file); err != nil {
			return nil, err
		}
		merged = mergePreferences(merged, file.Preferences)
		if path := b.inputs.find(p.dir, "JuliaLocalPreferences.toml", "LocalPreferences.toml"); path != "" {
			var local table
			if err := readTOML(path, &local); err != nil {
				return nil, err
			}
			merged = mergePreferences(merged, local)
		}
	}
	return merged, nil
}

// defaultProject is @v#.#, if there is one.
func (b *builder) defaultProject() []*project {
	for _, depot := range b.Julia.Depots {
		if p, _ := b.project(filepath.Join(depot, "environments", minorName(b.Julia))); p != nil {
			return []*project{p}
		}
	}
	return nil
}

// mergePreferences follows Julia's rule: tables merge key by key, and __clear__ lists inherited keys to drop.
func mergePreferences(inherited, own table) table {
	merged := maps.Clone(inherited)
	cleared, _ := own["__clear__"].([]any)
	for _, key := range cleared {
		delete(merged, fmt.Sprint(key))
	}
	for key, value := range own {
		below, wasTable := merged[key].(table)
		if above, isTable := value.(table); isTable && wasTable {
			value = mergePreferences(below, above)
		}
		merged[key] = value
	}
	return merged
}
