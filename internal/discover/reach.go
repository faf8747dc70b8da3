package discover

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
)

// reach is the files that a test/runtests.jl may run. It errs toward too many.
type reach struct {
	// named are the script, the files whose names it has, and so on from those.
	named map[string]bool
	// open is whether one of them may run a file that it does not name.
	open bool
}

// findsFiles matches the functions that list files, start processes, or run a framework's tests.
var findsFiles = regexp.MustCompile(`(?i)^@?(readdir|walkdir|glob|julia_cmd|Cmd|addprocs|retest|test)$|(run|find)_?tests?`)

func (g *includeGraph) reachOfScript() reach {
	root := runtestsFile(g.owner.pkg)
	r := reach{named: map[string]bool{}}
	var queue []string
	triedNames := map[string]bool{}
	add := func(file string) {
		if !r.named[file] {
			r.named[file] = true
			queue = append(queue, file)
		}
	}
	add(root)
	if _, readable := g.resolve(root, filepath.Base(root)); !readable {
		r.open = true
		return r
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		g.scanned.Scan(g.files[from].text)
		r.open = r.open || runsUnnamedFiles(runnerCalls{g.owner, from, &g.scanned, nil})
		for _, named := range g.scanned.Paths() {
			if target, ok := g.resolve(from, named.Pattern); ok {
				add(target)
				continue
			}
			r.open = r.open || named.Included
			name := path.Base(named.Pattern)
			if !paths.IsJuliaFile(name) || name == "*.jl" || triedNames[name] {
				continue
			}
			triedNames[name] = true
			for _, file := range g.owner.files {
				if matches, _ := path.Match(name, filepath.Base(file.path)); matches {
					add(file.path)
				}
			}
		}
	}
	return r
}

func runsUnnamedFiles(calls runnerCalls) bool {
	own, _ := calls.classify()
	return len(calls.file.SyntaxErrors) > 0 || calls.file.Mentions(func(m syntax.Mention) bool {
		switch {
		case m.Text[0] == '`':
			return true
		case strings.Contains(m.Text, "include"):
			return !m.Called || m.Text[0] == '@'
		}
		return m.Text != "@test" && findsFiles.MatchString(m.Text) && !slices.Contains(own, m.Offset)
	})
}
