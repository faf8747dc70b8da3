package syntax

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// scanner cuts source into tokens and pairs each opener with its closer.
type scanner struct {
	*File
	pos    int
	spaced bool
	// definition is the outermost one that is being read; it is followed only while recovering.
	definition *openDefinition
	recovering bool
}

// frame is a block or bracket that is not closed yet.
type frame struct {
	token int
	// bracketed is whether it is a bracket or stands in one. A bracket ends the blocks inside it,
	// which spares telling a generator's for and if, or an index's begin, from those that take an end.
	bracketed bool
	// indexing is whether end may be a value here.
	indexing bool
}

// scan reads to the end of the source, or to the first fault.
func (s *scanner) scan() *Fault {
	for s.pos < len(s.Source) {
		if fault := s.step(); fault != nil {
			return fault
		}
	}
	if len(s.open) > 0 {
		return s.unclosed()
	}
	return nil
}

// step reads one token or comment, with the blanks before it.
func (s *scanner) step() *Fault {
	if start := blanks.skip(s.Source, s.pos); start > s.pos {
		if s.pos, s.spaced = start, true; start == len(s.Source) {
			return nil
		}
	}
	switch c := s.Source[s.pos]; c {
	case '#':
		return s.comment()
	case '\n':
		s.endStatement(newline)
	case ';':
		s.endStatement(semicolon)
	case '(', '[', '{':
		s.emit(bracket, s.pos+1)
		return s.push()
	case ')', ']', '}':
		return s.closeBracket(c)
	case '"':
		return s.literal(text, s.pos)
	case '`':
		return s.literal(rawText, s.pos)
	case '\'':
		s.apostrophe()
	case '@':
		return s.macroName()
	default:
		switch {
		case letters[c]:
			return s.word()
		case isDigit(c) || c == '.' && isDigit(s.peek(1)):
			s.emit(number, numberEnd(s.Source, s.pos))
		case c < utf8.RuneSelf:
			s.operator(c)
		default:
			return s.beyondASCII()
		}
	}
	return nil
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
	s.pos, s.spaced = end, false
}

// touching is the kind of the previous token if nothing separates it from the next.
func (s *scanner) touching() kind {
	if s.spaced {
		return none
	}
	return s.kind(len(s.tokens) - 1)
}

func (s *scanner) endStatement(k kind) {
	s.emit(k, s.pos+1)
	if s.definition != nil && len(s.open) <= s.definition.depth {
		s.definition = nil
	}
}

func (s *scanner) beyondASCII() *Fault {
	r, size := utf8.DecodeRuneInString(s.Source[s.pos:])
	switch runeKind(r) {
	case word:
		return s.word()
	case operator:
		s.emit(operator, s.pos+size)
	default:
		s.pos, s.spaced = s.pos+size, true
	}
	return nil
}

func (s *scanner) word() *Fault {
	end := wordEnd(s.Source, s.pos)
	name := s.Source[s.pos:end]
	k := wordKind(name)
	if s.kind(len(s.tokens)-1) == dot || s.touching() == quote {
		k = word
	} else if name == "type" && s.follows("abstract", "primitive") || name == "typegroup" && s.startsTypeGroup(end) {
		k = block
	}
	if next := byteAt(s.Source, end); k == word && (next == '"' || next == '`') {
		return s.literal(rawText, end)
	}
	if k == closer {
		return s.closeBlock(end)
	}
	s.emit(k, end)
	if k == block {
		return s.push()
	}
	return nil
}

// follows reports whether the previous token is one of two words, and is neither a field nor a symbol.
func (s *scanner) follows(a, b string) bool {
	i := len(s.tokens) - 1
	return s.kind(i) == word && (s.text(i) == a || s.text(i) == b) && s.kind(i-1) != dot && s.kind(i-1) != quote
}

// typeGroupContent is how a typegroup block goes on. Before Julia 1.14 the word is only a name.
var typeGroupContent = regexp.MustCompile(`^\s+(#.*\s+)*((struct|mutable|abstract|primitive)\s|@\w+ (struct|mutable)|")`)

func (s *scanner) startsTypeGroup(end int) bool {
	return s.kind(len(s.tokens)-1).endsStatement() && typeGroupContent.MatchString(s.Source[end:min(end+1000, len(s.Source))])
}

func (s *scanner) macroName() *Fault {
	end := wordEnd(s.Source, s.pos+1)
	if s.peek(1) == ' ' && strings.HasPrefix(s.Source[s.pos+2:], "test") {
		// Julia refuses the space. Taking it into the name makes that a near miss.
		end = wordEnd(s.Source, s.pos+2)
	}
	for byteAt(s.Source, end) == '.' && (end == s.pos+1 || wordEnd(s.Source, end+1) > end+1) {
		end = wordEnd(s.Source, end+1)
	}
	if s.recovering && IsDefinition(s.Source[s.pos+1:end]) {
		if fault := s.beginDefinition(); fault != nil {
			return fault
		}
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
	case c == ':' || c == ',':
		s.emit(operator, s.pos+1)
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

func (s *scanner) push() *Fault {
	i := len(s.tokens) - 1
	if len(s.open) >= MaxDepth {
		return &Fault{Offset: int(s.tokens[i].start), Problem: tooDeep}
	}
	outer := s.innermost()
	s.open = append(s.open, frame{
		token:     i,
		bracketed: outer.bracketed || s.kind(i) == bracket,
		indexing:  outer.indexing || s.text(i) == "[",
	})
	return nil
}

func (s *scanner) innermost() frame {
	if len(s.open) == 0 {
		return frame{token: -1}
	}
	return s.open[len(s.open)-1]
}

func (s *scanner) pop(end int) {
	s.tokens[s.innermost().token].last = int32(len(s.tokens))
	s.leave(len(s.open) - 1)
	s.emit(closer, end)
}

// leave keeps only the outermost depth frames. A definition ends with the frame that it stands in.
func (s *scanner) leave(depth int) {
	s.open = s.open[:depth]
	if s.definition != nil && s.definition.depth > depth {
		s.definition = nil
	}
}

func (s *scanner) closeBlock(end int) *Fault {
	switch inner := s.innermost(); {
	case s.kind(inner.token) == block:
		s.pop(end)
	case inner.indexing:
		s.emit(word, end)
	case inner.bracketed:
		return s.unclosed()
	default:
		if len(s.StrayEnds) < maxFaults {
			s.StrayEnds = append(s.StrayEnds, s.pos)
		}
		s.emit(divider, end)
	}
	return nil
}

func (s *scanner) closeBracket(c byte) *Fault {
	if !s.innermost().bracketed {
		return &Fault{Offset: s.pos, Problem: fmt.Sprintf("this `%c` closes nothing", c)}
	}
	for s.kind(s.innermost().token) == block {
		s.tokens[s.innermost().token].kind = keyword
		s.leave(len(s.open) - 1)
	}
	if s.text(s.innermost().token)[0] != "([{"[strings.IndexByte(")]}", c)] {
		return s.unclosed()
	}
	s.pop(s.pos + 1)
	return nil
}

// unclosed blames the innermost open bracket, or else the innermost open block.
func (s *scanner) unclosed() *Fault {
	for i := len(s.open) - 1; i >= 0; i-- {
		if opener := s.open[i].token; s.kind(opener) == bracket {
			return &Fault{Offset: int(s.tokens[opener].start), Problem: fmt.Sprintf("this `%s` is never closed", s.text(opener))}
		}
	}
	opener := s.innermost().token
	return &Fault{Offset: int(s.tokens[opener].start), Problem: fmt.Sprintf("this `%s` has no `end`", s.text(opener))}
}
