package cli

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// widestCell is the width past which a cell pushes its own row along, and not the whole column.
const widestCell = 60

// writeItemTable pads by hand, since text/tabwriter cannot cap a column's width.
func writeItemTable(w io.Writer, items []listedItem) error {
	if len(items) == 0 {
		return nil
	}
	rows := append(make([][3]string, 0, len(items)+1), [3]string{"FILE", "NAME", "TAGS"})
	for _, item := range items {
		rows = append(rows, [3]string{visible(item.File) + ":" + strconv.Itoa(item.Line), visible(item.Name), visible(strings.Join(item.Tags, ", "))})
	}
	var widths [3]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cell), widestCell))
		}
	}
	padding := strings.Repeat(" ", widestCell+2)
	table := bufio.NewWriterSize(w, 64<<10)
	for _, row := range rows {
		line := table.AvailableBuffer()
		for i, cell := range row {
			line = append(line, cell...)
			if i == 0 || i == 1 && row[2] != "" {
				line = append(line, padding[:2+max(widths[i]-utf8.RuneCountInString(cell), 0)]...)
			}
		}
		if _, err := table.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return table.Flush()
}

func writeListedDiagnostics(w io.Writer, level string, diagnostics []listedDiagnostic) {
	for _, d := range diagnostics {
		place := d.File
		if d.Line > 0 {
			place += fmt.Sprintf(":%d:%d", d.Line, d.Column)
		}
		if place != "" {
			place += ": "
		}
		fmt.Fprintf(w, "%s%s: %s\n", visible(place), level, visible(d.Message))
	}
}

// visible quotes text that would break its line, or that a terminal would obey.
func visible(text string) string {
	for _, r := range text {
		if r < ' ' || 0x7f <= r && r < 0xa0 || r == utf8.RuneError {
			return strconv.Quote(text)
		}
	}
	return text
}
