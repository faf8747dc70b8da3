package workflowtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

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

func TestActionlintAcceptsTheWorkflowsAndTheDocsExamples(t *testing.T) {
	t.Parallel()
	actionlint, shellcheck := testjulia.Tool(t, "actionlint", "actionlint"), testjulia.Tool(t, "actionlint", "shellcheck")
	dir := copyRepository(t, "./$1")
	git(t, dir, "init")
	for _, page := range []string{"workflow", "actions"} {
		testjulia.WriteFiles(t, dir, docExamples(t, page))
	}
	for _, command := range []*exec.Cmd{
		// GitHub takes true for a string input, and actionlint does not.
		exec.Command(actionlint, "-shellcheck", shellcheck, "-ignore", "bool value cannot be assigned"),
		exec.Command(shellcheck, "actions/setup/setup.sh"),
	} {
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", filepath.Base(command.Path), err, output)
		}
	}
}
