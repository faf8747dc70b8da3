package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/testjulia"
)

// groupsWorkflow runs each group on the release, on Linux.
func groupsWorkflow(groups ...string) string {
	list, _ := json.Marshal(groups)
	return `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy: {matrix: {group: ` + string(list) + `}}
    steps:
      - uses: julia-actions/julia-runtest@v1
        env: {GROUP: "${{ matrix.group }}", my.group: "${{ matrix.group }}", KEY: "${{ secrets.API_KEY }}"}
`
}

func (s *matrixSite) settingsFiles() (names []string) {
	found, _ := filepath.Glob(filepath.Join(s.dir, "[Jj]*.toml"))
	for _, path := range found {
		names = append(names, filepath.Base(path))
	}
	return names
}

func TestInitChoosesAFileForTheSettings(t *testing.T) {
	for name, c := range map[string]struct {
		file, text, want string
		isPrinted        bool
	}{
		"a plain suite":    {"test/runtests.jl", "using Test", "JuliaTestItems.toml", false},
		"test items":       {"test/a/items.jl", `@testitem "a" begin end`, "jlci.toml", false},
		"a file, no table": {"JuliaTestItems.toml", "exclude = [\"x\"]\r\n# end", "JuliaTestItems.toml jlci.toml", false},
		"a table":          {"JuliaTestItems.toml", "[jlci]\nretries = 1", "JuliaTestItems.toml", true},
		"an empty file":    {"jlci.toml", "", "jlci.toml", true},
	} {
		t.Run(name, func(t *testing.T) {
			site := newMatrixSite(t, "1.6")
			path := site.write(c.file, c.text)
			stdout, _ := site.initFrom(groupsWorkflow("a", "b"))
			if got := strings.Join(site.settingsFiles(), " "); got != c.want || readFile(t, path) != c.text {
				t.Errorf("got %s, and %q", got, readFile(t, path))
			}
			if strings.Contains(stdout, "[jlci.variants.b]") != c.isPrinted || strings.Contains(stdout, "variant b") == c.isPrinted {
				t.Error(stdout)
			}
		})
	}
}

func TestInitKeepsAPackageFromTheVariantsAboveIt(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.initFrom(groupsWorkflow("a", "b"))
	dir := filepath.Dir(site.write("lib/Project.toml", commandtest.ProjectWithBound("1.6")))
	site.write(".github/workflows/lib.yml", "on: push\njobs: {test: {runs-on: ubuntu-latest, steps: [{uses: julia-actions/julia-runtest@v1, with: {project: lib}}]}}")
	stdout, stderr, code := site.jlci("init", dir, "--offline", "--uses", "OWNER/jlci@v1")
	if code != command.ExitPassed || !strings.Contains(stdout, "\n1 leg.\n") || !strings.Contains(stdout, "takes the place of") {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
}

func TestInitKeepsAwkwardTextAsTextInTheSettings(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	groups := []string{"a'b\"c\\ #d = {e}\n[jlci]\r\t\a\u2028é😀 $", `"""`, "1.10", ""}
	_, file := site.initFrom(groupsWorkflow(groups...))
	var written struct {
		Jlci struct {
			Variants map[string]struct{ Env map[string]string }
		}
	}
	if _, err := toml.DecodeFile(filepath.Join(site.dir, "JuliaTestItems.toml"), &written); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, variant := range written.Jlci.Variants {
		got = append(got, variant.Env["my.group"])
	}
	slices.Sort(got)
	if slices.Sort(groups); !slices.Equal(got, groups) {
		t.Errorf("got %q", got)
	}
	if text := readFile(t, file); !strings.HasSuffix(text, "      test_env: |\n        KEY=${{ secrets.API_KEY }}\n") {
		t.Error(text)
	}
	if output, err := exec.CommandContext(t.Context(), testjulia.Tool(t, "actionlint", "actionlint"), file).CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, output)
	}
}

func TestInitWritesNothingForTooManyLegs(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	var groups []string
	for i := range 257 {
		groups = append(groups, fmt.Sprint(i))
	}
	site.write(".git/HEAD", "")
	old := site.write(".github/workflows/CI.yml", groupsWorkflow(groups...))
	site.wantRefusal("the matrix has 257 legs and GitHub allows 256", "init", site.dir, "--offline", "--uses", "OWNER/jlci@v1")
	if entries, _ := os.ReadDir(filepath.Dir(old)); len(entries) != 1 || site.settingsFiles() != nil {
		t.Errorf("it left %v and %v", entries, site.settingsFiles())
	}
}

func TestInitTakesTheSettingsBackIfItFailsLater(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write(".git/HEAD", "")
	site.write(".github/workflows/CI.yml", groupsWorkflow("a", "b"))
	site.wantRefusal("--fresh", "init", site.dir, "--version-db", t.TempDir(), "--uses", "OWNER/jlci@v1")
	if files := site.settingsFiles(); files != nil {
		t.Errorf("it left %v", files)
	}
}
