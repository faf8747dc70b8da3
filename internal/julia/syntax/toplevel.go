package syntax

import "strings"

// This file tells what kind of statement an expression is.

// Statements are the file's top-level statements. They mean little if it has syntax errors.
func (f *File) Statements() []Expr {
	return f.statements(0, len(f.tokens))
}

func (f *File) statements(from, to int) []Expr {
	var statements []Expr
	for i := from; i < to; {
		if k := f.kind(i); k == newline || k == semicolon {
			i++
			continue
		}
		end := f.afterStatement(i)
		if f.listsNames(i) && f.kind(f.afterNames(i)).endsStatement() {
			end = f.afterNames(i)
		}
		end = min(max(end, i+1), to)
		statements = append(statements, Expr{f, i, end})
		i = end
	}
	return statements
}

// Statements are those of e if it is a begin block.
func (e Expr) Statements() ([]Expr, bool) {
	if e = e.unparenthesized(); !e.is(block) || e.file.text(e.from) != "begin" {
		return nil, false
	}
	return e.file.statements(e.from+1, e.to-1), true
}

// Macro is e if it is one macro call and nothing else.
func (e Expr) Macro() (Call, bool) {
	e = e.unparenthesized()
	f, i := e.file, e.file.afterModules(e.from)
	if i >= e.to || f.kind(i) != macro || f.afterOperand(i) < e.to {
		return Call{}, false
	}
	return f.call(i, ""), true
}

// FunctionCall is e if it is one call of a function by name, with or without a do block, and nothing else.
func (e Expr) FunctionCall() (FunctionCall, bool) {
	e = e.unparenthesized()
	f, i := e.file, e.file.afterModules(e.from)
	if f.kind(i) != word || !f.isCalled(i) {
		return FunctionCall{}, false
	}
	end := f.after(i + 1)
	if f.kind(end) == block && f.text(end) == "do" {
		end = f.after(end)
	}
	return f.functionCall(i), end == e.to
}

// IsString reports whether e is a string with no prefix.
func (e Expr) IsString() bool {
	return e.unparenthesized().is(text)
}

// IsImport reports whether e is a well-formed using or import statement.
func (e Expr) IsImport() bool {
	f := e.file
	if first := f.text(e.from); f.kind(e.from) != keyword || first != "using" && first != "import" {
		return false
	}
	named, listsNames := false, false
	for i := e.from + 1; i < e.to; i++ {
		switch k, name := f.kind(i), f.text(i); {
		case k == newline:
		case named && (name == "," || name == "as" || name == "."):
			named = false
		case named && name == ":" && !listsNames:
			named, listsNames = false, true
		case !named && strings.Trim(name, ".") == "":
		case !named && (k == word || listsNames && name != "," && (k == macro || k == operator)):
			named = true
		default:
			return false
		}
	}
	return named
}

// IsFunction reports whether e is an anonymous function.
func (e Expr) IsFunction() bool {
	e = e.unparenthesized()
	return e.file.startsFunction(e.from)
}

// OnlyValue is what a top-level statement assigns to name, if nothing else in the file may bind that name.
func (f *File) OnlyValue(name string) (value Expr, found bool) {
	for _, statement := range f.Statements() {
		if f.text(statement.from) == "const" && statement.to > statement.from+1 {
			statement.from++
		}
		if assigned, right, ok := statement.Keyword(); ok && assigned == name {
			value, found = right, true
		}
	}
	bindings := 0
	for i := range f.tokens {
		if next := f.kind(i + 1); f.kind(i) == word && f.text(i) == name && (next == assign || next == operator && f.text(i+1) != ",") {
			bindings++
		}
	}
	return value, found && bindings == 1
}
