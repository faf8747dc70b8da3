package syntax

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
				if next, name = f.afterNames(i), ""; f.kind(next) == macro {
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

// continuesLine reports whether a statement goes on past a line break after token i.
// An operator with nothing to its left is a value, as in const op = +.
func (f *File) continuesLine(i int) bool {
	return f.kind(i) == assign || f.kind(i) == operator && (f.kind(i-1).endsValue() || f.text(i) == ",")
}

// afterStatement is the index of the token that ends the statement going on at i.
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
// the arguments of a macro in that place may go on over line breaks; before, that was a syntax error.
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

func (f *File) touchesBracket(i int) bool {
	return f.kind(i+1) == bracket && !f.tokens[i+1].spaced
}
