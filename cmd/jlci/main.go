// Command jlci runs a Julia package's test items, and is the body of jlci's GitHub Actions.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/jlci/jlci/internal/action"
	"github.com/jlci/jlci/internal/cli"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/proc"
)

func main() {
	os.Exit(runFrontEnd(os.Args[1:]))
}

// runFrontEnd gives this process to the front end that args name, and returns its exit code.
func runFrontEnd(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	stdio := &proc.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Interrupt: interrupt, Notify: signal.Notify}
	ctrlC := make(chan os.Signal, 1)
	signal.Notify(ctrlC, os.Interrupt)
	go func() {
		for range ctrlC {
			stdio.OnCtrlC()
		}
	}()
	// A closed stdout must not be the end of jlci before its files are written.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	host := &command.Host{Console: output.Console{Stdout: os.Stdout, Stderr: os.Stderr}, Stdio: stdio, Env: os.Environ()}
	if len(args) > 0 && args[0] == "action" {
		return action.Main(ctx, host, args[1:])
	}
	return cli.Main(ctx, host, args)
}
