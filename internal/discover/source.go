package discover

import (
	"fmt"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// sourceFile is what was found in one file.
type sourceFile struct {
	source
	text             string
	items            []*suite.Job
	setups           []setupWithColumn
	errors, warnings []result.Diagnostic
	// hasDefinitions is true even if none of them is run.
	hasDefinitions bool
	// isPlain marks a file that mentions no definition. It has no outside until scanPlainFiles, which a plain suite does not need.
	isPlain bool
	outside []outsideCall
}

type setupWithColumn struct {
	*suite.Setup
	column int
}

// reader fills a sourceFile from its scanned text.
type reader struct {
	*sourceFile
	scanned  *syntax.File
	idPrefix string
	// firstLines has the line of the first item of each name.
	firstLines map[string]int
	// handled has the offsets of the definitions that are run or reported. It is nil in a file that
	// shows no sign of a syntax error.
	handled map[int]bool
	// definitions are the outermost ones, in order. They are set only if a string or comment contains @testitem.
	definitions []syntax.Span
	// lookAlikes has the offsets of the at signs in the look-alikes that were reported.
	lookAlikes map[int]bool
}

func readScanned(source source, scanned *syntax.File) *sourceFile {
	r := reader{sourceFile: &sourceFile{source: source, text: scanned.Source}, scanned: scanned, firstLines: map[string]int{}}
	if source.owner.pkg != nil {
		r.idPrefix = idPrefix(source.owner.pkg, source.path)
	}
	if text := strings.TrimSpace(scanned.Source); !strings.Contains(text, "\n") && strings.Contains(text, "\r") && mentionsMacro([]byte(text)) {
		r.fail(0, "the lines end in CR alone, which Julia does not take for a line break; save the file with LF or CRLF")
		return r.sourceFile
	}
	if len(scanned.SyntaxErrors)+len(scanned.StrayEnds)+len(scanned.ItemTexts) > 0 {
		r.handled = map[int]bool{}
	}
	r.readOutside()
	scanned.Walk(r.visit)
	if r.handled != nil {
		r.reportHiddenItems()
	}
	if len(scanned.SyntaxErrors) > 0 && len(r.errors) > 0 {
		r.outside = nil // where the definitions end is only a guess
	}
	return r.sourceFile
}

func (r *reader) diagnosticAt(offset int, format string, args ...any) result.Diagnostic {
	return diagnostic(r.path, r.scanned.Line(offset), r.scanned.Column(offset), format, args...)
}

func (r *reader) lineAndColumn(offset int) string {
	return fmt.Sprintf("%d:%d", r.scanned.Line(offset), r.scanned.Column(offset))
}

func (r *reader) fail(offset int, format string, args ...any) {
	r.errors = append(r.errors, r.diagnosticAt(offset, format, args...))
}

func (r *reader) warn(offset int, format string, args ...any) {
	r.warnings = append(r.warnings, r.diagnosticAt(offset, format, args...))
}

func (r *reader) markHandled(offset int) {
	if r.handled != nil {
		r.handled[offset] = true
	}
}

// visit handles one macro call, and reports whether to look for definitions in its arguments.
func (r *reader) visit(call syntax.Call) bool {
	if r.lookAlikes[call.Offset] {
		r.markHandled(call.Offset)
		return !syntax.IsDefinition(call.Name)
	}
	if !syntax.IsDefinition(call.Name) {
		if meant := nearMiss(call.Name); meant != "" && (meant == syntax.TestItem) == call.StartsWithString() {
			r.warn(call.Offset, "@%s is not run; did you mean @%s?", call.Name, meant)
		}
		return true
	}
	r.markHandled(call.Offset)
	if len(r.scanned.ItemTexts) > 0 {
		r.definitions = append(r.definitions, syntax.Span{Start: call.Offset, End: call.Expr().End()})
	}
	args := call.Args()
	r.hasDefinitions = r.hasDefinitions || len(args) > 0
	switch pkg := r.owner.pkg; {
	case len(args) == 0 && (call.Under != "" || call.Qualified):
		// The macro is only named, as in @doc @testitem.
	case call.Qualified:
		r.warn(call.Offset, "%s is not run: its macro is qualified; write plain @%s", title(call), call.Name)
	case call.Under != "":
		r.warn(call.Offset, "%s is not run: %s", title(call), whyNotTopLevel(call))
	case pkg == nil:
		r.fail(call.Offset, "%s is in no package: %s", title(call), r.owner.whyNoPackage)
	case !dialectReads(pkg, r.path):
		r.warn(call.Offset, "%s is not run: %s uses ReTestItems, which reads only files named *_test(s).jl or *_testsetup(s).jl", title(call), pkg.Name)
	case call.Name == syntax.TestItem:
		r.readItem(call, args)
	default:
		r.readSetup(call, args)
	}
	r.warnOfNested(call, args)
	return false
}

// whyNotTopLevel says what a definition is nested in, and what to do about it.
func whyNotTopLevel(call syntax.Call) string {
	switch under := call.Under; {
	case under == syntax.UnderExpression:
		return "it is inside an expression; move it to the top level"
	case under == "using" || under == "import" || under == "export" || under == "public":
		return "it continues the `" + under + "` before it; look for a comma or colon at the end of that"
	case under == "if" && call.Name == syntax.TestItem:
		return "it is inside `if`; move it to the top level, and use skip= for the condition"
	}
	return "it is inside `" + call.Under + "`; move it to the top level"
}
