package project_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/testjulia"
)

func load(t *testing.T, files map[string]string) (*project.Project, error) {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, files)
	return project.Load(dir)
}

func TestLoadReadsEverySectionHoweverItIsSaved(t *testing.T) {
	const text = `name = "P"
uuid = "u"
version = "1.2.3"
manifest = "../Manifest.toml"
authors = ["A........................................"] # ........................................
[deps]
Dep = "d"
[weakdeps]
Weak = "w"
[extras]
Test = "t"
[compat]
julia = "1.6"
[targets]
test = ["Test"]
[sources]
Dep = {path = "../Dep"}
Test = {url = "https://example.com/T.jl", rev = "main", subdir = "t"}
[workspace]
projects = ["test"]
`
	want := &project.Project{
		Name: "P", UUID: "u", Version: "1.2.3", Manifest: "../Manifest.toml",
		Deps: map[string]string{"Dep": "d"}, WeakDeps: map[string]string{"Weak": "w"}, Extras: map[string]string{"Test": "t"},
		Compat:    map[string]string{"julia": "1.6"},
		Targets:   map[string][]string{"test": {"Test"}},
		Sources:   map[string]project.Source{"Dep": {Path: "../Dep"}, "Test": {URL: "https://example.com/T.jl", Rev: "main", Subdir: "t"}},
		Workspace: []string{"test"},
	}
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n")} {
		got, err := load(t, map[string]string{"Project.toml": saved})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(project.Project{}, "File", "text")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestJuliaProjectWins(t *testing.T) {
	got, err := load(t, map[string]string{"Project.toml": `name = "A"`, "JuliaProject.toml": `name = "B"`})
	if err != nil || got.Name != "B" || filepath.Base(got.File) != "JuliaProject.toml" || got.IsPackage() {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestNoProjectFile(t *testing.T) {
	if _, err := load(t, map[string]string{"Project.toml/inside": ""}); !errors.Is(err, project.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"name = \"P\"\nuuid = \n":                      "Project.toml:2: not valid TOML",
		"name = 3":                                     "Project.toml:1: name is the number 3; expected a string in quotes",
		"\n[compat]\njulia = 1.6":                      "Project.toml:3: compat.julia is the number 1.6; expected a string in quotes",
		"\n[compat]\njulia = 1.10":                     "Project.toml:3: compat.julia is the number 1.10; expected a string in quotes",
		"compat = \"1.6\"":                             `Project.toml:1: compat is "1.6"; expected a table`,
		"[targets]\ntest = [1]":                        "Project.toml:2: targets.test is [1]; expected a list of strings",
		"[sources]\n\nA = {path = true}":               "Project.toml:3: sources.A.path is true; expected a string in quotes",
		"[compat]\nA = \"1\"\njulia = \">1\"":          `Project.toml:3: julia = ">1" is not a bound that Pkg accepts`,
		"[compat]\nJulia = \"1.6\"":                    "Project.toml:2: [compat] has Julia; Pkg reads only julia",
		"compat = {julia = 1.6}":                       "Project.toml:1: compat.julia is the number 1.6;",
		strings.Repeat("a.", 5000) + "a = 1":           "nest deeper than the limit of 32",
		"a = " + strings.Repeat("{a = ", 5000):         "nest deeper than the limit of 32",
		strings.Repeat("#", project.MaxFileSize) + "#": "the limit is 1048576",
	} {
		p, err := load(t, map[string]string{"Project.toml": text})
		if err == nil {
			_, err = p.JuliaBound()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
