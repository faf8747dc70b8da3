package syntax

// The limits of what is scanned. The reader of a file enforces MaxSize.
const (
	MaxSize  = 16 << 20
	MaxDepth = 1000
)

// File is scanned source. Positions in it are byte offsets.
type File struct {
	Source string
	// SyntaxErrors are the places where blocks, brackets, strings or comments do not pair up, in order.
	SyntaxErrors []SyntaxError
	// StrayEnds are the offsets of the first few `end`s that close nothing.
	StrayEnds []int
	// ItemTexts are the strings and block comments that contain the text @testitem, in order. A file with
	// syntax errors has none, since where its strings start is only a guess.
	ItemTexts []Span

	tokens     []token
	open       []frame
	lineStarts []int
	// definitions has the offsets of the definitions' macros, in order, quoted or not.
	definitions []int
	// lastLine is how far line breaks have been counted.
	lastLine struct{ offset, breaks int }
	// lastColumn is the last offset whose column was asked for: the next is usually near it.
	lastColumn struct{ offset, line, column int }
}

// Span is the source from Start up to End.
type Span struct {
	Start, End int
}

// SyntaxError is one that the scanner can see.
type SyntaxError struct {
	Offset int
	// Problem describes the error: "this string is never closed".
	Problem string
	// Definition is the offset of the definition that the error keeps from running, or -1.
	Definition int
}

// Scan replaces the file's content with source. Scanning many files with one File saves memory.
func (f *File) Scan(source string) {
	s := scanner{File: f.withSource(source)}
	if s.scan() != nil {
		s = scanner{File: s.withSource(source), recovering: true}
		s.scanWithRecovery()
		s.ItemTexts = nil
	}
	*f = s.File
}

// withSource is an unscanned file of source that reuses f's memory.
func (f *File) withSource(source string) File {
	return File{Source: source, tokens: f.tokens[:0], open: f.open[:0], lineStarts: f.lineStarts[:0], definitions: f.definitions[:0]}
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

// after is the index that follows token i and, if it opens something, all that is inside.
func (f *File) after(i int) int {
	return int(f.tokens[i].last) + 1
}
