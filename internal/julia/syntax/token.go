// Package syntax scans Julia source far enough to find macro calls, their arguments and the ends of
// blocks. It is not a parser: what stands inside a test item's body is left for Julia to judge.
package syntax

import "unicode"

type kind uint8

const (
	none kind = iota // before the first token and after the last
	word             // a name, or a keyword that is used as one: x.end, :end
	number
	character
	text     // a string with no prefix
	rawText  // a command, or a string with a prefix
	macro    // @name or @Module.name
	operator // also a comma, and in, isa and where
	assign   // =
	dot
	quote   // the colon of :name and :(code)
	postfix // ' and ...
	keyword // one that opens no block
	divider // else, elseif, catch, finally, and an end that closes nothing
	block   // a keyword that is closed by end
	bracket // ( [ {
	closer  // ) ] } and end
	newline
	semicolon
)

type token struct {
	start, end int32
	// last is the index of the closer of a block or bracket, and otherwise the token's own.
	last int32
	kind kind
	// spaced is whether white space or a comment stands before it.
	spaced bool
}

// endsValue reports whether an expression can be complete after a token of this kind.
func (k kind) endsValue() bool {
	switch k {
	case word, number, character, text, rawText, postfix, closer:
		return true
	}
	return false
}

func (k kind) endsStatement() bool {
	return k == newline || k == semicolon || k == divider || k == closer || k == none
}

func wordKind(name string) kind {
	switch name {
	case "begin", "quote", "let", "for", "while", "if", "try", "do", "function", "macro", "struct", "module", "baremodule":
		return block
	case "end":
		return closer
	case "else", "elseif", "catch", "finally":
		return divider
	case "return", "const", "global", "local", "using", "import", "export":
		return keyword
	case "in", "isa", "where":
		return operator
	}
	return word
}

// The macros that define something for a test run.
const (
	TestItem    = "testitem"
	TestModule  = "testmodule"
	TestSnippet = "testsnippet"
	TestSetup   = "testsetup"
)

// IsDefinition reports whether name, without its @, is a macro that defines a test item or a setup.
func IsDefinition(name string) bool {
	return name == TestItem || name == TestModule || name == TestSnippet || name == TestSetup
}

// byteSet is a set of bytes. The scanner's inner loops spend their time asking these.
type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

var (
	blanks        = setOf(" \t\r")
	letters       = setOf(alphabet)
	alphanumerics = setOf(alphabet + "0123456789")
	decimals      = setOf("0123456789_")
	hexadecimals  = setOf("0123456789_abcdefABCDEF")
	operatorBytes = setOf(`=<>&|+-*/\^%!~.`)
)

// skip is the place of the first byte from i on that is not in the set.
func (set *byteSet) skip(source string, i int) int {
	for i < len(source) && set[source[i]] {
		i++
	}
	return i
}

func isDigit(c byte) bool {
	return '0' <= c && c <= '9'
}

// mathLetters are the mathematical symbols that Julia takes for letters.
var mathLetters = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x207a, Hi: 0x207c, Stride: 1}, {Lo: 0x208a, Hi: 0x208c, Stride: 1}, {Lo: 0x2118, Hi: 0x2118, Stride: 1},
		{Lo: 0x2140, Hi: 0x2144, Stride: 1}, {Lo: 0x2200, Hi: 0x2200, Stride: 1}, {Lo: 0x2202, Hi: 0x2207, Stride: 1},
		{Lo: 0x220e, Hi: 0x2211, Stride: 1}, {Lo: 0x221e, Hi: 0x2222, Stride: 1}, {Lo: 0x222b, Hi: 0x2233, Stride: 1},
		{Lo: 0x223f, Hi: 0x223f, Stride: 1}, {Lo: 0x22a4, Hi: 0x22a5, Stride: 1}, {Lo: 0x22be, Hi: 0x22c3, Stride: 1},
		{Lo: 0x25f8, Hi: 0x25ff, Stride: 1}, {Lo: 0x266f, Hi: 0x266f, Stride: 1}, {Lo: 0x27c0, Hi: 0x27c1, Stride: 1},
		{Lo: 0x27d8, Hi: 0x27d9, Stride: 1}, {Lo: 0x299b, Hi: 0x29b4, Stride: 1}, {Lo: 0x2a00, Hi: 0x2a06, Stride: 1},
		{Lo: 0x2a09, Hi: 0x2a16, Stride: 1}, {Lo: 0x2a1b, Hi: 0x2a1c, Stride: 1},
	},
	R32: []unicode.Range32{{Lo: 0x1d6c1, Hi: 0x1d7c3, Stride: 1}},
}

// runeKind says whether a character beyond ASCII is part of a word, an operator, or white space (none).
func runeKind(r rune) kind {
	switch {
	case unicode.IsSpace(r) || r == '\ufeff':
		return none
	case '←' <= r && r <= '⇿' || r == '·' || r == '…' || r == '⁝' || unicode.Is(unicode.Sm, r) && !unicode.Is(mathLetters, r):
		return operator
	}
	return word
}
