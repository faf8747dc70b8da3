package markdown

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

const (
	iconPassed  = "✅"
	iconFailed  = "❌"
	iconWarning = "⚠️"
	iconSkipped = "➖"
	iconFlaky   = "🔁"
)

func icon(tolerated bool) string {
	if tolerated {
		return iconWarning
	}
	return iconFailed
}

// headline is the verdict and the counts in one line.
func (p *page) headline() string {
	counts := p.Verdict.Counts
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, words)
		}
	}
	add(counts.Failed, number(counts.Failed)+" failed")
	add(counts.DefinitionErrors, plural(counts.DefinitionErrors, "definition error"))
	add(counts.LintErrors, plural(counts.LintErrors, "lint error"))
	if slices.ContainsFunc(p.Verdict.Problems, func(problem result.Problem) bool { return problem.Kind == result.LowCoverage }) {
		parts = append(parts, "coverage check failed")
	}
	missing, partial := 0, 0
	for _, leg := range p.Legs {
		if leg.Missing {
			missing++
		} else if leg.Partial {
			partial++
		}
	}
	add(missing, plural(missing, "leg")+" missing")
	add(partial, plural(partial, "leg")+" incomplete")
	add(len(p.Result.Unreadable), plural(len(p.Result.Unreadable), "unreadable file"))
	if counts.Items == 0 {
		parts = append(parts, "no test items ran")
	} else {
		parts = append(parts, number(counts.Passed-counts.PassedFlaky)+" passed")
	}
	add(counts.PassedFlaky, number(counts.PassedFlaky)+" flaky")
	add(counts.Skipped, number(counts.Skipped)+" skipped")
	add(counts.AllowedFailures, plural(counts.AllowedFailures, "allowed failure"))
	line := strings.Join(parts, ", ")
	line = strings.ToUpper(line[:1]) + line[1:]
	if arrived := len(p.Legs) - missing; arrived > 1 {
		line += " · " + plural(arrived, "leg")
	}
	line = joinWithDots(line, p.Verdict.Tests.Describe(number))
	switch {
	case p.Verdict.Failed:
		return "## " + iconFailed + " " + line + "\n\n"
	case p.Verdict.FailsWithoutWaivers():
		return "## " + iconWarning + " " + line + "\n\nThis would have failed, but the report was told to tolerate it.\n\n"
	}
	return "## " + iconPassed + " " + line + "\n\n"
}

// problems explains whatever is wrong that no failure, definition error or lint finding shows.
func (p *page) problems() string {
	problems := slices.DeleteFunc(slices.Clone(p.Verdict.Problems), func(problem result.Problem) bool { return problem.Subject == "" })
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return strings.Compare(icon(b.Tolerated), icon(a.Tolerated)) })
	first := ""
	if p.NothingCanFail != nil {
		first = p.take(p.note(*p.NothingCanFail) + "\n")
	}
	return first + p.write(list{rows: len(problems), row: func(i int) string {
		problem := problems[i]
		return "- " + icon(problem.Tolerated) + " " + code(problem.Subject) + ": " + sentence(problem.Message) + "\n"
	}})
}

const maxNoteLength = 1000

func (p *page) notices() string {
	notices := p.Notices
	if p.Changes == nil && p.NoBaseline != "" {
		notices = append([]string{p.NoBaseline}, notices...)
	}
	var legNotes []string
	for _, leg := range p.Result.Legs {
		for _, note := range leg.Notes {
			if note = sentence(plaintext.Shorten(note, maxNoteLength)); len(p.Legs) > 1 {
				note = text(leg.Name) + ": " + note
			}
			legNotes = append(legNotes, note)
		}
	}
	// The shards of a leg say the same.
	legNotes = slices.Compact(legNotes)
	return p.write(list{rows: len(notices), row: func(i int) string { return "> ℹ️ " + sentence(notices[i]) + "\n\n" }}) +
		p.write(list{rows: len(legNotes), limit: unfoldedRows, row: func(i int) string { return "> ℹ️ " + legNotes[i] + "\n\n" }})
}

// filters says so if the counts are those of a part of the suite.
func (p *page) filters() string {
	var filters []string
	for _, leg := range p.Result.Legs {
		if leg.Filter != "" && !slices.Contains(filters, leg.Filter) {
			filters = append(filters, leg.Filter)
		}
	}
	noun := p.Verdict.Kinds.Choose("Items", "Tests", "Tests")
	selected := p.write(list{rows: len(filters), limit: unfoldedRows, row: func(i int) string { return noun + " were selected by " + code(filters[i]) + ".\n\n" }})
	scripts, roots := p.Result.PartlyRun(), p.Result.Roots()
	return selected + p.write(list{rows: len(scripts), limit: unfoldedRows, row: func(i int) string {
		path, _ := roots.Relative(scripts[i])
		return "Only a part of " + code(path) + " ran.\n\n"
	}})
}

// sentence is prose that may have a path or a quotation in it: only the words that need it are set as code.
func sentence(s string) string {
	if s = oneLine(s); needsNoEscaping(s) {
		return s
	}
	words := strings.Fields(s)
	for i, word := range words {
		if bare := strings.TrimRight(word, ".,:;?"); !needsNoEscaping("a "+bare) && bare != "" {
			words[i] = span(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}

// withVariant is Markdown for a heading of the leg's.
func withVariant(leg report.LegSummary, heading string) string {
	if leg.Variant == "" {
		return text(heading)
	}
	return joinWithDots(text(leg.Variant), text(heading))
}

// grid is a table of Julia version by platform, with rows for each variant. Legs that have no cell of their own in it are listed below it.
func (p *page) grid() string {
	if len(p.Legs) < 2 {
		return ""
	}
	type position struct{ variant, julia, platform string }
	positionOf := func(leg report.LegSummary) position { return position{leg.Variant, leg.Julia, leg.Platform()} }
	sharing := map[position]int{}
	for _, leg := range p.Legs {
		sharing[positionOf(leg)]++
	}
	var placed, others []report.LegSummary
	for _, leg := range p.Legs {
		if leg.Julia == "" || leg.OS == "" || sharing[positionOf(leg)] > 1 {
			others = append(others, leg)
		} else {
			placed = append(placed, leg)
		}
	}
	rowOf, columnOf := func(leg report.LegSummary) string { return withVariant(leg, leg.Julia) }, report.LegSummary.Platform
	byColumn := slices.SortedStableFunc(slices.Values(placed), report.ComparePlatforms)
	// One row leaves more of the first screen to the failures than one column.
	if len(placed) > 0 && byColumn[0].Platform() == byColumn[len(placed)-1].Platform() {
		rowOf, columnOf = func(leg report.LegSummary) string { return withVariant(leg, leg.Platform()) }, func(leg report.LegSummary) string { return leg.Julia }
		slices.SortStableFunc(byColumn, report.CompareJulias)
	}
	var rows, columns []string
	cells := map[[2]string]string{}
	for i, leg := range placed {
		rows, columns, cells[[2]string{rowOf(leg), columnOf(leg)}] = append(rows, rowOf(leg)), append(columns, columnOf(byColumn[i])), p.cell(leg)
	}
	rows, columns = slices.Compact(rows), slices.Compact(columns)
	heads := []string{"Julia"}
	for _, column := range columns {
		heads = append(heads, text(column))
	}
	grid := p.write(list{head: tableRow(heads...) + strings.Repeat("|:-", len(heads)) + "|\n", rows: len(rows), row: func(i int) string {
		row := []string{"**" + rows[i] + "**"}
		for _, column := range columns {
			row = append(row, cells[[2]string{rows[i], column}])
		}
		return tableRow(row...)
	}})
	return grid + p.write(list{head: "|Leg|Result|\n|:-|:-|\n", rows: len(others), row: func(i int) string {
		return tableRow(text(others[i].Name), p.cell(others[i]))
	}})
}

func (p *page) cell(leg report.LegSummary) string {
	return joinWithDots(p.legStatus(leg), leg.Tests.Size(number))
}

func (p *page) legStatus(leg report.LegSummary) string {
	var words string
	switch {
	case leg.Missing && !leg.MayFail:
		return "❓ **missing**"
	case leg.Missing:
		words = "missing"
	case leg.Partial && leg.Failed > 0:
		words = number(leg.Failed) + " failed, incomplete"
	case leg.Partial:
		words = "incomplete"
	case leg.EndedEarly:
		words = number(leg.Failed) + " failed, ended early"
	case leg.Failed > 0:
		words = number(leg.Failed) + " failed"
	case leg.Passed == 0 && leg.Skipped == 0:
		return iconSkipped + " no " + p.Verdict.Kinds.Choose("items", "tests", "tests")
	case leg.Passed == 0:
		return iconSkipped + " " + number(leg.Skipped) + " skipped"
	case leg.Flaky > 0:
		return iconPassed + " " + number(leg.Passed) + " (" + number(leg.Flaky) + " flaky)"
	default:
		return iconPassed + " " + number(leg.Passed)
	}
	if leg.MayFail {
		return iconWarning + " " + words + " (allowed)"
	}
	return iconFailed + " **" + words + "**"
}
