package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Line is the line of an offset, counted from 1.
func (f *File) Line(offset int) int {
	// Most files are asked about a few offsets, in order, and need no table of all their lines.
	if lastLine := &f.lastLine; len(f.lineStarts) == 0 && offset >= lastLine.offset {
		lastLine.offset, lastLine.breaks = offset, lastLine.breaks+strings.Count(f.Source[lastLine.offset:offset], "\n")
		return lastLine.breaks + 1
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

// Column is the column of an offset in characters, counted from 1.
func (f *File) Column(offset int) int {
	line, start := f.lineAt(offset)
	last := &f.lastColumn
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

// Indent is the number of blanks that start the line of an offset, and whether only they come before it.
func (f *File) Indent(offset int) (width int, startsLine bool) {
	_, start := f.lineAt(offset)
	// Deeper indentation tells nothing more, and counting it for each offset on a line would be slow.
	first := blanks.skip(f.Source[:min(offset, start+MaxDepth)], start)
	return first - start, first == offset
}

// lineEnd is the offset of the line break at or after offset, or the end of source.
func lineEnd(source string, offset int) int {
	if n := strings.IndexByte(source[offset:], '\n'); n >= 0 {
		return offset + n
	}
	return len(source)
}
