package worker

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Test keeps a failed comparison only as text, so the two values are cut out of that.
var (
	evaluatedLine   = regexp.MustCompile(`(?s)\n   Evaluated: (.*?)(?:\n     Context: .*)?$`)
	thrownLines     = regexp.MustCompile(`\n    Expected: (.*)\n +(?:Thrown: |Message: )?(.*)`)
	equalityCall    = regexp.MustCompile(`(?s)^(?:isequal|isapprox|≈)\((.*)\)$`)
	keywordArgument = regexp.MustCompile(`^\w+ ?=[^=>]`)
	tolerances      = regexp.MustCompile(` \((?:atol|rtol|nans|norm)=.*\)$`)

	expressionLine   = regexp.MustCompile(`(?s)\n  Expression: (.*?)\n   Evaluated: `)
	onlyExpression   = regexp.MustCompile(`^Test Failed at .*\n  Expression: (.*)(?:\n     Context: |$)`)
	sourceComment    = regexp.MustCompile(`#=.*?=# ?`)
	expectedName     = regexp.MustCompile(`^(?:\w+_)?(?:expected|want|wanted)(?:_\w+|\d*)(?:\[.*\])?$`)
	actualName       = regexp.MustCompile(`^(?:\w+_)?(?:actual|got|result)(?:_\w+|\d*)(?:\[.*\])?$`)
	typeName         = regexp.MustCompile(`^(?:U?Int\d*|(?:Float|ComplexF)\d+|Bool|Char|String|Symbol|Any|Nothing|[A-Z]\w*\{.*\})$`)
	arrayConstructor = regexp.MustCompile(`^(?:zeros|ones|fill|trues|falses|collect)\(`)
	// literalWords are all the letters that a literal can have: in strings, characters, symbols and numbers,
	// as named constants, and as a container's type or a keyword.
	literalWords = regexp.MustCompile(`(?s)(?:@\w+[ (]|\w+)?"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.\w*)'|(?:^|[\s\[(,]):\pL[\pL\d_!]*|` +
		`\b0x[0-9a-f]+|\b\d[\d.]*(?:[ef][-+]?\d+|im)?|\b(?:true|false|nothing|missing|im|pi|(?:Inf|NaN)\d*)\b|[πℯ]|` +
		`\b(?:Dict|Set)(?:\{.*?\})?\(|\b(?:U?Int\d*|(?:Float|ComplexF)\d+|Bool|Char|String|Symbol|Any|[A-Z]\w*\{.*?\})\[|\b[a-z_]\w* = `)
)

// comparedValues are the two sides of a failed test of equality, or nil.
func comparedValues(text string) (expected, actual *string) {
	if match := evaluatedLine.FindStringSubmatch(text); match != nil {
		if sides := equalitySides(tolerances.ReplaceAllString(match[1], "")); len(sides) == 2 {
			if expectsLeft(text) {
				return &sides[0], &sides[1]
			}
			return &sides[1], &sides[0]
		}
	} else if match := thrownLines.FindStringSubmatch(text); match != nil {
		return &match[1], &match[2]
	} else if match := onlyExpression.FindStringSubmatch(text); match != nil {
		// From Julia 1.13, values that read the same as their expression are not repeated.
		if sides := equalitySides(match[1]); len(sides) == 2 && isLiteral(sides[0]) && isLiteral(sides[1]) {
			return &sides[1], &sides[0]
		}
	}
	return nil, nil
}

// expectsLeft reports whether a test breaks the convention that the expected value is on the right.
func expectsLeft(text string) bool {
	match := expressionLine.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	sides := equalitySides(sourceComment.ReplaceAllString(match[1], ""))
	return len(sides) == 2 && expectedScore(sides[0]) > expectedScore(sides[1])
}

// expectedScore is higher the more the source of one side looks like an expected value.
func expectedScore(side string) int {
	switch {
	case isLiteral(side):
		return 2
	case expectedName.MatchString(side) || typeName.MatchString(side) || isLiteral(arrayConstructor.ReplaceAllString(side, "")):
		return 1
	case actualName.MatchString(side) || strings.HasPrefix(side, "typeof(") || strings.HasPrefix(side, "eltype("):
		return -1
	}
	return 0
}

func isLiteral(source string) bool {
	return !strings.ContainsFunc(literalWords.ReplaceAllString(source, ""), unicode.IsLetter)
}

func equalitySides(evaluated string) []string {
	if sides := splitOutsideBrackets(evaluated, " == ", " === ", " ≈ "); len(sides) > 1 {
		return sides
	}
	if call := equalityCall.FindStringSubmatch(evaluated); call != nil {
		arguments := splitOutsideBrackets(splitOutsideBrackets(call[1], "; ")[0], ", ")
		return slices.DeleteFunc(arguments, keywordArgument.MatchString)
	}
	return nil
}

var quotedText = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[0-9a-f]*)')`)

// splitOutsideBrackets splits text at the separators that are outside brackets, strings and characters.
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
