package syntax

import (
	"unicode"
	"unicode/utf8"
)

// byteSet is a set of bytes. The scanner's inner loops spend their time in lookups of these.
type byteSet [256]bool

func setOf(members string) byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

var (
	blanks        = setOf(" \t\r")
	alphanumerics = setOf(alphabet + "0123456789")
	decimals      = setOf("0123456789_")
	hexadecimals  = setOf("0123456789_abcdefABCDEF")
	operatorBytes = setOf(`=<>&|+-*/\^%!~.`)
	// numberSecondBytes are the bytes that may follow a number's first digit.
	numberSecondBytes = setOf("0123456789_.xobeEf")
)

// class is what a token's first byte says about it.
type class uint8

const (
	classOperator class = iota
	classBlank
	classLetter
	classDigit
	classComma
	classNewline
	classSemicolon
	classOpener
	classCloser
	classHash
	classQuote
	classBacktick
	classApostrophe
	classAt
	classBeyondASCII
)

var classes = func() (table [256]class) {
	for class, members := range map[class]string{
		classBlank: " \t\r", classLetter: alphabet, classDigit: "0123456789", classComma: ",", classNewline: "\n", classSemicolon: ";",
		classOpener: "([{", classCloser: ")]}", classHash: "#", classQuote: `"`, classBacktick: "`", classApostrophe: "'", classAt: "@",
	} {
		for _, c := range members {
			table[c] = class
		}
	}
	for c := utf8.RuneSelf; c < len(table); c++ {
		table[c] = classBeyondASCII
	}
	return table
}()

// skip is the offset of the first byte from i on that is not in the set.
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

// isOperatorSuffix reports whether r continues an operator that it touches, as in +₁ and +ᵅ.
func isOperatorSuffix(r rune) bool {
	return unicode.In(r, unicode.Lm, unicode.No, unicode.Mn) || '′' <= r && r <= '‷' || r == '˱' || r == '˲'
}

// runeKind says whether a character beyond ASCII is part of a word, an operator, or white space (none).
func runeKind(r rune) kind {
	switch {
	case unicode.IsSpace(r) || r == '\ufeff':
		return none
	case '←' <= r && r <= '⇿' || r == '·' || r == '…' || r == '⁝' || r == '🢲' || unicode.Is(unicode.Sm, r) && !unicode.Is(mathLetters, r):
		return operator
	}
	return word
}
