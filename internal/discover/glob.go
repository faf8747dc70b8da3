package discover

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs are patterns with the meaning that they have in a .gitignore.
type globs []glob

type glob struct {
	pattern     string
	foldersOnly bool
	negated     bool
}

// A backslash is a Windows path's separator, and braces are plain characters.
var toDoublestar = strings.NewReplacer(`\`, "/", "{", `\{`, "}", `\}`)

func parseGlobs(value any) (globs, error) {
	notList := errors.New(`must be a list of strings, such as ["test/**"]`)
	list, ok := value.([]any)
	if !ok {
		return nil, notList
	}
	var parsed globs
	for _, element := range list {
		written, ok := element.(string)
		if !ok {
			return nil, notList
		}
		g := parseGlob(written)
		if !doublestar.ValidatePattern(g.pattern) {
			return nil, fmt.Errorf("holds %q, which is not a valid glob", written)
		}
		parsed = append(parsed, g)
	}
	// dir/** matches dir itself, so that it is skipped with any configuration file in it. With a ! pattern in the list
	// it matches only what is inside, since that pattern may bring some of it back.
	if slices.ContainsFunc(parsed, func(g glob) bool { return g.negated }) {
		for i := range parsed {
			if strings.HasSuffix(parsed[i].pattern, "/**") {
				parsed[i].pattern += "/*"
			}
		}
	}
	return parsed, nil
}

func parseGlob(written string) glob {
	var g glob
	g.pattern, g.negated = strings.CutPrefix(toDoublestar.Replace(strings.TrimSpace(written)), "!")
	g.pattern, g.foldersOnly = strings.CutSuffix(g.pattern, "/")
	if !strings.Contains(g.pattern, "/") {
		g.pattern = "**/" + g.pattern
	}
	g.pattern = strings.TrimPrefix(strings.TrimPrefix(g.pattern, "./"), "/")
	return g
}

// match applies the last glob that matches path itself. decided is false if none does.
func (list globs) match(path string, isFolder bool) (matched, decided bool) {
	for _, g := range slices.Backward(list) {
		if (isFolder || !g.foldersOnly) && doublestar.MatchUnvalidated(g.pattern, path) {
			return !g.negated, true
		}
	}
	return false, false
}

// matchFile is match for a file or, if no glob decides that, for the nearest folder above it that one decides.
func (list globs) matchFile(file string) bool {
	for end := len(file); end > 0; end = strings.LastIndexByte(file[:end], '/') {
		if matched, decided := list.match(file[:end], end < len(file)); decided {
			return matched
		}
	}
	return false
}
