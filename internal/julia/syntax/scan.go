package syntax

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// scanner cuts source into tokens and pairs each opener with its closer.
type scanner struct {
	// File is a copy, which saves following a pointer for each token.
	File
	pos    int
	spaced bool
	// previous is the kind of the last token.
	previous kind
	// definition is the outermost one that is being read; it is tracked only while recovering from syntax errors.
	definition *openDefinition
	recovering bool
}

// scan reads to the end of the source, or to the first syntax error.
func (s *scanner) scan() *SyntaxError {
	return s.scanUntil(-1)
}

// scanUntil also stops at a bracket that leaves only depth frames open. Listing spends most of its time in
// this loop, which is why it is not a call for each token.
func (s *scanner) scanUntil(depth int) (syntaxErr *SyntaxError) {
	source := s.Source
	for syntaxErr == nil && s.pos < len(source) {
		pos := s.pos
		switch c := source[pos]; classes[c] {
		case classBlank:
			s.pos, s.spaced = blanks.skip(source, pos+1), true
		case classLetter:
			end := alphanumerics.skip(source, pos+1)
			if next := byteAt(source, end); next == '!' || next >= utf8.RuneSelf {
				end = wordEnd(source, end)
			}
			syntaxErr = s.word(end)
		case classDigit:
			if numberSecondBytes[byteAt(source, pos+1)] {
				s.emit(number, numberEnd(source, pos))
			} else {
				s.emit(number, pos+1)
			}
		case classComma:
			s.emit(operator, pos+1)
		case classNewline:
			s.endStatement(newline)
		case classSemicolon:
			s.endStatement(semicolon)
		case classOpener:
			syntaxErr = s.push(bracket, pos+1, closers[c])
		case classCloser:
			if syntaxErr = s.closeBracket(c); len(s.open) == depth {
				return syntaxErr
			}
		case classHash:
			syntaxErr = s.comment()
		case classQuote:
			syntaxErr = s.literal(text, pos)
		case classBacktick:
			syntaxErr = s.literal(rawText, pos)
		case classApostrophe:
			s.apostrophe()
		case classAt:
			syntaxErr = s.macroName()
		case classBeyondASCII:
			syntaxErr = s.beyondASCII()
		case classOperator:
			s.operator(c)
		}
	}
	if syntaxErr == nil && len(s.open) > 0 {
		return s.unclosed()
	}
	return syntaxErr
}

func (s *scanner) peek(ahead int) byte {
	return byteAt(s.Source, s.pos+ahead)
}

func (s *scanner) emit(k kind, end int) {
	i := len(s.tokens)
	s.tokens = append(s.tokens, token{})
	// Filling the token in place is markedly faster than copying a finished one.
	t := &s.tokens[i]
	t.start, t.end, t.last, t.kind, t.spaced = int32(s.pos), int32(end), int32(i), k, s.spaced
	s.pos, s.spaced, s.previous = end, false, k
}

// touching is the kind of the previous token if nothing separates it from the next.
func (s *scanner) touching() kind {
	if s.spaced {
		return none
	}
	return s.previous
}

func (s *scanner) endStatement(k kind) {
	s.emit(k, s.pos+1)
	if s.definition != nil && len(s.open) <= s.definition.depth {
		s.definition = nil
	}
}

func (s *scanner) beyondASCII() *SyntaxError {
	r, size := utf8.DecodeRuneInString(s.Source[s.pos:])
	if s.touching() == operator && s.Source[s.pos-1] != ',' && isOperatorSuffix(r) {
		s.pos += size
		s.tokens[len(s.tokens)-1].end = int32(s.pos)
		return nil
	}
	switch runeKind(r) {
	case word:
		return s.word(wordEnd(s.Source, s.pos))
	case operator:
		s.emit(operator, s.pos+size)
	default:
		s.pos, s.spaced = s.pos+size, true
	}
	return nil
}

func (s *scanner) word(end int) *SyntaxError {
	name := s.Source[s.pos:end]
	k := wordKind(name)
	if s.previous == dot || s.touching() == quote {
		k = word
	} else if name == "type" && s.follows("abstract", "primitive") || name == "typegroup" && s.startsTypeGroup(end) {
		k = block
	}
	if next := byteAt(s.Source, end); k == word && (next == '"' || next == '`') {
		return s.literal(rawText, end)
	}
	switch k {
	case closer:
		return s.closeBlock(end)
	case block:
		return s.push(block, end, 0)
	}
	s.emit(k, end)
	return nil
}

// follows reports whether the previous token is one of two words, and is neither a field nor a symbol.
func (s *scanner) follows(a, b string) bool {
	i := len(s.tokens) - 1
	return s.kind(i) == word && (s.text(i) == a || s.text(i) == b) && s.kind(i-1) != dot && s.kind(i-1) != quote
}

// typeGroupContent matches what follows the keyword of a typegroup block. Before Julia 1.14 the word is only a name.
var typeGroupContent = regexp.MustCompile(`^[\s;](#=(?s:.*?)=#|#.*\n|[\s;])*((struct|mutable|abstract|primitive)\s|[\w.]*@([\w.]+ +)+(struct|mutable)\s|@doc\s|(raw)?")`)

func (s *scanner) startsTypeGroup(end int) bool {
	return (s.previous.endsStatement() || s.previous == macro || s.previous == block) && typeGroupContent.MatchString(s.Source[end:min(end+1000, len(s.Source))])
}

func (s *scanner) macroName() *SyntaxError {
	end := wordEnd(s.Source, s.pos+1)
	if s.peek(1) == ' ' && strings.HasPrefix(s.Source[s.pos+2:], "test") {
		// Julia refuses the space. Taking it into the name makes that a near miss.
		end = wordEnd(s.Source, s.pos+2)
	}
	for byteAt(s.Source, end) == '.' && (end == s.pos+1 || wordEnd(s.Source, end+1) > end+1) {
		end = wordEnd(s.Source, end+1)
	}
	if IsDefinition(s.Source[s.pos+1 : end]) {
		if s.recovering {
			if syntaxErr := s.beginDefinition(); syntaxErr != nil {
				return syntaxErr
			}
			before, _ := slices.BinarySearch(s.definitions, s.pos) // recovering goes back and reads again
			s.definitions = s.definitions[:before]
		}
		s.definitions = append(s.definitions, s.pos)
	}
	s.emit(macro, end)
	return nil
}

// operator reads a run of operator characters as one token, except for those that shape a macro's arguments.
func (s *scanner) operator(c byte) {
	next := s.peek(1)
	switch {
	case c == '=' && next != '=' && next != '>':
		s.emit(assign, s.pos+1)
	case c == ':' && (next == ':' || next == '='):
		s.emit(operator, s.pos+2)
	case c == ':' && next > ' ' && next != '#' && !s.touching().endsValue():
		s.emit(quote, s.pos+1)
	case c == ':':
		s.emit(operator, s.pos+1)
	case c == '.' && isDigit(next):
		s.emit(number, numberEnd(s.Source, s.pos))
	case c == '.' && next == '.' && s.peek(2) == '.':
		s.emit(postfix, s.pos+3)
	case c == '.' && !operatorBytes[next]:
		s.emit(dot, s.pos+1)
	default:
		end := operatorBytes.skip(s.Source, s.pos+1)
		if (c == '<' || c == '>') && next == ':' {
			end++
		}
		if s.touching() == quote {
			s.emit(word, end)
		} else {
			s.emit(operator, end)
		}
	}
}
