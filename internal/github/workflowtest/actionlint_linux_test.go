package workflowtest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func TestActionlintAcceptsTheWorkflows(t *testing.T) {
	t.Parallel()
	actionlint, shellcheck := testjulia.Tool(t, "actionlint", "actionlint"), testjulia.Tool(t, "actionlint", "shellcheck")
	dir := copyRepository(t, "./$1")
	git(t, dir, "init")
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
