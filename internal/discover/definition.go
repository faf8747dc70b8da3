package discover

import (
	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/suite"
)

func (r *reader) code(body syntax.Body) suite.Code {
	return suite.Code{Text: body.Text, Line: r.scanned.Line(body.Offset), Column: r.scanned.Column(body.Offset)}
}

func (r *reader) readItem(call syntax.Call, args []syntax.Expr) {
	const form = `expected @testitem "name" begin ... end`
	if len(args) == 0 {
		r.fail(call.Offset, "@testitem has no name and no body; %s", form)
		return
	}
	name, err := args[0].Unquote()
	if _, isBody := args[0].Block(); isBody {
		r.fail(call.Offset, "@testitem has no name; %s", form)
		return
	} else if err != nil {
		r.fail(args[0].Offset(), "the name %s %v; %s", excerpt(args[0]), err, form)
		return
	}
	last := args[len(args)-1]
	body, ok := last.Block()
	if !ok {
		r.failMissingBody(call, args, form)
		return
	}
	item := &suite.Job{
		Name: validText(name), File: r.path, Line: r.scanned.Line(call.Offset), Column: r.scanned.Column(call.Offset), Package: r.owner.pkg,
		Body: r.code(body), DefaultImports: true,
	}
	item.ID = r.idPrefix + item.Name
	if !r.readKeywords(call, item, args[1:len(args)-1]) {
		return
	}
	if first, repeated := r.firstLines[item.Name]; repeated {
		r.fail(call.Offset, "the name %q is also used on line %d; names must be unique in a file", item.Name, first)
	} else {
		r.firstLines[item.Name] = item.Line
	}
	r.items = append(r.items, item)
}

func (r *reader) failMissingBody(call syntax.Call, args []syntax.Expr, form string) {
	if len(args) == 1 {
		r.fail(call.Offset, "%s has no body; %s, with `begin` on the same line", title(call), form)
	} else {
		r.fail(call.Offset, "%s has no body: it ends with %s; %s", title(call), excerpt(args[len(args)-1]), form)
	}
}

func (r *reader) readSetup(call syntax.Call, args []syntax.Expr) {
	read := r.blockSetup
	if call.Name == syntax.TestSetup {
		read = r.moduleSetup
	}
	if name, body, ok := read(call, args); ok {
		setup := &suite.Setup{
			Name: validText(name), File: r.path, Line: r.scanned.Line(call.Offset),
			Snippet: call.Name == syntax.TestSnippet, Body: r.code(body),
		}
		r.setups = append(r.setups, setupWithColumn{setup, r.scanned.Column(call.Offset)})
	}
}

func (r *reader) moduleSetup(call syntax.Call, args []syntax.Expr) (name string, body syntax.Body, ok bool) {
	if len(args) == 1 {
		name, body, ok = args[0].Module()
	}
	if !ok {
		r.fail(call.Offset, "@testsetup takes one module and nothing else; expected @testsetup module Name ... end")
	}
	return name, body, ok
}

func (r *reader) blockSetup(call syntax.Call, args []syntax.Expr) (name string, body syntax.Body, ok bool) {
	form := "expected @" + call.Name + " Name begin ... end"
	if len(args) == 0 {
		r.fail(call.Offset, "@%s has no name and no body; %s", call.Name, form)
		return name, body, false
	}
	name, named := args[0].Name()
	body, ok = args[len(args)-1].Block()
	switch {
	case !named && ok && len(args) == 1:
		r.fail(call.Offset, "@%s has no name; %s", call.Name, form)
	case !named:
		r.fail(args[0].Offset(), "the name %s is not an identifier; %s", excerpt(args[0]), form)
	case !ok:
		r.failMissingBody(call, args, form)
	case len(args) > 2:
		r.fail(args[1].Offset(), "%s has %s, but takes no keywords; %s", title(call), excerpt(args[1]), form)
	default:
		return name, body, true
	}
	return name, body, false
}
