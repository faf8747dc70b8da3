package discover

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// includeGraph tells which files of a package are reached from its items, as far as the source shows.
type includeGraph struct {
	owner *owner
	// files are by path. Those that an include leads to are added, though the search passed them over.
	files map[string]*sourceFile
	// included are the files that items or setups include by a literal path, directly or not. named has these
	// and the files that they may reach by a computed path. Both are nil until asked for: few packages need them.
	included, named map[string]bool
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

// signsOfPaths spare most items the scanner.
var signsOfPaths = []string{".jl", "include", "evalfile", "path(", "dir(", "cd("}

func (g *includeGraph) paths(code string) []syntax.Path {
	if !slices.ContainsFunc(signsOfPaths, func(sign string) bool { return strings.Contains(code, sign) }) {
		return nil
	}
	g.scanned.Scan(code)
	return g.scanned.Paths()
}

// resolve is the Julia file that a pattern in the file from stands for, if that is certain.
func (g *includeGraph) resolve(from, pattern string) (string, bool) {
	if !isJuliaFile(pattern) || strings.Contains(pattern, "*") {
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

func (g *includeGraph) itemsName(file string) bool {
	g.followItems()
	return g.named[file]
}

func (g *includeGraph) followItems() {
	if g.named != nil {
		return
	}
	g.included, g.named, g.byName = map[string]bool{}, map[string]bool{}, map[string][]string{}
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

// follow marks what some code in the file from names.
func (g *includeGraph) follow(from, code string) {
	dir := filepath.Dir(from)
	computesInclude, namesFolder := false, false
	for _, named := range g.paths(code) {
		if target, ok := g.resolve(from, named.Pattern); ok {
			if named.Included {
				g.included[target] = true
			}
			if named.Included || target != runtestsFile(g.owner.pkg) && !g.files[target].hasDefinitions {
				g.name(target)
			}
			continue
		}
		computesInclude = computesInclude || named.Included
		folder, name := path.Split(strings.TrimRight(named.Pattern, "*/"))
		if name == "*.jl" && named.Included && strings.Trim(folder, "*./") == "" {
			g.nameFilesIn(dir)
			continue
		} else if name == "*.jl" {
			name = path.Base(folder)
		}
		switch {
		case isJuliaFile(name):
			g.nameMatching(name)
		case len(g.byName[name]) > 0 && !strings.Contains("/"+pathInPackage(g.owner.pkg, from), "/"+name+"/"):
			namesFolder = true
			g.nameMatching(name)
		}
	}
	if computesInclude && !namesFolder && (strings.Contains(code, "readdir(") || strings.Contains(code, "walkdir(")) {
		g.nameFilesIn(dir)
	}
}

func (g *includeGraph) name(file string) {
	if !g.named[file] {
		g.named[file] = true
		g.pending = append(g.pending, file)
	}
}

// nameMatching names the files that have a name, or lie under a folder that has it. The name may hold a *.
func (g *includeGraph) nameMatching(pattern string) {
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
			g.name(file)
		}
	}
}

func (g *includeGraph) nameFilesIn(dir string) {
	if g.tried[dir] {
		return
	}
	g.tried[dir] = true
	for _, file := range g.byName[filepath.Base(dir)] {
		if filepath.Dir(file) == dir {
			g.name(file)
		}
	}
}
