package syntax

import (
	"fmt"
	"slices"
)

var tooDeep = fmt.Sprintf("blocks and brackets are nested more than %d deep, so the rest of the file is not read", MaxDepth)

// Scanning stops after this many syntax errors, or once recovery has scanned this many bytes a second time.
const (
	maxSyntaxErrors   = 100
	maxRescannedBytes = 2 * MaxSize
)

type openDefinition struct {
	token  int
	depth  int
	indent int
}

// scanWithRecovery reads a file that Julia could not parse. The definition or statement that contains an
// error is dropped, and indentation tells where the code after it begins.
func (s *scanner) scanWithRecovery() {
	rescanned := 0
	for syntaxErr := s.scan(); syntaxErr != nil; syntaxErr = s.scan() {
		reached := s.pos
		s.drop(syntaxErr)
		rescanned += max(reached-s.pos, 0)
		giveUp := len(s.SyntaxErrors) >= maxSyntaxErrors || rescanned > maxRescannedBytes
		if giveUp {
			s.SyntaxErrors = append(s.SyntaxErrors, SyntaxError{Offset: s.pos, Problem: "after so many syntax errors, the rest of the file is not read", Definition: -1})
		}
		if giveUp || syntaxErr.Problem == tooDeep {
			s.pos = len(s.Source)
			for len(s.open) > 0 {
				s.pop(s.pos)
			}
		}
	}
	slices.SortStableFunc(s.SyntaxErrors, func(a, b SyntaxError) int { return a.Offset - b.Offset })
}

// beginDefinition notes a definition, unless one is open. If it is indented no deeper than the open one, that one lacks its end.
func (s *scanner) beginDefinition() *SyntaxError {
	indent, startsLine := s.Indent(s.pos)
	if s.definition == nil || len(s.open) <= s.definition.depth {
		s.definition = &openDefinition{token: len(s.tokens), depth: len(s.open), indent: indent}
	} else if startsLine && indent <= s.definition.indent {
		return s.unclosed()
	}
	return nil
}

// drop records an error, discards the tokens of the broken code, and moves past that code.
func (s *scanner) drop(syntaxErr *SyntaxError) {
	syntaxErr.Definition = -1
	atEnd := s.pos >= len(s.Source) && len(s.open) > 0 && int(s.tokens[s.innermost().token].start) == syntaxErr.Offset
	broken := slices.IndexFunc(s.open, func(f frame) bool { return f.bracketed || atEnd && !s.keepsTopLevel(f.token) })
	switch {
	case s.definition != nil && int(s.tokens[s.definition.token].start) <= syntaxErr.Offset:
		syntaxErr.Definition = int(s.tokens[s.definition.token].start)
		s.rewind(s.definition.token, s.definition.depth)
	case broken >= 0:
		s.rewind(s.open[broken].token, broken)
	case atEnd:
		s.pop(s.pos)
	default:
		s.pos = lineEnd(s.Source, syntaxErr.Offset)
	}
	s.definition = nil
	s.SyntaxErrors = append(s.SyntaxErrors, *syntaxErr)
}

// rewind discards everything from token first on, which is inside depth open frames.
func (s *scanner) rewind(first, depth int) {
	start := int(s.tokens[first].start)
	limit := len(s.Source)
	for i := first + 1; i < len(s.tokens); i++ {
		if s.kind(i) == macro && IsDefinition(s.text(i)[1:]) && s.kind(i-1) != dot {
			limit = int(s.tokens[i].start)
			break
		}
	}
	for len(s.SyntaxErrors) > 0 && s.SyntaxErrors[len(s.SyntaxErrors)-1].Offset > start {
		s.SyntaxErrors = s.SyntaxErrors[:len(s.SyntaxErrors)-1]
	}
	s.tokens, s.open, s.pos = s.tokens[:first], s.open[:depth], start
	s.emit(semicolon, s.nextStatement(start, limit))
}

// nextStatement guesses where the statement at start ends: at the first line before limit that
// is indented no deeper and starts a definition or a block, or ends one.
func (s *scanner) nextStatement(start, limit int) int {
	indent, _ := s.Indent(start)
	source := s.Source[:limit]
	for line := lineEnd(source, start) + 1; line < limit; line = lineEnd(source, line) + 1 {
		first := blanks.skip(source, line)
		if first-line > indent || first == limit {
			continue
		}
		end := wordEnd(source, first+1)
		switch name := source[first:end]; {
		case name == "end" && first-line == indent:
			return end
		case name == "end" || wordKind(name) == block || name[0] == '@' && IsDefinition(name[1:]):
			return first
		}
	}
	return limit
}
