package cli

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/github/migrate"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestInitWritesTheWorkflowOnce(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write(".git/HEAD", "")
	stdout, stderr, code := site.jlci("init", site.dir, "--uses", "someone/jlci@v1")
	file := filepath.Join(site.dir, ".github", "workflows", "juliaci.yml")
	written, _ := os.ReadFile(file)
	if code != command.ExitPassed || stderr != "" || !strings.Contains(stdout, "17 legs") ||
		!strings.Contains(string(written), "    uses: someone/jlci/.github/workflows/juliaci.yml@v1\n") {
		t.Fatalf("exit %d\n%s%s%s", code, stdout, stderr, written)
	}
	site.wantRefusal("exists, and is left as it is", "init", site.dir, "--uses", "other/jlci@v2")
	if after, _ := os.ReadFile(file); string(after) != string(written) {
		t.Errorf("the workflow became\n%s", after)
	}
}

func TestInitInAMonorepo(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write(".git/HEAD", "")
	dir := filepath.Dir(site.write("lib/my é #1/Project.toml", commandtest.ProjectWithBound("1.12")))
	for _, pkg := range []string{site.dir, dir} {
		if _, stderr, code := site.jlci("init", pkg, "--uses", "someone/jlci@v1"); code != command.ExitPassed || stderr != "" {
			t.Fatalf("exit %d: %s", code, stderr)
		}
	}
	workflows := filepath.Join(site.dir, ".github", "workflows")
	nested := filepath.Join(workflows, "juliaci-lib-my-é-1.yml")
	if got, _ := site.channels("--workflow", nested); got != "1.12.7" {
		t.Errorf("got %s", got)
	}
	lint := exec.CommandContext(t.Context(), testjulia.Tool(t, "actionlint", "actionlint"), nested, filepath.Join(workflows, "juliaci.yml"))
	if output, err := lint.CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, output)
	}
}

func TestInitWarnsOfAnotherCaller(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write(".git/HEAD", "")
	site.write(".github/workflows/old.yml", "jobs: {ci: {uses: o/r/.github/workflows/juliaci.yml@v1}}")
	if _, stderr, code := site.jlci("init", site.dir, "--uses", "someone/jlci@v1"); code != command.ExitPassed || !strings.Contains(stderr, "old.yml also tests this package") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

func TestInitWritesNothingWhenItRefuses(t *testing.T) {
	site := newMatrixSite(t, "> 1.6")
	site.write(".git/HEAD", "")
	site.wantRefusal("give --uses", "init", site.dir)
	site.wantRefusal("expected OWNER/jlci@REF", "init", site.dir, "--uses", "someone/jlci@v1\n    with: {}")
	site.wantRefusal("Project.toml:4", "init", site.dir, "--uses", "someone/jlci@v1")
	site.wantRefusal("no Project.toml", "init", filepath.Dir(site.write("docs/make.jl", "")), "--uses", "someone/jlci@v1")
	if _, err := os.Stat(filepath.Join(site.dir, ".github")); !os.IsNotExist(err) {
		t.Errorf(".github: %v", err)
	}
}

func TestInitWritesWhatTagBotNeedsAndGrantsOnlyWhatIsUsed(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write(".git/HEAD", "")
	site.write("lib/Project.toml", commandtest.ProjectWithBound("1.6"))
	for dir, name := range map[string]string{".": "juliaci.yml", "lib": "juliaci-lib.yml"} {
		args := []string{"init", filepath.Join(site.dir, dir), "--uses", "someone/jlci@v1"}
		site.jlci(args...)
		written, _ := os.ReadFile(filepath.Join(site.dir, ".github", "workflows", name))
		for _, want := range []string{"JuliaRegistries/TagBot", "issue_comment:", "tags:", "documenter_key: ${{ secrets.DOCUMENTER_KEY }}"} {
			if !strings.Contains(string(written), want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
		var caller struct {
			Jobs map[string]struct{ Permissions map[string]string }
		}
		want := map[string]string{"contents": "write", "statuses": "write", "pull-requests": "write", "issues": "read", "actions": "read"}
		if err := yaml.Unmarshal(written, &caller); err != nil || !maps.Equal(caller.Jobs["julia-ci"].Permissions, want) {
			t.Errorf("%s grants %v: %v", name, caller.Jobs, err)
		}
		site.wantRefusal("JuliaRegistries/TagBot", args...)
	}
}

func TestDocsShowWhatInitWrites(t *testing.T) {
	want := callerWorkflow("OWNER/jlci"+caller.ReusableWorkflow+"@v1", ".", &migrate.Plan{})
	for _, name := range []string{"workflow.md", "../README.md"} {
		if page, err := os.ReadFile(filepath.Join("..", "..", "docs", name)); err != nil || !strings.Contains(string(page), want) {
			t.Errorf("%s lacks\n%s%v", name, want, err)
		}
	}
}
