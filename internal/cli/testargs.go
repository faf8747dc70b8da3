package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/paths"
)

// joinTestArgs rewrites --test-arg A as --test-arg=A, since kong takes no separate value that looks like a flag.
func joinTestArgs(args []string) []string {
	var joined []string
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "--":
			return append(joined, args[i:]...)
		case args[i] == "--test-arg" && i+1 < len(args):
			i++
			joined = append(joined, "--test-arg="+args[i])
		default:
			joined = append(joined, args[i])
		}
	}
	return joined
}

// splitTestArgs takes the words after -- off a run's command line. A PATH or a command that stands there is left in
// place, with a note, since -- also just ends the flags.
func splitTestArgs(parser *kong.Kong, args []string, notes io.Writer) (own, testArgs []string) {
	dashes := slices.Index(args, "--")
	if dashes < 0 || dashes == len(args)-1 {
		return args, nil
	}
	own, testArgs = args[:dashes], args[dashes+1:]
	traced, err := kong.Trace(parser, own)
	if err != nil || traced.Selected() != nil && !takesTestArgs(traced.Selected().Name) {
		return args, nil
	}
	if traced.Error != nil || slices.ContainsFunc(traced.Path, func(step *kong.Path) bool { return step.Positional != nil }) {
		return own, testArgs
	}
	word, meaning := testArgs[0], "the PATH to test"
	switch {
	case !slices.ContainsFunc(own, takesTestArgs) && slices.ContainsFunc(parser.Model.Children, func(command *kong.Node) bool { return command.Name == word }):
		meaning = "a command"
	case len(testArgs) > 1 || !isSearchable(word):
		return own, testArgs
	}
	fmt.Fprintf(notes, "jlci: %s after -- is taken as %s; to pass it to the tests, write %s\n",
		visible(shellquote.Join(word)), meaning, visible(shellquote.Join("--test-arg", word)))
	return args, nil
}

func takesTestArgs(command string) bool {
	return slices.Contains([]string{"run", "watch", "precompile", "repl", "config"}, command)
}

// isSearchable reports whether word names a folder or a Julia file.
func isSearchable(word string) bool {
	path, err := paths.Real(word)
	if err != nil || word == "" {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || paths.IsJuliaFile(path))
}
