// Package cli is the command line: it fills in each command's options from its flags.
package cli

//go:generate go test -run IsCurrent|AreCurrent -update

import (
	"context"
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/server"
	"github.com/jlci/jlci/internal/watch"
)

// commands is the command line. Each command has a method Run(context.Context, *command.Host) error.
type commands struct {
	Version versionFlag `help:"Show jlci's version."`

	Run        command.Run        `cmd:"" default:"withargs" help:"Run tests (the default command)."`
	Watch      watch.Command      `cmd:"" help:"Run tests, and run them again whenever a file is saved."`
	Serve      server.Command     `cmd:"" help:"Let an editor find and run tests, over JSON-RPC on stdin and stdout."`
	Repl       replCommand        `cmd:"" help:"Open Julia in the test environment, with a call that runs one item or file again."`
	Precompile command.Precompile `cmd:"" help:"Bring the compile cache up to date, running the tests if that is needed."`
	List       listCommand        `cmd:"" help:"List test items and test scripts without running them."`
	Config     command.Config     `cmd:"" help:"Show each setting of a run, and where its value comes from."`
	Bisect     bisectCommand      `cmd:"" help:"Find the earlier items that make an item fail."`
	Replay     replayCommand      `cmd:"" help:"Write any format from a recorded event log."`
	Matrix     matrixCommand      `cmd:"" help:"Show the Julia versions and platforms that CI tests."`
	Report     command.Report     `cmd:"" help:"Merge results files into one report."`
	Init       initCommand        `cmd:"" help:"Write the GitHub workflow that calls jlci."`

	Completion completionCommand `cmd:"" help:"Print the script that completes jlci's arguments in a shell."`
	Complete   completeCommand   `cmd:"" hidden:"" help:"List the completions of a command line."`
	Reread     rereadCommand     `cmd:"" hidden:"" help:"Print a test as it is now, for the Julia that repl has started."`
}

// Main runs a command line and returns its exit code.
func Main(ctx context.Context, h *command.Host, args []string) int {
	h = h.IgnoringClosedPipes()
	return command.ExitCode(ctx, parseAndRun(ctx, h, args), h.Stderr)
}

func parseAndRun(ctx context.Context, h *command.Host, args []string) error {
	parsed, err := new(commands).parse(ctx, h, args)
	if parsed == nil {
		return err
	}
	return parsed.Run()
}

// parse gives nil and no error for a command line that is answered already, as --help and --version are.
func (c *commands) parse(ctx context.Context, h *command.Host, args []string) (*kong.Context, error) {
	answered := false
	parser, err := kong.New(c,
		kong.Name("jlci"),
		kong.Description("Runs a Julia package's tests, on a laptop or on every leg of its CI."),
		kong.Writers(h.Stdout, h.Stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(h),
		kong.IgnoreFields(otherCommands(args)...),
	)
	if err != nil {
		return nil, err
	}
	args = joinTestArgs(args)
	own, testArgs := splitTestArgs(parser, args, h.Stderr)
	parsed, err := parser.Parse(own)
	if answered {
		return nil, nil
	}
	// A misspelt command would pass for a run, whose reports may be that command's inputs.
	if first := c.Run.SearchedPaths()[0]; err == nil && len(c.Run.Paths) > 1 && !paths.Exists(first) {
		err = fmt.Errorf("%s: no such command, file or folder", first)
	}
	if err != nil {
		removeReportsOf(ctx, args)
		return nil, fmt.Errorf("%w; see jlci --help", err)
	}
	for _, args := range []*[]string{
		&c.Run.Workers.TestArgs, &c.Watch.Workers.TestArgs, &c.Precompile.Workers.TestArgs, &c.Config.Options.Workers.TestArgs, &c.Repl.Launch.TestArgs,
	} {
		*args = append(*args, testArgs...)
	}
	h.Given = map[string]bool{}
	for _, step := range parsed.Path {
		if step.Flag != nil {
			h.Given[step.Flag.Name] = true
		}
	}
	if len(testArgs) > 0 {
		h.Given["test-arg"] = true
	}
	return parsed, nil
}

// otherCommands are patterns for the fields of the commands with the most flags, if args start with another.
// Reading their declarations would take longer than a small listing does.
func otherCommands(args []string) []string {
	if len(args) == 0 || args[0] != "list" {
		return nil
	}
	return []string{`^commands\.(Run|Watch|Repl|Precompile|Config|Bisect|Report|Replay)$`}
}
