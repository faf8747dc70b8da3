package format

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/event"
)

func TestBarNeverWraps(t *testing.T) {
	bar := &progressBar{terminal: io.Discard, total: 40, done: 10, failed: 2, running: []runningTask{{title: "parses", since: 64 * time.Second}, {title: strings.Repeat("漢", 100)}}}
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

func TestBarNamesALongItemAndKeepsItsClockMoving(t *testing.T) {
	bar := &progressBar{terminal: io.Discard, total: 2, started: time.Now()}
	run := &stream{run: &event.Run{}, items: map[string]*event.Item{"a": {Name: "slow"}, "b": {Name: "other"}}}
	bar.follow(event.Event{Type: event.Waiting, Text: "P to precompile (1m5s)", Subject: "P to precompile"}, run)
	if line := bar.line(100, 70*time.Second); !strings.HasSuffix(line, "1:10  waiting for P to precompile") {
		t.Errorf("got %s", line)
	}
	bar.started = time.Now()
	bar.follow(event.Event{Type: event.ItemStarted, Item: "a"}, run)
	bar.follow(event.Event{Type: event.ItemStarted, Item: "b"}, run)
	bar.follow(event.Event{Type: event.Waiting, Text: `"slow" (5s)`}, run)
	for elapsed, want := range map[time.Duration]string{7: "0:07  slow (0:07), other (0:07)", 63: "1:03  slow (1:03), other (1:03)"} {
		if line := bar.line(100, time.Since(bar.started)+elapsed*time.Second); !strings.HasSuffix(line, want) {
			t.Errorf("got %s, want %s", line, want)
		}
	}
}
