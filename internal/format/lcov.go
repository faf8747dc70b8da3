package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// ErrNoCoverage says that there was nothing to write: an empty tracefile would be read as 0%.
var ErrNoCoverage = errors.New("there is no coverage data")

func writeLCOV(w io.Writer, document *Document, options Options) error {
	roots := document.Result.Roots()
	out := bufio.NewWriter(w)
	records := 0
	for _, file := range document.Result.Coverage {
		if !slices.ContainsFunc(file.Coverage, func(hits *int64) bool { return hits != nil }) {
			continue
		}
		if records++; records == 1 && options.Marked {
			fmt.Fprintln(out, result.LCOVMark)
		}
		path, _ := roots.Relative(file.URI)
		fmt.Fprintf(out, "SF:%s\n", lcovPath.Replace(strings.ToValidUTF8(path, "\uFFFD")))
		found, hit := 0, 0
		for i, hits := range file.Coverage {
			if hits == nil {
				continue
			}
			fmt.Fprintf(out, "DA:%d,%d\n", i+1, *hits)
			found++
			if *hits > 0 {
				hit++
			}
		}
		fmt.Fprintf(out, "LF:%d\nLH:%d\nend_of_record\n", found, hit)
	}
	if records == 0 {
		return ErrNoCoverage
	}
	return out.Flush()
}

// LCOV has no escapes, and a line end in a path would start a record of its own.
var lcovPath = strings.NewReplacer("\n", "\uFFFD", "\r", "\uFFFD")
