//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
)

// terminalGuardScript is guardScript for a process that has no group of its own. It is sent the process's id, and has the
// terminal as descriptor 3. A shell that has already taken the terminal back keeps its own mode, which unlike Julia's has isig.
const terminalGuardScript = `trap '' HUP INT TERM TTOU; PATH=/usr/bin:/bin:$PATH
mode=$(stty -g <&3); echo; read -r pid; read -r _
family() { for child in $(pgrep -P "$1"); do family "$child"; done; echo "$1"; }
kill -s KILL $(family "$pid") $(grep -lF "$1" /proc/[0-9]*/environ | cut -d/ -f3)
case $(stty -a <&3) in
*-isig*) stty "$mode" <&3; printf '\033[?2004l\n' >&3 ;;
*-icanon*) ;;
*) stty "$mode" <&3 ;;
esac`

// StartOnTerminal is Start for a process that is to use the terminal. It stays in jlci's process group, so that it can
// read the terminal and the shell sees one job. Kill also gives the terminal its mode back.
func (s *Stdio) StartOnTerminal(cmd *exec.Cmd) (*Tree, error) {
	tree := newTree(terminalGuardScript)
	tree.guard.ExtraFiles = []*os.File{s.In}
	ready, err := tree.guard.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if tree.toTerminalGuard, err = tree.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := tree.guard.Start(); err != nil {
		return nil, err
	}
	// The guard must read the mode before cmd can change it.
	_, _ = io.CopyN(io.Discard, ready, 1)
	cmd.Env = append(cmd.Environ(), tree.marker)
	if err := cmd.Start(); err != nil {
		tree.Kill()
		return nil, err
	}
	fmt.Fprintln(tree.toTerminalGuard, cmd.Process.Pid)
	go suspendWith(cmd.Process.Pid)
	return tree, nil
}
