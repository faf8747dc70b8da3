package syntax

import (
	"strings"
	"unicode/utf8"
)

// byteAt is 0 past the end of source.
func byteAt(source string, i int) byte {
	if i < len(source) {
		return source[i]
	}
	return 0
}

// wordEnd is the end of the name that continues at i.
func wordEnd(source string, i int) int {
	for {
		i = alphanumerics.skip(source, i)
		switch c := byteAt(source, i); {
		case c == '!' && byteAt(source, i+1) != '=':
			i++
		case c < utf8.RuneSelf:
			return i
		default:
			r, size := utf8.DecodeRuneInString(source[i:])
			if runeKind(r) != word {
				return i
			}
			i += size
		}
	}
}

// numberEnd is the end of the number that starts at i. A name may touch it: 2x, 1end.
func numberEnd(source string, i int) int {
	digits := &decimals
	if base := byteAt(source, i+1); source[i] == '0' && (base == 'x' || base == 'o' || base == 'b') {
		i, digits = i+2, &hexadecimals
	}
	i = digits.skip(source, i)
	if byteAt(source, i) == '.' && byteAt(source, i+1) != '.' {
		i = digits.skip(source, i+1)
	}
	if c := byteAt(source, i); c == 'e' || c == 'E' || c == 'f' || c == 'p' && digits == &hexadecimals {
		first := i + 1
		if sign := byteAt(source, first); sign == '+' || sign == '-' {
			first++
		}
		if isDigit(byteAt(source, first)) {
			i = decimals.skip(source, first)
		}
	}
	return i
}

func (s *scanner) comment() *SyntaxError {
	s.spaced = true
	if s.peek(1) != '=' {
		s.pos = lineEnd(s.Source, s.pos)
		return nil
	}
	start := s.pos
	for depth := 0; s.pos+1 < len(s.Source); {
		switch s.Source[s.pos : s.pos+2] {
		case "#=":
			s.pos, depth = s.pos+2, depth+1
		case "=#":
			if s.pos, depth = s.pos+2, depth-1; depth == 0 {
				s.recordItemText(start, s.pos)
				return nil
			}
		default:
			s.pos++
		}
	}
	return &SyntaxError{Offset: start, Problem: "this comment has no `=#`"}
}

// longestCharacter is the length of a character written as four escaped bytes, in its quotes.
const longestCharacter = len(`'\xf0\x9f\x98\x80'`)

// apostrophe reads an adjoint, which touches its operand, or a character.
func (s *scanner) apostrophe() {
	if !s.touching().endsValue() {
		inside := 2
		if s.peek(1) == '\\' {
			inside++
		}
		for ; inside < longestCharacter && s.peek(inside) > ' '; inside++ {
			if s.peek(inside) == '\'' {
				s.emit(character, s.pos+inside+1)
				return
			}
		}
	}
	s.emit(postfix, s.pos+1)
}

// literal reads a string or command as one token. Its opening quote is at opening, after any prefix.
func (s *scanner) literal(k kind, opening int) *SyntaxError {
	delimiter := s.Source[opening : opening+1]
	if byteAt(s.Source, opening+1) == delimiter[0] && byteAt(s.Source, opening+2) == delimiter[0] {
		delimiter = s.Source[opening : opening+3]
	}
	start, spaced := s.pos, s.spaced
	unclosed := func() *SyntaxError {
		return &SyntaxError{Offset: opening, Problem: "this string is never closed"}
	}
	for s.pos = opening + len(delimiter); s.peek(0) != delimiter[0] || !strings.HasPrefix(s.Source[s.pos:], delimiter); {
		switch {
		case s.pos >= len(s.Source):
			return unclosed()
		case s.Source[s.pos] == '\\':
			s.pos += 2
		case s.Source[s.pos] == '$' && k == text && s.peek(1) == '(':
			if syntaxErr := s.interpolation(); syntaxErr != nil {
				return syntaxErr
			}
		default:
			s.pos++
		}
	}
	end := s.pos + len(delimiter)
	if s.opensName(k, s.pos) && strings.Contains(s.Source[opening:s.pos], "\n") {
		return unclosed()
	}
	if opening > start {
		end = wordEnd(s.Source, end)
	}
	s.recordItemText(opening, end)
	s.pos, s.spaced = start, spaced
	s.emit(k, end)
	return nil
}

// recordItemText keeps ItemTexts in order and without overlaps: a string replaces those in its interpolations.
func (s *scanner) recordItemText(start, end int) {
	inner := len(s.ItemTexts)
	for inner > 0 && s.ItemTexts[inner-1].Start >= start {
		inner--
	}
	if inner < len(s.ItemTexts) || strings.Contains(s.Source[start:end], "@"+TestItem) {
		s.ItemTexts = append(s.ItemTexts[:inner], Span{start, end})
	}
}

// opensName reports whether the quote at i, which would close a string, was meant to open an item's name.
// Julia lets no name touch a string; anything less certain counts only once the file is known to be broken.
func (s *scanner) opensName(k kind, i int) bool {
	next := byteAt(s.Source, i+1)
	suspect := k == text && alphanumerics[next] || s.recovering && next > ' ' && strings.IndexByte(`",;*)]`, next) < 0
	return suspect && s.Source[i] == '"' && strings.HasSuffix(strings.TrimRight(s.Source[:i], " ("), "@"+TestItem)
}

// interpolation skips $(...), leaving no tokens.
func (s *scanner) interpolation() *SyntaxError {
	tokens, depth := len(s.tokens), len(s.open)
	s.pos++
	syntaxErr := s.scanUntil(depth)
	s.tokens = s.tokens[:tokens]
	s.leave(depth)
	return syntaxErr
}
