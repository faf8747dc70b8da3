package syntax

import "strings"

// Call is a macro call that is not quoted.
type Call struct {
	// Name has no @ and no module.
	Name      string
	Qualified bool
	Offset    int
	// Under names the outermost construct that the call is nested in, such as "if" or
	// "@testset". It is empty at the top level, in module and begin blocks, and under docstrings.
	Under string

	file  *File
	token int
}

// UnderExpression is Call.Under for a call that is an operand, an argument or an element.
const UnderExpression = "expression"

func (f *File) call(i int, under string) Call {
	name := f.text(i)[1:]
	qualifier := strings.LastIndexByte(name, '.')
	return Call{
		Name: name[qualifier+1:], Qualified: qualifier >= 0 || f.kind(i-1) == dot,
		Offset: int(f.tokens[i].start), Under: under, file: f, token: i,
	}
}

// Expr is the whole call.
func (c Call) Expr() Expr {
	return Expr{c.file, c.token, c.file.afterOperand(c.token)}
}

// StartsWithString reports whether the first argument starts with a string. Unlike Args, it takes constant time.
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
