package syntax

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The reasons why an expression has no value as a string.
var (
	ErrNotString    = errors.New("is not a plain string")
	ErrInterpolated = errors.New("is interpolated")
	ErrBadEscape    = errors.New("has an invalid escape sequence")
)

// Unquote is the value of a string literal.
func (e Expr) Unquote() (string, error) {
	if e = e.unparenthesized(); !e.is(text) {
		return "", ErrNotString
	}
	literal := strings.ReplaceAll(strings.ReplaceAll(e.Source(), "\r\n", "\n"), "\r", "\n")
	if strings.HasPrefix(literal, `"""`) {
		return unescape(dedent(literal[3 : len(literal)-3]))
	}
	return unescape(literal[1 : len(literal)-1])
}

// dedent removes from a triple-quoted string its first line break, and the indentation that its later lines share.
func dedent(content string) string {
	lines := strings.Split(content, "\n")
	shared, seen := "", false
	for i, line := range lines[1:] {
		if line == "" && i+2 < len(lines) {
			continue
		}
		if !seen {
			shared, seen = line[:len(line)-len(strings.TrimLeft(line, " \t"))], true
		}
		n := 0
		for ; n < len(shared) && n < len(line) && shared[n] == line[n]; n++ {
		}
		shared = shared[:n]
	}
	return strings.TrimPrefix(strings.ReplaceAll(content, "\n"+shared, "\n"), "\n")
}

func unescape(content string) (string, error) {
	var value []byte
	for {
		i := strings.IndexAny(content, `\$`)
		switch {
		case i < 0 && value == nil:
			return content, nil
		case i < 0:
			return string(value) + content, nil
		case content[i] == '$':
			return "", ErrInterpolated
		}
		var ok bool
		if value, content, ok = appendEscape(append(value, content[:i]...), content[i+1:]); !ok {
			return "", ErrBadEscape
		}
	}
}

// appendEscape reads the escape that starts s, after its backslash.
func appendEscape(value []byte, s string) (longer []byte, rest string, ok bool) {
	c := byteAt(s, 0)
	if i := strings.IndexByte("abefnrtv\\\"'$`", c); i >= 0 {
		return append(value, "\a\b\x1b\f\n\r\t\v\\\"'$`"[i]), s[1:], true
	}
	switch c {
	case '\n':
		return value, strings.TrimLeft(s[1:], " \t"), true
	case 'x':
		code, rest, ok := leadingNumber(s[1:], 16, 2)
		return append(value, byte(code)), rest, ok
	case 'u':
		code, rest, ok := leadingNumber(s[1:], 16, 4)
		return utf8.AppendRune(value, rune(code)), rest, ok
	case 'U':
		code, rest, ok := leadingNumber(s[1:], 16, 8)
		return utf8.AppendRune(value, rune(code)), rest, ok && code <= utf8.MaxRune
	}
	code, rest, ok := leadingNumber(s, 8, 3)
	return append(value, byte(code)), rest, ok && code <= 0xff
}

// leadingNumber reads as many digits as s starts with, up to width.
func leadingNumber(s string, base, width int) (code uint64, rest string, ok bool) {
	for width = min(width, len(s)); width > 0; width-- {
		if code, err := strconv.ParseUint(s[:width], base, 32); err == nil {
			return code, s[width:], true
		}
	}
	return 0, s, false
}
