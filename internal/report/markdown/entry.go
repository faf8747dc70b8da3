package markdown

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/report"
)

// How much of a failure is shown unfolded.
const (
	shownItems    = 5
	shownVariants = 4
	shownFrames   = 6
	shownLines    = 24
)

// entryWriter writes failures at one level of detail.
type entryWriter struct {
	strings.Builder
	*page
	detail
	// cut is whether anything was left out.
	cut bool
}

func (e *entryWriter) entry(f *report.Failure) {
	title := text(f.Items[0].Name) + otherItems(f)
	if f.TestSet != "" && len(f.Items) == 1 {
		title += " › " + text(f.TestSet)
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
	facts := dotted(strings.ToUpper(verb[:1])+verb[1:], strong(f.Where), e.age(f.Age))
	if f.MayFail {
		facts += " · allowed to fail"
	}
	e.WriteString(facts + "\n\n")
	if e.message > 0 {
		e.variants(f.Variants)
	}
	e.cut = e.cut || !e.context
	if e.context {
		e.frames(f)
		e.command(f)
	}
	e.affected(f)
	e.printed(f)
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
		return "🆕 **new**"
	case report.Spread:
		return "🆕 **new** in part, the rest also failing on " + text(e.Base)
	case report.Old:
		return "also failing on " + text(e.Base)
	}
	return ""
}

func (e *entryWriter) clip(s string, limit int) string {
	e.cut = e.cut || len(s) > limit
	return clip(s, limit)
}

func (e *entryWriter) variants(variants []report.Variant) {
	shown := variants[:min(len(variants), shownVariants, max(e.message/leastBytes, 1))]
	labelled := slices.ContainsFunc(variants, func(v report.Variant) bool { return v.Where != variants[0].Where })
	for _, variant := range shown {
		if labelled {
			e.WriteString("On " + text(strings.TrimSuffix(variant.Where, " only")) + ":\n\n")
		}
		e.variant(variant, e.message/len(shown))
	}
	if rest := len(variants) - len(shown); rest > 0 {
		e.cut = true
		e.WriteString("… and " + counted(rest, "other set") + " of values.\n\n")
	}
}

// variant is a message and, in the colours of a diff, what was expected against what came.
func (e *entryWriter) variant(v report.Variant, allowance int) {
	if !v.Compared {
		if v.Text != "" {
			e.WriteString(fence("text", e.clip(e.firstLines(v.Text), allowance)))
		}
		return
	}
	// The two values say what Test's last line would.
	head, _, _ := strings.Cut(v.Text, "\n Evaluated: "+v.Actual+" == "+v.Expected)
	if len(head)+len(v.Actual)+len(v.Expected) > allowance {
		allowance /= 3
	}
	lines := []string{
		prefixed("  ", "  ", e.clip(e.firstLines(head), allowance)),
		prefixed("+   Expected: ", "+ ", e.clip(e.firstLines(v.Expected), allowance)),
		prefixed("-     Actual: ", "- ", e.clip(e.firstLines(v.Actual), allowance)),
	}
	if head == "" {
		lines = lines[1:]
	}
	e.WriteString(fence("diff", strings.Join(lines, "\n")))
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
	e.cut = true
	lines[shownLines] = "[… " + counted(strings.Count(lines[shownLines], "\n")+1, "more line") + " …]"
	return strings.Join(lines, "\n")
}

func (e *entryWriter) frames(f *report.Failure) {
	if len(f.Frames) == 0 || len(f.Frames) == 1 && f.Frames[0].Place == f.Place {
		return
	}
	for i, frame := range f.Frames[:min(len(f.Frames), shownFrames)] {
		e.WriteString(number(i+1) + ". " + code(report.Shorten(frame.Label, 80)) + " at " + e.place(frame.Place) + "\n")
	}
	if rest := len(f.Frames) - shownFrames; rest > 0 {
		e.WriteString("\n… and " + counted(rest, "more frame") + ".\n")
	}
	e.WriteString("\n")
}

// command is never shortened, since a part of it would run something else.
func (e *entryWriter) command(f *report.Failure) {
	if f.Command != "" {
		e.WriteString("Reproduce: " + span(f.Command) + "\n\n")
	}
}

// affected names every item behind a shared cause.
func (e *entryWriter) affected(f *report.Failure) {
	if len(f.Items) == 1 {
		return
	}
	names := make([]string, len(f.Items))
	for i, item := range f.Items {
		names[i] = text(item.Name)
	}
	if len(names) <= shownItems {
		e.WriteString("Items: " + strings.Join(names, " · ") + "\n\n")
		return
	}
	e.WriteString(openFold("All "+counted(len(names), "item")) + strings.Join(names, " · ") + "\n\n" + closeFold)
}

func (e *entryWriter) printed(f *report.Failure) {
	if f.Output == "" {
		return
	}
	if e.output == 0 {
		e.cut = true
		return
	}
	summary := "Output"
	if len(e.Legs) > 1 {
		summary += " on " + tag(f.OutputLeg)
	}
	e.WriteString(openFold(summary) + fence("text", e.clip(f.Output, e.output)) + closeFold)
}
