package watch

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

const (
	ctrlD     = '\x04'
	backspace = '\x7f'
	escape    = '\x1b'
)

// readKeys sends nothing more at the end of the input, since a watch may have none.
func readKeys(in io.Reader) <-chan rune {
	keys := make(chan rune)
	go func() {
		reader := bufio.NewReader(in)
		for key, _, err := reader.ReadRune(); err == nil; key, _, err = reader.ReadRune() {
			// An arrow key sends a sequence that ends in a letter, such as A.
			if key == escape && reader.Buffered() > 0 {
				_, _ = reader.Discard(reader.Buffered())
			} else {
				keys <- key
			}
		}
	}()
	return keys
}

// onKey reports whether the watch is to go on.
func (w *watcher) onKey(key rune) bool {
	if w.typed != nil {
		w.onFilterKey(key)
		return true
	}
	switch unicode.ToLower(key) {
	case 'q', ctrlD:
		return false
	case 'a':
		w.stop()
		w.nameFilter = ""
		w.runAll()
	case '\n', '\r':
		// In a pipe it ends the line of another key.
		if w.screen.hasKeys {
			w.runAll()
		}
	case 'r':
		w.runAll()
	case 'f':
		w.stop()
		if w.due.hasFailures() {
			w.due.wantsFailed = true
			w.start("the tests that failed")
		} else {
			w.runWhatIsLeft("No test has failed.")
		}
	case 't', '/':
		w.stop()
		w.typed, w.settled, w.resumed, w.isIdle = []rune{}, nil, nil, false
		fmt.Fprint(w.screen.out, "\nFilter by name, with a regular expression. Enter runs, and Esc goes back: ")
	}
	return true
}

func (w *watcher) runAll() {
	w.stop()
	w.due.wantAll()
	if w.nameFilter == "" {
		w.start("all tests")
	} else {
		w.start(fmt.Sprintf("the tests whose name matches %q", w.nameFilter))
	}
}

func (w *watcher) onFilterKey(key rune) {
	switch last := len(w.typed) - 1; {
	case key == '\n' || key == '\r' || key == escape:
		pattern := strings.TrimSpace(string(w.typed))
		w.typed = nil
		fmt.Fprintln(w.screen.out)
		if _, err := regexp.Compile(pattern); key == escape {
			w.runWhatIsLeft("The filter stays as it was.")
		} else if err != nil {
			w.runWhatIsLeft("The filter stays as it was: " + err.Error())
		} else {
			w.nameFilter = pattern
			w.runAll()
		}
	case (key == backspace || key == '\b') && last >= 0:
		fmt.Fprint(w.screen.out, strings.Repeat("\b \b", uniseg.StringWidth(string(w.typed[last]))))
		w.typed = w.typed[:last]
	case unicode.IsPrint(key):
		fmt.Fprint(w.screen.out, string(key))
		w.typed = append(w.typed, key)
	}
}
