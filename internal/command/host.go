package command

import (
	"runtime"
	"strconv"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/shell"
)

// Host is the process that a command runs in. Tests supply their own.
type Host struct {
	output.Console
	// Stdio is for a Julia that the user talks to. It may be nil.
	Stdio *proc.Stdio
	Env   []string
	// Secrets names the variables whose values no report may show.
	Secrets []string
	// Given has the flags that the user gave, or gave inputs for. They win over the settings file.
	Given map[string]bool
	// LogShowsColor says that Stdout shows colours though it is no terminal, as the log of GitHub Actions does.
	LogShowsColor bool
	// IsCIStep says that a verdict counts only once jlci has ended. So does the variable CI.
	IsCIStep bool
}

// Getenv is a variable's value, or "".
func (h *Host) Getenv(name string) string {
	return install.Getenv(h.Env, name)
}

// IgnoringClosedPipes is h with streams that a reader may close early.
func (h *Host) IgnoringClosedPipes() *Host {
	ignoring := *h
	ignoring.Stdout, ignoring.Stderr = output.IgnoreClosedPipe(h.Stdout), output.IgnoreClosedPipe(h.Stderr)
	return &ignoring
}

// Terminal is what the variables say about the terminal.
func (h *Host) Terminal() output.Terminal {
	return output.Terminal{Dumb: h.Getenv("TERM") == "dumb", NoColor: h.Getenv("NO_COLOR") != ""}
}

// RepositoryRoot is the workspace in CI, else the git work tree around path, else path's folder.
func (h *Host) RepositoryRoot(path string) string {
	return paths.RepositoryRoot(path, h.Getenv("GITHUB_WORKSPACE"))
}

// SessionConfig is for a session that gets one request.
func (h *Host) SessionConfig() session.Config {
	attempt, _ := strconv.Atoi(h.Getenv("GITHUB_RUN_ATTEMPT"))
	config := session.Config{
		Env: h.Env, Secrets: h.Secrets, Workspace: h.Getenv("GITHUB_WORKSPACE"), RunAttempt: attempt, SingleRun: true,
		Color: h.LogShowsColor || h.Terminal().ShowsColor(h.Stdout), Reader: h.reader(),
	}
	if !h.IsCIStep && h.Getenv("CI") == "" {
		config.BuildAfterTests = h.Stderr
	}
	return config
}

func (h *Host) reader() (reader session.Reader) {
	// The shells of Git and MSYS2 set SHELL.
	if runtime.GOOS == "windows" && h.Getenv("SHELL") == "" {
		reader.Shell = shell.PowerShell
	}
	if h.IsCIStep || h.Getenv("GITHUB_ACTIONS") == "true" {
		for _, name := range []string{"RUNNER_TEMP", "RUNNER_TOOL_CACHE", "RUNNER_WORKSPACE", "HOME", "USERPROFILE"} {
			reader.RunnerFolders = append(reader.RunnerFolders, session.Folder{Name: name, Path: h.Getenv(name)})
		}
	}
	return reader
}
