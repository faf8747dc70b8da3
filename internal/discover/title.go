package discover

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

var definitionStart = regexp.MustCompile(`^(@[\w.]+)[ \t(]*(?:(?:bare)?module +)?("[^"\r\n]+"|\p{Lu}\w*)?`)

// titleAt names the definition that source starts with, as well as can be done without scanning it.
func titleAt(source string) string {
	parts := definitionStart.FindStringSubmatch(source[:min(len(source), 200)])
	if parts == nil {
		return "a definition"
	}
	return strings.TrimSpace(parts[1] + " " + parts[2])
}

// title names a definition in a message.
func title(call syntax.Call) string {
	if args := call.Args(); len(args) > 0 {
		if name, err := args[0].Unquote(); err == nil {
			return fmt.Sprintf("@%s %q", call.Name, name)
		}
	}
	return titleAt(call.Expr().Source())
}

// excerpt quotes the start of an expression for a message.
func excerpt(e syntax.Expr) string {
	const longest = 60
	source := e.Source()
	start := source[:min(len(source), longest)]
	if end := strings.IndexAny(start, "\r\n"); end >= 0 {
		start = start[:end]
	}
	if len(start) < len(source) {
		start = strings.ToValidUTF8(start, "") + " ..."
	}
	return "`" + start + "`"
}
