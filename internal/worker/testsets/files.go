package testsets

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// What happens outside any set is a case named after its file.

// Loose takes tests outside any set, with what they printed.
func (t *Tracker) Loose(m protocol.LooseTests, output string) {
	s := &set{Case: Case{File: m.File, Line: m.Line, Output: output, Duration: time.Duration(m.Elapsed)}, id: m.Set, isLoose: true}
	t.setResults(s, m.Counts)
	if !s.Status.Failing() {
		t.report(s)
		return
	}
	if m.IsInTask && len(t.open) > 0 {
		t.lostInTasks = append(t.lostInTasks, s.Messages[:min(1, maxLostInTasks-len(t.lostInTasks))]...)
		return
	}
	// An older Julia gives the line of a syntax error only in its message.
	if first := s.Messages[0]; s.Line == 1 && first.URI == result.FileURI(s.File) {
		s.Line = first.Line
	}
	s.tree = &tree{id: m.Set, members: []*set{s}, throws: true, inTask: m.IsInTask}
	t.hold(s)
	t.failing = append(t.failing, s.tree)
}

// Threw takes the exception that ends the script. It returns false if that has not been sent.
func (t *Tracker) Threw(m protocol.ScriptThrew) bool {
	t.threw = true
	return t.TestsFailed(protocol.TestsFailed(m))
}

// FileEnded reports a file's case. The script's own waits, since the end of its process may add to it.
func (t *Tracker) FileEnded(m protocol.FileEnded) {
	if at := slices.IndexFunc(t.files, func(s *set) bool { return s.File == m.File }); at >= 0 && m.File != t.Script {
		s := t.files[at]
		t.files = slices.Delete(t.files, at, at+1)
		t.report(s)
	}
}

func (t *Tracker) fileCase(file string, line int) *set {
	for _, s := range slices.Backward(t.files) {
		if s.File == file {
			return s
		}
	}
	// A file elsewhere, such as in another package, has a path that differs between machines.
	name := filepath.Base(file)
	if relative, err := filepath.Rel(filepath.Dir(t.Script), file); err == nil && filepath.IsLocal(filepath.Join("test", relative)) {
		name = filepath.ToSlash(relative)
	} else {
		line = 1
	}
	t.lastKey++
	s := &set{Case: Case{Key: t.lastKey, Name: name, File: file, Line: line, Status: result.Passed}}
	t.files = append(t.files, s)
	return s
}

func (t *Tracker) merge(s, into *set) {
	into.Counts.Add(s.Counts)
	into.Messages, into.Duration = append(into.Messages, s.Messages...), into.Duration+s.Duration
	if s.Status.Severity() > into.Status.Severity() {
		into.Status = s.Status
	}
	t.addOutput(into, s.takeOutput())
	s.state = gone
}
