package markdown

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// processBytes is the most that is shown of one process's output.
const processBytes = 4 << 10

// items is a table of every item by leg. Those that passed come last, and so are the first to be left out.
func (p *page) items() string {
	type entry struct {
		item *result.Item
		rank int
	}
	entries := make([]entry, len(p.Result.Items))
	for i := range entries {
		item := &p.Result.Items[i]
		entries[i].item = item
		for k := range item.Profiles {
			entries[i].rank = max(entries[i].rank, priority(&item.Profiles[k]))
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.rank, a.rank) })

	legs := slices.DeleteFunc(slices.Clone(p.Legs), func(leg report.LegSummary) bool { return leg.Missing })
	index, roots := report.IndexLegs(legs), p.Result.Roots()
	heads := []string{p.nameColumn(), "File"}
	for _, leg := range legs {
		heads = append(heads, column(leg, legs))
	}
	key := joinWithDots(iconPassed+" passed", iconFailed+" failed", iconWarning+" allowed failure", iconFlaky+" flaky", iconSkipped+" skipped")
	if p.Verdict.Kinds.Sets > 0 && len(legs) > 1 {
		key += " · blank: no result on that leg"
	}
	head := openDetails("<b>"+cases(p.Verdict.Kinds, "")+"</b> by leg") + key + "\n\n" + tableRow(heads...) + "|:-|:-" + strings.Repeat("|:-:", len(legs)) + "|\n"
	return p.write(list{head: head, tail: closeDetails, rows: len(entries), row: func(i int) string {
		item := entries[i].item
		cells := make([]string, 2+len(legs))
		cells[0] = text(item.Name)
		if path, _ := roots.Relative(item.URI); path != "" {
			cells[1] = text(path)
		}
		for k := range item.Profiles {
			at := index[item.Profiles[k].ProfileName]
			cells[2+at] = mark(&item.Profiles[k], legs[at])
		}
		return tableRow(cells...)
	}})
}

func (p *page) nameColumn() string {
	return p.Verdict.Kinds.Choose("Item", "Test set", "Item or test set")
}

// column is a leg's heading: its version and platform if those are unique, else its name.
func column(leg report.LegSummary, legs []report.LegSummary) string {
	if leg.Julia == "" || leg.OS == "" || slices.ContainsFunc(legs, func(other report.LegSummary) bool {
		return other.Name != leg.Name && other.Julia == leg.Julia && other.OS == leg.OS && other.Arch == leg.Arch && other.Variant == leg.Variant
	}) {
		return text(leg.Name)
	}
	return withVariant(leg, leg.Julia+" "+leg.Platform())
}

func priority(outcome *result.Outcome) int {
	switch {
	case outcome.Status.Failing():
		return 3
	case outcome.Flaky:
		return 2
	case outcome.Status == result.Skipped:
		return 1
	}
	return 0
}

func mark(outcome *result.Outcome, leg report.LegSummary) string {
	return [...]string{iconPassed, iconSkipped, iconFlaky, icon(leg.MayFail)}[priority(outcome)]
}

// processOutput shows each distinct text once: most processes print the same.
func (p *page) processOutput() string {
	outputs := p.Result.ProcessOutputs
	var ids []string
	repeats := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(outputs)) {
		if output := outputs[id]; strings.TrimSpace(output) != "" {
			if repeats[output]++; repeats[output] == 1 {
				ids = append(ids, id)
			}
		}
	}
	allowance := min(max(p.left/(len(ids)+1)/2, minExcerptBytes), processBytes)
	title := "<b>Output</b> " + p.Verdict.Kinds.Choose("between items", "outside test sets", "outside items and test sets")
	return p.write(list{head: openDetails(title), tail: closeDetails, rows: len(ids), row: func(i int) string {
		output, label := outputs[ids[i]], code(ids[i])
		if others := repeats[output] - 1; others > 0 {
			label += " and " + number(others) + " more"
		}
		p.omitted.bytes += max(len(output)-allowance, 0)
		return label + "\n\n" + fence("text", clip(output, allowance))
	}})
}

func (p *page) files() string {
	head := openDetails("<b>"+plural(len(p.Files), "file")+"</b> read") + "|File|Kind|Bytes|SHA-256|\n|:-|:-|-:|:-|\n"
	return p.write(list{head: head, tail: closeDetails, rows: len(p.Files), row: func(i int) string {
		file := p.Files[i]
		var remark, digest string
		if file.Remark != "" {
			remark = sentence(file.Remark)
		}
		if file.SHA256 != "" {
			digest = code(file.SHA256)
		}
		return tableRow(code(file.Path), joinWithDots(string(file.Kind), remark), number(int(file.Size)), digest)
	}})
}
