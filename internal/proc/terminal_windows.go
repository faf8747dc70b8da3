package proc

import (
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// StartOnTerminal is Start for a process that is to use the console. It stays in jlci's process group, since a new one
// would ignore Ctrl-C. Kill also gives the console its mode back.
func (s *Stdio) StartOnTerminal(cmd *exec.Cmd) (*Tree, error) {
	modes := map[windows.Handle]uint32{}
	for _, file := range []*os.File{s.In, s.Out} {
		var mode uint32
		if handle := windows.Handle(file.Fd()); windows.GetConsoleMode(handle, &mode) == nil {
			modes[handle] = mode
		}
	}
	return startInJob(cmd, &Tree{consoleModes: modes}, 0)
}
