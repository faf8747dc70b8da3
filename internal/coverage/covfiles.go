package coverage

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Julia 1.0 cannot write a tracefile, so its counters are read from .cov files.

var covFileName = regexp.MustCompile(`(?s)^(.+)\.(\d+)\.cov$`)

// collectCovFiles reads and removes the .cov files of this measurement's workers, and no others.
func (c *collector) collectCovFiles() {
	// The .cov file of watch.jl shows that counters were written, even if nothing of the package ran.
	c.folders[c.measurement.scratch] = true
	c.folders[filepath.Join(c.measurement.julia.Home, "..", "share", "julia", "base")] = true
	for folder := range c.folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" && entry.IsDir() {
				return fs.SkipDir
			}
			if match := covFileName.FindStringSubmatch(path); match != nil && c.processes[match[2]] {
				c.collectCovFile(match[1], path)
			}
			return nil
		})
	}
	for file := range c.files {
		for process := range c.processes {
			path := file + "." + process + ".cov"
			if _, err := os.Lstat(path); err == nil {
				c.collectCovFile(file, path)
			}
		}
	}
}

// collectCovFile reads a copy of a source in which each line follows its hits, or a dash.
func (c *collector) collectCovFile(sourcePath, path string) {
	c.wroteCounters = true
	if file := c.source(sourcePath); file != nil {
		for i, text := range strings.Split(c.read(path), "\n") {
			hits, _, _ := strings.Cut(strings.TrimLeft(text, " "), " ")
			c.count(file, i+1, hits)
		}
	}
	if err := os.Remove(path); err != nil {
		c.warnings = append(c.warnings, c.measurement.warning("%v", err))
	}
}
