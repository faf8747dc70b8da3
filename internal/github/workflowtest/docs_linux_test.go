package workflowtest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

// recordingMakeScript loads the package, and notes whether Documenter would have what it needs to deploy.
const recordingMakeScript = `using Pair2
@assert samefile(pwd(), pkgdir(Pair2))
deploys = all(name -> !isempty(get(ENV, name, "")), ["GITHUB_TOKEN", "GITHUB_ACTOR"])
key = haskey(ENV, "DOCUMENTER_KEY") ? " with " * ENV["DOCUMENTER_KEY"] : ""
open(log -> println(log, deploys ? "deployed" : "built", key), joinpath(ENV["WORLD"], "docs"), "a")
`

// withDocumenter adds a docs environment. Its Documenter notes what it is asked to test, and then fails if told to.
func withDocumenter(dir string, fails bool, files map[string]string) map[string]string {
	const uuid = `"7b3e9c10-4d2a-4f68-9a51-0c6e8d2f1b47"`
	files[path.Join(dir, "docs/Project.toml")] = "[deps]\nDocumenter = " + uuid + "\n\n[sources]\nDocumenter = {path = \"Documenter\"}\n"
	files[path.Join(dir, "docs/Documenter/Project.toml")] = "name = \"Documenter\"\nuuid = " + uuid + "\nversion = \"1.0.0\"\n"
	files[path.Join(dir, "docs/Documenter/src/Documenter.jl")] = fmt.Sprintf(`module Documenter
note(words...) = open(log -> println(log, join(words, " ")), joinpath(ENV["WORLD"], "doctests"), "a")
module DocMeta
setdocmeta!(package::Module, key, value; recursive) = parentmodule(DocMeta).note(package, key, value, recursive)
end
function doctest(package::Module; manual)
    note(package, "manual", manual)
    %v && error("a doctest failed")
end
end
`, fails)
	return files
}

func TestTagDeploysWithTheKeyAndFailedDoctestsFailTheReport(t *testing.T) {
	t.Parallel()
	const dir = "lib/it's $(here)"
	run := runAct(t, scenario{
		event: "push", payload: map[string]any{"ref": "refs/tags/Pair2-v1.0.0", "repository": ourRepository},
		jobs:    call("ci", map[string]any{"project-path": dir, "include-linux-x64": false, "lint": false, "format": false, "doctests": true}),
		secrets: map[string]string{"DOCUMENTER_KEY": "dGhlIGtleQ=="},
		files:   withDocumenter(dir, true, packageWith(dir, "", map[string]string{dir + "/docs/make.jl": recordingMakeScript, dir + "/docs/src/index.md": ""})),
	})
	run.wantJobs(false, "matrix success", "docs-deploy success", "doctests failure", "report failure")
	wantEqual(t, "the docs' builds", run.file("docs"), "deployed with dGhlIGtleQ==\n")
	wantEqual(t, "the doctests", run.file("doctests"), "Pair2 DocTestSetup using Pair2 true\nPair2 manual true\n")
	wantMatches(t, "the errors", strings.Join(run.commands("/report", "error"), "\n"), "doctests failure")
}

func TestDocsOfAPackageInASubfolderWithPreviews(t *testing.T) {
	t.Parallel()
	const dir = "lib/it's $(here)"
	for branch, want := range map[string]struct {
		jobs   []string
		builds string
	}{
		"topic":                     {[]string{"docs success", "docs-deploy success"}, "built\ndeployed\n"},
		"dependabot/julia/all-1a2b": {[]string{"docs success"}, "built\n"},
	} {
		run := runAct(t, scenario{
			event: "pull_request",
			payload: map[string]any{"number": 7, "repository": ourRepository, "pull_request": map[string]any{
				"number": 7, "user": map[string]any{"type": "User"},
				"base": map[string]any{"ref": "main"}, "head": map[string]any{"ref": branch, "repo": ourRepository},
			}},
			jobs:  call("ci", map[string]any{"project-path": dir, "include-linux-x64": false, "lint": false, "format": false}),
			files: packageWith(dir, "", map[string]string{dir + "/docs/make.jl": recordingMakeScript + "push_preview = true\n"}),
		})
		run.wantJobs(true, append(want.jobs, "matrix success", "report success")...)
		wantEqual(t, "the docs' builds on "+branch, run.file("docs"), want.builds)
	}
}

func TestWhatMakeScriptsAskToDeploy(t *testing.T) {
	steps := load[workflow](t, workflowFile).Jobs["docs"].Steps
	script := steps[slices.IndexFunc(steps, func(s step) bool { return s.ID == "docs" })].Run
	for _, c := range []struct {
		event, source string
		want          bool
	}{
		{"pull_request", "deploydocs(repo = r)", false},
		{"pull_request", "deploydocs(\r\n\tpush_preview\t= true,\r\n)", true},
		{"pull_request", "deploydocs(; repo, push_preview)", true},
		{"pull_request", "deploydocs(push_preview = false)", false},
		{"pull_request", "deploydocs() # push_preview = true", false},
		{"push", `deploydocs(devbranch = "dev", push_preview = true)`, true},
		{"push", `deploydocs(devbranch = "develop", push_preview = true)`, false},
		{"workflow_dispatch", "deploydocs()", true},
	} {
		dir := t.TempDir()
		testjulia.WriteFiles(t, dir, map[string]string{"docs/make.jl": c.source})
		outputs := filepath.Join(dir, "outputs")
		look := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
		look.Env = append(os.Environ(), "PROJECT="+dir, "GITHUB_OUTPUT="+outputs, "GITHUB_EVENT_NAME="+c.event, "GITHUB_REF_NAME=dev")
		if log, err := look.CombinedOutput(); err != nil {
			t.Fatalf("%+v: %v\n%s", c, err, log)
		}
		if got := readText(t, outputs); !strings.Contains(got, "found=true") || strings.Contains(got, "deploys=true") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestActionlintAcceptsTheExamplesOnEveryPage(t *testing.T) {
	t.Parallel()
	pages := []string{"../README"}
	err := fs.WalkDir(os.DirFS(filepath.Join(repository, "docs")), ".", func(name string, _ fs.DirEntry, err error) error {
		if page, ok := strings.CutSuffix(name, ".md"); ok {
			pages = append(pages, page)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	workflows := map[string]string{}
	for _, page := range pages {
		for name, example := range docExamples(t, page) {
			// Dependabot's configuration is the one example that is not a workflow.
			if !strings.Contains(example, "package-ecosystem:") {
				workflows[".github/workflows/"+strings.ReplaceAll(name, "/", "_")] = example
			}
		}
	}
	if len(workflows) == 0 {
		t.Fatal("found no example")
	}
	dir := copyRepository(t, "./$1")
	git(t, dir, "init")
	testjulia.WriteFiles(t, dir, workflows)
	// GitHub takes true for a string input, and actionlint does not.
	lint := exec.CommandContext(t.Context(), testjulia.Tool(t, "actionlint", "actionlint"), "-ignore", "bool value cannot be assigned")
	lint.Args, lint.Dir = slices.AppendSeq(lint.Args, maps.Keys(workflows)), dir
	if output, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

var (
	yamlExample = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	ownUses     = regexp.MustCompile(`uses: OWNER/jlci/?(\S*)@\S+`)
)

// docExamples turns the YAML in a page into whole workflows that use this checkout.
func docExamples(t *testing.T, page string) map[string]string {
	workflows := map[string]string{}
	for i, match := range yamlExample.FindAllStringSubmatch(readText(t, filepath.Join(repository, "docs", page+".md")), -1) {
		text := match[1]
		if strings.HasPrefix(text, "    with:") {
			text = "jobs:\n  ci:\n    uses: OWNER/jlci/" + workflowFile + "@v1\n" + text
		}
		if strings.HasPrefix(text, "jobs:") {
			text = "on: push\n" + text
		}
		workflows[fmt.Sprintf(".github/workflows/%s-%d.yml", page, i+1)] = ownUses.ReplaceAllString(text, "uses: ./$1")
	}
	return workflows
}
