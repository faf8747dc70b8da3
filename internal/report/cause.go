package report

import (
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// parsedMessage is a message's text, taken apart and without what depends on its leg.
type parsedMessage struct {
	// text is for showing.
	text string
	// assertion is whether a @test or a similar macro failed; expression is its canonical expression.
	assertion  bool
	expression string
	// exception is the canonical form of what was thrown, or of a text that is not an assertion.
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

// messageParser parses each distinct text once, however many legs and items have it.
type messageParser struct {
	roots         *result.Roots
	known, values map[string]*parsedMessage
}

func newMessageParser(roots *result.Roots) *messageParser {
	return &messageParser{roots, map[string]*parsedMessage{}, map[string]*parsedMessage{}}
}

func (r *messageParser) parse(raw string) *parsedMessage {
	found := r.known[raw]
	if found == nil {
		found = parseText(r.roots.Strip(withoutTraces(plaintext.Of(raw))))
		r.known[raw] = found
	}
	return found
}

// value reads an expected or an actual value.
func (r *messageParser) value(raw string) *parsedMessage {
	found := r.values[raw]
	if found == nil {
		text := plaintext.Of(raw)
		found = &parsedMessage{text: text, values: canonical(r.roots.Strip(text))}
		r.values[raw] = found
	}
	return found
}

func parseText(text string) *parsedMessage {
	text = strings.TrimLeft(text, "\n")
	header := testHeader.FindString(text)
	before, rest, hasExpression := strings.Cut(text[len(header):], "Expression: ")
	if header == "" || !hasExpression {
		exception := canonicalException(text)
		return &parsedMessage{text: dedent(text), exception: exception, values: exception}
	}
	found := &parsedMessage{text: dedent(lineComment.ReplaceAllString(text[len(header):], "")), assertion: true}
	if strings.Contains(before, "threw") {
		expression := firstException.FindString(rest)
		found.expression, found.exception = canonicalExpression(expression), "threw "+canonicalException(rest[len(expression):])
		return found
	}
	end := len(rest)
	if at := afterExpression.FindStringIndex(rest); at != nil {
		end = at[0]
	}
	found.expression = canonicalExpression(rest[:end])
	// Newer Julias add the wrong exception's text to its type.
	found.values = canonical(before + thrownType.ReplaceAllString(rest[end:], "$1"))
	return found
}

// cause is equal for the messages that are one failure.
type cause struct {
	place Place
	// item is set for a failure without a line, which only its item tells from others.
	item      string
	signature string
}

// occurrence is one message of one item on one leg.
type occurrence struct {
	item    *result.Item
	status  result.Status
	message *result.Message
	parsed  *parsedMessage
	// timeoutOrCrash is whether the message reports a timeout or a crash.
	timeoutOrCrash bool
}

// occurrences lists an outcome's failures. One that came with no message gets one.
func (r *messageParser) occurrences(item *result.Item, status result.Status, messages []result.Message) []occurrence {
	if len(messages) == 0 {
		messages = []result.Message{{}}
	}
	found := make([]occurrence, len(messages))
	for i := range messages {
		o := occurrence{item: item, status: status, message: &messages[i], parsed: r.parse(messages[i].Message)}
		if status == result.Timeout || status == result.Crash {
			o.timeoutOrCrash = !o.parsed.assertion && (len(messages) == 1 || o.message.URI == "" || o.atItem(r.roots))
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

// signature identifies the failure without its place, which an edit further up the file would move.
func (o occurrence) signature() string {
	switch {
	case o.timeoutOrCrash:
		return "ended " + string(o.status)
	case o.parsed.assertion:
		return "assertion " + o.parsed.expression + "\n" + o.parsed.exception
	case !o.status.Known():
		return "status " + string(o.status) + "\n" + o.parsed.exception
	}
	return "exception " + o.parsed.exception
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
	// A line of Test.jl, say, is of no use and differs with the Julia version.
	if own := locate(roots, o.item.URI, o.item.Line); own.InRepository {
		return own
	}
	// The test set is another package's, as Aqua's are.
	if script := locate(roots, o.item.JobURI, 0); script.InRepository {
		return script
	}
	return place
}

func (o occurrence) cause(roots *result.Roots) cause {
	c := cause{place: o.place(roots), signature: o.signature()}
	placed := o.message.URI != "" && o.message.Line > 0 && c.place.Line > 0
	switch {
	case o.status == result.Errored && !o.parsed.assertion && o.parsed.exception != "" && len(o.message.StackFrames) == 0 && (!placed || o.atItem(roots)):
		// The error came from outside the item's code, as when the package does not load, so other items may share it.
		c.place = Place{}
	case !placed:
		c.item = o.item.Identity(roots)
	}
	return c
}

// isOnlyAssertionOnItsLine is true of an assertion that its line identifies, however each Julia prints it.
// With an interpolation, as under @eval, one line makes any number of assertions.
func (o occurrence) isOnlyAssertionOnItsLine() bool {
	source := o.message.Source
	return o.parsed.assertion && source != nil && strings.Count(*source, "@test") == 1 && !strings.Contains(*source, "$")
}
