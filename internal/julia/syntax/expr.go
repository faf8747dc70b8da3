package syntax

import (
	"slices"
	"strconv"
	"strings"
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

// End is where e is over.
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

// MayHoldDefinition is false if no definition stands in e. It is much quicker than Walk.
func (e Expr) MayHoldDefinition() bool {
	places := e.file.definitions
	i, _ := slices.BinarySearch(places, e.Offset())
	return i < len(places) && places[i] < e.End()
}

// trimmed is the tokens in a range without the line breaks around them, if any are left.
func (f *File) trimmed(from, to int) (Expr, bool) {
	for ; from < to && f.kind(from) == newline; from++ {
	}
	for ; from < to && f.kind(to-1) == newline; to-- {
	}
	return Expr{f, from, to}, from < to
}

// bare is e without the parentheses that only group it.
func (e Expr) bare() Expr {
	for e.is(bracket) && e.file.text(e.from) == "(" {
		inner, ok := e.file.trimmed(e.from+1, e.to-1)
		if !ok || inner.contains(",") || inner.contains(";") {
			break
		}
		e = inner
	}
	return e
}

// contains reports whether a token stands in e outside any bracket or block.
func (e Expr) contains(token string) bool {
	for i := e.from; i < e.to; i = e.file.after(i) {
		if e.file.text(i) == token {
			return true
		}
	}
	return false
}

// elements splits what the bracket at i holds at its commas and semicolons.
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

// Keyword splits name=value.
func (e Expr) Keyword() (name string, value Expr, ok bool) {
	e = e.bare()
	if e.to-e.from < 3 || e.file.kind(e.from) != word || e.file.kind(e.from+1) != assign {
		return "", Expr{}, false
	}
	value, ok = e.file.trimmed(e.from+2, e.to)
	return e.file.text(e.from), value, ok
}

// Name is e if it is an identifier.
func (e Expr) Name() (string, bool) {
	e = e.bare()
	if _, isBool := e.Bool(); e.is(word) && !isBool {
		return e.Source(), true
	}
	if quoted, ok := strings.CutPrefix(e.Source(), `var"`); ok && e.is(rawText) {
		return strings.CutSuffix(quoted, `"`)
	}
	return "", false
}

// Symbol is the name in :name.
func (e Expr) Symbol() (string, bool) {
	e = e.bare()
	if e.to-e.from < 2 || e.file.kind(e.from) != quote {
		return "", false
	}
	return Expr{e.file, e.from + 1, e.to}.Name()
}

// Bool is e if it is true or false.
func (e Expr) Bool() (value, ok bool) {
	source := e.bare().Source()
	return source == "true", source == "true" || source == "false"
}

// Number is e if it is a numeric literal with no sign.
func (e Expr) Number() (value float64, integer, ok bool) {
	if e = e.bare(); !e.is(number) {
		return 0, false, false
	}
	digits := strings.ReplaceAll(e.Source(), "_", "")
	if strings.ContainsAny(digits, "xob") {
		n, err := strconv.ParseUint(digits, 0, 64)
		return float64(n), true, err == nil
	}
	value, err := strconv.ParseFloat(strings.Replace(digits, "f", "e", 1), 64)
	return value, !strings.ContainsAny(digits, ".eEf"), err == nil
}

// IsLiteral reports whether e is a number, a character or a string.
func (e Expr) IsLiteral() bool {
	e = e.bare()
	return e.is(number) || e.is(character) || e.is(text)
}

// List is the elements of a vector, a matrix or a tuple.
func (e Expr) List() ([]Expr, bool) {
	if e = e.bare(); !e.is(bracket) || e.file.text(e.from) == "{" {
		return nil, false
	}
	var list []Expr
	for _, row := range e.file.elements(e.from) {
		list = e.file.splitAtSpaces(list, row.from, row.to)
	}
	return list, true
}

// Body is source between two places of a file.
type Body struct {
	Text   string
	Offset int
}

func (e Expr) bodyAfter(i int) Body {
	start := int(e.file.tokens[i].end)
	return Body{e.file.Source[start:e.file.tokens[e.to-1].start], start}
}

// Block is what stands between begin and end. The block (a; b) is its own body.
func (e Expr) Block() (Body, bool) {
	switch e = e.bare(); {
	case e.is(block) && e.file.text(e.from) == "begin":
		return e.bodyAfter(e.from), true
	case e.is(bracket) && e.file.text(e.from) == "(" && (Expr{e.file, e.from + 1, e.to}).contains(";"):
		return Body{e.Source(), e.Offset()}, true
	}
	return Body{}, false
}

// Module is the name and body of a module block.
func (e Expr) Module() (name string, body Body, ok bool) {
	if e = e.bare(); !e.is(block) || !strings.HasSuffix(e.file.text(e.from), "module") {
		return "", Body{}, false
	}
	if name, ok = (Expr{e.file, e.from + 1, e.from + 2}).Name(); !ok {
		return "", Body{}, false
	}
	return name, e.bodyAfter(e.from + 1), true
}
