package syntax

import (
	"fmt"
	"slices"
)

var tooDeep = fmt.Sprintf("blocks and brackets are nested more than %d deep, so the rest of the file is not read", MaxDepth)

// A file that is full of faults is given up after so many, or after so many bytes were scanned again.
const (
	maxFaults    = 100
	maxRereading = 2 * MaxSize
)

type openDefinition struct {
	token  int
	depth  int
	indent int
}

// scanPastFaults reads a file that Julia could not parse. The definition or statement that holds a
// fault is dropped, and indentation tells where the code after it begins.
func (s *scanner) scanPastFaults() {
	reread := 0
	for fault := s.scan(); fault != nil; fault = s.scan() {
		reached := s.pos
		s.drop(fault)
		reread += max(reached-s.pos, 0)
		hopeless := len(s.Faults) >= maxFaults || reread > maxRereading
		if hopeless {
			s.Faults = append(s.Faults, Fault{Offset: s.pos, Problem: "after so many syntax errors, the rest of the file is not read", Definition: -1})
		}
		if hopeless || fault.Problem == tooDeep {
			s.pos = len(s.Source)
			for len(s.open) > 0 {
				s.pop(s.pos)
			}
		}
	}
	slices.SortStableFunc(s.Faults, func(a, b Fault) int { return a.Offset - b.Offset })
}

// beginDefinition notes a definition, unless one is open. If it stands level with that one, that one has no end.
func (s *scanner) beginDefinition() *Fault {
	indent, leads := s.Indent(s.pos)
	if s.definition == nil || len(s.open) <= s.definition.depth {
		s.definition = &openDefinition{token: len(s.tokens), depth: len(s.open), indent: indent}
	} else if leads && indent <= s.definition.indent {
		return s.unclosed()
	}
	return nil
}

// drop records a fault, forgets the code that it spoils, and moves to what follows that code.
func (s *scanner) drop(fault *Fault) {
	fault.Definition = -1
	atEnd := s.pos >= len(s.Source) && len(s.open) > 0 && int(s.tokens[s.innermost().token].start) == fault.Offset
	spoilt := slices.IndexFunc(s.open, func(f frame) bool { return f.bracketed || atEnd && !s.holdsDefinitions(f.token) })
	switch {
	case s.definition != nil && int(s.tokens[s.definition.token].start) <= fault.Offset:
		fault.Definition = int(s.tokens[s.definition.token].start)
		s.rewind(s.definition.token, s.definition.depth)
	case spoilt >= 0:
		s.rewind(s.open[spoilt].token, spoilt)
	case atEnd:
		s.pop(s.pos)
	default:
		s.pos = lineEnd(s.Source, fault.Offset)
	}
	s.definition = nil
	s.Faults = append(s.Faults, *fault)
}

// rewind forgets everything from token first on, which stands inside depth open frames.
func (s *scanner) rewind(first, depth int) {
	start := int(s.tokens[first].start)
	limit := len(s.Source)
	for i := first + 1; i < len(s.tokens); i++ {
		if s.kind(i) == macro && IsDefinition(s.text(i)[1:]) && s.kind(i-1) != dot {
			limit = int(s.tokens[i].start)
			break
		}
	}
	for len(s.Faults) > 0 && s.Faults[len(s.Faults)-1].Offset > start {
		s.Faults = s.Faults[:len(s.Faults)-1]
	}
	s.tokens, s.open, s.pos = s.tokens[:first], s.open[:depth], start
	s.emit(semicolon, s.nextStatement(start, limit))
}

// nextStatement guesses where the statement at start is over: at the first line before limit that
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
