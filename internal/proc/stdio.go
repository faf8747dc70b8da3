package proc

import (
	"os"
	"sync/atomic"

	"golang.org/x/term"
)

// Stdio is jlci's own standard streams, for a child that the user is to talk to, and the Ctrl-C that comes with them.
type Stdio struct {
	In, Out, Err *os.File
	// Interrupt ends jlci's command, as Ctrl-C does unless it is lent.
	Interrupt func()
	// Notify is signal.Notify.
	Notify func(chan<- os.Signal, ...os.Signal)

	lent, pressed atomic.Bool
}

// ReadsTerminal reports whether In is a terminal. A nil Stdio has none.
func (s *Stdio) ReadsTerminal() bool {
	return s != nil && term.IsTerminal(int(s.In.Fd()))
}

// WritesTerminal reports whether Out is a terminal.
func (s *Stdio) WritesTerminal() bool {
	return s != nil && term.IsTerminal(int(s.Out.Fd()))
}

// OnCtrlC is to be called for each interrupt signal that jlci gets.
func (s *Stdio) OnCtrlC() {
	if s.lent.Load() {
		s.pressed.Store(true)
	} else {
		s.Interrupt()
	}
}

// LendCtrlC leaves Ctrl-C to a child of StartOnTerminal while wait runs, and reports whether it was pressed.
// The terminal signals both processes, so jlci has only to do nothing.
func (s *Stdio) LendCtrlC(wait func()) (pressed bool) {
	s.pressed.Store(false)
	s.lent.Store(true)
	wait()
	s.lent.Store(false)
	return s.pressed.Load()
}
