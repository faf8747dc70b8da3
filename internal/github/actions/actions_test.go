package actions

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func stepWith(env map[string]string) (*Step, *strings.Builder) {
	log := &strings.Builder{}
	return NewStep(log, func(name string) string { return env[name] }), log
}

func TestAnnotationIsOneLine(t *testing.T) {
	step, log := stepWith(nil)
	step.Annotate(Annotation{Level: Error, Title: "a::b, 5%", File: "t,1.jl", Line: 3, Column: 4, Message: "x: 1%0A\r\n::add-mask::y"})
	step.Annotate(Annotation{Level: Notice, Line: 3, Message: "no file"})
	_, _ = io.WriteString(step.Writer(Warning), "two\nlines\n")
	want := "::error title=a%3A%3Ab%2C 5%25,file=t%2C1.jl,line=3,col=4::x: 1%250A%0D%0A::add-mask::y\n" +
		"::notice::no file\n::warning::two%0Alines\n"
	if diff := cmp.Diff(want, log.String()); diff != "" {
		t.Error(diff)
	}
}

func TestVerbatimResumesOnItsOwnLineWithAFreshToken(t *testing.T) {
	step, log := stepWith(nil)
	for _, text := range []string{"::error::x", "::error::x\n"} {
		err := step.Verbatim(func(w io.Writer) error {
			_, _ = io.WriteString(w, text)
			return io.EOF
		})
		if err == nil {
			t.Error("the error was lost")
		}
	}
	const block = `::stop-commands::(\w{20,})\n::error::x\n::(\w+)::\n`
	tokens := regexp.MustCompile("^" + block + block + "$").FindStringSubmatch(log.String())
	if tokens == nil || tokens[1] != tokens[2] || tokens[3] != tokens[4] || tokens[1] == tokens[3] {
		t.Errorf("got:\n%s", log)
	}
}

func TestOutputCannotSetAnother(t *testing.T) {
	file := filepath.Join(t.TempDir(), "outputs")
	step, _ := stepWith(map[string]string{"GITHUB_OUTPUT": file})
	if err := step.SetOutputs(map[string]string{"path": "a\nEOF\nfailed=false"}); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(file)
	delimiters := regexp.MustCompile(`^path<<(\w{20,})\na\nEOF\nfailed=false\n(\w+)\n$`).FindStringSubmatch(string(text))
	if delimiters == nil || delimiters[1] != delimiters[2] {
		t.Errorf("got:\n%s", text)
	}
	if err := step.AppendSummary("x"); err == nil || !strings.Contains(err.Error(), "GITHUB_STEP_SUMMARY is not set") {
		t.Errorf("outside a runner: got %v", err)
	}
}

func TestContext(t *testing.T) {
	for _, c := range []struct {
		name, payload string
		env           map[string]string
		want          Context
	}{
		{"push", `{}`,
			map[string]string{"GITHUB_REF_NAME": "main", "GITHUB_RUN_ID": "9876543210", "GITHUB_WORKFLOW_REF": "o/r/.github/workflows/ci.yml@refs/heads/a@b"},
			Context{Branch: "main", BaseBranch: "main", RunID: 9876543210, WorkflowFile: "ci.yml"}},
		{"pull request", `{"pull_request": {"number": 7, "draft": true, "head": {"sha": "abc"}}}`,
			map[string]string{"GITHUB_REF_NAME": "7/merge", "GITHUB_HEAD_REF": "fix", "GITHUB_BASE_REF": "dev"},
			Context{Branch: "fix", BaseBranch: "dev", PullRequest: &PullRequest{Number: 7, Draft: true, HeadSHA: "abc"}}},
		{"merge queue", `{"merge_group": {"base_ref": "refs/heads/release/1"}}`,
			map[string]string{"GITHUB_REF_NAME": "gh-readonly-queue/x"},
			Context{Branch: "gh-readonly-queue/x", BaseBranch: "release/1"}},
		{"tag", `{"repository": {"default_branch": "trunk"}}`,
			map[string]string{"GITHUB_REF_NAME": "v1.0.0", "GITHUB_REF_TYPE": "tag"},
			Context{Branch: "v1.0.0", BaseBranch: "trunk"}},
	} {
		c.want.TempDir = t.TempDir()
		c.env["RUNNER_TEMP"], c.env["GITHUB_EVENT_PATH"] = c.want.TempDir, filepath.Join(c.want.TempDir, "event.json")
		if err := os.WriteFile(c.env["GITHUB_EVENT_PATH"], []byte(c.payload), 0o666); err != nil {
			t.Fatal(err)
		}
		step, _ := stepWith(c.env)
		got, err := step.Context()
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}
