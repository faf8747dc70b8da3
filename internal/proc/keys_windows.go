package proc

import "golang.org/x/sys/windows"

// ReadKeys has a console pass on each key as it is pressed, and not echo it, until restore is called. Ctrl-C works as before.
func (s *Stdio) ReadKeys() (restore func()) {
	console := windows.Handle(s.In.Fd())
	var before uint32
	if windows.GetConsoleMode(console, &before) != nil {
		return func() {}
	}
	_ = windows.SetConsoleMode(console, before&^(windows.ENABLE_LINE_INPUT|windows.ENABLE_ECHO_INPUT))
	return func() { _ = windows.SetConsoleMode(console, before) }
}
