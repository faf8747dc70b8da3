package sandbox

import (
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// itemRunners are the UUIDs of TestItemRunner and ReTestItems, whose work jlci does itself.
var itemRunners = []string{"f8b46487-2199-4994-9208-9a1283c18c0a", "817f1d60-ba6b-4fd5-9520-3cf149f6a823"}

// withoutItemRunners is a sandbox's files without the item runners and what only they need, and the names of the packages
// that remain, standard libraries aside. files is nil if there is nothing to leave out. tested is the UUID of the package under test.
func withoutItemRunners(all map[string]string, tested string) (files map[string]string, packages []string) {
	var env environment
	var file struct {
		Format       string             `toml:"manifest_format"`
		JuliaVersion string             `toml:"julia_version,omitempty"`
		Registries   table              `toml:"registries,omitempty"`
		Deps         map[string][]table `toml:"deps"`
	}
	if _, err := toml.Decode(all["Project.toml"], &env); err != nil {
		return nil, nil
	}
	if _, err := toml.Decode(all["Manifest.toml"], &file); err != nil {
		return nil, nil
	}
	graph, triggers := dependencyGraph(file.Deps)
	kept := graph.reachable(slices.DeleteFunc(uuidsOf(env.Deps), func(uuid string) bool {
		return slices.Contains(itemRunners, strings.ToLower(uuid)) && !strings.EqualFold(uuid, tested)
	}))
	if len(kept) == len(graph) {
		return nil, nil
	}
	isLeftOut := func(uuid string) bool {
		_, ok := kept.lookup(uuid)
		return !ok
	}
	for name, uuid := range env.Deps {
		if isLeftOut(uuid) {
			delete(env.Deps, name)
			delete(env.Compat, name)
			delete(env.Sources, name)
		}
	}
	remaining := map[string][]table{}
	for _, entry := range kept.sorted() {
		remaining[entry.name] = slices.DeleteFunc(slices.Clone(file.Deps[entry.name]), func(t table) bool { return isLeftOut(textAt(t, "uuid")) })
		if entry.Path != "" || entry.Tree != "" {
			packages = append(packages, entry.name)
		} else if slices.Contains(triggers, entry.UUID) {
			// Items can load a standard library that only a runner declares, and so the extensions that it triggers.
			env.Deps[entry.name] = entry.UUID
		}
	}
	file.Deps, files = remaining, maps.Clone(all)
	files["Project.toml"], files["Manifest.toml"] = formatTOML(env), formatTOML(file)
	return files, packages
}

// dependencyGraph has all of a manifest's entries, standard libraries too. Each also needs the triggers of its extensions.
func dependencyGraph(entries map[string][]table) (graph manifest, triggers []string) {
	byName := map[string][]manifestEntry{}
	for name, tables := range entries {
		for _, t := range tables {
			byName[name] = append(byName[name], manifestEntry{name: name, UUID: textAt(t, "uuid"), Path: textAt(t, "path"), Tree: textAt(t, "git-tree-sha1")})
		}
	}
	graph = manifest{}
	for name, tables := range entries {
		for i, t := range tables {
			entry, weak := byName[name][i], neededUUIDs(t["weakdeps"], byName)
			entry.needs = append(neededUUIDs(t["deps"], byName), weak...)
			graph[strings.ToLower(entry.UUID)] = entry
			triggers = append(triggers, weak...)
		}
	}
	return graph, triggers
}

func textAt(t table, key string) string {
	text, _ := t[key].(string)
	return text
}
