//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// every calls read at that interval until stop is called.
func every(interval time.Duration, read func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for ticks := time.Tick(interval); ; {
			select {
			case stopped <- struct{}{}:
				return
			case <-ticks:
				read()
			}
		}
	}()
	return func() { <-stopped }
}

// readOwnPeak is the peak bytes of a process without its children, which wait4 would add. It is 0 once the process
// has ended, and on a system without /proc.
func readOwnPeak(pid int) int64 {
	var kilobytes int64
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		_, _ = fmt.Sscan(rest, &kilobytes)
	}
	return kilobytes * 1024
}

// readTreeMemory is the resident bytes of a process and its descendants, or 0 on a system without /proc.
// The sum counts a shared page once for each process.
func readTreeMemory(root int) (largest, sum int64) {
	const parentField, pagesField = 1, 21
	children, resident := map[string][]string{}, map[string]int64{}
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		// The program's name, in brackets, may have spaces.
		fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
		if len(fields) > pagesField {
			pid, parent := filepath.Base(filepath.Dir(file)), fields[parentField]
			pages, _ := strconv.ParseInt(fields[pagesField], 10, 64)
			children[parent], resident[pid] = append(children[parent], pid), pages*int64(os.Getpagesize())
		}
	}
	for queue := []string{strconv.Itoa(root)}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		largest, sum = max(largest, resident[queue[0]]), sum+resident[queue[0]]
	}
	return largest, sum
}
