package syntax

import (
	"strconv"
	"strings"
)

// This file reads the values that a definition may be given.

// Keyword splits name=value.
func (e Expr) Keyword() (name string, value Expr, ok bool) {
	e = e.unparenthesized()
	if e.to-e.from < 3 || e.file.kind(e.from) != word || e.file.kind(e.from+1) != assign {
		return "", Expr{}, false
	}
	value, ok = e.file.trimmed(e.from+2, e.to)
	return e.file.text(e.from), value, ok
}

// Name is e if it is an identifier.
func (e Expr) Name() (string, bool) {
	e = e.unparenthesized()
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
	e = e.unparenthesized()
	if e.to-e.from < 2 || e.file.kind(e.from) != quote {
		return "", false
	}
	return Expr{e.file, e.from + 1, e.to}.Name()
}

// Bool is e if it is true or false.
func (e Expr) Bool() (value, ok bool) {
	source := e.unparenthesized().Source()
	return source == "true", source == "true" || source == "false"
}

// Number is e if it is a numeric literal with no sign.
func (e Expr) Number() (value float64, integer, ok bool) {
	if e = e.unparenthesized(); !e.is(number) {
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
	e = e.unparenthesized()
	return e.is(number) || e.is(character) || e.is(text)
}

// List is the elements of a vector, a matrix or a tuple.
func (e Expr) List() ([]Expr, bool) {
	if e = e.unparenthesized(); !e.is(bracket) || e.file.text(e.from) == "{" {
		return nil, false
	}
	var list []Expr
	for _, row := range e.file.elements(e.from) {
		list = e.file.splitAtSpaces(list, row.from, row.to)
	}
	return list, true
}

// Body is source between two offsets of a file.
type Body struct {
	Text   string
	Offset int
}

func (e Expr) bodyAfter(i int) Body {
	start := int(e.file.tokens[i].end)
	return Body{e.file.Source[start:e.file.tokens[e.to-1].start], start}
}

// Block is the source between begin and end. The block (a; b) is its own body.
func (e Expr) Block() (Body, bool) {
	switch e = e.unparenthesized(); {
	case e.is(block) && e.file.text(e.from) == "begin":
		return e.bodyAfter(e.from), true
	case e.is(bracket) && e.file.text(e.from) == "(" && (Expr{e.file, e.from + 1, e.to}).contains(";"):
		return Body{e.Source(), e.Offset()}, true
	}
	return Body{}, false
}

// Module is the name and body of a module block.
func (e Expr) Module() (name string, body Body, ok bool) {
	if e = e.unparenthesized(); !e.is(block) || !strings.HasSuffix(e.file.text(e.from), "module") {
		return "", Body{}, false
	}
	if name, ok = (Expr{e.file, e.from + 1, e.from + 2}).Name(); !ok {
		return "", Body{}, false
	}
	return name, e.bodyAfter(e.from + 1), true
}
