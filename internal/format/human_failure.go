package format

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

const (
	// A loop can fail one assertion thousands of times. The files have every message and frame.
	maxShownMessages = 20
	maxShownFrames   = 12
)

var evaluatedLine = regexp.MustCompile(`(?m)\n^ *Evaluated: .*$`)

func (h *human) failure(t task, heading string, messages []result.Message, captured *string, outputFile string) {
	output := valueOr(captured, "")
	if h.run.Echo == "none" || h.streamed[t] || strings.TrimSpace(output) == "" {
		output = ""
	}
	// One cause, such as a package that will not load, can fail every item.
	key := sha256.Sum256([]byte(details(h.roots, messages) + "\x00" + output))
	if first, ok := h.shown[key]; ok && len(messages) > 0 {
		if first == h.title(t) {
			first = "before"
		} else {
			first = `"` + first + `"`
		}
		h.line(heading + "  (same as " + first + ")")
		return
	}
	h.shown[key] = h.title(t)
	h.gap()
	h.line(heading)
	for i, message := range messages {
		// The last is kept, since it says what ended the item.
		if hidden := len(messages) - maxShownMessages; i < maxShownMessages-1 || i == len(messages)-1 {
			h.gap()
			h.message(message)
		} else if i == maxShownMessages-1 {
			h.gap()
			h.line(h.options.paint(faint, "    … and "+result.Plural(hidden, "more failure")+", which --results-json has"))
		}
	}
	if output != "" {
		h.gap()
		h.line("  " + h.options.paint(faint, "Output"))
		h.failureOutput(output, outputFile)
	}
	h.gap()
}

func (h *human) message(message result.Message) {
	if at := place(h.roots, message.URI, message.Line); at != "" {
		if message.TestSet != nil {
			h.line("  " + h.options.paint(cyan, at) + " in " + oneLine(*message.TestSet))
		} else {
			h.line("  " + h.options.paint(cyan, at))
		}
	}
	if message.Source != nil {
		h.line("  " + h.options.paint(faint, fmt.Sprintf("%d │ ", message.Line)) + h.options.paint(bold, strings.TrimSpace(oneLine(*message.Source))))
	}
	text := strings.TrimRight(h.roots.Strip(plaintext.Log.Printable(message.Message)), "\n")
	if message.URI != "" {
		text = assertionHead.ReplaceAllString(text, "$1")
	}
	compared := message.ExpectedOutput != nil && message.ActualOutput != nil
	if compared && !strings.Contains(*message.ExpectedOutput+*message.ActualOutput, "\n") {
		text = evaluatedLine.ReplaceAllString(text, "")
	}
	h.messageText(text)
	if compared {
		h.values(plaintext.Log.Printable(*message.ExpectedOutput), plaintext.Log.Printable(*message.ActualOutput))
	}
	h.frames(message)
}

func (h *human) indented(indent, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		h.line(strings.TrimRight(indent+line, " "))
	}
}

// values lines two values up under Julia's "Expression:", and points at the first difference between long ones.
func (h *human) values(expected, actual string) {
	const margin = "                  "
	h.line("        Expected: " + h.options.paint(green, strings.ReplaceAll(expected, "\n", "\n"+margin)))
	h.line("          Actual: " + h.options.paint(red, strings.ReplaceAll(actual, "\n", "\n"+margin)))
	same := 0
	for same < min(len(expected), len(actual)) && expected[same] == actual[same] {
		same++
	}
	shared := strings.ToValidUTF8(actual[:same], "")
	if columns := uniseg.StringWidth(shared); columns >= 8 && columns <= 100 && expected != actual && !strings.ContainsAny(actual, "\n\t") {
		h.line(margin + strings.Repeat(" ", columns) + h.options.paint(red, "^"))
	}
}

// frames shows the repository's own frames, and of the others only the innermost, where the error was thrown.
func (h *human) frames(message result.Message) {
	frames := message.StackFrames
	if len(frames) == 1 && frames[0].URI == message.URI && frames[0].Line == message.Line {
		return
	}
	shown := 0
	for i, frame := range frames {
		file, own := h.roots.Relative(frame.URI)
		if !own && i > 0 {
			continue
		}
		if shown++; shown > maxShownFrames {
			continue
		}
		switch {
		case own:
			h.line("      in " + oneLine(frame.Label) + " at " + h.options.paint(cyan, place(h.roots, frame.URI, frame.Line)))
		case file == "":
			h.line(h.options.paint(faint, "      in "+oneLine(frame.Label)))
		default:
			h.line(h.options.paint(faint, fmt.Sprintf("      in %s at %s:%d", oneLine(frame.Label), oneLine(path.Base(file)), frame.Line)))
		}
	}
	if shown > maxShownFrames {
		h.line(h.options.paint(faint, "      … and "+result.Plural(shown-maxShownFrames, "more frame")))
	}
}
