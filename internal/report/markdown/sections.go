package markdown

import (
	"fmt"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// The most that is shown of lists other than the failures, so that a green run fits on a screen.
const (
	unfoldedRows = 5
	foldedRows   = 200
	namedItems   = 10
	namedTimings = 3
)

// section is a heading over a list, or a fold around one that is long.
func (p *page) section(title string, rows int, row func(i int) string) string {
	if rows > unfoldedRows {
		return p.write(list{head: openDetails("<b>" + title + "</b>"), tail: closeDetails, rows: rows, row: row, limit: foldedRows})
	}
	return p.write(list{head: "### " + title + "\n\n", rows: rows, row: row})
}

func (p *page) note(note report.Note) string {
	row := "- " + map[result.Level]string{result.LevelError: iconFailed, result.LevelWarning: iconWarning, result.LevelNotice: "ℹ️"}[note.Level] + " "
	if note.Place.Path != "" {
		row += p.place(note.Place) + " "
	}
	row += sentence(note.Message)
	if note.Rule != "" {
		row += " (" + code(note.Rule) + ")"
	}
	return row + "\n"
}

func (p *page) definitionErrors() string {
	notes := p.DefinitionErrors
	return p.write(list{head: "### " + plural(len(notes), "definition error") + "\n\n", rows: len(notes), row: func(i int) string { return p.note(notes[i]) }})
}

func (p *page) warnings() string {
	notes := p.Warnings
	if p.NothingCanFail != nil { // It is shown under the headline.
		notes = notes[1:]
	}
	return p.section(plural(len(notes), "warning"), len(notes), func(i int) string { return p.note(notes[i]) })
}

// lint never folds its errors, since they fail the report.
func (p *page) lint() string {
	errors, others := p.Lint[:p.Verdict.Counts.LintErrors], p.Lint[p.Verdict.Counts.LintErrors:]
	title := plural(len(others), "lint finding")
	if len(errors) > 0 {
		title = plural(len(others), "other lint finding")
	}
	return p.write(list{head: "### " + plural(len(errors), "lint error") + "\n\n", rows: len(errors), limit: foldedRows, row: func(i int) string { return p.note(errors[i]) }}) +
		p.section(title, len(others), func(i int) string { return p.note(others[i]) })
}

func (p *page) flaky() string {
	var kinds result.Kinds
	for _, flake := range p.Flaky {
		kinds.Add(flake.Item.Kind)
	}
	return p.section(cases(kinds, "flaky"), len(p.Flaky), func(i int) string {
		flake := p.Flaky[i]
		message, seed := "", ""
		if flake.Seed != nil {
			seed = "failed with " + seedFlag(*flake.Seed)
		}
		if flake.Message != "" {
			message = "first: " + code(plaintext.Shorten(flake.Message, 160))
		}
		return "- " + iconFlaky + " " + joinWithDots(p.item(flake.Item), strong(flake.Where), seed, message) + "\n"
	})
}

func (p *page) changes() string {
	c := p.Changes
	if c == nil {
		c = &report.Changes{}
	}
	var rows []string
	addItems := func(label string, items []report.ItemRef) {
		rows = append(rows, changeRow(label, len(items), namedItems, func(i int) string { return text(items[i].Name) }))
	}
	addTimings := func(label string, timings []report.Timing) {
		rows = append(rows, changeRow(label, len(timings), namedTimings, func(i int) string {
			return fmt.Sprintf("%s (%s → %s)", text(timings[i].Item.Name), duration(timings[i].Before), duration(timings[i].Now))
		}))
	}
	addItems("fixed", p.Fixed)
	addItems("added", c.Added)
	addItems("removed", c.Removed)
	addItems("not reached or removed", c.NotRun)
	addItems("newly skipped", c.Skipped)
	addTimings("slower", c.Slower)
	addTimings("faster", c.Faster)
	body := strings.Join(rows, "")
	if p.Changes == nil && body == "" {
		return ""
	}
	since := "the baseline"
	if p.Changes == nil {
		since = text(p.Base)
	} else if c.Label != "" {
		since = link(text(c.Label), c.URL)
	}
	remarks := c.Caveat
	if c.ComparedLegs > 0 && c.ComparedLegs < len(p.Legs) {
		remarks = strings.TrimSpace(fmt.Sprintf("Compared on the %s that both runs had. %s", plural(c.ComparedLegs, "leg"), remarks))
	}
	if body == "" && c.ComparedLegs == 0 {
		return p.take("Nothing was compared with " + since + ": the two runs have no leg in common.\n\n")
	}
	if body == "" {
		noun := p.Verdict.Kinds.Choose("item", "test set", "item or test set")
		return p.take(strings.TrimSpace("No "+noun+" was added, removed or changed in speed since "+since+". "+remarks) + "\n\n")
	}
	if remarks != "" {
		body += "\n" + remarks + "\n"
	}
	return p.take("### Since " + since + "\n\n" + body + "\n")
}

func changeRow(label string, count, shownNames int, name func(i int) string) string {
	if count == 0 {
		return ""
	}
	var names []string
	for i := range min(count, shownNames) {
		names = append(names, name(i))
	}
	if count > shownNames {
		names = append(names, number(count-shownNames)+" more")
	}
	return "- **" + number(count) + " " + label + ":** " + strings.Join(names, " · ") + "\n"
}

func (p *page) slowest() string {
	if len(p.Slowest) == 0 {
		return ""
	}
	summary := "<b>Slowest " + p.Verdict.Kinds.Choose("items", "test sets", "items and test sets") + "</b>, up to " + duration(p.Slowest[0].Duration)
	head := openDetails(summary) + tableRow(p.nameColumn(), "Time", "Slowest on") + "|:-|-:|:-|\n"
	return p.write(list{head: head, tail: closeDetails, rows: len(p.Slowest), row: func(i int) string {
		slow := p.Slowest[i]
		return tableRow(p.item(slow.Item), duration(slow.Duration), text(slow.Leg))
	}})
}
