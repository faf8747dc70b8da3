package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// This file finds the items that a slip elsewhere keeps from running. Where the tokens no longer tell
// what the author meant, indentation does.

// reportDamage reports what breaks a file, once its definitions have been visited.
func (r *reader) reportDamage() {
	visited := len(r.accounted)
	for _, text := range r.scanned.ItemTexts {
		r.warnOfTurnedToText(text)
	}
	if len(r.accounted) > visited || len(r.scanned.Faults)+len(r.scanned.StrayEnds) > 0 {
		r.reportFaults()
	}
}

// warnOfSwallowed finds definitions that are inside another, and stand as statements of their own.
func (r *reader) warnOfSwallowed(outer syntax.Call, args []syntax.Expr) {
	for _, arg := range args {
		if !arg.MayHoldDefinition() {
			continue
		}
		outerIndent, _ := r.scanned.Indent(outer.Offset)
		arg.Walk(func(inner syntax.Call) bool {
			if !syntax.IsDefinition(inner.Name) {
				return true
			}
			if indent, leads := r.scanned.Indent(inner.Offset); leads && indent <= outerIndent {
				r.account(inner.Offset)
				r.warn(inner.Offset, "%s is not run: it is inside the @%s of line %d, which may lack an `end`",
					title(inner), outer.Name, r.scanned.Line(outer.Offset))
			} else if leads && inner.StartsWithString() {
				r.account(inner.Offset)
				r.warn(inner.Offset, "%s is not run: it is inside the @%s of line %d, and items do not nest; move it out, or make it a @testset",
					title(inner), outer.Name, r.scanned.Line(outer.Offset))
			}
			return false
		})
	}
}

// itemLike matches the start of what looks like a test item and is not commented out.
var itemLike = regexp.MustCompile(`(?m)(?:^|\bend\b[ ;]*|;)[ \t]*(@testitem)[ \t(]+"`)

// reportFaults reports a file's syntax errors if it has definitions, and the items that the errors may hide.
func (r *reader) reportFaults() {
	for _, fault := range r.scanned.Faults {
		if fault.Definition >= 0 {
			r.account(fault.Definition)
		}
	}
	candidates := itemLike.FindAllStringSubmatchIndex(r.scanned.Source, -1)
	if len(r.accounted)+len(candidates) == 0 {
		return
	}
	report := r.fail
	if pkg := r.owner.pkg; pkg != nil && !dialectReads(pkg, r.path) {
		report = r.warn
	}
	for _, fault := range r.scanned.Faults {
		if fault.Definition < 0 {
			report(fault.Offset, "%s", fault.Problem)
			continue
		}
		problem := strings.Replace(fault.Problem, "this ", "the ", 1)
		report(fault.Definition, "%s is not run: at %s, %s", titleAt(r.scanned.Source[fault.Definition:]), r.place(fault.Offset), problem)
	}
	for _, offset := range r.scanned.StrayEnds {
		r.warn(offset, "this `end` closes nothing; if a test item ends too early, the code after it is not run")
	}
	for _, candidate := range candidates {
		if offset := candidate[2]; !r.accounted[offset] {
			r.warn(offset, "%s is not run; a syntax error in this file may hide it", titleAt(r.scanned.Source[offset:]))
		}
	}
}

var (
	itemLine = regexp.MustCompile(`^@testitem[ \t(]+"`)
	endLine  = regexp.MustCompile(`^end\b`)
)

// warnOfTurnedToText finds items in a string or comment that has run past the end of the item that it
// starts in: a stray quote or #= pairs up with a later one, for Julia too. An item that was quoted or
// commented out on purpose does not come after such an end.
func (r *reader) warnOfTurnedToText(text syntax.Span) {
	level := r.levelAround(text.Start)
	source, opening := r.scanned.Source, r.place(text.Start)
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
			r.account(offset)
			r.warn(offset, "%s is not run: it is inside the string or comment that starts at %s, which may be closed too late",
				titleAt(rest), opening)
		}
	}
}

// levelAround is the deepest indentation at which a line has left the code around a place.
func (r *reader) levelAround(offset int) int {
	i, _ := slices.BinarySearchFunc(r.definitions, offset, func(d syntax.Span, offset int) int { return d.End - offset - 1 })
	if i < len(r.definitions) && r.definitions[i].Start < offset {
		indent, _ := r.scanned.Indent(r.definitions[i].Start)
		return indent
	}
	indent, _ := r.scanned.Indent(offset)
	return indent - 1
}
