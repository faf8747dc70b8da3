package discover

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/suite"
)

// keyword is one that @testitem takes. read reports whether the value is of the right kind.
type keyword struct {
	name     string
	expected string
	read     func(r *reader, item *suite.Job, value syntax.Expr) bool
}

var keywords = []keyword{
	{"tags", "a vector of symbols, such as [:fast]", func(_ *reader, item *suite.Job, value syntax.Expr) (ok bool) {
		item.Tags, ok = listOf(value, syntax.Expr.Symbol)
		return ok
	}},
	{"setup", "a vector of setup names, such as [Data]", func(_ *reader, item *suite.Job, value syntax.Expr) (ok bool) {
		item.Setups, ok = listOf(value, syntax.Expr.Name)
		return ok
	}},
	{"default_imports", "true or false", func(_ *reader, item *suite.Job, value syntax.Expr) (ok bool) {
		item.DefaultImports, ok = value.Bool()
		return ok
	}},
	{"skip", "true, false or an expression that gives one", (*reader).readSkip},
	{"retries", "a whole number, 0 or more", func(_ *reader, item *suite.Job, value syntax.Expr) bool {
		count, integer, ok := value.Number()
		item.Retries = int(min(count, math.MaxInt32-1))
		return ok && integer
	}},
	{"timeout", "a number of seconds above 0", (*reader).readTimeout},
	{"failfast", "true or false", func(_ *reader, item *suite.Job, value syntax.Expr) (ok bool) {
		item.FailFast, ok = value.Bool()
		return ok
	}},
	{"_id", "anything", func(*reader, *suite.Job, syntax.Expr) bool { return true }},
}

// readKeywords reports whether all the keywords are valid.
func (r *reader) readKeywords(call syntax.Call, item *suite.Job, args []syntax.Expr) bool {
	seen := make([]string, 0, 8)
	for _, arg := range args {
		name, value, ok := arg.Keyword()
		known := slices.IndexFunc(keywords, func(k keyword) bool { return k.name == name })
		switch {
		case !ok:
			r.fail(arg.Offset(), "%s has %s between its name and its body; expected keyword=value", title(call), excerpt(arg))
		case known < 0:
			r.fail(arg.Offset(), "%s has the unknown keyword `%s`; the keywords are %s", title(call), name, keywordNames())
		case slices.Contains(seen, name):
			r.fail(arg.Offset(), "%s has the keyword `%s` twice", title(call), name)
		case !keywords[known].read(r, item, value):
			r.fail(value.Offset(), "%s has %s for `%s`; expected %s", title(call), excerpt(value), name, keywords[known].expected)
		default:
			seen = append(seen, name)
			continue
		}
		return false
	}
	return true
}

func keywordNames() string {
	var names []string
	for _, k := range keywords {
		names = append(names, k.name)
	}
	return strings.Join(names, ", ")
}

func listOf(value syntax.Expr, read func(syntax.Expr) (string, bool)) ([]string, bool) {
	elements, ok := value.List()
	var names []string
	for _, element := range elements {
		name, ok := read(element)
		if !ok {
			return nil, false
		}
		names = append(names, validText(name))
	}
	return names, ok
}

func (r *reader) readSkip(item *suite.Job, value syntax.Expr) bool {
	text := value.Source()
	if always, literal := value.Bool(); literal && !always {
		return true
	} else if literal {
		text = "true"
	} else if strings.Contains(text, "\n") {
		// In @testitem(...), the expression may have relied on the parentheses to span lines.
		text = "(" + text + ")"
	}
	item.Skip = r.code(syntax.Body{Text: text, Offset: value.Offset()})
	return !value.IsLiteral()
}

// longestTimeout, in seconds, keeps a limit such as 1e30 within a time.Duration.
const longestTimeout = 1e9

func (r *reader) readTimeout(item *suite.Job, value syntax.Expr) bool {
	seconds, _, ok := value.Number()
	if item.Package.Dialect == suite.ReTestItems {
		seconds = math.Ceil(seconds)
	}
	item.Timeout = time.Duration(math.Ceil(min(seconds, longestTimeout) * float64(time.Second)))
	return ok && seconds > 0
}
