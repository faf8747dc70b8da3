package discover

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
)

var update = flag.Bool("update", false, "write the .out files anew")

const projectFile = "name = \"P\"\nuuid = \"12345678-0000-0000-0000-000000000000\"\n"

// newPackage writes package P with files, and returns its folder.
func newPackage(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my pkg", "é#1")
	testjulia.WriteFiles(t, dir, map[string]string{"Project.toml": projectFile})
	testjulia.WriteFiles(t, dir, files)
	return dir
}

func mustFind(t *testing.T, path string) *suite.Suite {
	t.Helper()
	return findWith(t, path, Auto)
}

func findWith(t *testing.T, path string, runtests Runtests) *suite.Suite {
	t.Helper()
	found, err := Find(t.Context(), []string{path}, Options{Runtests: runtests})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

var pathUnderRoot = regexp.MustCompile(`ROOT\S*`)

// render describes a whole suite, with paths relative to root.
func render(found *suite.Suite, root string) string {
	var out strings.Builder
	var packages []*suite.Package
	for _, item := range found.Jobs {
		fmt.Fprintf(&out, "%s:%d: %q%s\n", relativeSlashPath(root, item.File), item.Line, item.ID, renderOptions(item))
		if !slices.Contains(packages, item.Package) {
			packages = append(packages, item.Package)
		}
	}
	for _, pkg := range packages {
		fmt.Fprintf(&out, "package %s: dialect %s, used in Main: %t\n", pkg.Name, [...]string{"TestItems", "ReTestItems"}[pkg.Dialect], pkg.UsedInMain)
		for _, name := range slices.Sorted(maps.Keys(pkg.Setups)) {
			setup := pkg.Setups[name]
			fmt.Fprintf(&out, "%s:%d: setup %s snippet=%t%s\n", relativeSlashPath(root, setup.File), setup.Line, name, setup.Snippet, renderCode("body", setup.Body))
		}
	}
	for i, diagnostics := range [][]result.Diagnostic{found.Errors, found.Warnings, found.OwnFilters} {
		for _, d := range diagnostics {
			file, _ := result.RelativePath(root, d.URI)
			message := pathUnderRoot.ReplaceAllStringFunc(strings.ReplaceAll(d.Message, root, "ROOT"), filepath.ToSlash)
			fmt.Fprintf(&out, "%s:%d:%d: %s: %s\n", file, d.Line, d.Column, [...]string{"error", "warning", "without selectors"}[i], message)
		}
	}
	return out.String()
}

func renderOptions(item *suite.Job) (text string) {
	option := func(set bool, name string, value any) {
		if set {
			text += fmt.Sprint(" ", name, "=", value)
		}
	}
	if item.Script != nil {
		return fmt.Sprintf(" script, skips the item runner: %t", item.Script.SkipsItemRunner)
	}
	option(item.Tags != nil, "tags", item.Tags)
	option(item.Setups != nil, "setup", item.Setups)
	option(!item.DefaultImports, "default_imports", false)
	option(item.Retries != 0, "retries", item.Retries)
	option(item.Timeout != 0, "timeout", item.Timeout)
	option(item.FailFast, "failfast", true)
	return text + renderCode("skip", item.Skip) + renderCode("body", item.Body)
}

func renderCode(name string, code suite.Code) string {
	if strings.TrimSpace(code.Text) == "" {
		return ""
	}
	return fmt.Sprintf(" %s@%d=%q", name, code.Line, strings.ReplaceAll(code.Text, "\r\n", "\n"))
}

// eachExample compares what find makes of each input with the .out file beside it.
func eachExample(t *testing.T, pattern string, find func(t *testing.T, input []byte) string) {
	inputs, _ := filepath.Glob(pattern)
	if len(inputs) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range inputs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			input, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got, outFile := find(t, input), strings.TrimSuffix(path, filepath.Ext(path))+".out"
			if *update {
				testjulia.WriteFiles(t, ".", map[string]string{outFile: got})
			}
			want, err := os.ReadFile(outFile)
			if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestFiles(t *testing.T) {
	eachExample(t, "testdata/files/*.jl", func(t *testing.T, input []byte) string {
		find := func(text string) string {
			dir := newPackage(t, map[string]string{"t.jl": text})
			return render(mustFind(t, dir), dir)
		}
		plain := find(string(input))
		if diff := cmp.Diff(plain, find("\ufeff"+strings.ReplaceAll(string(input), "\n", "\r\n"))); diff != "" {
			t.Errorf("with a BOM and CRLF (-plain +got):\n%s", diff)
		}
		return plain
	})
}

// The lines above a tree's first file name the paths to search, each with a value of --runtests if that is not auto.
func TestTrees(t *testing.T) {
	eachExample(t, "testdata/trees/*.txtar", func(t *testing.T, input []byte) (out string) {
		tree, root := txtar.Parse(input), t.TempDir()
		testjulia.WriteFiles(t, root, map[string]string{".git": ""})
		if err := txtar.Write(tree, root); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(tree.Comment)) {
			words := append(strings.Fields(line), string(Auto))
			out += "# " + line + render(findWith(t, filepath.Join(root, words[1]), Runtests(words[2])), root)
		}
		return out
	})
}

func itemIDs(found *suite.Suite) (ids []string) {
	for _, item := range found.Jobs {
		ids = append(ids, item.ID)
	}
	return ids
}

func TestLinksAndOddNames(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs links, and file names that are not UTF-8")
	}
	const item = `@testitem "x" begin end`
	dir, elsewhere := newPackage(t, map[string]string{"a\xfe.jl": item, "a\xff.jl": item, "\xff/other.txt": ""}), t.TempDir()
	testjulia.WriteFiles(t, elsewhere, map[string]string{"t.jl": item})
	links := map[string]string{"folder": elsewhere, "folder.jl": elsewhere, "loop": dir, ".#lock.jl": "nowhere", "link.jl": filepath.Join(elsewhere, "t.jl")}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	found := mustFind(t, dir)
	want := []string{"P@12345678/a\ufffd.jl::x#1", "P@12345678/a\ufffd.jl::x#2", "P@12345678/link.jl::x"}
	if diff := cmp.Diff(want, itemIDs(found)); diff != "" || len(found.Errors)+len(found.Warnings) > 0 {
		t.Errorf("%s%v%v", diff, found.Errors, found.Warnings)
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return `@testitem "deep" begin ` + strings.Repeat("(", depth-1) + strings.Repeat(")", depth-1) + " end"
	}
	dir := newPackage(t, map[string]string{"fits.jl": nested(syntax.MaxDepth), "deep.jl": nested(syntax.MaxDepth + 1), "large.jl": ""})
	if err := os.Truncate(filepath.Join(dir, "large.jl"), syntax.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	found := mustFind(t, dir)
	if len(found.Jobs) != 1 || len(found.Errors) != 2 ||
		!strings.Contains(found.Errors[0].Message, "more than 1000 deep") || !strings.Contains(found.Errors[1].Message, "the limit of 16 MiB") {
		t.Errorf("items %v, errors %v", itemIDs(found), found.Errors)
	}
}

func TestDeeplyNestedConfiguration(t *testing.T) {
	found := mustFind(t, newPackage(t, map[string]string{configName: strings.Repeat("a.", 1000) + "a = 1"}))
	if len(found.Errors) != 1 || !strings.Contains(found.Errors[0].Message, "the limit of 32") {
		t.Errorf("got %v", found.Errors)
	}
}

func TestCarriageReturnsAlone(t *testing.T) {
	for _, last := range []string{"\r", "\n", "\r\n"} {
		found := mustFind(t, newPackage(t, map[string]string{"t.jl": "# For Julia this comment never ends.\r@testitem \"x\" begin end" + last}))
		if len(found.Errors) != 1 || !strings.Contains(found.Errors[0].Message, "CR alone") {
			t.Errorf("ending in %q, got %v", last, found.Errors)
		}
	}
}

func TestPathThatIsNotJulia(t *testing.T) {
	if _, err := Find(t.Context(), []string{filepath.Join(newPackage(t, nil), "Project.toml")}, Options{}); err == nil || !strings.Contains(err.Error(), "not a Julia file") {
		t.Errorf("got %v", err)
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct{ globs, covered, others string }{
		{"*.jl", "a.jl x/y/a.jl", "a.jl.bak"},
		{"test/**", "test/a.jl test/x/a.jl", "x/test/a.jl tests/a.jl"},
		{"/test/", "test/a.jl test/x/a.jl", "x/test/a.jl test"},
		{"deps/", "deps/a.jl x/deps/y/a.jl", "x/deps"},
		{"deps", "deps/a.jl x/deps", "xdeps/a.jl"},
		{"/core/*test/", "core/test/a.jl core/unittest/x/a.jl", "core/x/test/a.jl"},
		{"src/*.jl", "src/a.jl", "src/x/a.jl x/src/a.jl"},
		{"./src/**/a?.jl", "src/a1.jl src/x/y/a2.jl", "src/a.jl"},
		{"[!a].jl", "b.jl", "a.jl"},
		{`src\a.jl`, "src/a.jl", "a.jl"},
		{"{a,b}.jl", "{a,b}.jl", "a.jl"},
		{"test/ !test/slow/", "test/a.jl", "test/slow/a.jl"},
		{"v/** !v/keep.jl", "v/a.jl v/x/keep.jl", "v/keep.jl"},
	} {
		var written []any
		for _, pattern := range strings.Fields(c.globs) {
			written = append(written, pattern)
		}
		list, err := parseGlobs(written)
		if err != nil {
			t.Fatal(err)
		}
		for i, paths := range []string{c.covered, c.others} {
			for _, path := range strings.Fields(paths) {
				if got := list.matchFile(path); got != (i == 0) {
					t.Errorf("%s covers %s: %t", c.globs, path, got)
				}
			}
		}
	}
}

func TestSourcesAreKept(t *testing.T) {
	const item, setup = "# é\r\n@testitem \"x\" begin end\r\n", "@testmodule S begin end"
	dir := newPackage(t, map[string]string{"test/t.jl": "\ufeff" + item, "src/s.jl": setup, "test/none.jl": "# @testitem"})
	want := map[string]string{filepath.Join(dir, "test", "t.jl"): item, filepath.Join(dir, "src", "s.jl"): setup}
	if diff := cmp.Diff(want, mustFind(t, filepath.Join(dir, "test")).Sources); diff != "" {
		t.Error(diff)
	}
}
