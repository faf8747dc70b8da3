//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchOwnPeak follows the peak bytes of a process without its children, which wait4 would add. The function that it
// returns stops that and gives the last reading, from at most 5 ms before the process ended, or 0 on a system without /proc.
func watchOwnPeak(pid int) (stop func() int64) {
	peaks := make(chan int64)
	go func() {
		var kilobytes int64
		for ticks := time.Tick(5 * time.Millisecond); ; {
			select {
			case peaks <- kilobytes * 1024:
				return
			case <-ticks:
				// A process that has ended has no such line, which leaves the reading as it was.
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
					_, _ = fmt.Sscan(rest, &kilobytes)
				}
			}
		}
	}()
	return func() int64 { return <-peaks }
}
