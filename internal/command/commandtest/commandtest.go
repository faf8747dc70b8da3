// Package commandtest has what the tests of the command line and of the actions share.
package commandtest

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// Host is a process with these streams and variables.
func Host(stdout, stderr io.Writer, env ...string) *command.Host {
	return &command.Host{Console: output.Console{Stdout: stdout, Stderr: stderr}, Env: env}
}

// LegResults is the results file of a leg that ran the one item "adds", of lib/Foo.
func LegResults(t *testing.T, name string, status result.Status, changes ...func(*result.Result)) string {
	t.Helper()
	const uri = "file:///checkout/lib/Foo/test/a.jl"
	outcome := result.Outcome{ProfileName: name, Status: status, Attempts: 1}
	if status.Failing() {
		outcome.Messages = []result.Message{{Message: "Test Failed\n  Expression: add(1, 1) == 3", URI: uri, Line: 4}}
	}
	leg := &result.Result{
		Items: []result.Item{{Name: "adds", URI: uri, ID: "Foo@01234567/test/a.jl::adds", Line: 3, Profiles: []result.Outcome{outcome}}},
		Legs:  []result.Leg{{Name: name, Root: "/checkout", Path: "lib/Foo", Complete: true, RunAttempt: 1}},
	}
	for _, change := range changes {
		change(leg)
	}
	text, err := json.Marshal(leg)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// WantMentions disregards Markdown's backslashes.
func WantMentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.ReplaceAll(text, `\`, ""), phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

// FilesUnder has the content of every file under dir, by its path from there.
func FilesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// ProjectWithBound is a Project.toml with this compat bound on Julia.
func ProjectWithBound(bound string) string {
	return "name = \"P\"\nuuid = \"0c5f3b1e-6d1a-4c57-9f0e-8a2b7d4e6c13\"\n[compat]\njulia = \"" + bound + "\"\n"
}

// CallerWith is a workflow whose inputs start on line 7, after another call that lets every leg fail.
func CallerWith(inputs ...string) string {
	return "jobs:\n  other: {uses: o/jlci/.github/workflows/juliaci.yml@v1, with: {allow-failure: '**'}}\n" +
		"  ci:\n    uses: o/jlci/.github/workflows/juliaci.yml@v1\n    with:\n      shards: 1\n      " + strings.Join(inputs, "\n      ") + "\n"
}

// Folder is a temporary folder that commands are run on. In their arguments, @ stands for it.
type Folder struct {
	*testing.T
	Dir string
}

// NewFolder makes one with these files.
func NewFolder(t *testing.T, files map[string]string) Folder {
	t.Helper()
	f := Folder{t, t.TempDir()}
	testjulia.WriteFiles(t, f.Dir, files)
	return f
}

// At is the path of a file.
func (f Folder) At(name string) string { return filepath.Join(f.Dir, name) }

// Put writes a file.
func (f Folder) Put(name, content string) {
	testjulia.WriteFiles(f.T, f.Dir, map[string]string{name: content})
}

// Read gives "" for a file that is not there.
func (f Folder) Read(name string) string {
	content, _ := os.ReadFile(f.At(name))
	return string(content)
}

// Args puts the folder in the place of each @.
func (f Folder) Args(words []string) []string {
	args := slices.Clone(words)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "@", f.Dir+string(filepath.Separator))
	}
	return args
}
