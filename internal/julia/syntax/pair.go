package syntax

import "fmt"

// frame is a block or bracket that is not closed yet.
type frame struct {
	token int
	// closer is the bracket that closes it, or 0 for a block.
	closer byte
	// bracketed is whether it is a bracket or is inside one. A closing bracket ends the blocks inside it,
	// so the scanner need not tell a generator's for and if, or an index's begin, from those that take an end.
	bracketed bool
	// indexing is whether end may be a value here.
	indexing bool
}

var closers = [256]byte{'(': ')', '[': ']', '{': '}'}

// push reads the opener of a block or bracket.
func (s *scanner) push(k kind, end int, closer byte) *SyntaxError {
	start, token := s.pos, len(s.tokens)
	s.emit(k, end)
	if len(s.open) >= MaxDepth {
		return &SyntaxError{Offset: start, Problem: tooDeep}
	}
	outer := s.innermost()
	bracketed, indexing := outer.bracketed || k == bracket, outer.indexing || closer == ']'
	s.open = append(s.open, frame{})
	f := &s.open[len(s.open)-1]
	f.token, f.closer, f.bracketed, f.indexing = token, closer, bracketed, indexing
	return nil
}

// topLevel stands in for the innermost frame where none is open.
var topLevel = frame{token: -1}

func (s *scanner) innermost() *frame {
	if len(s.open) == 0 {
		return &topLevel
	}
	return &s.open[len(s.open)-1]
}

func (s *scanner) pop(end int) {
	s.tokens[s.innermost().token].last = int32(len(s.tokens))
	s.leave(len(s.open) - 1)
	s.emit(closer, end)
}

// leave keeps only the outermost depth frames. A definition ends with the frame that it is in.
func (s *scanner) leave(depth int) {
	s.open = s.open[:depth]
	if s.definition != nil && s.definition.depth > depth {
		s.definition = nil
	}
}

func (s *scanner) closeBlock(end int) *SyntaxError {
	switch inner := s.innermost(); {
	case s.kind(inner.token) == block:
		s.pop(end)
	case inner.indexing:
		s.emit(word, end)
	case inner.bracketed:
		return s.unclosed()
	default:
		if len(s.StrayEnds) < maxSyntaxErrors {
			s.StrayEnds = append(s.StrayEnds, s.pos)
		}
		s.emit(divider, end)
	}
	return nil
}

func (s *scanner) closeBracket(c byte) *SyntaxError {
	if !s.innermost().bracketed {
		return &SyntaxError{Offset: s.pos, Problem: fmt.Sprintf("this `%c` closes nothing", c)}
	}
	for s.innermost().closer == 0 {
		s.tokens[s.innermost().token].kind = keyword
		s.leave(len(s.open) - 1)
	}
	if s.innermost().closer != c {
		return s.unclosed()
	}
	s.pop(s.pos + 1)
	return nil
}

// unclosed is the error for the innermost open bracket, or else the innermost open block.
func (s *scanner) unclosed() *SyntaxError {
	for i := len(s.open) - 1; i >= 0; i-- {
		if opener := s.open[i].token; s.kind(opener) == bracket {
			return &SyntaxError{Offset: int(s.tokens[opener].start), Problem: fmt.Sprintf("this `%s` is never closed", s.text(opener))}
		}
	}
	opener := s.innermost().token
	return &SyntaxError{Offset: int(s.tokens[opener].start), Problem: fmt.Sprintf("this `%s` has no `end`", s.text(opener))}
}
