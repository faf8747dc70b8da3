package discover

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
)

// sourceFile is what one file holds.
type sourceFile struct {
	source
	items            []*Item
	setups           []placedSetup
	errors, warnings []result.Diagnostic
}

type placedSetup struct {
	*Setup
	column int
}

// reader fills a sourceFile from its scanned text.
type reader struct {
	*sourceFile
	scanned  *syntax.File
	idPrefix string
	// firstLines has the line of the first item of each name.
	firstLines map[string]int
	// accounted has the places of the definitions that are run or reported. Only a file with faults needs it.
	accounted map[int]bool
}

func readScanned(source source, scanned *syntax.File) *sourceFile {
	r := reader{sourceFile: &sourceFile{source: source}, scanned: scanned, firstLines: map[string]int{}}
	if source.owner.pkg != nil {
		r.idPrefix = source.owner.pkg.idPrefix(source.path)
	}
	if !strings.Contains(scanned.Source, "\n") && strings.Contains(strings.TrimSpace(scanned.Source), "\r") {
		r.fail(0, "the lines end in CR alone, which Julia does not take for a line break; save the file with LF or CRLF")
		return r.sourceFile
	}
	if len(scanned.Faults) > 0 {
		r.accounted = map[int]bool{}
	}
	scanned.Walk(r.visit)
	if len(scanned.Faults) > 0 {
		r.reportFaults()
	}
	if len(r.items)+len(r.setups)+len(r.errors) > 0 {
		for _, offset := range scanned.StrayEnds {
			r.warn(offset, "this `end` closes nothing; if a test item ends too early, the code after it is not run")
		}
	}
	return r.sourceFile
}

func (r *reader) at(offset int, format string, args ...any) result.Diagnostic {
	return diagnostic(r.path, r.scanned.Line(offset), r.scanned.Column(offset), format, args...)
}

func (r *reader) fail(offset int, format string, args ...any) {
	r.errors = append(r.errors, r.at(offset, format, args...))
}

func (r *reader) warn(offset int, format string, args ...any) {
	r.warnings = append(r.warnings, r.at(offset, format, args...))
}

func (r *reader) account(offset int) {
	if r.accounted != nil {
		r.accounted[offset] = true
	}
}

// visit handles one macro call, and says whether definitions may stand in its arguments.
func (r *reader) visit(call syntax.Call) bool {
	if !syntax.IsDefinition(call.Name) {
		if meant := nearMiss(call.Name); meant != "" && (meant == syntax.TestItem) == call.StartsWithString() {
			r.warn(call.Offset, "@%s is not run; did you mean @%s?", call.Name, meant)
		}
		return true
	}
	r.account(call.Offset)
	args := call.Args()
	switch pkg := r.owner.pkg; {
	case len(args) == 0 && (call.Under != "" || call.Qualified):
		// The macro is only named, as in @doc @testitem.
	case call.Qualified:
		r.warn(call.Offset, "%s is not run: its macro is qualified; write plain @%s", title(call), call.Name)
	case call.Under != "":
		r.warn(call.Offset, "%s is not run: it is inside %s; move it to the top level%s", title(call), describe(call.Under), skipHint(call))
	case pkg == nil:
		r.fail(call.Offset, "%s is in no package: %s", title(call), r.owner.whyNone)
	case !pkg.reads(r.path):
		r.warn(call.Offset, "%s is not run: %s uses ReTestItems, which reads only files named *_test(s).jl or *_testsetup(s).jl", title(call), pkg.Name)
	case call.Name == syntax.TestItem:
		r.readItem(call, args)
	default:
		r.readSetup(call, args)
	}
	r.warnOfSwallowed(call, args)
	return false
}

// warnOfSwallowed finds definitions that are inside another, though they are laid out as its neighbours.
func (r *reader) warnOfSwallowed(outer syntax.Call, args []syntax.Expr) {
	for _, arg := range args {
		if !strings.Contains(arg.Source(), "@"+syntax.TestItem) {
			continue
		}
		outerIndent, _ := r.scanned.Indent(outer.Offset)
		arg.Walk(func(inner syntax.Call) bool {
			if inner.Name != syntax.TestItem {
				return true
			}
			if indent, leads := r.scanned.Indent(inner.Offset); leads && indent <= outerIndent {
				r.account(inner.Offset)
				r.warn(inner.Offset, "%s is not run: it is inside the @%s of line %d, which may lack an `end`",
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
	if pkg := r.owner.pkg; pkg != nil && !pkg.reads(r.path) {
		report = r.warn
	}
	for _, fault := range r.scanned.Faults {
		if fault.Definition < 0 {
			report(fault.Offset, "%s", fault.Problem)
			continue
		}
		problem := strings.Replace(fault.Problem, "this ", "the ", 1)
		report(fault.Definition, "%s is not run: at %d:%d, %s",
			titleAt(r.scanned.Source[fault.Definition:]), r.scanned.Line(fault.Offset), r.scanned.Column(fault.Offset), problem)
	}
	for _, candidate := range candidates {
		if offset := candidate[2]; !r.accounted[offset] {
			r.warn(offset, "%s is not run; a syntax error in this file may hide it", titleAt(r.scanned.Source[offset:]))
		}
	}
}

var definitionStart = regexp.MustCompile(`^(@[\w.]+)[ \t(]*(?:(?:bare)?module +)?("[^"\r\n]+"|\p{Lu}\w*)?`)

// titleAt names the definition that source starts with, as well as can be done without scanning it.
func titleAt(source string) string {
	parts := definitionStart.FindStringSubmatch(source[:min(len(source), 200)])
	if parts == nil {
		return "a definition"
	}
	return strings.TrimSpace(parts[1] + " " + parts[2])
}

func title(call syntax.Call) string {
	if args := call.Args(); len(args) > 0 {
		if name, err := args[0].Unquote(); err == nil {
			return fmt.Sprintf("@%s %q", call.Name, name)
		}
	}
	return titleAt(call.Expr().Source())
}

func describe(under string) string {
	if under == syntax.UnderExpression {
		return "an expression"
	}
	return "`" + under + "`"
}

func skipHint(call syntax.Call) string {
	if call.Name == syntax.TestItem && call.Under == "if" {
		return ", and use skip= for the condition"
	}
	return ""
}
