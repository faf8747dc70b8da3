package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// This file reports syntax errors, and the items that they keep from running. Where the tokens
// no longer show what the author meant, it goes by indentation.

// reportHiddenItems reports a file's syntax errors and the items that they hide. It is called once the definitions have been visited.
func (r *reader) reportHiddenItems() {
	visited := len(r.handled)
	for _, text := range r.scanned.ItemTexts {
		r.warnOfItemsInText(text)
	}
	if len(r.handled) > visited || len(r.scanned.SyntaxErrors)+len(r.scanned.StrayEnds) > 0 {
		r.reportSyntaxErrors()
	}
}

// warnOfNested finds definitions that are inside another, as statements of their own.
func (r *reader) warnOfNested(outer syntax.Call, args []syntax.Expr) {
	for _, arg := range args {
		if !arg.MayContainDefinition() {
			continue
		}
		outerIndent, _ := r.scanned.Indent(outer.Offset)
		arg.Walk(func(inner syntax.Call) bool {
			if !syntax.IsDefinition(inner.Name) {
				return true
			}
			if indent, startsLine := r.scanned.Indent(inner.Offset); startsLine && indent <= outerIndent {
				r.markHandled(inner.Offset)
				r.warn(inner.Offset, "%s is not run: it is inside the @%s of line %d, which may lack an `end`",
					title(inner), outer.Name, r.scanned.Line(outer.Offset))
			} else if startsLine && inner.StartsWithString() {
				r.markHandled(inner.Offset)
				r.warn(inner.Offset, "%s is not run: it is inside the @%s of line %d, and items do not nest; move it out, or make it a @testset",
					title(inner), outer.Name, r.scanned.Line(outer.Offset))
			}
			return false
		})
	}
}

// itemLike matches the start of what looks like a test item and is not commented out.
var itemLike = regexp.MustCompile(`(?m)(?:^|\bend\b[ ;]*|;)[ \t]*(@testitem)[ \t(]+"`)

// reportSyntaxErrors reports a file's syntax errors if it has definitions, and the items that the errors may hide.
func (r *reader) reportSyntaxErrors() {
	for _, syntaxErr := range r.scanned.SyntaxErrors {
		if syntaxErr.Definition >= 0 {
			r.markHandled(syntaxErr.Definition)
		}
	}
	candidates := itemLike.FindAllStringSubmatchIndex(r.scanned.Source, -1)
	if len(r.handled)+len(candidates) == 0 {
		return
	}
	report := r.fail
	if pkg := r.owner.pkg; pkg != nil && !dialectReads(pkg, r.path) {
		report = r.warn
	}
	for _, syntaxErr := range r.scanned.SyntaxErrors {
		if syntaxErr.Definition < 0 {
			report(syntaxErr.Offset, "%s", syntaxErr.Problem)
			continue
		}
		problem := strings.Replace(syntaxErr.Problem, "this ", "the ", 1)
		report(syntaxErr.Definition, "%s is not run: at %s, %s", titleAt(r.scanned.Source[syntaxErr.Definition:]), r.lineAndColumn(syntaxErr.Offset), problem)
	}
	for _, offset := range r.scanned.StrayEnds {
		r.warn(offset, "this `end` closes nothing; if a test item ends too early, the code after it is not run")
	}
	for _, candidate := range candidates {
		if offset := candidate[2]; !r.handled[offset] {
			r.warn(offset, "%s is not run; a syntax error in this file may hide it", titleAt(r.scanned.Source[offset:]))
		}
	}
}

var (
	itemLine = regexp.MustCompile(`^@testitem[ \t(]+"`)
	endLine  = regexp.MustCompile(`^end\b`)
)

// warnOfItemsInText finds items in a string or comment that runs past the end of the item that it
// starts in. That happens when a stray quote or #= pairs up with a later one, as it does for Julia.
// An item that was quoted or commented out on purpose does not come after such an end.
func (r *reader) warnOfItemsInText(text syntax.Span) {
	level := r.enclosingIndent(text.Start)
	source, opening := r.scanned.Source, r.lineAndColumn(text.Start)
	shallowest, ended := level+1, false
	for start := text.Start; ; {
		length := strings.IndexByte(source[start:text.End], '\n')
		if length < 0 {
			return
		}
		start += length + 1
		rest := strings.TrimLeft(source[start:], " \t")
		offset := len(source) - len(rest)
		switch indent := offset - start; {
		case offset >= text.End:
			return
		case rest[0] == '\r' || rest[0] == '\n':
		case indent < shallowest:
			shallowest, ended = indent, endLine.MatchString(rest)
		case indent == shallowest && ended && itemLine.MatchString(rest):
			r.markHandled(offset)
			r.warn(offset, "%s is not run: it is inside the string or comment that starts at %s, which may be closed too late",
				titleAt(rest), opening)
		}
	}
}

// enclosingIndent is the indentation of the code that encloses offset: a line that is indented no deeper is outside that code.
func (r *reader) enclosingIndent(offset int) int {
	i, _ := slices.BinarySearchFunc(r.definitions, offset, func(d syntax.Span, offset int) int { return d.End - offset - 1 })
	if i < len(r.definitions) && r.definitions[i].Start < offset {
		indent, _ := r.scanned.Indent(r.definitions[i].Start)
		return indent
	}
	indent, _ := r.scanned.Indent(offset)
	return indent - 1
}
