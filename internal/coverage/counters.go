package coverage

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// collector adds the workers' counters and notes to the sources.
type collector struct {
	measurement *Measurement
	// byPath has each source under the names that Julia has used for it, and nil for other files.
	byPath map[string]*source
	// measured is whether there is any data: a counter of the package, or counters from where it was loaded.
	measured bool
	warnings []result.Diagnostic

	loaded, wroteCounters, hookFailed bool
	// Julia 1.0 leaves a .cov file beside every source that it ran. These are the workers' process ids, and where to look.
	processes, folders, files map[string]bool
}

func (m *Measurement) collect() *collector {
	c := &collector{measurement: m, byPath: map[string]*source{},
		processes: map[string]bool{}, folders: map[string]bool{m.packageDir: true}, files: map[string]bool{}}
	for _, source := range m.sources {
		c.byPath[source.path], c.files[source.path] = source, true
	}
	entries, _ := os.ReadDir(m.scratch)
	for _, entry := range entries {
		path := filepath.Join(m.scratch, entry.Name())
		if process, ok := strings.CutSuffix(entry.Name(), ".notes"); ok {
			c.processes[process] = true
			c.addNotes(c.read(path))
		} else if strings.HasSuffix(path, ".info") {
			c.addTracefile(c.read(path))
		}
	}
	if !m.julia.AtLeast(1, 1) {
		c.collectCovFiles()
	}
	if c.hookFailed {
		c.warnings = append(c.warnings, m.warning("coverage may miss lines that ran, since jlci cannot inspect this Julia's compiled code"))
	}
	c.measured = c.measured || c.loaded && c.wroteCounters
	return c
}

func (c *collector) read(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		c.warnings = append(c.warnings, c.measurement.warning("coverage is partial: %v", err))
	}
	return string(content)
}

// source finds the source that Julia calls path, which may lead there through a link.
func (c *collector) source(path string) *source {
	found, ok := c.byPath[path]
	if !ok {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			found = c.byPath[resolved]
		}
		c.byPath[path] = found
	}
	return found
}

// addNotes reads what julia/watch.jl wrote.
func (c *collector) addNotes(text string) {
	for fields := strings.Split(text, "\x00"); len(fields) > 3; fields = fields[3:] {
		switch kind, path := fields[0], fields[1]; kind {
		case "loaded":
			c.loaded = true
		case "failed":
			c.hookFailed = true
		case "folder":
			c.folders[path] = true
		case "file":
			c.files[path] = true
		case "inferred":
			if line, err := strconv.Atoi(fields[2]); err == nil && c.source(path) != nil {
				c.source(path).inferred[line] = true
			}
		}
	}
}

func (c *collector) addTracefile(text string) {
	c.wroteCounters = true
	var file *source
	for record := range strings.Lines(text) {
		if !strings.HasSuffix(record, "\n") {
			return // the process was killed as it wrote, so a number may lack digits
		}
		switch kind, value, _ := strings.Cut(strings.TrimRight(record, "\r\n"), ":"); kind {
		case "SF":
			file = c.source(value)
		case "DA":
			lineText, hits, _ := strings.Cut(value, ",")
			line, _ := strconv.Atoi(lineText)
			c.count(file, line, hits)
		}
	}
}

func (c *collector) count(file *source, line int, hitsText string) {
	if hits, err := strconv.ParseUint(hitsText, 10, 64); err == nil && file != nil {
		file.add(line, int64(min(hits, math.MaxInt64)))
		c.measured = true
	}
}
