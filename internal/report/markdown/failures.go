package markdown

import (
	"strings"

	"github.com/jlci/jlci/internal/report"
)

// The most that one failure shows of its messages and of its output, however much space there is.
const (
	messageBytes = 8 << 10
	outputBytes  = 32 << 10
	// leastBytes is the shortest excerpt that is of any use.
	leastBytes = 64
)

// detail is how much is shown of every failure alike, which is what shares the space fairly.
type detail struct {
	// linked adds links to the lines.
	linked bool
	// message and output are each failure's allowance in bytes.
	message, output int
	// context adds stack frames and the command to reproduce.
	context bool
}

// failureList is the section of failures. It starts as their names, and grows while there is space.
type failureList struct {
	*page
	detail
	text string
	// named is whether every failure has been named.
	named     bool
	shortened bool
}

func newFailureList(p *page) *failureList {
	l := &failureList{page: p}
	if len(p.Failures) == 0 {
		return l
	}
	var names []string
	size := len(l.heading()) + 1 + countRoom
	// Each failure is named once before any gets the names of its other items.
	for i := range p.Failures {
		names = append(names, "- "+text(p.Failures[i].Items[0].Name)+otherItems(&p.Failures[i])+"\n")
		size += len(names[i])
	}
	l.text = p.write(list{head: l.heading(), rows: len(names), row: func(i int) string { return names[i] }})
	l.named, l.shortened = size <= p.left+len(l.text), true
	return l
}

func otherItems(f *report.Failure) string {
	if len(f.Items) == 1 {
		return ""
	}
	return " and " + counted(len(f.Items)-1, "other item")
}

func (l *failureList) heading() string {
	if l.Base == "" {
		return "### " + counted(len(l.Failures), "failure") + "\n\n"
	}
	ages := map[report.Age]int{}
	for i := range l.Failures {
		ages[l.Failures[i].Age]++
	}
	var parts []string
	if n := ages[report.New] + ages[report.Spread]; n > 0 {
		parts = append(parts, number(n)+" new")
	}
	if n := ages[report.Old]; n > 0 {
		parts = append(parts, number(n)+" also failing on "+text(l.Base))
	}
	return "### " + dotted(counted(len(l.Failures), "failure"), strings.Join(parts, ", ")) + "\n\n"
}

// try writes the section with more detail, if that fits.
func (l *failureList) try(d detail) bool {
	if !l.named {
		return false
	}
	room := l.left + len(l.text)
	e := entryWriter{page: l.page, detail: d}
	e.WriteString(l.heading())
	for i := range l.Failures {
		if e.entry(&l.Failures[i]); e.Len() > room {
			return false
		}
	}
	l.detail, l.text, l.shortened = d, e.String(), e.cut
	l.left = room - e.Len()
	return true
}

// widen finds about the largest allowance that fits, up to most.
func (l *failureList) widen(most int, with func(allowance int) detail) {
	if l.try(with(most)) || !l.try(with(leastBytes)) {
		return
	}
	for fits, tooLarge := leastBytes, most; tooLarge-fits > fits/8; {
		if middle := min((fits+tooLarge)/2, fits*4); l.try(with(middle)) {
			fits = middle
		} else {
			tooLarge = middle
		}
	}
}

// addMessages gives every failure an entry and the gist of its message before it spends anything on links.
func (l *failureList) addMessages() {
	const gistBytes = 256
	if l.try(detail{linked: true, message: gistBytes}) {
		// The sections below get their turn before a message is shown at length.
		return
	}
	l.try(detail{})
	l.widen(gistBytes, func(allowance int) detail { return detail{message: allowance} })
}

func (l *failureList) addContext() {
	if !l.linked {
		return
	}
	with := l.detail
	with.context = true
	l.try(with)
	with = l.detail
	if with.message = messageBytes; !l.try(with) {
		floor := l.message
		l.widen(messageBytes, func(allowance int) detail { with.message = max(allowance, floor); return with })
	}
}

func (l *failureList) addOutput() {
	if with := l.detail; with.message > 0 {
		l.widen(outputBytes, func(allowance int) detail { with.output = allowance; return with })
	}
}
