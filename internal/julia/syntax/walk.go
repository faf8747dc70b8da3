package syntax

import "strings"

// Call is a macro call that is not quoted.
type Call struct {
	// Name has no @ and no module.
	Name      string
	Qualified bool
	Offset    int
	// Under names the outermost construct that keeps the call from the top level, such as "if" or
	// "@testset". It is empty at the top level, in module and begin blocks, and under docstrings.
	Under string

	file  *File
	token int
}

// UnderExpression is Call.Under for a call that is an operand, an argument or an element.
const UnderExpression = "expression"

// Walk visits the macro calls of the file in order, and those in a call's arguments if visit returns true.
func (f *File) Walk(visit func(Call) bool) {
	f.walk(0, len(f.tokens), "", visit)
}

// Walk is File.Walk for the calls in e.
func (e Expr) Walk(visit func(Call) bool) {
	e.file.walk(e.from, e.to, UnderExpression, visit)
}

func (f *File) walk(from, to int, outer string, visit func(Call) bool) {
	// under is what the next element of the current statement stands under.
	under := outer
	for i := from; i < to; {
		next, name := f.after(i), UnderExpression
		switch f.kind(i) {
		case newline, semicolon:
			if f.kind(i) == semicolon || !f.continuesLine(i-1) {
				under = outer
			}
			for name = ""; f.kind(next) == newline; next++ {
			}
		case text, divider:
			name = ""
		case quote:
			next = f.afterOperand(next)
		case keyword, word:
			if f.listsNames(i) {
				end := f.afterNames(i)
				if next, name = f.firstCall(i, end), ""; next < end {
					name = f.text(i)
				}
			}
		case macro:
			call := f.call(i, under)
			if !visit(call) {
				next = f.afterOperand(i)
			}
			name = f.text(i)
		case block, bracket:
			f.walkInside(i, outer, under, visit)
		}
		if under == "" {
			under = name
		}
		i = next
	}
}

func (f *File) walkInside(i int, outer, under string, visit func(Call) bool) {
	first, last, opener := i+1, int(f.tokens[i].last), f.text(i)
	switch {
	case opener == "quote":
		return
	case opener == "module" || opener == "baremodule":
		first = f.afterOperand(first)
	case outer != "":
	case f.kind(i) == block && opener != "begin":
		under = opener
	case under == "" && (!f.holdsDefinitions(i) || !f.kind(last+1).endsStatement()):
		under = UnderExpression
	}
	f.walk(first, last, under, visit)
}

// holdsDefinitions reports whether what token i opens leaves its statements at the top level.
func (f *File) holdsDefinitions(i int) bool {
	opener := f.text(i)
	return opener == "module" || opener == "baremodule" || opener == "begin" || opener == "("
}

// listsNames reports whether token i starts a statement in which a macro is named, not called.
func (f *File) listsNames(i int) bool {
	switch f.text(i) {
	case "using", "import", "export":
		return f.kind(i) == keyword
	case "public":
		return f.kind(i-1).endsStatement() && (f.kind(i+1) == word || f.kind(i+1) == macro)
	}
	return false
}

// firstCall is the first macro in a list of names that has arguments, as when a comma is left at the
// end of the line above it. It is to if there is none.
func (f *File) firstCall(from, to int) int {
	for i := from; i < to; i = f.after(i) {
		if next := f.kind(i + 1); f.kind(i) == macro && (next == text || next == bracket || next == block || next == word && f.text(i+1) != "as") {
			return i
		}
	}
	return to
}

func (f *File) call(i int, under string) Call {
	name := f.text(i)[1:]
	qualifier := strings.LastIndexByte(name, '.')
	return Call{
		Name: name[qualifier+1:], Qualified: qualifier >= 0 || f.kind(i-1) == dot,
		Offset: int(f.tokens[i].start), Under: under, file: f, token: i,
	}
}

// continuesLine reports whether a statement goes on past a line break after token i.
// An operator with nothing to its left is a value, as in const op = +.
func (f *File) continuesLine(i int) bool {
	return f.kind(i) == assign || f.kind(i) == operator && (f.kind(i-1).endsValue() || f.text(i) == ",")
}

// afterStatement is the index of the token that ends the statement going on at i.
func (f *File) afterStatement(i int) int {
	return f.afterLines(i, f.continuesLine)
}

// afterNames is afterStatement for using, import and export, in which an operator is a name: import Base.+
func (f *File) afterNames(i int) int {
	return f.afterLines(i, func(i int) bool { return f.text(i) == "," || f.text(i) == ":" })
}

func (f *File) afterLines(i int, continues func(int) bool) int {
	for last := i; !f.kind(i).endsStatement() || f.kind(i) == newline && continues(last); i = f.after(i) {
		if f.kind(i) != newline {
			last = i
		}
	}
	return i
}

// afterOperand is the index that follows the token, bracket, block or whole macro call at i.
func (f *File) afterOperand(i int) int {
	switch {
	case f.kind(i).endsStatement():
		return i
	case f.kind(i) != macro:
		return f.after(i)
	case f.touchesBracket(i):
		return f.after(i + 1)
	}
	return f.afterStatement(i)
}

func (f *File) touchesBracket(i int) bool {
	return f.kind(i+1) == bracket && !f.tokens[i+1].spaced
}

// Expr is the whole call.
func (c Call) Expr() Expr {
	return Expr{c.file, c.token, c.file.afterOperand(c.token)}
}

// StartsWithString reports whether the first argument starts with a string. Unlike Args, it takes no time.
func (c Call) StartsWithString() bool {
	first := c.token + 1
	if c.file.touchesBracket(c.token) {
		for first++; c.file.kind(first) == newline; first++ {
		}
	}
	return c.file.kind(first) == text
}

// Args are the arguments, whether they are in parentheses or set apart by spaces.
func (c Call) Args() []Expr {
	f := c.file
	if f.touchesBracket(c.token) {
		return f.elements(c.token + 1)
	}
	return f.splitAtSpaces(make([]Expr, 0, 4), c.token+1, f.afterStatement(c.token))
}

// LineRange is a run of lines, both ends included.
type LineRange struct {
	First, Last int
}

// DefinitionLines are the lines of every test item and setup in source, whether it is run or not.
func DefinitionLines(source string) []LineRange {
	var file File
	var ranges []LineRange
	file.Scan(source)
	file.Walk(func(call Call) bool {
		if !IsDefinition(call.Name) {
			return true
		}
		ranges = append(ranges, LineRange{file.Line(call.Offset), file.Line(call.Expr().End() - 1)})
		return false
	})
	return ranges
}
