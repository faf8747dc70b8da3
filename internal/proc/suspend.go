//go:build linux || darwin

package proc

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// suspendWith suspends jlci's process group whenever the child pid is suspended, until that has ended.
// At Ctrl-Z Julia's prompt suspends only its own process, and the shell would go on waiting for jlci.
func suspendWith(pid int) {
	// If the terminal is suspending the whole group, this lets it. The child is then running again at the second look.
	const settle = 50 * time.Millisecond
	for {
		if _, errno := waitUntilSuspended(pid, unix.WNOWAIT); errno != 0 && errno != syscall.EINTR {
			return
		}
		time.Sleep(settle)
		if suspended, _ := waitUntilSuspended(pid, syscall.WNOHANG); suspended {
			_ = syscall.Kill(0, syscall.SIGTSTP)
		}
	}
}

// waitUntilSuspended calls waitid, since wait4 would also take the exit status that exec.Cmd waits for.
func waitUntilSuspended(pid int, options uintptr) (bool, syscall.Errno) {
	const byPID = 1
	// A siginfo_t, which stays zero if there is nothing to report.
	var info [16]uint64
	_, _, errno := syscall.Syscall6(syscall.SYS_WAITID, byPID, uintptr(pid), uintptr(unsafe.Pointer(&info)), unix.WSTOPPED|options, 0, 0)
	return info[0] != 0, errno
}
