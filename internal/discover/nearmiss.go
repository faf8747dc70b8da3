package discover

import (
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// nearMiss is the definition's macro that name looks like a misspelling of, or "".
func nearMiss(name string) string {
	if len(name) < len(syntax.TestItem)-2 || len(name) > len(syntax.TestSnippet)+2 || name == "testset" || name == "test_throws" {
		return ""
	}
	name = strings.ToLower(name)
	if withinEdits(name, syntax.TestItem, 2) {
		return syntax.TestItem
	}
	for _, setup := range [...]string{syntax.TestModule, syntax.TestSnippet, syntax.TestSetup} {
		if withinEdits(name, setup, 1) {
			return setup
		}
	}
	return ""
}

// withinEdits reports whether a becomes b by at most so many changed, added, dropped or swapped letters.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a)+len(b) <= edits
	case edits == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && withinEdits(a[2:], b[2:], edits-1):
		return true
	}
	return withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1)
}
