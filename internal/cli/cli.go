// Package cli turns flags and action inputs into options and wires the other packages together.
// It alone reads settings from the environment and decides exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

const (
	exitPassed      = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errFailed ends a command whose verdict is red and has already been shown.
var errFailed = errors.New("failed")

// commands is the command line. Each command has a method Run(context.Context, *host) error.
type commands struct {
	Version versionFlag `help:"Show jlci's version."`

	Run    runCommand    `cmd:"" default:"withargs" help:"Run test items (the default command)."`
	List   listCommand   `cmd:"" help:"List test items without running them."`
	Replay replayCommand `cmd:"" help:"Write any format from a recorded event log."`
	Matrix matrixCommand `cmd:"" help:"Show the Julia versions and platforms that CI tests."`
	Report reportCommand `cmd:"" help:"Merge results files into one report."`
	Init   initCommand   `cmd:"" help:"Write the GitHub workflow that calls jlci."`

	Completion completionCommand `cmd:"" help:"Print the script that completes jlci's arguments in a shell."`
	Complete   completeCommand   `cmd:"" hidden:"" help:"List the completions of a command line."`
	Action     actionCommand     `cmd:"" hidden:"" help:"Run the body of a GitHub Action."`
}

// host is the process that a command runs in. Tests supply their own.
type host struct {
	stdout io.Writer
	stderr io.Writer
	env    []string
}

func (h *host) getenv(name string) string {
	return install.Getenv(h.env, name)
}

func (h *host) repositoryRoot(path string) string {
	return paths.RepositoryRoot(path, h.getenv("GITHUB_WORKSPACE"))
}

// Main runs jlci with this process's arguments and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed stdout must not be the end of jlci before its files are written.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return execute(ctx, &host{stdout: os.Stdout, stderr: os.Stderr, env: os.Environ()}, os.Args[1:])
}

func execute(ctx context.Context, h *host, args []string) int {
	h = &host{stdout: ignoreClosedPipe(h.stdout), stderr: ignoreClosedPipe(h.stderr), env: h.env}
	err := parseAndRun(ctx, h, args)
	switch {
	case err == nil:
		return exitPassed
	case ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))):
		return exitInterrupted
	case errors.Is(err, errFailed):
		return exitFailed
	}
	fmt.Fprintf(h.stderr, "jlci: %v\n", err)
	return exitUsage
}

func parseAndRun(ctx context.Context, h *host, args []string) error {
	answered := false // by --help or --version
	parser, err := kong.New(&commands{},
		kong.Name("jlci"),
		kong.Description("Runs a Julia package's test items, on a laptop or on every leg of its CI."),
		kong.Writers(h.stdout, h.stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(h),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		removeReportsOf(ctx, args)
		return fmt.Errorf("%w; see jlci --help", err)
	}
	return command.Run()
}
