package discover

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
)

// includeGraph tells which files of a package are reached from its items, as far as the source shows.
type includeGraph struct {
	owner *owner
	// files are by path. Those that an include leads to are added, even if the search skipped them.
	files map[string]*sourceFile
	// included are the files that items or setups include by a literal path, directly or not. referenced has these
	// and the files that they may reach by a computed path. Both are nil until asked for: few packages need them.
	included, referenced map[string]bool
	// byName has the files without definitions, under their own name and that of each folder above them.
	byName  map[string][]string
	tried   map[string]bool
	pending []string
	scanned syntax.File
}

func newIncludeGraph(owner *owner) *includeGraph {
	g := &includeGraph{owner: owner, files: make(map[string]*sourceFile, len(owner.files)), tried: map[string]bool{}}
	for _, file := range owner.files {
		g.files[file.path] = file
	}
	return g
}

func (g *includeGraph) sortedFiles() []*sourceFile {
	return slices.SortedFunc(maps.Values(g.files), func(a, b *sourceFile) int { return strings.Compare(a.path, b.path) })
}

// pathHints are texts of which code that names a path has at least one. Most items have none, and need no scanning.
var pathHints = []string{".jl", "include", "evalfile", "path(", "dir(", "cd("}

func (g *includeGraph) paths(code string) []syntax.Path {
	if !slices.ContainsFunc(pathHints, func(hint string) bool { return strings.Contains(code, hint) }) {
		return nil
	}
	g.scanned.Scan(code)
	return g.scanned.Paths()
}

// resolve is the Julia file that a pattern in the file from refers to, if that is certain.
func (g *includeGraph) resolve(from, pattern string) (string, bool) {
	if !paths.IsJuliaFile(pattern) || strings.Contains(pattern, "*") {
		return "", false
	}
	target := filepath.Join(filepath.Dir(from), filepath.FromSlash(pattern))
	if g.files[target] == nil && !g.tried[target] {
		g.tried[target] = true
		if scanned := scanFile(target); scanned != nil {
			g.files[target] = readScanned(source{target, g.owner}, scanned)
		}
	}
	return target, g.files[target] != nil
}

// includedBy is a file and those that it includes by a literal path, outside its items.
func (g *includeGraph) includedBy(root string) map[string]bool {
	if g.files[root] == nil {
		return nil
	}
	reached := map[string]bool{root: true}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		for _, named := range g.paths(g.files[queue[0]].text) {
			if !named.Included {
				continue
			}
			if target, ok := g.resolve(queue[0], named.Pattern); ok && !reached[target] {
				reached[target] = true
				queue = append(queue, target)
			}
		}
	}
	return reached
}

func (g *includeGraph) itemsInclude(file string) bool {
	g.followItems()
	return g.included[file]
}

func (g *includeGraph) itemsReference(file string) bool {
	g.followItems()
	return g.referenced[file]
}

func (g *includeGraph) followItems() {
	if g.referenced != nil {
		return
	}
	g.included, g.referenced, g.byName = map[string]bool{}, map[string]bool{}, map[string][]string{}
	for _, file := range g.owner.files {
		if !file.hasDefinitions && file.path != runtestsFile(g.owner.pkg) {
			for _, name := range strings.Split(pathInPackage(g.owner.pkg, file.path), "/") {
				g.byName[name] = append(g.byName[name], file.path)
			}
		}
	}
	for _, file := range g.owner.files {
		for _, item := range file.items {
			g.follow(file.path, item.Body.Text)
		}
		for _, setup := range file.setups {
			g.follow(file.path, setup.Body.Text)
		}
	}
	for i := 0; i < len(g.pending); i++ {
		g.follow(g.pending[i], g.files[g.pending[i]].text)
	}
}

// follow marks the files that are referenced by code, which is in the file from.
func (g *includeGraph) follow(from, code string) {
	dir := filepath.Dir(from)
	computesInclude, namesFolder := false, false
	for _, named := range g.paths(code) {
		if target, ok := g.resolve(from, named.Pattern); ok {
			if named.Included {
				g.included[target] = true
			}
			if named.Included || target != runtestsFile(g.owner.pkg) && !g.files[target].hasDefinitions {
				g.markReferenced(target)
			}
			continue
		}
		computesInclude = computesInclude || named.Included
		folder, name := path.Split(strings.TrimRight(named.Pattern, "*/"))
		if name == "*.jl" && named.Included && strings.Trim(folder, "*./") == "" {
			g.markFilesIn(dir)
			continue
		} else if name == "*.jl" {
			name = path.Base(folder)
		}
		switch {
		case paths.IsJuliaFile(name):
			g.markMatching(name)
		case len(g.byName[name]) > 0 && !strings.Contains("/"+pathInPackage(g.owner.pkg, from), "/"+name+"/"):
			namesFolder = true
			g.markMatching(name)
		}
	}
	if computesInclude && !namesFolder && (strings.Contains(code, "readdir(") || strings.Contains(code, "walkdir(")) {
		g.markFilesIn(dir)
	}
}

func (g *includeGraph) markReferenced(file string) {
	if !g.referenced[file] {
		g.referenced[file] = true
		g.pending = append(g.pending, file)
	}
}

// markMatching marks the files whose name matches pattern, and those under a folder whose name does. The pattern may contain a *.
func (g *includeGraph) markMatching(pattern string) {
	if g.tried[pattern] {
		return
	}
	g.tried[pattern] = true
	names := []string{pattern}
	if strings.Contains(pattern, "*") {
		names = slices.DeleteFunc(slices.Collect(maps.Keys(g.byName)), func(name string) bool {
			matches, _ := path.Match(pattern, name)
			return !matches
		})
	}
	for _, name := range names {
		for _, file := range g.byName[name] {
			g.markReferenced(file)
		}
	}
}

func (g *includeGraph) markFilesIn(dir string) {
	if g.tried[dir] {
		return
	}
	g.tried[dir] = true
	for _, file := range g.byName[filepath.Base(dir)] {
		if filepath.Dir(file) == dir {
			g.markReferenced(file)
		}
	}
}
