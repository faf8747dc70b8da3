// Package cli is the command line: it fills in each command's options from its flags.
package cli

//go:generate go test -run TestFlagTablesAreCurrent -update

import (
	"context"
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/jlci/jlci/internal/command"
)

// commands is the command line. Each command has a method Run(context.Context, *command.Host) error.
type commands struct {
	Version versionFlag `help:"Show jlci's version."`

	Run    command.Run    `cmd:"" default:"withargs" help:"Run test items (the default command)."`
	List   listCommand    `cmd:"" help:"List test items without running them."`
	Replay replayCommand  `cmd:"" help:"Write any format from a recorded event log."`
	Matrix matrixCommand  `cmd:"" help:"Show the Julia versions and platforms that CI tests."`
	Report command.Report `cmd:"" help:"Merge results files into one report."`
	Init   initCommand    `cmd:"" help:"Write the GitHub workflow that calls jlci."`

	Completion completionCommand `cmd:"" help:"Print the script that completes jlci's arguments in a shell."`
	Complete   completeCommand   `cmd:"" hidden:"" help:"List the completions of a command line."`
}

// Main runs a command line and returns its exit code.
func Main(ctx context.Context, h *command.Host, args []string) int {
	h = h.IgnoringClosedPipes()
	return command.ExitCode(ctx, parseAndRun(ctx, h, args), h.Stderr)
}

func parseAndRun(ctx context.Context, h *command.Host, args []string) error {
	answered := false // by --help or --version
	parser, err := kong.New(&commands{},
		kong.Name("jlci"),
		kong.Description("Runs a Julia package's test items, on a laptop or on every leg of its CI."),
		kong.Writers(h.Stdout, h.Stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(h),
	)
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		removeReportsOf(ctx, args)
		return fmt.Errorf("%w; see jlci --help", err)
	}
	return parsed.Run()
}
