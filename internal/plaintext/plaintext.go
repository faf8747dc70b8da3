// Package plaintext makes what a program printed fit to be read somewhere other than a terminal.
package plaintext

import (
	"regexp"
	"strings"
)

// escapeCode is a control sequence, such as a colour, or an operating system command, such as a link.
var escapeCode = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))`)

// Of is text without terminal escape codes, and with Unix line ends.
func Of(text string) string {
	if strings.Contains(text, "\x1b") {
		text = escapeCode.ReplaceAllString(text, "")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Shorten cuts text to at most limit bytes, of which the last three are an ellipsis.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(limit-len("…"), 0)], "") + "…"
}
