package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// How much of a failure is shown unfolded.
const (
	shownItems           = 5
	shownVariants        = 4
	shownFrames          = 6
	shownLines           = 24
	unfoldedEarlierItems = 3
)

// entryWriter writes failures at one level of detail.
type entryWriter struct {
	strings.Builder
	*page
	detail
	cut omissions
}

func (e *entryWriter) entry(f *report.Failure) {
	title := text(f.Items[0].Name) + otherItems(f)
	if f.TestSet != "" && len(f.Items) == 1 {
		title += " › " + text(f.TestSet)
		if f.OtherTestSets > 0 {
			title += " and " + plural(f.OtherTestSets, "other test set")
		}
	}
	e.WriteString("#### " + icon(f.MayFail) + " " + title + "\n\n")
	verb := f.Verb()
	switch {
	case f.Place.Path == "":
	case e.linked:
		verb += " at " + e.place(f.Place)
	default:
		verb += " at " + code(f.Place.String())
	}
	facts := joinWithDots(strings.ToUpper(verb[:1])+verb[1:], strong(f.Where), e.age(f.Age))
	if f.Repeats != nil {
		facts += " · **" + f.Repeats.String() + "**"
		if f.Seed != nil {
			facts += ", first with " + seedFlag(*f.Seed)
		}
	}
	if f.MayFail {
		facts += " · allowed to fail"
	}
	e.WriteString(facts + "\n\n")
	if e.message > 0 {
		e.variants(f.Variants)
	} else {
		e.cut.bytes += messageSize(f)
	}
	if e.context {
		e.frames(f)
		if f.EndedScript {
			e.WriteString(report.EndedScriptNote + "\n\n")
		}
		e.command(f)
	}
	e.affected(f)
	e.writeOutput(f)
}

func seedFlag(seed int64) string {
	return code("--seed " + strconv.FormatInt(seed, 10))
}

func strong(s string) string {
	if s == "" {
		return ""
	}
	return "**" + text(s) + "**"
}

func (e *entryWriter) age(age report.Age) string {
	switch age {
	case report.New:
		return "**new**"
	case report.PartlyNew:
		return "**new** in part, the rest also failing on " + text(e.Base)
	case report.Old:
		return "also failing on " + text(e.Base)
	}
	return ""
}

func (e *entryWriter) clip(s string, limit int) string {
	e.cut.bytes += max(len(s)-limit, 0)
	return clip(s, limit)
}

func (e *entryWriter) variants(variants []report.Variant) {
	shown := variants[:min(len(variants), shownVariants, max(e.message/minExcerptBytes, 1))]
	allowance := e.message / len(shown)
	labelled := slices.ContainsFunc(variants, func(v report.Variant) bool { return v.Where != variants[0].Where })
	if !slices.ContainsFunc(shown, func(v report.Variant) bool { return !v.Compared }) {
		e.comparison(shown, allowance, labelled)
	} else {
		for _, variant := range shown {
			if labelled {
				e.WriteString("On " + text(legsOf(variant)) + ":\n\n")
			}
			if variant.Compared {
				e.comparison([]report.Variant{variant}, allowance, false)
			} else if variant.Text != "" {
				e.WriteString(fence("text", e.excerpt(variant.Text, allowance)))
			}
		}
	}
	if rest := len(variants) - len(shown); rest > 0 {
		e.cut.rows += rest
		e.WriteString("… and " + plural(rest, "other set") + " of values.\n\n")
	}
}

func legsOf(v report.Variant) string {
	return strings.TrimSuffix(v.Where, " only")
}

// comparison is the assertion once and, in the colours of a diff, the expected and the actual values.
func (e *entryWriter) comparison(variants []report.Variant, allowance int, labelled bool) {
	var lines []string
	for i, v := range variants {
		// Test's last line would only repeat the two values.
		head := strings.TrimSuffix(v.Text, "\n Evaluated: "+v.Actual+" == "+v.Expected)
		share := allowance
		if len(head)+len(v.Actual)+len(v.Expected) > allowance {
			share /= 3
		}
		if i == 0 && head != "" {
			lines = append(lines, prefixed("  ", "  ", e.excerpt(head, share)))
		}
		if i == 0 || v.Expected != variants[i-1].Expected {
			lines = append(lines, prefixed("+   Expected: ", "+ ", e.excerpt(v.Expected, share)))
		}
		actual := prefixed("-     Actual: ", "- ", e.excerpt(v.Actual, share))
		if labelled {
			actual += "    (on " + oneLine(legsOf(v)) + ")"
		}
		lines = append(lines, actual)
	}
	e.WriteString(fence("diff", strings.Join(lines, "\n")))
}

func (e *entryWriter) excerpt(s string, limit int) string {
	return e.clip(e.firstLines(s), limit)
}

func prefixed(first, others, s string) string {
	return first + strings.ReplaceAll(s, "\n", "\n"+others)
}

// firstLines keeps a long message from pushing the next failure off the screen.
func (e *entryWriter) firstLines(s string) string {
	lines := strings.SplitN(s, "\n", shownLines+1)
	if len(lines) <= shownLines || !strings.Contains(lines[shownLines], "\n") {
		return s
	}
	e.cut.bytes += len(lines[shownLines])
	lines[shownLines] = "[… " + plural(strings.Count(lines[shownLines], "\n")+1, "more line") + " …]"
	return strings.Join(lines, "\n")
}

func (e *entryWriter) frames(f *report.Failure) {
	if len(f.Frames) == 0 || len(f.Frames) == 1 && f.Frames[0].Place == f.Place {
		return
	}
	for i, frame := range f.Frames[:min(len(f.Frames), shownFrames)] {
		e.WriteString(number(i+1) + ". " + code(plaintext.Shorten(frame.Label, 80)) + " at " + e.place(frame.Place) + "\n")
	}
	if rest := len(f.Frames) - shownFrames; rest > 0 {
		e.WriteString("\n… and " + plural(rest, "more frame") + ".\n")
	}
	e.WriteString("\n")
}

// command is never shortened, since a part of it would run something else.
func (e *entryWriter) command(f *report.Failure) {
	c := f.Commands
	if !e.order {
		c.InOrder, c.Earlier, c.LeftOut = c.Alone, 0, c.Earlier+c.LeftOut
	}
	if c.Alone == "" {
		return
	}
	line := "Reproduce: " + span(c.InOrder) + "\n\n"
	if c.Earlier > unfoldedEarlierItems {
		line = openDetails("Reproduce it after the "+plural(c.Earlier, "item")+" that ran before it") + line + closeDetails + "Run it alone: " + span(c.Alone) + "\n\n"
	}
	e.WriteString(line)
	if c.Whole != "" {
		e.WriteString(result.InPartNote + " Run the whole script: " + span(c.Whole) + "\n\n")
	}
	if c.LeftOut > 0 {
		e.WriteString("This leaves out " + plural(c.LeftOut, "earlier item") + " of its process. If it passes, give the results to `jlci bisect`.\n\n")
	}
}

// affected names the items behind a shared cause.
func (e *entryWriter) affected(f *report.Failure) {
	if len(f.Items) == 1 {
		return
	}
	var names []string
	for size := 0; len(names) < len(f.Items) && (size < e.names || len(names) < shownItems); {
		names = append(names, text(f.Items[len(names)].Name))
		size += len(names[len(names)-1]) + len(" · ")
	}
	if rest := len(f.Items) - len(names); rest > 0 {
		e.cut.rows += rest
		names = append(names, number(rest)+" more")
	}
	kinds := report.KindsOf(f.Items)
	if len(f.Items) <= shownItems {
		e.WriteString(kinds.Choose("Items: ", "Test sets: ", "Items and test sets: ") + joinWithDots(names...) + "\n\n")
		return
	}
	e.WriteString(openDetails("The "+cases(kinds, "")) + joinWithDots(names...) + "\n\n" + closeDetails)
}

func (e *entryWriter) writeOutput(f *report.Failure) {
	if f.Output == "" {
		return
	}
	if e.output == 0 {
		e.cut.bytes += len(f.Output)
		return
	}
	summary := "Output"
	if len(e.Legs) > 1 {
		summary += " on " + tag(f.OutputLeg)
	}
	e.WriteString(openDetails(summary) + fence("text", e.clip(f.Output, e.output)) + closeDetails)
}
