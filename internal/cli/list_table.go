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

type tableCell struct {
	text  string
	width int
}

func newCell(text string) tableCell {
	text = visible(text)
	return tableCell{text, utf8.RuneCountInString(text)}
}

// writeItemTable pads by hand, since text/tabwriter cannot cap a column's width.
func writeItemTable(w io.Writer, items []listedItem) error {
	if len(items) == 0 {
		return nil
	}
	rows := append(make([][3]tableCell, 0, len(items)+1), [3]tableCell{newCell("FILE"), newCell("NAME"), newCell("TAGS")})
	var file tableCell
	for i, item := range items {
		if i == 0 || item.File != items[i-1].File {
			file = newCell(item.File)
		}
		line := strconv.Itoa(item.Line)
		place := tableCell{file.text + ":" + line, file.width + 1 + len(line)}
		rows = append(rows, [3]tableCell{place, newCell(item.Name), newCell(strings.Join(item.Tags, ", "))})
	}
	var widths [3]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(cell.width, widestCell))
		}
	}
	padding := strings.Repeat(" ", widestCell+2)
	table := bufio.NewWriterSize(w, 64<<10)
	for _, row := range rows {
		line := table.AvailableBuffer()
		for i, cell := range row {
			line = append(line, cell.text...)
			if i == 0 || i == 1 && row[2].text != "" {
				line = append(line, padding[:2+max(widths[i]-cell.width, 0)]...)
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
