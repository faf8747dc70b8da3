package syntax

import "iter"

// ConstructKind tells constructs apart.
type ConstructKind uint8

// The kinds of construct.
const (
	// MacroCall has the macro's name, without @ or a module.
	MacroCall ConstructKind = iota
	// Definition is that of a function or a macro. A macro's name starts with @.
	Definition
	// Group is a block or a bracket, and is named after what opens it.
	Group
	// Word is any other name.
	Word
)

// Construct is a piece of code with what is nested in it. It is valid until its File scans other source.
type Construct struct {
	Kind ConstructKind
	Name string
	Expr
	// inside is the first of the tokens that Constructs walks.
	inside int
}

// Constructs are the file's outermost ones, in order.
func (f *File) Constructs() iter.Seq[Construct] {
	return f.constructs(0, len(f.tokens))
}

// Constructs are those directly inside c. A definition's signature has none.
func (c Construct) Constructs() iter.Seq[Construct] {
	return c.file.constructs(c.inside, c.to)
}

func (f *File) constructs(from, to int) iter.Seq[Construct] {
	return func(yield func(Construct) bool) {
		for i, afterNames := from, 0; i < to; i++ {
			if f.listsNames(i) {
				afterNames = f.afterNames(i)
			}
			// A macro among imported names is not called.
			if c, ok := f.constructAt(i); ok && (i >= afterNames || c.Kind == Word) {
				c.to = min(c.to, to)
				if i = c.to - 1; !yield(c) {
					return
				}
			}
		}
	}
}

func (f *File) constructAt(i int) (Construct, bool) {
	k := f.kind(i)
	if k != word && k != macro && k != block && k != bracket {
		return Construct{}, false
	}
	if name, end := f.functionAt(i); name != "" && k != bracket && k != macro {
		return Construct{Definition, name, Expr{f, i, end}, f.afterSignature(i, end)}, true
	}
	switch k {
	case macro:
		return Construct{MacroCall, f.call(i, "").Name, Expr{f, i, f.afterOperand(i)}, i + 1}, true
	case word:
		return Construct{Word, f.text(i), Expr{f, i, i + 1}, i + 1}, true
	}
	return Construct{Group, f.text(i), Expr{f, i, f.after(i)}, i + 1}, true
}

// afterSignature is where the body starts of the definition from i up to end.
func (f *File) afterSignature(i, end int) int {
	last := assign
	if f.kind(i) == block {
		last, i = bracket, i+1
	}
	for i < end && f.kind(i) != last {
		i = f.after(i)
	}
	if i >= end {
		return end
	}
	return f.after(i)
}

// Args are those of a macro call, or of a word that is called. isCall is false for anything else.
func (c Construct) Args() (args []Expr, isCall bool) {
	switch {
	case c.Kind == MacroCall:
		return c.file.call(c.from, "").Args(), true
	case c.Kind == Word && c.file.isCalled(c.from):
		return c.file.elements(c.from + 1), true
	}
	return nil, false
}

// before is the token in front of c and of any modules that qualify it.
func (c Construct) before() int {
	i := c.from - 1
	for c.file.kind(i) == dot && c.file.kind(i-1) == word {
		i -= 2
	}
	return i
}

// previous is before, without line breaks.
func (c Construct) previous() int {
	i := c.before()
	for c.file.kind(i) == newline {
		i--
	}
	return i
}

// StartsStatement reports whether nothing of c's statement comes before it.
func (c Construct) StartsStatement() bool {
	i := c.before()
	for ; c.file.kind(i) == newline; i-- {
		if c.file.continuesLine(i - 1) {
			return false
		}
	}
	return i < c.before() || c.file.kind(i) == none || c.file.kind(i) == semicolon
}

// IsBodyOf reports whether c starts the body of definition, as in f(x) = c.
func (c Construct) IsBodyOf(definition Construct) bool {
	return c.previous()+1 == definition.inside
}

// IsOperand reports whether c's value is assigned or returned, or is an element or an argument.
func (c Construct) IsOperand() bool {
	i := c.previous()
	k := c.file.kind(i)
	return k == assign || k == bracket || k == operator && c.file.text(i) == "," || k == keyword && i == c.before()
}

// Opener is the keyword that opens e, if it is one block, and else "".
func (e Expr) Opener() string {
	if e = e.unparenthesized(); e.is(block) {
		return e.file.text(e.from)
	}
	return ""
}
