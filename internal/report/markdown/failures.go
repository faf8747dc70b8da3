package markdown

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/report"
)

// The most that one failure shows of its messages and of its output, however much space there is.
const (
	messageBytes = 8 << 10
	outputBytes  = 32 << 10
	// briefBytes is enough for most messages.
	briefBytes = 256
	// minExcerptBytes is the shortest excerpt that is of any use.
	minExcerptBytes = 64
)

// detail is how much is shown of each failure. It is the same for all, so that they share the space fairly.
type detail struct {
	// linked adds links to the lines.
	linked bool
	// Each failure's allowances in bytes: for its message, the names of its items, and its output.
	message, names, output int
	// context adds stack frames and the command to reproduce.
	context bool
	// order adds to that command the items that ran before the failure.
	order bool
}

// failureList is the section of failures. It starts as their names, and grows while there is space.
type failureList struct {
	*page
	detail
	text  string
	title string
	// named is whether every failure has been named.
	named bool
	// omitted is kept apart from the page's, since it changes with every try.
	omitted omissions
}

func newFailureList(p *page) *failureList {
	l := &failureList{page: p}
	if len(p.Failures) == 0 {
		return l
	}
	l.title = l.heading()
	before := p.omitted
	l.text = p.write(list{head: l.title, rows: len(p.Failures), row: func(i int) string {
		return "- " + text(p.Failures[i].Items[0].Name) + otherItems(&p.Failures[i]) + "\n"
	}})
	l.named = p.omitted == before
	for i := range p.Failures {
		l.omitted.bytes += messageSize(&p.Failures[i]) + len(p.Failures[i].Output)
	}
	return l
}

func messageSize(f *report.Failure) int {
	size := 0
	for _, variant := range f.Variants {
		size += len(variant.Text)
	}
	return size
}

func otherItems(f *report.Failure) string {
	if len(f.Items) == 1 {
		return ""
	}
	return " and " + cases(report.KindsOf(f.Items[1:]), "other")
}

func (l *failureList) heading() string {
	ages := map[report.Age]int{}
	for i := range l.Failures {
		ages[l.Failures[i].Age]++
	}
	var parts []string
	if n := ages[report.New] + ages[report.PartlyNew]; n > 0 {
		parts = append(parts, number(n)+" new")
	}
	if n := ages[report.Old]; n > 0 {
		parts = append(parts, number(n)+" also failing on "+text(l.Base))
	}
	heading := "### " + plural(len(l.Failures), "distinct failure")
	if len(parts) > 0 {
		heading += ": " + strings.Join(parts, ", ")
	}
	return heading + "\n\n"
}

// overview says which files a long list of failures is in.
func (l *failureList) overview() string {
	const longList, shownFiles = 10, 8
	if len(l.Failures) <= longList {
		return ""
	}
	counts := map[string]int{}
	for i := range l.Failures {
		counts[l.Failures[i].Items[0].Place.Path]++
	}
	delete(counts, "")
	paths := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	var parts []string
	for _, path := range paths[:min(len(paths), shownFiles)] {
		parts = append(parts, "**"+number(counts[path])+"** in "+code(path))
	}
	if len(paths) > shownFiles {
		parts = append(parts, plural(len(paths)-shownFiles, "more file"))
	}
	return joinWithDots(parts...) + "\n\n"
}

// try writes the section with more detail, if that fits.
func (l *failureList) try(d detail) bool {
	if !l.named {
		return false
	}
	room := l.left + len(l.text)
	e := entryWriter{page: l.page, detail: d}
	e.WriteString(l.title)
	if d.linked {
		e.WriteString(l.overview())
	}
	for i := range l.Failures {
		if e.entry(&l.Failures[i]); e.Len() > room {
			return false
		}
	}
	l.detail, l.text, l.omitted = d, e.String(), e.cut
	l.left = room - e.Len()
	return true
}

// raiseAllowance raises one allowance to about the most that fits.
func (l *failureList) raiseAllowance(allowance func(*detail) *int, limit int) {
	with := l.detail
	try := func(bytes int) bool {
		*allowance(&with) = bytes
		return l.try(with)
	}
	fits := max(*allowance(&with), minExcerptBytes)
	if try(limit) || !try(fits) {
		return
	}
	for tooLarge := limit; tooLarge-fits > fits/8; {
		if middle := min((fits+tooLarge)/2, fits*4); try(middle) {
			fits = middle
		} else {
			tooLarge = middle
		}
	}
}

func messageAllowance(d *detail) *int { return &d.message }
func namesAllowance(d *detail) *int   { return &d.names }
func outputAllowance(d *detail) *int  { return &d.output }

// addMessages gives every failure a brief excerpt of its message. The other sections are written before it gets more.
func (l *failureList) addMessages() {
	if !l.try(detail{linked: true, message: briefBytes}) {
		l.try(detail{})
		l.raiseAllowance(messageAllowance, briefBytes)
	}
}

func (l *failureList) addContext() {
	if !l.linked {
		return
	}
	l.raiseAllowance(namesAllowance, l.left/2)
	l.raiseAllowance(messageAllowance, messageBytes)
	with := l.detail
	with.context = true
	if with.order = true; !l.try(with) {
		with.order = false
		l.try(with)
	}
}

func (l *failureList) addOutput() {
	if l.linked {
		l.raiseAllowance(outputAllowance, outputBytes)
	}
}
