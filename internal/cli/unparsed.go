package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/paths"
)

// removeReportsOf removes the earlier reports at the paths in a command line that could not be parsed.
// Any other word in it may name an input, which stays.
func removeReportsOf(ctx context.Context, args []string) {
	if len(args) == 0 || slices.Contains([]string{"list", "watch", "serve", "config", "repl", "reread", "bisect", "matrix", "init", "completion", "complete"}, args[0]) {
		return
	}
	guess := guessPaths(args)
	switch words := guess.Paths; {
	case len(words) > 0 && slices.Contains([]string{"run", "replay", "report"}, words[0]):
		guess.Command, guess.Paths = words[0], words[1:]
	case !strings.HasPrefix(args[0], "-") && !paths.Exists(args[0]):
		// Of the commands that may be misspelt here, report has the most inputs to lose.
		guess.Command = "report"
	}
	guess.RemoveEarlierReports(ctx)
}

// guessPaths finds the outputs and the baseline among args, and takes every other word but a flag for a path.
func guessPaths(args []string) *command.Refused {
	guess := new(command.Refused)
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			guess.Paths = append(guess.Paths, args[i+1:]...)
			break
		}
		flag, value, joined := strings.Cut(args[i], "=")
		prefix, isOutput := map[string]string{"--report": "", "--results-json": "results=", "--junit-xml": "junit=", "--coverage-lcov": "lcov="}[flag]
		if !joined && (isOutput || flag == "--baseline") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			i++
			value = args[i]
		}
		switch {
		case isOutput:
			guess.Reports = append(guess.Reports, prefix+value)
		case flag == "--baseline":
			guess.Baseline = value
		case !strings.HasPrefix(flag, "-"):
			guess.Paths = append(guess.Paths, args[i])
		case joined:
			guess.Paths = append(guess.Paths, value)
		}
	}
	return guess
}
