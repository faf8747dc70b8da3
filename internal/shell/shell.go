// Package shell writes commands for a reader to paste. Whatever their words hold, they run nothing else.
package shell

import (
	"regexp"
	"strings"
	"unicode"
)

// Syntax is the quoting that the reader's shell understands.
type Syntax int

const (
	// Portable reads the same in sh, bash, zsh, fish and PowerShell, but that PowerShell doubles a backslash
	// which comes before another, before a quote or at the end of a word.
	Portable Syntax = iota
	PowerShell
)

var (
	bare      = regexp.MustCompile(`^(?:[\w./]|--)[\w./+=:-]*$`)
	flagStart = regexp.MustCompile(`^--[\w-]+=(?:\w+=)?`)
)

// singleQuotes has the typographic ones, which PowerShell obeys too.
const singleQuotes = `'‘’‚‛`

// Join quotes each word.
func (s Syntax) Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = s.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Quote writes one word. A flag's name stays outside the quotes.
func (s Syntax) Quote(word string) string {
	if bare.MatchString(word) {
		return word
	}
	if word == "" {
		return "''"
	}
	start := flagStart.FindString(word)
	quoted := s.quoteAll(word[len(start):])
	// PowerShell ends a word at its first closing quote, unless it starts outside quotes.
	if first := word[:1]; start == "" && quoted != "'"+word+"'" && bare.MatchString(first) {
		return first + s.quoteAll(word[1:])
	}
	return start + quoted
}

// quoteAll puts text between single quotes, and between double ones what cannot stand there.
func (s Syntax) quoteAll(text string) string {
	var quoted strings.Builder
	open := ""
	runes := []rune(text)
	for i, r := range runes {
		quote, written := "'", string(r)
		switch {
		case strings.ContainsRune(singleQuotes, r) && s == PowerShell:
			written += written
		case strings.ContainsRune(singleQuotes, r):
			quote = `"`
		// Between single quotes, fish takes such a backslash for an escape.
		case r == '\\' && s == Portable && (i == len(runes)-1 || strings.ContainsRune(singleQuotes+`\`, runes[i+1])):
			quote, written = `"`, `\\`
		}
		if quote != open {
			quoted.WriteString(open + quote)
		}
		quoted.WriteString(written)
		open = quote
	}
	return quoted.String() + open
}

// IsVisible reports whether a word would survive being shown on one line and copied.
func IsVisible(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}
