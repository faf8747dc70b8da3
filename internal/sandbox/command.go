package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
)

// tailBytes is how much of a failed command's output is searched for the cause.
const tailBytes = 256 << 10

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-tailBytes):]
	return len(p), nil
}

// command runs Julia with nothing but the project in dir and the standard library to load from.
func (b *builder) command(dir string, args ...string) *exec.Cmd {
	cmd := b.Julia.Command(append([]string{"--color=no", "--project=" + dir}, args...)...)
	cmd.Env = append(install.Unsetenv(cmd.Env, "JULIA_PROJECT"),
		"JULIA_LOAD_PATH=@"+string(os.PathListSeparator)+"@stdlib", "JULIA_PKG_PRECOMPILE_AUTO=0")
	b.lastOutput = nil
	cmd.Stdout = io.MultiWriter(b.Output, &b.lastOutput)
	cmd.Stderr = cmd.Stdout
	return cmd
}

func (b *builder) describeExit(exit *exec.ExitError) string {
	if cause, _ := splitAtError(string(b.lastOutput)); cause != "" {
		return "failed: " + cause
	}
	return strings.TrimSpace(fmt.Sprintf("ended with %s\n%s", proc.DescribeExit(exit.ProcessState), lastLines(string(b.lastOutput))))
}
