//go:build unix

package proc_test

import (
	"os/exec"
	"syscall"
)

// startDetached starts cmd in a session of its own, as Julia's detach does.
func startDetached(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}
