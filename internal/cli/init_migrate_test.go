package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/testjulia"
)

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// initFrom runs jlci init beside an old workflow, which must stay as it is. It gives the output and the new file's path.
func (s *matrixSite) initFrom(old string, args ...string) (stdout, file string) {
	s.t.Helper()
	s.write(".git/HEAD", "")
	oldFile := s.write(".github/workflows/CI.yml", old)
	stdout, stderr, code := s.jlci(append([]string{"init", s.dir, "--offline", "--uses", "OWNER/jlci@v1"}, args...)...)
	if code != command.ExitPassed || stderr != "" || readFile(s.t, oldFile) != old {
		s.t.Fatalf("exit %d\n%s%s", code, stdout, stderr)
	}
	return stdout, filepath.Join(filepath.Dir(oldFile), "juliaci.yml")
}

// migrationPage gives the page, and the workflow that it starts from.
func migrationPage(t *testing.T) (page, before string) {
	page = readFile(t, "..", "..", "docs", "migrating-from-julia-runtest.md")
	_, before, _ = strings.Cut(page, "```yaml\n")
	before, _, _ = strings.Cut(before, "```")
	return page, before
}

func TestMigrationPageShowsWhatInitDoes(t *testing.T) {
	page, before := migrationPage(t)
	site := newMatrixSite(t, "1.6")
	stdout, file := site.initFrom(before)
	if settings := readFile(t, site.dir, "JuliaTestItems.toml"); !strings.Contains(page, settings) {
		t.Errorf("the page lacks\n%s", settings)
	}
	_, plan, found := strings.Cut(stdout, "It replaces")
	if after := readFile(t, file); !found || !strings.Contains(page, plan) || !strings.Contains(page, after) {
		t.Errorf("the page lacks one of\n%s\n%s", stdout, after)
	}
}

func TestInitWritesTheDefaultsIfAskedOrIfItCannotRead(t *testing.T) {
	_, before := migrationPage(t)
	for name, c := range map[string]struct {
		old  string
		args []string
	}{"fresh": {before, []string{"--fresh"}}, "unreadable": {before + "\t]", nil}} {
		t.Run(name, func(t *testing.T) {
			stdout, file := newMatrixSite(t, "1.6").initFrom(c.old, c.args...)
			if strings.Contains(readFile(t, file), "with:") || strings.Contains(stdout, "CI.yml: It could not be read") != (c.args == nil) {
				t.Errorf("%s\n%s", stdout, readFile(t, file))
			}
		})
	}
}

func TestInitKeepsAwkwardTextAsText(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	const value, args = "a'b\"c\\ #d: {e}\n\u2028é $", "--name 'a \"b\"'\n#c: d"
	old, _ := json.Marshal(map[string]any{
		"on": map[string]any{"push": map[string]any{"branches": []string{"null", "1.10", "a,b#c"}}, "merge_group": nil},
		"jobs": map[string]any{"test": map[string]any{"runs-on": "ubuntu-latest", "steps": []any{map[string]any{
			"uses": "julia-actions/julia-runtest@v1", "env": map[string]string{"A": value, "B": "${{ secrets.B }}"},
			"with": map[string]any{"test_args": args, "inline": "no", "allow_reresolve": "false", "force_latest_compatible_version": true},
		}}}},
	})
	_, file := site.initFrom("\uFEFF" + string(old) + "\r\n")
	call, err := caller.ReadCall(file, "")
	if err != nil {
		t.Fatal(err)
	}
	var env map[string]string
	if err := json.Unmarshal([]byte(call.With["env"]), &env); err != nil || len(env) != 1 || env["A"] != value || call.With["test_args"] != args {
		t.Errorf("got %q, %v", call.With, err)
	}
	for _, want := range []string{`push: {branches: ["null", "1.10", "a,b#c"]}`, "allow_reresolve: false\n", `inline: "no"`, `force_latest_compatible_version: "true"`} {
		if !strings.Contains(readFile(t, file), want) {
			t.Errorf("no %s in\n%s", want, readFile(t, file))
		}
	}
	site.channels("--workflow", file)
	if output, err := exec.CommandContext(t.Context(), testjulia.Tool(t, "actionlint", "actionlint"), file).CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, output)
	}
}
