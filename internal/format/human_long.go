package format

import (
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// A failure that fills thousands of lines would push the others, and its own cause, off the screen.

// bytesLeftOut matches the note in a worker's output that was too long to keep whole.
var bytesLeftOut = regexp.MustCompile(`\n\[… \d+ bytes left out …\]\n`)

func (h *human) failureOutput(output, file string) {
	if h.run.Echo == "all" || !event.IsLong(output) {
		h.output(output)
		return
	}
	start, middle, end := cutMiddle(output)
	where := "--output all shows the whole"
	switch {
	case file != "" && bytesLeftOut.MatchString(middle):
		where = "see " + oneLine(file) + "; of so much output, only --log-dir keeps the whole"
	case file != "":
		where = "the whole is in " + oneLine(file)
	}
	h.output(start)
	h.line(h.options.paint(yellow, "    … "+describeAmount(middle)+" left out; "+where))
	h.output(end)
}

func (h *human) messageText(text string) {
	if h.run.Echo == "all" || !event.IsLong(text) {
		h.indented("    ", text)
		return
	}
	start, middle, end := cutMiddle(text)
	h.indented("    ", strings.TrimSuffix(start, "\n"))
	h.line(h.options.paint(yellow, "    … "+describeAmount(middle)+" left out, which --output all shows and --results-json has"))
	h.indented("    ", end)
}

// cutMiddle leaves each end of a long text a quarter of what may be shown. It cuts between lines where it can.
func cutMiddle(text string) (start, middle, end string) {
	const lines, bytes = event.MaxShownLines / 4, event.MaxShownBytes / 4
	from, to := 0, len(text)
	for range lines {
		if next := strings.IndexByte(text[from:], '\n'); next >= 0 && from+next < bytes {
			from += next + 1
		}
		if last := strings.LastIndexByte(text[:to-1], '\n'); last >= 0 && len(text)-last <= bytes {
			to = last + 1
		}
	}
	if from == 0 {
		from = min(bytes, len(text)/2)
	}
	if to == len(text) {
		to -= min(bytes, len(text)/2)
	}
	from = min(from, to)
	return strings.ToValidUTF8(text[:from], ""), text[from:to], strings.ToValidUTF8(text[to:], "")
}

func describeAmount(text string) string {
	if lines := strings.Count(text, "\n"); lines > 0 && !bytesLeftOut.MatchString(text) {
		return result.Plural(lines, "line")
	}
	return "the middle"
}
