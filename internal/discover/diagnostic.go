package discover

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

func diagnostic(file string, line, column int, format string, args ...any) result.Diagnostic {
	return result.Diagnostic{Message: validText(fmt.Sprintf(format, args...)), URI: result.FileURI(file), Line: line, Column: column}
}

func sortByPosition(diagnostics []result.Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b result.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Line-b.Line, a.Column-b.Column)
	})
}

func validText(s string) string {
	return strings.ToValidUTF8(s, "\uFFFD")
}
