package inputs

import (
	"errors"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/option"
)

var shellWords = option.Kind{Takes: "words, quoted as in a shell", Parse: func(value string) error {
	_, err := splitWords(value)
	return err
}}

// Words is the value of an input that takes shell words.
func (v Values) Words(name string) []string {
	words, _ := splitWords(v.String(name))
	return words
}

// splitWords splits as bash does between the parentheses of an array, where julia-runtest pastes its inputs.
// It refuses what bash would evaluate there, which would otherwise reach the tests with another meaning.
func splitWords(text string) ([]string, error) {
	if !isSet(text) {
		return nil, nil
	}
	word := regexp.MustCompile(`(?s)#[^\n]*|(?:\\.?|'[^']*'?|"(?:\\.|[^"\\])*"?|[^\s\\'"])+`)
	literal := regexp.MustCompile(`(?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$['"]`)
	escaped, expansion := regexp.MustCompile(`(?s)\\.`), regexp.MustCompile("`|\\$[\\w{(@*#?!$'-]")
	var words []string
	for _, written := range word.FindAllString(text, -1) {
		if written[0] == '#' {
			continue
		}
		evaluated := literal.ReplaceAllStringFunc(written, func(part string) string {
			switch part[0] {
			case '"':
				return strings.ReplaceAll(escaped.ReplaceAllString(part, " "), "'", " ")
			case '$':
				return "$'"
			}
			return " "
		})
		if expansion.MatchString(evaluated) {
			return nil, errors.New("no shell expands $ or ` here; use ${{ env.NAME }} for a variable, or single quotes for the character itself")
		}
		parts, err := shellquote.Split(written)
		if err != nil {
			return nil, errors.New("a quote is not closed, or the text ends in a backslash")
		}
		words = append(words, parts...)
	}
	return words, nil
}
