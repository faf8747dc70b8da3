package worker

import (
	"regexp"
	"strings"
)

// Test keeps a failed comparison only as text, so the two values are cut out of that.
var (
	evaluatedLine = regexp.MustCompile(`(?s)\n   Evaluated: (.*?)(?:\n     Context: .*)?$`)
	thrownLines   = regexp.MustCompile(`\n    Expected: (.*)\n +(?:Thrown: |Message: )?(.*)`)
	equalityCall  = regexp.MustCompile(`(?s)^(?:isequal|isapprox|≈)\((.*)\)$`)
)

// comparedValues are the two sides of a failed test of equality, or nil. By convention the
// expected value stands on the right.
func comparedValues(text string) (expected, actual *string) {
	if match := evaluatedLine.FindStringSubmatch(text); match != nil {
		if sides := equalitySides(match[1]); len(sides) == 2 {
			return &sides[1], &sides[0]
		}
	} else if match := thrownLines.FindStringSubmatch(text); match != nil {
		return &match[1], &match[2]
	}
	return nil, nil
}

func equalitySides(evaluated string) []string {
	if sides := splitOutsideBrackets(evaluated, " == ", " === ", " ≈ "); len(sides) > 1 {
		return sides
	}
	if call := equalityCall.FindStringSubmatch(evaluated); call != nil {
		return splitOutsideBrackets(splitOutsideBrackets(call[1], "; ")[0], ", ")
	}
	return nil
}

var quotedText = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[0-9a-f]*)')`)

// splitOutsideBrackets splits text at the separators that stand outside brackets, strings and characters.
func splitOutsideBrackets(text string, separators ...string) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '"', '\'':
			i += max(0, len(quotedText.FindString(text[i:]))-1)
		default:
			for _, separator := range separators {
				if depth == 0 && strings.HasPrefix(text[i:], separator) {
					parts = append(parts, text[start:i])
					start = i + len(separator)
					i = start - 1
					break
				}
			}
		}
	}
	return append(parts, text[start:])
}
