package report

import (
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// reading is what a message's text says, apart from the leg that it came from.
type reading struct {
	// text is for showing.
	text string
	// assertion is whether a @test or one of its kin failed; expression is the essence of that.
	assertion  bool
	expression string
	// exception is the essence of what was thrown, or of a text that is no assertion.
	exception string
	// values is equal for texts that need not both be shown.
	values string
}

var (
	// afterExpression starts the part of Test's text that follows the expression, which may span lines.
	afterExpression = regexp.MustCompile(`\n *(?:Evaluated|Expected|Thrown|Value|Context|Log Pattern|Message): `)
	thrownType      = regexp.MustCompile(`(?s)(Thrown: [^\n]*).*`)
	firstException  = regexp.MustCompile(`(?s)^[^\n]*(?:\n {3,}[^\n]*)*`)
)

// reader reads each distinct text once, however many legs and items have it.
type reader struct {
	roots         *result.Roots
	known, values map[string]*reading
}

func newReader(roots *result.Roots) *reader {
	return &reader{roots, map[string]*reading{}, map[string]*reading{}}
}

func (r *reader) read(raw string) *reading {
	found := r.known[raw]
	if found == nil {
		found = readText(r.roots.Strip(withoutTraces(plaintext.Of(raw))))
		r.known[raw] = found
	}
	return found
}

// value reads an expected or an actual value.
func (r *reader) value(raw string) *reading {
	found := r.values[raw]
	if found == nil {
		text := plaintext.Of(raw)
		found = &reading{text: text, values: essence(r.roots.Strip(text))}
		r.values[raw] = found
	}
	return found
}

func readText(text string) *reading {
	text = strings.TrimLeft(text, "\n")
	header := testHeader.FindString(text)
	before, rest, hasExpression := strings.Cut(text[len(header):], "Expression: ")
	if header == "" || !hasExpression {
		exception := exceptionEssence(text)
		return &reading{text: dedent(text), exception: exception, values: exception}
	}
	found := &reading{text: dedent(lineComment.ReplaceAllString(text[len(header):], "")), assertion: true}
	if strings.Contains(before, "threw") {
		expression := firstException.FindString(rest)
		found.expression, found.exception = expressionEssence(expression), "threw "+exceptionEssence(rest[len(expression):])
		return found
	}
	end := len(rest)
	if at := afterExpression.FindStringIndex(rest); at != nil {
		end = at[0]
	}
	found.expression = expressionEssence(rest[:end])
	// Newer Julias add the wrong exception's text to its type.
	found.values = essence(before + thrownType.ReplaceAllString(rest[end:], "$1"))
	return found
}

// cause is equal for the messages that are one failure.
type cause struct {
	place Place
	// item is set where nothing but the item tells the failure from others.
	item string
	what string
}

// occurrence is one message of one item on one leg.
type occurrence struct {
	item    *result.Item
	status  result.Status
	message *result.Message
	reading *reading
	// ended is whether the message tells of a timeout or a crash.
	ended bool
}

// occurrences lists an outcome's failures. One that came with no message gets one.
func (r *reader) occurrences(item *result.Item, status result.Status, messages []result.Message) []occurrence {
	if len(messages) == 0 {
		messages = []result.Message{{}}
	}
	found := make([]occurrence, len(messages))
	for i := range messages {
		o := occurrence{item: item, status: status, message: &messages[i], reading: r.read(messages[i].Message)}
		if status == result.Timeout || status == result.Crash {
			o.ended = !o.reading.assertion && (len(messages) == 1 || o.message.URI == "" || o.atItem(r.roots))
		}
		found[i] = o
	}
	return found
}

func (o occurrence) atItem(roots *result.Roots) bool {
	// juliati gives an item an id but no line.
	sameLine := o.message.Line == o.item.Line || o.item.Line == 0 && strings.Contains(o.item.ID, ".jl::")
	return sameLine && o.message.URI != "" && locate(roots, o.message.URI, 0) == locate(roots, o.item.URI, 0)
}

// what is the failure apart from its place, which an edit further up the file would move.
func (o occurrence) what() string {
	switch {
	case o.ended:
		return "ended " + string(o.status)
	case o.reading.assertion:
		return "assertion " + o.reading.expression + "\n" + o.reading.exception
	case !o.status.Known():
		return "status " + string(o.status) + "\n" + o.reading.exception
	}
	return "exception " + o.reading.exception
}

func (o occurrence) place(roots *result.Roots) Place {
	if o.message.URI == "" {
		return locate(roots, o.item.URI, o.item.Line)
	}
	place := locate(roots, o.message.URI, o.message.Line)
	if place.InRepository {
		return place
	}
	for _, frame := range o.message.StackFrames {
		if own := locate(roots, frame.URI, frame.Line); own.InRepository {
			return own
		}
	}
	// A line of Test.jl, say, helps nobody and differs with the Julia version.
	if own := locate(roots, o.item.URI, o.item.Line); own.InRepository {
		return own
	}
	return place
}

func (o occurrence) cause(roots *result.Roots) cause {
	c := cause{place: o.place(roots), what: o.what()}
	placed := o.message.URI != "" && o.message.Line > 0 && c.place.Line > 0
	switch {
	case o.status == result.Errored && !o.reading.assertion && o.reading.exception != "" && len(o.message.StackFrames) == 0 && (!placed || o.atItem(roots)):
		// Nothing in the item threw this: it befell the item, and may have befallen others.
		c.place = Place{}
	case !placed:
		c.item = o.item.Identity(roots)
	}
	return c
}

// aloneOnItsLine is true of an assertion that is the same one however each Julia prints it.
// With an interpolation, as under @eval, one line makes any number of assertions.
func (o occurrence) aloneOnItsLine() bool {
	source := o.message.Source
	return o.reading.assertion && source != nil && strings.Count(*source, "@test") == 1 && !strings.Contains(*source, "$")
}
