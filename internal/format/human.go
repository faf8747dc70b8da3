package format

import (
	"fmt"
	"io"

	"github.com/jlci/jlci/internal/event"
)

type human struct{ w io.Writer }

func newHuman(w io.Writer, _ Options) event.Reporter { return human{w} }

func (h human) Report(e event.Event) (err error) {
	switch e.Type {
	case event.Warning:
		_, err = fmt.Fprintln(h.w, "warning:", e.Warning.Message)
	case event.ItemFinished:
		_, err = fmt.Fprintln(h.w, e.Outcome.Status, e.Item)
		for _, message := range e.Outcome.Messages {
			_, err = fmt.Fprintln(h.w, message.Message)
		}
	}
	return err
}

func (h human) Close() error { return nil }
