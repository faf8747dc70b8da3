package syntax

// This file finds where statements and operands end.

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

// continuesLine reports whether a statement continues past a line break after token i.
// An operator with nothing to its left is a value, as in const op = +.
func (f *File) continuesLine(i int) bool {
	return f.kind(i) == assign || f.kind(i) == operator && (f.kind(i-1).endsValue() || f.text(i) == ",")
}

// afterStatement is the index of the token that ends the statement that contains token i.
func (f *File) afterStatement(i int) int {
	spansLines := f.kind(i) == macro && f.opensGroup(i)
	for last := i; !f.kind(i).endsStatement() || f.kind(i) == newline && (spansLines || f.continuesLine(last)); i = f.after(i) {
		if f.kind(i) != newline {
			last = i
		}
	}
	return i
}

// opensGroup reports whether token i is the first in parentheses that are not a call's. From Julia 1.14 on,
// the arguments of a macro in that place may span lines; before, that was a syntax error.
func (f *File) opensGroup(i int) bool {
	for i--; f.kind(i) == newline; i-- {
	}
	return f.kind(i) == bracket && f.text(i) == "(" && (f.tokens[i].spaced || !f.kind(i-1).endsValue() && f.kind(i-1) != macro)
}

// afterNames is afterStatement for using, import and export, in which an operator is a name: import Base.+
// A macro with arguments is no name, so it ends the list too: a comma was left on the line above it.
func (f *File) afterNames(i int) int {
	for continues := false; (!f.kind(i).endsStatement() || f.kind(i) == newline && continues) && !f.hasArguments(i); i = f.after(i) {
		if f.kind(i) != newline {
			continues = f.text(i) == "," || f.text(i) == ":"
		}
	}
	return i
}

func (f *File) hasArguments(i int) bool {
	next := f.kind(i + 1)
	return f.kind(i) == macro && (next == text || next == bracket || next == block || next == word && f.text(i+1) != "as")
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

// afterModules is the index of the name that follows the modules at i, as in Base.Sys.name.
func (f *File) afterModules(i int) int {
	for f.kind(i) == word && f.kind(i+1) == dot {
		i += 2
	}
	return i
}

func (f *File) touchesBracket(i int) bool {
	return f.kind(i+1) == bracket && !f.tokens[i+1].spaced
}
