package project

import (
	"fmt"
	"strings"
)

const (
	maxDepth    = 32
	maxKeyBytes = 1024
)

// NestingError says that a TOML text is over a limit of CheckNesting.
type NestingError struct {
	Line    int
	Message string
}

func (e *NestingError) Error() string {
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// keyPath measures the path of keys from the top of a file to a value.
type keyPath struct {
	depth, bytes int
}

// openBracket is an array or an inline table that has not ended.
type openBracket struct {
	inside  keyPath
	isTable bool
}

// CheckNesting guards the TOML library, which keeps the whole path of every key and of each table
// on the way to it. Headers, dotted keys, arrays and inline tables all add to a path.
// Syntax errors are left to the library, which stops at the first.
func CheckNesting(text string) error {
	var header, path keyPath
	var open []openBracket
	inKey, inHeader := true, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case c == '"' || c == '\'':
			length := stringLength(text[i:])
			if inKey {
				path.bytes += length
			}
			i += length - 1
		case c == '\n' && len(open) == 0:
			path, inKey, inHeader = header, true, false
		case c == '[' && inKey && len(open) == 0:
			path, inHeader = keyPath{depth: 1}, true
		case c == ']' && inHeader:
			header = path
		case c == '[' || c == '{':
			path.depth++
			inKey = c == '{'
			open = append(open, openBracket{path, inKey})
		case (c == ']' || c == '}') && len(open) > 0:
			open, inKey = open[:len(open)-1], false
		case c == ',' && len(open) > 0:
			path, inKey = open[len(open)-1].inside, open[len(open)-1].isTable
		case c == '=':
			inKey = false
		case c == '.' && inKey:
			path.depth++
		case c > ' ' && inKey:
			path.bytes++
		}
		if path.depth > maxDepth || path.bytes > maxKeyBytes {
			message := fmt.Sprintf("keys or brackets nest deeper than the limit of %d", maxDepth)
			if path.depth <= maxDepth {
				message = fmt.Sprintf("a key, with the names of the tables around it, is longer than the limit of %d bytes", maxKeyBytes)
			}
			return &NestingError{1 + strings.Count(text[:i], "\n"), message}
		}
	}
	return nil
}

// stringLength is the length of the string that text starts with, quotes included.
func stringLength(text string) int {
	quote, delimiter := text[0], text[:1]
	if tripled := strings.Repeat(delimiter, 3); strings.HasPrefix(text, tripled) {
		delimiter = tripled
	}
	for i := len(delimiter); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote == '"':
			i++
		case text[i] == '\n' && len(delimiter) == 1:
			return i
		case strings.HasPrefix(text[i:], delimiter):
			// The content of a multi-line string may end in quotes.
			for i += len(delimiter); len(delimiter) == 3 && i < len(text) && text[i] == quote; {
				i++
			}
			return i
		}
	}
	return len(text)
}
