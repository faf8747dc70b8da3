// Package command has what the command line and the actions both do: a run, a report and a matrix, each from typed
// options. With them it belongs to the front ends, which alone read settings from the environment and decide exit codes.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jlci/jlci/internal/part"
)

// The exit codes.
const (
	ExitPassed      = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// ErrFailed ends a command whose verdict is red and has already been shown.
var ErrFailed = errors.New("failed")

// Verdict is nil or ErrFailed.
func Verdict(passed bool) error {
	if passed {
		return nil
	}
	return ErrFailed
}

// ExitCode is the code for the error that ended a command. It prints one that has not been shown.
func ExitCode(ctx context.Context, err error, stderr io.Writer) int {
	switch {
	case err == nil:
		return ExitPassed
	case ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))):
		return ExitInterrupted
	case errors.Is(err, ErrFailed):
		return ExitFailed
	}
	fmt.Fprintf(stderr, "jlci: %v\n", err)
	// As when any other selector matches nothing.
	if noSet := (*part.NoSetError)(nil); errors.As(err, &noSet) {
		return ExitFailed
	}
	return ExitUsage
}
