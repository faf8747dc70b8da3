package output

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapeCodes asks a console to obey colour and cursor codes, which an old one cannot.
func enableEscapeCodes(console *os.File) bool {
	handle := windows.Handle(console.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
