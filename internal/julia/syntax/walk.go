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
	// under is Call.Under for the next element of the current statement.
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
	case under == "" && (!f.keepsTopLevel(i) || !f.kind(last+1).endsStatement()):
		under = UnderExpression
	}
	f.walk(first, last, under, visit)
}

// keepsTopLevel reports whether what token i opens leaves its statements at the top level.
func (f *File) keepsTopLevel(i int) bool {
	opener := f.text(i)
	return opener == "module" || opener == "baremodule" || opener == "begin" || opener == "("
}
