package report

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// testHeader is the first line of what Test prints for an assertion; the place in it is known already.
	testHeader = regexp.MustCompile(`^(?:Test Failed|Log Test Failed|Error During Test)(?: at [^\n]*)?(?:\n|$)`)
	// lineComment is where Julia notes the line of each statement of a closure that it prints.
	lineComment = regexp.MustCompile(`(?m)^ *#= [^\n]* =#\n`)
	traceLine   = regexp.MustCompile(`^\s*(?:\[\d+\] |@ |\.\.\. \(the last|--- the (?:last|above)|\(repeats \d+)`)
)

// withoutTraces drops the stack traces that other producers leave in a message.
func withoutTraces(text string) string {
	if !strings.Contains(text, "Stacktrace:") {
		return text
	}
	var kept []string
	inTrace := false
	for line := range strings.SplitSeq(text, "\n") {
		inTrace = strings.TrimSpace(line) == "Stacktrace:" || inTrace && traceLine.MatchString(line)
		if !inTrace {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// dedent removes the indentation that all lines share, and blank lines at either end.
func dedent(text string) string {
	lines := strings.Split(strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n"), "\n")
	indent := len(text)
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " "); rest != "" {
			indent = min(indent, len(line)-len(rest))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(indent, len(line)):]
	}
	return strings.Join(lines, "\n")
}

// rewrite replaces a pattern. It is tried only on text that contains its hint, which is far quicker to look for.
type rewrite struct {
	hint string
	// pattern is compiled at its first use, since most commands use none of the rules.
	pattern func() *regexp.Regexp
	with    string
}

func rule(hint, pattern, with string) rewrite {
	return rewrite{hint, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), with}
}

func apply(rules []rewrite, text string) string {
	for _, r := range rules {
		if strings.Contains(text, r.hint) {
			text = r.pattern().ReplaceAllString(text, r.with)
		}
	}
	return text
}

// incidentalRules remove what varies with the machine, the process or the way a Julia version prints things.
var incidentalRules = []rewrite{
	rule(`\`, `\\+`, "/"),
	rule("#=", `#= [^\n]*? =#`, ""),
	rule(".julia/", `(?:[A-Za-z]:)?[^\s"'(]*/\.julia/`, ".julia/"),
	rule("jl_", `(?:[A-Za-z]:)?[^\s"'(]*/jl_\w+(?:\.tmp)?`, "jl_"),
	rule("@0x", `\s*@0x[0-9a-fA-F]+`, ""),
	rule("Ptr{", `(Ptr\{[^\s()]*\})\(0x[0-9a-fA-F]+\)`, "$1"),
	// An item's module, closures and the variables of macros have generated names.
	rule("Main.", `Main\.(?:var"#[^"]*"|##\d+|##[^\n.]*?#\d+|anonymous)`, "Main"),
	rule("getfield(", `getfield\([\w.]+, Symbol\("#(#?[^"]*)"\)\)`, `var"$1"`),
	rule(`var"`, `(?:[\w.]+\.)?var"#[^"]*\d[^"]*"`, `var"#"`),
	rule("#", `(##[^\s#]+#|#\w+#)\d+`, "$1"),
	rule("(generic function", `#[#\w]* \(generic function`, "(generic function"),
	rule("Main.", `\bMain\.`, ""),
	rule("Int32", `Int32`, "Int64"),
	rule("Array{", `Array\{((?:[^{},]|\{[^{}]*\})+), ?1\}`, "Vector{$1}"),
	rule("Array{", `Array\{((?:[^{},]|\{[^{}]*\})+), ?2\}`, "Matrix{$1}"),
	rule("Array{", `Array\{((?:[^{},]|\{[^{}]*\})+), ?1\}`, "Vector{$1}"),
	rule(",", `, +`, ","),
	rule(" = ", ` = `, "="),
}

// rewordingRules remove the wording and the hints in which the exceptions of Julia's versions differ.
var rewordingRules = []rewrite{
	rule("LoadError: ", `LoadError: `, ""),
	rule("in expression starting at", `(?m)^\s*in expression starting at .*$`, ""),
	rule("`", "`", ""),
	rule("UndefVarError", `(?s)(UndefVarError: \S+ not defined).*`, "$1"),
	rule("MethodError", `(?s)(MethodError: [^\n]*).*`, "$1"),
	// Older Julias give the values of keyword arguments, newer ones their types.
	rule("no method matching", `(no method matching [^\n;]*; [^\s:=]+)(?:::|=).*`, "$1"),
	rule("reducing over an empty", `(?s)\w+Error: (reducing over an empty collection is not allowed).*`, "$1"),
	rule("is ambiguous", `is ambiguous.*`, "is ambiguous"),
	rule("BoundsError", `(?s)(BoundsError[^\n]*).*`, "$1"),
	rule("DomainError", `(?s)(DomainError with [^\n]*).*`, "$1"),
	rule("InexactError", `InexactError: (\w+)\((\w+),`, "InexactError: $1("),
	rule("has no field", `(?s)(?:FieldError: )?type (?:\S+\.)?(\S+ has no field [^\s,;]+).*`, "type $1"),
	rule("TypeError", `TypeError: in [^\n]*?typeassert`, "TypeError: in typeassert"),
	rule("TypeError", `got a value of type `, "got "),
	rule("not found in current path", `(?s)(not found in current path).*`, "$1"),
	rule("in its dependencies", `(?s)(does not have \S+ in its dependencies).*`, "$1"),
	rule("Failed to precompile", `(Failed to precompile \S+ \[[^\]]*\]) to [^\n]*`, "$1"),
	rule("DimensionMismatch(", `DimensionMismatch\("(.*)"\)`, "DimensionMismatch: $1"),
	rule("a has dims", `Base\.OneTo\((\d+)\)`, "$1"),
	rule("a has dims", `dimensions must match: a has dims (.*),b has dims (.*),mismatch at`, "a has size $1,b has size $2,mismatch at dim"),
	rule("opening file", `(SystemError: opening file )"(.*)": `, "$1$2: "),
	rule("timed out after", `timed out after [\d.]+`, "timed out after"),
	rule("0x", `0x[0-9a-fA-F]{8,}`, "0x"),
}

// canonical is text without what is incidental to it. Texts with the same canonical form show the same values.
func canonical(text string) string {
	return strings.Join(strings.Fields(apply(incidentalRules, text)), " ")
}

// canonicalException is equal for one exception on any Julia.
func canonicalException(text string) string {
	return canonical(apply(rewordingRules, apply(incidentalRules, text)))
}

// canonicalExpression is equal for one expression on any Julia, though each prints spaces and brackets differently.
func canonicalExpression(text string) string {
	return strings.NewReplacer(" ", "", "(", "", ")", "").Replace(canonical(text))
}
