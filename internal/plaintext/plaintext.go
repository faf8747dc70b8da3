// Package plaintext makes what a program printed fit to be read somewhere other than a terminal.
package plaintext

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Of is text without terminal escape codes, and with Unix line ends.
func Of(text string) string {
	if strings.Contains(text, "\x1b") {
		text = withoutEscapeCodes(text)
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// hideEarlyEnds replaces, byte for byte, what would have the decoder stop inside a code. In a command that is CAN, SUB and 0x9C,
// which in UTF-8 is a part of characters such as Ü. In a control sequence it is a private marker that does not come first.
var hideEarlyEnds = strings.NewReplacer("\x18", "\x00", "\x1a", "\x00", "\x9c", "\x00", "<", "0", "=", "0", ">", "0", "?", "0")

// withoutEscapeCodes drops each whole control sequence, such as a colour, and operating system command, such as a link.
// ansi.Strip would also drop invalid UTF-8, and all that follows a code that is never ended. That text may explain a failure.
func withoutEscapeCodes(text string) string {
	decoded := hideEarlyEnds.Replace(text)
	var kept strings.Builder
	for {
		at := strings.IndexByte(text, ansi.ESC)
		if at < 0 {
			kept.WriteString(text)
			return kept.String()
		}
		code, _, length, _ := ansi.DecodeSequence(decoded[at:], ansi.NormalState, nil)
		if isWhole(code) {
			kept.WriteString(text[:at])
		} else {
			kept.WriteString(text[:at+length])
		}
		text, decoded = text[at+length:], decoded[at+length:]
	}
}

func isWhole(code string) bool {
	if ansi.HasOscPrefix(code) {
		return (strings.HasSuffix(code, "\a") || strings.HasSuffix(code, "\x1b\\")) && !strings.Contains(code, "\n")
	}
	return ansi.HasCsiPrefix(code) && len(code) > len("\x1b[") && code[len(code)-1] >= '@'
}

// Medium is where text will be shown.
type Medium int

// The media.
const (
	// Log is a terminal, XML or YAML. A carriage return ends a line, and U+FFFE and U+FFFF, which XML forbids, are replaced.
	Log Medium = iota
	// Markdown is a page on GitHub. Bidirectional controls, which would reorder the page's own text, are replaced.
	Markdown
)

// Printable is text that the medium takes literally: valid UTF-8 with no escape codes, and no control characters
// but tab and newline. Those of ASCII show as their Unicode pictures, such as ␀.
func (m Medium) Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || ' ' <= r && r <= '~':
			return r
		case r == '\r' && m == Log:
			return '\n'
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r), m == Log && (r == 0xFFFE || r == 0xFFFF), m == Markdown && unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, Of(text))
}

// Shorten cuts text to at most limit bytes, of which the last three are an ellipsis.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(limit-len("…"), 0)], "") + "…"
}
