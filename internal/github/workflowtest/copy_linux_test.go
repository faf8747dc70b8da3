package workflowtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

var selfReference = regexp.MustCompile(`uses: \$/(\S+)`)

// copyRepository copies the YAML and the sources of the binary. Neither act nor actionlint knows `uses: $/x`,
// so it becomes selfUses, in which $1 is x.
func copyRepository(t *testing.T, selfUses string) string {
	t.Helper()
	files := map[string]string{}
	for _, top := range []string{"action.yml", "actions", ".github", "go.mod", "go.sum", "cmd", "internal"} {
		err := fs.WalkDir(os.DirFS(repository), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.Name() == "testdata" {
				return fs.SkipDir
			}
			if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
				files[name] = selfReference.ReplaceAllString(readText(t, filepath.Join(repository, name)), "uses: "+selfUses)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, files)
	return dir
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args[0], err, output)
	}
	return strings.TrimSpace(string(output))
}
