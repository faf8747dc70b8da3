package syntax

// This file answers questions about a file as a whole.

// Uses reports whether the file brings a package's exports into its own module with `using`.
func (f *File) Uses(packageName string) bool {
	for i := 0; i < len(f.tokens); i++ {
		switch k, name := f.kind(i), f.text(i); {
		case k == block && (name == "module" || name == "baremodule" || name == "quote"), k == bracket:
			i = int(f.tokens[i].last)
		case k == macro && IsDefinition(name[1:]):
			i = f.afterOperand(i) - 1
		case k == keyword && name == "using":
			end := f.afterNames(i)
			if list := (Expr{f, i, end}); !list.contains(":") && list.lists(packageName) {
				return true
			}
			i = end - 1
		}
	}
	return false
}

// lists reports whether name occurs in e, and not as part of a dotted path.
func (e Expr) lists(name string) bool {
	for i := e.from; i < e.to; i++ {
		if e.file.text(i) == name && e.file.kind(i-1) != dot && e.file.kind(i+1) != dot {
			return true
		}
	}
	return false
}

// FunctionCall is a call of a function by name.
type FunctionCall struct {
	Name string
	// Module is the name before the dot in Module.f().
	Module string
	Offset int
	Args   []Expr
	// Positional are the Args that are not keywords.
	Positional []Expr
	// TakesFunction is whether it is given a do block or starts with an anonymous function.
	TakesFunction bool
}

// FunctionCalls finds the calls of a function, qualified or not, outside test items and setups.
func (f *File) FunctionCalls(name string) []FunctionCall {
	var calls []FunctionCall
	for i := 0; i < len(f.tokens); i++ {
		switch {
		case f.kind(i) == macro && IsDefinition(f.text(i)[1:]):
			i = f.afterOperand(i) - 1
		case f.kind(i) == word && f.text(i) == name && f.touchesBracket(i):
			calls = append(calls, f.functionCall(i))
		}
	}
	return calls
}

// functionCall is the call whose name is token i.
func (f *File) functionCall(i int) FunctionCall {
	call := FunctionCall{Name: f.text(i), Offset: int(f.tokens[i].start), Args: f.elements(i + 1)}
	if f.kind(i-1) == dot && f.kind(i-2) == word {
		call.Module = f.text(i - 2)
	}
	next := f.after(i + 1)
	call.TakesFunction = f.kind(next) == block && f.text(next) == "do" || len(call.Args) > 0 && call.Args[0].contains("->")
	keywords := i + 2
	for keywords < next && f.kind(keywords) != semicolon {
		keywords = f.after(keywords)
	}
	for _, arg := range call.Args {
		if _, _, isKeyword := arg.Keyword(); !isKeyword && arg.from < keywords {
			call.Positional = append(call.Positional, arg)
		}
	}
	return call
}

// Defines reports whether the file defines a function of this name.
func (f *File) Defines(name string) bool {
	for i := range f.tokens {
		if k := f.kind(i); k == block || k == word && f.text(i) == name {
			if defined, _ := f.functionAt(i); defined == name {
				return true
			}
		}
	}
	return false
}

// Importers are the modules from which the file imports a name by listing it, as in using Module: name.
func (f *File) Importers(name string) []string {
	var modules []string
	for i := 0; i < len(f.tokens); i++ {
		if f.kind(i) != keyword || f.text(i) != "using" && f.text(i) != "import" {
			continue
		}
		module, end := "", f.afterNames(i)
		for i++; i < end; i++ {
			switch {
			case f.text(i) == ":":
				module = f.text(i - 1)
			case f.text(i) == name && module != "":
				modules = append(modules, module)
			case f.text(i) == name && f.kind(i-1) == dot:
				modules = append(modules, f.text(i-2))
			}
		}
	}
	return modules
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

// Mention is a name, a macro with its @, or a command with its backticks.
type Mention struct {
	Text   string
	Offset int
	// Called is whether a parenthesis follows at once.
	Called bool
}

// Mentions reports whether any mention matches, outside definitions and the lists of using, import and export.
func (f *File) Mentions(match func(Mention) bool) bool {
	for i := 0; i < len(f.tokens); i++ {
		switch k, name := f.kind(i), f.text(i); {
		case k == macro && IsDefinition(name[1:]):
			i = f.afterOperand(i) - 1
		case f.listsNames(i):
			i = f.afterNames(i) - 1
		case k == word || k == macro || k == rawText && name[0] == '`':
			if match(Mention{name, int(f.tokens[i].start), f.isCalled(i)}) {
				return true
			}
		}
	}
	return false
}
