//go:build unix

package proc

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// guardScript leads the process group. Its input closes when jlci ends, however that happens,
// and it then does what Kill would have done: it kills the processes whose environment has the marker $1, and the group.
// A parent-death signal could not do this: the real Julia may be a launcher's child.
const guardScript = `trap '' HUP INT TERM; read -r _; PATH=/usr/bin:/bin:$PATH
kill -s KILL $(grep -lF "$1" /proc/[0-9]*/environ | cut -d/ -f3); kill -s KILL 0`

// Tree is a process group.
type Tree struct {
	guard  *exec.Cmd
	marker string
	once   sync.Once
	// toTerminalGuard is set if the processes are in jlci's own group. Closing it has the guard end them.
	toTerminalGuard io.WriteCloser
}

func newTree(script string) *Tree {
	marker := "JLCI_TREE_" + rand.Text()[:12] + "=1"
	guard := exec.Command("/bin/sh", "-c", script, "jlci-guard", marker)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return &Tree{guard: guard, marker: marker}
}

// Start starts cmd in a tree of its own. The caller waits for cmd, and must call Kill.
func Start(cmd *exec.Cmd) (*Tree, error) {
	tree := newTree(guardScript)
	guard := tree.guard
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Environ(), tree.marker)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		tree.Kill()
		return nil, err
	}
	return tree, nil
}

func (t *Tree) lowerPriority() {
	const lowest = 19
	_ = unix.Setpriority(unix.PRIO_PGRP, t.guard.Process.Pid, lowest)
}

// Terminate sends SIGTERM to pid, if it is in the tree, and reports whether it did.
// Julia then prints a backtrace and writes its coverage.
func (t *Tree) Terminate(pid int) bool {
	ours := t.guard.Process.Pid
	if t.toTerminalGuard != nil {
		ours, _ = unix.Getpgid(0)
	}
	group, err := unix.Getpgid(pid)
	return err == nil && group == ours && unix.Kill(pid, unix.SIGTERM) == nil
}

// Kill ends every process in the tree. It may be called more than once.
func (t *Tree) Kill() {
	t.once.Do(func() {
		if t.toTerminalGuard != nil {
			t.toTerminalGuard.Close()
		} else {
			// The guard is not reaped before this, so the group's id cannot have been reused.
			_ = unix.Kill(-t.guard.Process.Pid, unix.SIGKILL)
			killMarked(t.marker)
		}
		_ = t.guard.Wait()
	})
}

// DescribeExit says how a process ended: "exit code 3", "signal SIGABRT (aborted)".
func DescribeExit(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("signal %s (%s)", unix.SignalName(status.Signal()), status.Signal())
	}
	return fmt.Sprintf("exit code %d", state.ExitCode())
}
