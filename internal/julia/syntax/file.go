package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits of what is scanned. The reader of a file enforces MaxSize.
const (
	MaxSize  = 16 << 20
	MaxDepth = 1000
)

// File is scanned source. Places in it are byte offsets.
type File struct {
	Source string
	// Faults are the places where blocks, brackets, strings or comments do not pair up, in order.
	Faults []Fault
	// StrayEnds are the places of the first ends that close nothing.
	StrayEnds []int
	// ItemTexts are the strings and block comments that hold the text @testitem, in order. A file with
	// faults has none, since where its strings start is only a guess.
	ItemTexts []Span

	tokens     []token
	open       []frame
	lineStarts []int
	// definitions has the places of the definitions' macros, in order, quoted or not.
	definitions []int
	// passed is how far line breaks have been counted.
	passed struct{ offset, breaks int }
	// counted is the last place whose column was asked for: the next is usually near it.
	counted struct{ offset, line, column int }
}

// Span is the source from Start up to End.
type Span struct {
	Start, End int
}

// Fault is a syntax error that the scanner can see.
type Fault struct {
	Offset int
	// Problem completes a sentence about the place: "this string is never closed".
	Problem string
	// Definition is the place of the definition that is lost to the fault, or -1.
	Definition int
}

// Scan replaces the file's content with source. Scanning many files with one File saves memory.
func (f *File) Scan(source string) {
	s := scanner{File: f.emptied(source)}
	if s.scan() != nil {
		s = scanner{File: s.emptied(source), recovering: true}
		s.scanPastFaults()
		s.ItemTexts = nil
	}
	*f = s.File
}

// emptied is a file of source that reuses f's memory.
func (f *File) emptied(source string) File {
	return File{Source: source, tokens: f.tokens[:0], open: f.open[:0], lineStarts: f.lineStarts[:0], definitions: f.definitions[:0]}
}

// Line is the line of a place, counted from 1.
func (f *File) Line(offset int) int {
	// Most files are asked about a few places, in order, and need no table of all their lines.
	if passed := &f.passed; len(f.lineStarts) == 0 && offset >= passed.offset {
		passed.offset, passed.breaks = offset, passed.breaks+strings.Count(f.Source[passed.offset:offset], "\n")
		return passed.breaks + 1
	}
	line, _ := f.lineAt(offset)
	return line
}

func (f *File) lineAt(offset int) (line, start int) {
	if len(f.lineStarts) == 0 {
		for start := 0; start <= len(f.Source); start = lineEnd(f.Source, start) + 1 {
			f.lineStarts = append(f.lineStarts, start)
		}
	}
	line, _ = slices.BinarySearch(f.lineStarts, offset+1)
	return line, f.lineStarts[line-1]
}

// Column is the column of a place in characters, counted from 1.
func (f *File) Column(offset int) int {
	line, start := f.lineAt(offset)
	last := &f.counted
	if last.line != line {
		last.offset, last.line, last.column = start, line, 1
	}
	if offset < last.offset {
		last.column -= utf8.RuneCountInString(f.Source[offset:last.offset])
	} else {
		last.column += utf8.RuneCountInString(f.Source[last.offset:offset])
	}
	last.offset = offset
	return last.column
}

// Indent is the number of blanks that start the line of a place, and whether only they stand before it.
func (f *File) Indent(offset int) (width int, leads bool) {
	_, start := f.lineAt(offset)
	// Deeper indentation tells nothing more, and counting it for each place on a line would be slow.
	first := blanks.skip(f.Source[:min(offset, start+MaxDepth)], start)
	return first - start, first == offset
}

func (f *File) kind(i int) kind {
	if i < 0 || i >= len(f.tokens) {
		return none
	}
	return f.tokens[i].kind
}

func (f *File) text(i int) string {
	return f.Source[f.tokens[i].start:f.tokens[i].end]
}

// after is the index that follows token i and, if it opens something, all that it holds.
func (f *File) after(i int) int {
	return int(f.tokens[i].last) + 1
}

// lineEnd is the place of the line break at or after offset, or the end of source.
func lineEnd(source string, offset int) int {
	if n := strings.IndexByte(source[offset:], '\n'); n >= 0 {
		return offset + n
	}
	return len(source)
}
