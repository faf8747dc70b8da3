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

// readTreeMemory is the resident bytes of a process and its descendants. The sum counts a shared page once for each process.
func readTreeMemory(root int) (largest, sum int64) {
	const pagesField = 21
	for _, process := range readTree(root) {
		resident := process[pagesField] * int64(os.Getpagesize())
		largest, sum = max(largest, resident), sum+resident
	}
	return largest, sum
}

// readTreeCPU is the processor time of a process and its descendants, as far as they are still running.
func readTreeCPU(root int) (used time.Duration) {
	const userField, systemField, tick = 11, 12, 10 * time.Millisecond
	for _, process := range readTree(root) {
		used += time.Duration(process[userField]+process[systemField]) * tick
	}
	return used
}

// processStat has the numbers in /proc/PID/stat that follow the program's name.
type processStat [22]int64

// readTree has a process and its descendants, or nothing on a system without /proc.
func readTree(root int) (tree []processStat) {
	const parentField = 1
	children, stats := map[int64][]int64{}, map[int64]processStat{}
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		var stat processStat
		// The program's name, in brackets, may have spaces.
		if fields := strings.Fields(string(text[strings.LastIndex(string(text), ")")+1:])); len(fields) >= len(stat) {
			for i := range stat {
				stat[i], _ = strconv.ParseInt(fields[i], 10, 64)
			}
			pid, _ := strconv.ParseInt(filepath.Base(filepath.Dir(file)), 10, 64)
			children[stat[parentField]], stats[pid] = append(children[stat[parentField]], pid), stat
		}
	}
	for queue := []int64{int64(root)}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		tree = append(tree, stats[queue[0]])
	}
	return tree
}
