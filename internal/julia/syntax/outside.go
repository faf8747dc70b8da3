package syntax

// Use is a call of a macro or a function in the code around a file's definitions.
type Use struct {
	// Name has no module. A macro's starts with @.
	Name string
	// Module is the name before the dot in Module.f().
	Module string
	Offset int
	// Function names the outermost function or macro whose body contains the call. It is empty
	// for a call that is made when the file is included.
	Function string

	file  *File
	token int
}

// Source is the whole of a macro's call.
func (u Use) Source() string {
	return Expr{u.file, u.token, u.file.afterOperand(u.token)}.Source()
}

// WalkOutside visits the calls that are not quoted and not inside a definition, in order. It skips a
// statement if skip returns true for its offset, and a macro's arguments if visit returns false.
func (f *File) WalkOutside(skip func(offset int) bool, visit func(Use) bool) {
	function, functionEnd := "", 0
	for i, next := 0, 0; i < len(f.tokens); i = max(next, i+1) {
		k, offset := f.kind(i), int(f.tokens[i].start)
		if k.endsStatement() {
			continue
		}
		if i >= functionEnd {
			function, functionEnd = f.functionAt(i)
		}
		use := Use{Name: f.text(i), Offset: offset, Function: function, file: f, token: i}
		switch {
		case f.kind(i-1).endsStatement() && f.kind(i-1) != closer && skip(offset):
			next = f.afterStatement(i)
		case k == quote:
			next = f.afterOperand(i + 1)
		case k == block && use.Name == "quote":
			next = f.after(i)
		case f.listsNames(i):
			next = f.afterNames(i)
		case k == macro && !f.kind(i+1).endsStatement():
			name := f.call(i, "").Name
			if use.Name[1:] != name {
				use.Name = "@" + name
			}
			if !visit(use) || IsDefinition(name) {
				next = f.afterOperand(i)
			}
		case k == word && f.isCalled(i):
			if f.kind(i-1) == dot && f.kind(i-2) == word {
				use.Module = f.text(i - 2)
			}
			visit(use)
		}
	}
}

func (f *File) isCalled(i int) bool {
	return f.touchesBracket(i) && f.text(i+1) == "("
}

// longestSignature is how many tokens, not counting those in brackets, are searched for the parts of a signature.
const longestSignature = 20

// functionAt is the name of the function or macro whose definition starts at token i, and the index after it.
func (f *File) functionAt(i int) (name string, end int) {
	switch {
	case f.kind(i) == block && (f.text(i) == "function" || f.text(i) == "macro"):
		last := i + 1
		for f.kind(last+1) == dot && f.kind(last+2) != none {
			last += 2
		}
		name = f.Source[f.tokens[i+1].start:f.tokens[last].end]
		if f.text(i) == "macro" {
			name = "@" + name
		}
		return name, f.after(i)
	case f.kind(i) == word && f.kind(i+1) == assign && f.startsFunction(i+2):
		return f.text(i), f.afterStatement(i)
	}
	last := f.after(i) - 1
	if f.kind(i) == quote && f.kind(i-1) == dot && f.kind(i+1) != none { // Base.:(==)(a, b) = ...
		last = f.after(i+1) - 1
	}
	if f.isCalled(last) && f.assignsAfterSignature(f.after(last+1)) {
		return f.text(i), f.afterStatement(i)
	}
	return "", 0
}

// startsFunction reports whether an anonymous function starts at token i.
func (f *File) startsFunction(i int) bool {
	if f.kind(i) == none {
		return false
	}
	return f.kind(i) == block && f.text(i) == "function" || f.kind(f.after(i)) == operator && f.text(f.after(i)) == "->"
}

// assignsAfterSignature reports whether the call that ends before token i is the left side of f(x) = ...
func (f *File) assignsAfterSignature(i int) bool {
	if f.kind(i) == operator && (f.text(i) == "::" || f.text(i) == "where") {
		for n := 0; n < longestSignature && f.kind(i) != assign && !f.kind(i).endsStatement(); n++ {
			i = f.after(i)
		}
	}
	return f.kind(i) == assign
}
