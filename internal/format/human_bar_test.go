package format

import (
	"io"
	"strings"
	"testing"
	"time"
)

func TestBarNeverWraps(t *testing.T) {
	bar := &progressBar{terminal: io.Discard, total: 40, done: 10, failed: 2, running: []runningTask{{title: "parses"}, {title: strings.Repeat("漢", 100)}}}
	if got, want := bar.line(61, 65*time.Second), "███░░░░░░░░░░░░ 10/40, 2 failed  1:05  parses, 漢漢漢漢漢漢"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for columns := 1; columns < 200; columns++ {
		line := bar.line(columns, 0)
		if width := len([]rune(line)) + strings.Count(line, "漢"); width >= columns {
			t.Errorf("%d columns wide on a terminal of %d", width, columns)
		}
	}
}
