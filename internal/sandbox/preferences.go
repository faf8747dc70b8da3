package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// preferences merges those of the load path that Pkg sets up for a target. The later project wins.
func (b *builder) preferences(l *layout, t target) (table, error) {
	var files []string
	if !l.inWorkspace(t) {
		files = b.loadPathProjects(l.active)
		slices.Reverse(files)
	}
	for _, p := range b.workspaceChain(cmp.Or(t.project, l.pkg)) {
		files = append(files, p.File)
	}
	merged := table{}
	for _, file := range files {
		var content table
		if err := readTOML(file, &content); err != nil {
			return nil, err
		}
		embedded, _ := content["preferences"].(table)
		merged = mergePreferences(merged, embedded)
		if path := b.inputs.find(filepath.Dir(file), "JuliaLocalPreferences.toml", "LocalPreferences.toml"); path != "" {
			var local table
			if err := readTOML(path, &local); err != nil {
				return nil, err
			}
			merged = mergePreferences(merged, local)
		}
	}
	return merged, nil
}

// loadPathProjects are the project files on the load path that Pkg.test is called with, in its order.
func (b *builder) loadPathProjects(active *project) []string {
	entries := b.Julia.LoadPath
	// Before 1.8 Pkg.test passes on no preferences, so only the default places count there.
	if entries == nil || !b.Julia.AtLeast(1, 8) {
		entries = install.DefaultLoadPath
	}
	var files []string
	for _, entry := range entries {
		var file string
		switch {
		case entry == "@":
			file = active.File
		case strings.HasPrefix(entry, "@"):
			file = b.namedEnvironment(entry[1:])
		case slices.Contains(projectfile.FileNames, filepath.Base(entry)):
			file = b.inputs.find(filepath.Split(entry))
		default:
			file = b.inputs.find(entry, projectfile.FileNames...)
		}
		if file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// namedEnvironment is the project file of a depot's environment, such as v#.#, or "".
func (b *builder) namedEnvironment(name string) string {
	version := b.Julia.Version
	for _, number := range []uint64{version.Major(), version.Minor(), version.Patch()} {
		name = strings.Replace(name, "#", fmt.Sprint(number), 1)
	}
	for _, depot := range b.Julia.Depots {
		if file := b.inputs.find(filepath.Join(depot, "environments", name), projectfile.FileNames...); file != "" {
			return file
		}
	}
	return ""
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
