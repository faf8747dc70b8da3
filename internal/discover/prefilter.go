package discover

import (
	"bytes"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// mentionsDefinition is a quick check that saves scanning most files: whether anything in
// content, even in a string or a comment, is a definition's macro or nearly so.
func mentionsDefinition(content []byte) bool {
	return mentionsMacro(content) || mentionsItemWithoutAt(content) ||
		bytes.IndexByte(content, "＠"[0]) >= 0 // the first byte of ﹫ too, and of little else
}

// mentionsItemWithoutAt searches for the quote, which is much rarer than any letter.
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
