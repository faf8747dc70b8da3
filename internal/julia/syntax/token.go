// Package syntax scans Julia source far enough to find macro calls, their arguments and the ends of
// blocks. It is not a parser: what is inside a test item's body is left for Julia to check.
package syntax

type kind uint8

const (
	none kind = iota // before the first token and after the last
	word             // a name, or a keyword that is used as one: x.end, :end
	number
	character
	text     // a string with no prefix
	rawText  // a command, or a string with a prefix
	macro    // @name or @Module.name
	operator // also a comma, and in, isa and where
	assign   // =
	dot
	quote   // the colon of :name and :(code)
	postfix // ' and ...
	keyword // one that opens no block
	divider // else, elseif, catch, finally, and an end that closes nothing
	block   // a keyword that is closed by end
	bracket // ( [ {
	closer  // ) ] } and end
	newline
	semicolon
)

type token struct {
	start, end int32
	// last is the index of the closer of a block or bracket, and otherwise the token's own.
	last int32
	kind kind
	// spaced is whether white space or a comment comes before it.
	spaced bool
}

// endsValue reports whether an expression can be complete after a token of this kind.
func (k kind) endsValue() bool {
	switch k {
	case word, number, character, text, rawText, postfix, closer:
		return true
	}
	return false
}

func (k kind) endsStatement() bool {
	return k == newline || k == semicolon || k == divider || k == closer || k == none
}

func wordKind(name string) kind {
	switch name {
	case "begin", "quote", "let", "for", "while", "if", "try", "do", "function", "macro", "struct", "module", "baremodule":
		return block
	case "end":
		return closer
	case "else", "elseif", "catch", "finally":
		return divider
	case "return", "const", "global", "local", "using", "import", "export":
		return keyword
	case "in", "isa", "where":
		return operator
	}
	return word
}

// The macros that define something for a test run.
const (
	TestItem    = "testitem"
	TestModule  = "testmodule"
	TestSnippet = "testsnippet"
	TestSetup   = "testsetup"
)

// IsDefinition reports whether name, without its @, is a macro that defines a test item or a setup.
func IsDefinition(name string) bool {
	return name == TestItem || name == TestModule || name == TestSnippet || name == TestSetup
}
