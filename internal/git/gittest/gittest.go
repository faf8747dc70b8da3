// Package gittest makes git repositories for tests.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/testjulia"
)

// Repository is a work tree in a temporary folder.
type Repository struct {
	t   *testing.T
	Dir string
}

// Env has git read no settings of the machine or the user.
func Env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
}

// New commits files on the branch main.
func New(t *testing.T, files map[string]string) Repository {
	t.Helper()
	return Init(t, t.TempDir(), files)
}

// Init is New in a folder, whose files are committed too.
func Init(t *testing.T, dir string, files map[string]string) Repository {
	t.Helper()
	if testing.Short() {
		t.Skip("-short: needs git")
	}
	dir, err := paths.Real(dir)
	if err != nil {
		t.Fatal(err)
	}
	r := Repository{t, dir}
	r.Git("init", "--initial-branch=main")
	r.Commit(files)
	return r
}

// Git gives what the command prints.
func (r Repository) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, Env()
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write changes the work tree alone.
func (r Repository) Write(files map[string]string) {
	r.t.Helper()
	testjulia.WriteFiles(r.t, r.Dir, files)
}

// Commit writes files, commits the whole work tree, and gives the commit's name.
func (r Repository) Commit(files map[string]string) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}

// ShallowClone has the last depth commits of the branch that r is on.
func (r Repository) ShallowClone(depth int) Repository {
	r.t.Helper()
	dir, err := paths.Real(r.t.TempDir())
	if err != nil {
		r.t.Fatal(err)
	}
	r.Git("clone", "--no-local", fmt.Sprint("--depth=", depth), ".", dir)
	return Repository{r.t, dir}
}

// Numbered is a file of count lines that no other name gives.
func Numbered(name string, count int) string {
	var text strings.Builder
	for line := 1; line <= count; line++ {
		fmt.Fprintf(&text, "%s_%d() = %d\n", name, line, line)
	}
	return text.String()
}
