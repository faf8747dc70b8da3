package syntax

import (
	"slices"
)

// Expr is a run of tokens, never empty, that Julia would read as one expression.
// It is valid until its File scans other source.
type Expr struct {
	file     *File
	from, to int
}

// Offset is where e starts.
func (e Expr) Offset() int {
	return int(e.file.tokens[e.from].start)
}

// End is the offset just after e.
func (e Expr) End() int {
	return int(e.file.tokens[e.to-1].end)
}

// Source is e as it is written.
func (e Expr) Source() string {
	return e.file.Source[e.Offset():e.End()]
}

// is reports whether e is a single token, block or bracket of kind k.
func (e Expr) is(k kind) bool {
	return e.file.kind(e.from) == k && e.file.after(e.from) == e.to
}

// MayContainDefinition is false if e contains no definition. It is much quicker than Walk.
func (e Expr) MayContainDefinition() bool {
	offsets := e.file.definitions
	i, _ := slices.BinarySearch(offsets, e.Offset())
	return i < len(offsets) && offsets[i] < e.End()
}

// trimmed is the tokens in a range without the line breaks around them, if any are left.
func (f *File) trimmed(from, to int) (Expr, bool) {
	for ; from < to && f.kind(from) == newline; from++ {
	}
	for ; from < to && f.kind(to-1) == newline; to-- {
	}
	return Expr{f, from, to}, from < to
}

// unparenthesized is e without the parentheses that only group it.
func (e Expr) unparenthesized() Expr {
	for e.is(bracket) && e.file.text(e.from) == "(" {
		inner, ok := e.file.trimmed(e.from+1, e.to-1)
		if !ok || inner.contains(",") || inner.contains(";") {
			break
		}
		e = inner
	}
	return e
}

// contains reports whether a token occurs in e outside any bracket or block.
func (e Expr) contains(token string) bool {
	for i := e.from; i < e.to; i = e.file.after(i) {
		if e.file.text(i) == token {
			return true
		}
	}
	return false
}

// elements splits the content of the bracket at i at its commas and semicolons.
func (f *File) elements(i int) []Expr {
	var elements []Expr
	last := int(f.tokens[i].last)
	for from, to := i+1, i+1; to <= last; to = f.after(to) {
		if to == last || f.kind(to) == semicolon || f.text(to) == "," {
			if element, ok := f.trimmed(from, to); ok {
				elements = append(elements, element)
			}
			from = to + 1
		}
	}
	return elements
}

// splitAtSpaces appends the parts into which Julia splits a macro's arguments or a matrix's row.
func (f *File) splitAtSpaces(parts []Expr, from, to int) []Expr {
	add := func(end int) {
		if part, ok := f.trimmed(from, end); ok {
			parts = append(parts, part)
		}
		from = end
	}
	for i := from; i < to; i = max(f.afterOperand(i), i+1) {
		if f.kind(i-1).endsValue() && f.startsValue(i) {
			add(i)
		}
	}
	add(to)
	return parts
}

// startsValue reports whether token i, coming after a complete expression, starts another.
func (f *File) startsValue(i int) bool {
	switch f.kind(i) {
	case newline:
		return true
	case assign, dot, postfix:
		return false
	case block:
		return f.text(i) != "do"
	case operator:
		name := f.text(i)
		signs := (name == "-" || name == "+" || name == "$") && f.kind(i+1) != none && !f.tokens[i+1].spaced
		return f.tokens[i].spaced && (name == "!" || signs)
	}
	return f.tokens[i].spaced
}
