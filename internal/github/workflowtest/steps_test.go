package workflowtest

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/testjulia"
)

// stepLists gives the steps of every job and composite action.
func stepLists(t *testing.T) map[string][]step {
	lists := map[string][]step{}
	for _, file := range actionFiles {
		lists[file] = load[action](t, file).Runs.Steps
	}
	for _, file := range []string{workflowFile, ".github/workflows/ci.yml", ".github/workflows/release.yml"} {
		for id, job := range load[workflow](t, file).Jobs {
			lists[file+" "+id] = job.Steps
		}
	}
	return lists
}

// interfaceOf lists the inputs and outputs of what a step uses.
func interfaceOf(t *testing.T, uses string) thirdPartyAction {
	if strings.HasPrefix(uses, "$/") || uses == "./" {
		ours := load[action](t, path.Join(uses[2:], "action.yml"))
		return thirdPartyAction{Inputs: slices.Collect(maps.Keys(ours.Inputs)), Outputs: slices.Collect(maps.Keys(ours.Outputs))}
	}
	theirs, known := thirdParty(t)[uses]
	if !known {
		t.Errorf("%s is not in testdata/third-party.yml", uses)
	}
	return theirs
}

var stepOutput = regexp.MustCompile(`steps\.([\w-]+)\.outputs\.([\w-]+)`)

func TestStepsUseOnlyInputsAndOutputsThatExist(t *testing.T) {
	for place, steps := range stepLists(t) {
		byID := map[string]step{}
		for _, step := range steps {
			text, _ := yaml.Marshal(step)
			for _, match := range stepOutput.FindAllStringSubmatch(string(text), -1) {
				source, earlier := byID[match[1]]
				if !earlier || source.Uses != "" && !slices.Contains(interfaceOf(t, source.Uses).Outputs, match[2]) {
					t.Errorf("%s: there is no %s", place, match[0])
				}
			}
			byID[step.ID] = step
			if step.Uses == "" {
				continue
			}
			used := interfaceOf(t, step.Uses)
			for key := range step.With {
				if !slices.Contains(used.Inputs, key) {
					t.Errorf("%s: %s has no input %s", place, step.Uses, key)
				}
			}
			for _, key := range used.Required {
				if step.With[key] == "" {
					t.Errorf("%s: %s needs the input %s", place, step.Uses, key)
				}
			}
		}
	}
}

func TestNoExpressionIsPastedIntoAScript(t *testing.T) {
	for place, steps := range stepLists(t) {
		for _, step := range steps {
			if strings.Contains(step.Run+step.Shell, "${{") {
				t.Errorf("%s: %s", place, step.Run)
			}
		}
	}
}

// act accepts each of these, and GitHub does not.
func TestCompositeActionsKeepGitHubsRules(t *testing.T) {
	unavailable := regexp.MustCompile(`INPUT_|secrets\.|vars\.|needs\.|github\.action_ref|uses: \./|uses: actions/cache@|description: .*\$\{\{`)
	for _, file := range actionFiles {
		if found := unavailable.FindString(readText(t, path.Join(repository, file))); found != "" {
			t.Errorf("%s has %q", file, found)
		}
		for _, step := range load[action](t, file).Runs.Steps {
			if step.Run != "" && step.Shell == "" {
				t.Errorf("%s: no shell for %s", file, step.Run)
			}
			if step.ID == "jlci" && (!regexp.MustCompile(`(^|\n)exec .*\n?$`).MatchString(step.Run) || step.Env["JLCI_INPUTS"] != "${{ toJSON(inputs) }}") {
				t.Errorf("%s: jlci would get no signals or no inputs", file)
			}
		}
	}
	if strings.Contains(readText(t, path.Join(repository, workflowFile)), "uses: ./") {
		t.Error("the workflow uses ./, which is the caller's repository")
	}
}

func TestNoSymlinkCanBreakTheDownloadOfAnAction(t *testing.T) {
	err := fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSymlink {
			if _, err := os.Stat(path.Join(repository, name)); err != nil {
				t.Errorf("%s is a dangling link", name)
			}
		}
		if name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// A test fails without its tool, and on macOS and Windows no Makefile installs it.
func TestCIInstallsTheToolsOfPortableTests(t *testing.T) {
	var script string
	for _, step := range load[workflow](t, ".github/workflows/ci.yml").Jobs["macos-and-windows"].Steps {
		script += step.Run
	}
	for _, version := range testjulia.Versions {
		if !regexp.MustCompile(`for version in.* ` + regexp.QuoteMeta(version) + `\.`).MatchString(script) {
			t.Errorf("Julia %s is not installed", version)
		}
	}
	toolCall := regexp.MustCompile(`testjulia\.Tool\(t, "([\w-]+)",`)
	err := fs.WalkDir(os.DirFS(repository), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") && !strings.HasSuffix(name, "_linux_test.go") {
			for _, match := range toolCall.FindAllStringSubmatch(readText(t, path.Join(repository, name)), -1) {
				if !strings.Contains(script, "$tools/"+match[1]+"/bin") {
					t.Errorf("%s needs %s, which is not installed", name, match[1])
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// A caller that names an input which is gone, or passes an expression of another type, fails at start-up.
func TestCallersOfTestitemWorkflowStillFit(t *testing.T) {
	want := map[string]string{"coverage": "boolean"}
	for name := range strings.FieldsSeq(`junit-path coverage-lcov-path output-mode max-workers threads gc-between-testitems
		memory-threshold schedule test-log-level activation-timeout check-bounds`) {
		want[name] = "string"
	}
	for name := range strings.FieldsSeq(`allow-failure env filter github_job_prep_script testitem-timeout
		include-release-versions include-lts-versions include-all-compatible-minor-versions include-smallest-compatible-minor-versions
		include-rc-versions include-beta-versions include-alpha-versions include-nightly-versions
		include-windows-x64 include-windows-x86 include-linux-x64 include-linux-x86 include-macos-x64 include-macos-aarch64`) {
		for _, prefix := range []string{"", "draft-pr-", "pr-", "main-", "manual-trigger-"} {
			want[prefix+name] = "string"
		}
		if strings.HasPrefix(name, "include-") {
			want[name] = "boolean"
		}
	}
	inputs := load[workflow](t, workflowFile).On.Call.Inputs
	for name, kind := range want {
		if inputs[name].Type != kind {
			t.Errorf("%s has the type %q, want %s", name, inputs[name].Type, kind)
		}
	}
}
