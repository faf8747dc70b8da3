package matrix

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// table is rows of cells. The first row is the heading.
type table [][]string

// Text explains the matrix to a terminal.
func (m *Matrix) Text() string {
	text := m.intro + "\n" + m.headline() + "\n"
	for _, t := range m.tables() {
		text += "\n" + t.text()
	}
	return text
}

// Markdown explains the matrix in a job summary.
func (m *Matrix) Markdown() string {
	text := "## Test matrix\n\n" + escapeMarkdown(m.intro+" "+m.headline()) + "\n"
	for _, warning := range m.Warnings {
		text += "\n> [!WARNING]\n> " + escapeMarkdown(warning.String()) + "\n"
	}
	for _, t := range m.tables() {
		text += "\n" + t.markdown()
	}
	return text
}

func (m *Matrix) headline() string {
	switch len(m.Legs) {
	case 0:
		return m.Notice
	case 1:
		return "1 leg."
	}
	return fmt.Sprintf("%d legs.", len(m.Legs))
}

func (m *Matrix) tables() []table {
	legs := table{{"Leg", "Why"}}
	for _, leg := range m.Legs {
		why := leg.reason
		if leg.OS != leg.label {
			why += "; runs on " + leg.OS
		}
		if leg.Variant != "" {
			why += "; variant " + leg.Variant
		}
		if leg.AllowFailure {
			why += "; may fail"
		}
		legs = append(legs, []string{leg.JobName, why})
	}
	return slices.DeleteFunc([]table{legs, m.omissionTable()}, func(t table) bool { return len(t) == 1 })
}

func (m *Matrix) omissionTable() table {
	omitted := table{{"Left out", "Why"}}
	for _, omission := range m.Omitted {
		omitted = append(omitted, []string{omission.What, omission.Why})
	}
	return omitted
}

func (t table) text() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.ToUpper(strings.Join(t[0], "\t")))
	for _, row := range t[1:] {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	return text.String()
}

func (t table) markdown() string {
	var text strings.Builder
	for i, row := range t {
		for _, cell := range row {
			text.WriteString("| " + escapeMarkdown(cell) + " ")
		}
		text.WriteString("|\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"<", "&lt;", "&", "&amp;", "@", "@&#8203;", "\n", " ", "\r", " ",
)

func escapeMarkdown(text string) string { return markdownEscaper.Replace(text) }
