// Package internal_test holds the rules of docs/architecture.md that can be read off the source.
package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const prefix = "github.com/jlci/jlci/internal/"

// source is what one package's non-test files import, what they name in other packages, the types
// that they declare, and their literals.
type source struct {
	imports, uses, types, literals []string
}

func isTestHelper(pkg string) bool {
	return strings.HasSuffix(pkg, "test") || pkg == "testjulia"
}

func readPackages(t *testing.T) map[string]*source {
	t.Helper()
	packages := map[string]*source{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if file.Name.Name == "main" || isTestHelper(path.Dir(name)) {
			return nil
		}
		if packages[path.Dir(name)] == nil {
			packages[path.Dir(name)] = &source{}
		}
		packages[path.Dir(name)].add(file)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

func (s *source) add(file *ast.File) {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		s.imports = append(s.imports, strings.TrimPrefix(imported, prefix))
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if owner, ok := node.X.(*ast.Ident); ok {
				s.uses = append(s.uses, owner.Name+"."+node.Sel.Name)
			}
		case *ast.TypeSpec:
			s.types = append(s.types, node.Name.Name)
		case *ast.BasicLit:
			s.literals = append(s.literals, node.Value)
		}
	}
}

func reaches(packages map[string]*source, from, to string) bool {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if packages[name] == nil {
			return
		}
		for _, next := range packages[name].imports {
			if !seen[next] {
				seen[next] = true
				visit(next)
			}
		}
	}
	visit(from)
	return seen[to]
}

// frontEnds alone know their surroundings. Only cmd/jlci imports one; command is the part that they share.
var frontEnds = []string{"cli", "action"}

func TestNoPackageImportsAFrontEnd(t *testing.T) {
	packages := readPackages(t)
	// The declaration of the inputs, and the reading of a workflow that gives them, come from command's options.
	mayUseCommand := append([]string{"action/inputs", "github/caller", "github/migrate", "watch", "server"}, frontEnds...)
	for name := range packages {
		for _, frontEnd := range frontEnds {
			if packages[frontEnd] == nil || reaches(packages, name, frontEnd) {
				t.Errorf("%s depends on %s, or there is no such package", name, frontEnd)
			}
		}
		for _, started := range []string{"watch", "server"} {
			if name != "cli" && reaches(packages, name, started) {
				t.Errorf("%s depends on %s", name, started)
			}
		}
		if reaches(packages, name, "command") && !slices.Contains(mayUseCommand, name) {
			t.Errorf("%s depends on command", name)
		}
	}
}

func TestFrontEndsRunTestsThroughASession(t *testing.T) {
	packages := readPackages(t)
	for _, name := range append([]string{"command", "watch", "server"}, frontEnds...) {
		for _, inner := range []string{"discover", "selection", "history", "runner", "pool", "worker", "sandbox", "coverage"} {
			if slices.Contains(packages[name].imports, inner) {
				t.Errorf("%s imports %s", name, inner)
			}
		}
	}
}

func TestDataMovesOneWay(t *testing.T) {
	packages := readPackages(t)
	running := []string{"session", "runner", "pool", "worker", "sandbox", "discover"}
	reporting := []string{"output", "format", "report"}
	for from, forbidden := range map[string][]string{
		"session":         {"output", "format"},
		"runner":          slices.Concat(reporting, []string{"session", "discover"}),
		"pool":            slices.Concat(reporting, []string{"runner", "event", "discover"}),
		"worker":          {"pool", "runner", "event", "discover"},
		"suite":           slices.Concat(running, reporting),
		"event":           slices.Concat(running, reporting, []string{"ingest", "merge"}),
		"result":          slices.Concat(running, reporting, []string{"event", "ingest", "merge"}),
		"output":          running,
		"format":          slices.Concat(running, []string{"output", "report", "ingest", "merge"}),
		"ingest":          slices.Concat(running, reporting, []string{"merge"}),
		"merge":           slices.Concat(running, reporting),
		"report":          running,
		"report/markdown": running,
	} {
		for _, name := range append([]string{from}, forbidden...) {
			if packages[name] == nil {
				t.Errorf("there is no package %s", name)
			}
			if reaches(packages, from, name) {
				t.Errorf("%s depends on %s", from, name)
			}
		}
	}
}

// A run is judged where its events are collected for the formats, and a report where it is built. The rest are given the verdict.
func TestAVerdictIsGivenOnce(t *testing.T) {
	// report also judges the baseline, which is another run.
	allowed := map[string]int{"format": 1, "report": 2}
	for name, pkg := range readPackages(t) {
		calls := len(slices.DeleteFunc(pkg.uses, func(use string) bool { return use != "result.Judge" }))
		if calls != allowed[name] {
			t.Errorf("%s uses result.Judge %d times, want %d", name, calls, allowed[name])
		}
	}
}

func TestOnlyIngestKnowsWhereRunnersCheckOut(t *testing.T) {
	for name, pkg := range readPackages(t) {
		knows := slices.ContainsFunc(pkg.literals, func(text string) bool { return strings.Contains(text, "/runner/work") })
		if knows != (name == "ingest") {
			t.Errorf("%s has a runner's path: %t", name, knows)
		}
	}
}

func TestOnlyResultHasALeg(t *testing.T) {
	for name, pkg := range readPackages(t) {
		if has := slices.Contains(pkg.types, "Leg"); has != (name == "result") {
			t.Errorf("%s declares the type Leg: %t", name, has)
		}
	}
}

func TestOnlyFrontEndsKnowTheirSurroundings(t *testing.T) {
	for name, pkg := range readPackages(t) {
		if slices.ContainsFunc(pkg.imports, func(imported string) bool { return strings.HasPrefix(imported, "testing") }) {
			t.Errorf("%s imports testing", name)
		}
		for _, imported := range []string{"github/actions", "github/api", "os/signal"} {
			if slices.Contains(pkg.imports, imported) && name != "command" && !slices.Contains(frontEnds, name) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		// Even the front ends get these from cmd/jlci, so that tests can supply their own.
		for _, use := range []string{"os.Getenv", "os.LookupEnv", "os.Environ", "os.Args", "os.Exit", "os.Stdout", "os.Stderr", "log.Fatal"} {
			if slices.Contains(pkg.uses, use) {
				t.Errorf("%s uses %s", name, use)
			}
		}
	}
}

func TestPurePackagesTouchNothing(t *testing.T) {
	packages := readPackages(t)
	for _, name := range []string{"matrix", "result", "merge", "report", "report/markdown", "julia/syntax"} {
		for _, imported := range []string{"os", "os/exec", "net/http"} {
			if slices.Contains(packages[name].imports, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		if slices.Contains(packages[name].uses, "time.Now") {
			t.Errorf("%s reads the clock", name)
		}
	}
}
