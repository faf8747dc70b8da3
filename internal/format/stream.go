package format

import (
	"bytes"
	"fmt"
	"io"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// stream is what stream formats share: the run so far, and one write for each event's text.
type stream struct {
	out       io.Writer
	text      bytes.Buffer
	collector *Run
	run       *event.Run
	// items has the jobs and the cases so far, by id.
	items map[string]*event.Item
	roots *result.Roots
}

// task is one job or case on one profile.
type task struct{ item, profile string }

// whyWithdrawn explains a CaseWithdrawn event.
const whyWithdrawn = "the script discarded or changed its results"

// taskOf is the case that e is about, or else its job.
func taskOf(e event.Event) task {
	if e.Type == event.CaseFinished || e.Type == event.CaseWithdrawn {
		return task{e.Case.ID, e.Profile}
	}
	return task{e.Item, e.Profile}
}

// handle notes the items that e names, and sends out what write prints for it.
func (s *stream) handle(e event.Event, write func(event.Event)) error {
	if e.Type == event.RunStarted {
		s.run, s.roots = e.Run, result.RootsOf(e.Run.Profiles)
		s.items = make(map[string]*event.Item, len(e.Run.Items))
		for i := range e.Run.Items {
			s.items[e.Run.Items[i].ID] = &e.Run.Items[i]
		}
	}
	if e.Type == event.CaseFinished {
		s.items[e.Case.ID] = e.Case
	}
	write(e)
	_, err := s.text.WriteTo(s.out)
	return err
}

// Close has nothing left to write.
func (s *stream) Close() error { return nil }

func (s *stream) printf(format string, args ...any) {
	fmt.Fprintf(&s.text, format, args...)
}

// title is the item's name, with its profile if the run has several.
func (s *stream) title(t task) string {
	if len(s.run.Profiles) > 1 {
		return oneLine(s.items[t.item].Name) + " [" + oneLine(t.profile) + "]"
	}
	return oneLine(s.items[t.item].Name)
}

func (s *stream) itemPlace(t task) string {
	return place(s.roots, s.items[t.item].URI, s.items[t.item].Line)
}
