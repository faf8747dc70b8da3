package discover

import (
	"bytes"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// mentionsDefinition is a quick test that spares most files the scanner: whether anything in
// content, be it in a string or a comment, is a definition's macro or nearly so.
func mentionsDefinition(content []byte) bool {
	return mentionsMacro(content) || mentionsItemWithoutAt(content) ||
		bytes.IndexByte(content, "＠"[0]) >= 0 // the first byte of ﹫ too, and of little else
}

// mentionsItemWithoutAt goes by the quote, which is much rarer than any letter.
func mentionsItemWithoutAt(content []byte) bool {
	for {
		quote := bytes.IndexByte(content, '"')
		if quote < 0 {
			return false
		}
		if quote > 0 && content[quote-1] == ' ' && bytes.HasSuffix(content[:quote-1], []byte("item")) {
			return true
		}
		content = content[quote+1:]
	}
}

func mentionsMacro(content []byte) bool {
	for {
		at := bytes.IndexByte(content, '@')
		if at < 0 {
			return false
		}
		if next := content[min(at+1, len(content)-1)]; next|0x20 == 't' || !isNameByte(next) {
			if meant, _ := lookAlike(string(content[at:min(at+longestLookAlike, len(content))])); meant != "" {
				return true
			}
		}
		content = bytes.TrimPrefix(content[at+1:], []byte(" "))
		start, end := 0, 0
		for ; end < len(content) && (isNameByte(content[end]) || content[end] == '.'); end++ {
			if content[end] == '.' {
				start = end + 1
			}
		}
		if name := string(content[start:end]); syntax.IsDefinition(name) || nearMiss(name) != "" {
			return true
		}
	}
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_'
}

// nearMiss is the definition's macro that name looks like a slip for, or "".
func nearMiss(name string) string {
	if len(name) < len(syntax.TestItem)-2 || len(name) > len(syntax.TestSnippet)+2 || name == "testset" || name == "test_throws" {
		return ""
	}
	name = strings.ToLower(name)
	if withinEdits(name, syntax.TestItem, 2) {
		return syntax.TestItem
	}
	for _, setup := range [...]string{syntax.TestModule, syntax.TestSnippet, syntax.TestSetup} {
		if withinEdits(name, setup, 1) {
			return setup
		}
	}
	return ""
}

// withinEdits reports whether a becomes b by at most so many changed, added, dropped or swapped letters.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a)+len(b) <= edits
	case edits == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && withinEdits(a[2:], b[2:], edits-1):
		return true
	}
	return withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1)
}
