//go:build unix

package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// ReadKeys has a terminal pass on each key as it is pressed, and not echo it, until restore is called. Ctrl-C and Ctrl-Z work as before.
func (s *Stdio) ReadKeys() (restore func()) {
	terminal := int(s.In.Fd())
	before, err := unix.IoctlGetTermios(terminal, getTermios)
	if err != nil {
		return func() {}
	}
	keys := *before
	keys.Lflag &^= unix.ICANON | unix.ECHO
	keys.Cc[unix.VMIN], keys.Cc[unix.VTIME] = 1, 0
	_ = unix.IoctlSetTermios(terminal, setTermios, &keys)
	// The shell puts its own mode back while jlci is suspended.
	resumed, restoring := make(chan os.Signal, 1), make(chan struct{})
	s.Notify(resumed, unix.SIGCONT)
	go func() {
		for {
			select {
			case <-resumed:
				_ = unix.IoctlSetTermios(terminal, setTermios, &keys)
			case <-restoring:
				return
			}
		}
	}()
	return func() {
		restoring <- struct{}{}
		_ = unix.IoctlSetTermios(terminal, setTermios, before)
	}
}
