//go:build unix

package proc

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// killMarked kills the processes that inherited the environment variable marker. It reaches descendants that
// left the group, as those of Julia's detach and addprocs do, on systems that have /proc.
func killMarked(marker string) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(environ, []byte(marker)) {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}
