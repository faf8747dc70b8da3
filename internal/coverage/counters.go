package coverage

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// collector adds what the workers left behind to a session's sources.
type collector struct {
	session *Session
	// byPath has each source under the names that Julia has used for it, and nil for other files.
	byPath map[string]*source
	// measured is whether there is any data: a counter of the package, or counters from where it was loaded.
	measured bool
	warnings []result.Diagnostic

	loaded, wroteCounters, troubled bool
	// Julia 1.0 leaves a .cov file beside every source that it ran. These are whose they are, and where to look.
	processes, folders, files map[string]bool
}

func (s *Session) collect() *collector {
	c := &collector{session: s, byPath: map[string]*source{},
		processes: map[string]bool{}, folders: map[string]bool{s.packageDir: true}, files: map[string]bool{}}
	for _, source := range s.sources {
		c.byPath[source.path], c.files[source.path] = source, true
	}
	entries, _ := os.ReadDir(s.scratch)
	for _, entry := range entries {
		path := filepath.Join(s.scratch, entry.Name())
		if process, ok := strings.CutSuffix(entry.Name(), ".notes"); ok {
			c.processes[process] = true
			c.addNotes(c.read(path))
		} else if strings.HasSuffix(path, ".info") {
			c.addTracefile(c.read(path))
		}
	}
	if !s.julia.AtLeast(1, 1) {
		c.takeCovFiles()
	}
	if c.troubled {
		c.warnings = append(c.warnings, s.warning("coverage may miss lines that ran, since jlci cannot inspect this Julia's compiled code"))
	}
	c.measured = c.measured || c.loaded && c.wroteCounters
	return c
}

func (c *collector) read(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		c.warnings = append(c.warnings, c.session.warning("coverage is partial: %v", err))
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
		case "trouble":
			c.troubled = true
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

func (c *collector) count(file *source, line int, spelling string) {
	if hits, err := strconv.ParseUint(spelling, 10, 64); err == nil && file != nil {
		file.add(line, int64(min(hits, math.MaxInt64)))
		c.measured = true
	}
}

var covFileName = regexp.MustCompile(`(?s)^(.+)\.(\d+)\.cov$`)

// takeCovFiles reads and removes the .cov files of this session's workers, and no others.
func (c *collector) takeCovFiles() {
	// The watcher's own .cov file shows that counters were written, even if nothing of the package ran.
	c.folders[c.session.scratch] = true
	c.folders[filepath.Join(c.session.julia.Home, "..", "share", "julia", "base")] = true
	for folder := range c.folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" && entry.IsDir() {
				return fs.SkipDir
			}
			if match := covFileName.FindStringSubmatch(path); match != nil && c.processes[match[2]] {
				c.takeCovFile(match[1], path)
			}
			return nil
		})
	}
	for file := range c.files {
		for process := range c.processes {
			path := file + "." + process + ".cov"
			if _, err := os.Lstat(path); err == nil {
				c.takeCovFile(file, path)
			}
		}
	}
}

// takeCovFile reads a copy of a source in which each line follows its hits, or a dash.
func (c *collector) takeCovFile(sourcePath, path string) {
	c.wroteCounters = true
	if file := c.source(sourcePath); file != nil {
		for i, text := range strings.Split(c.read(path), "\n") {
			hits, _, _ := strings.Cut(strings.TrimLeft(text, " "), " ")
			c.count(file, i+1, hits)
		}
	}
	if err := os.Remove(path); err != nil {
		c.warnings = append(c.warnings, c.session.warning("%v", err))
	}
}
