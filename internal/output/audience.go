package output

import (
	"io"
	"slices"
)

// Audience is who a report is for. A watch gives each of them other runs.
type Audience int

const (
	// People read the human format on the console.
	People Audience = iota
	// Programs read another format as it comes, from the console or a pipe.
	Programs
	// Files are read once they are whole.
	Files
)

func (t target) audience() Audience {
	switch {
	case t.console != nil && t.format.Name == "human":
		return People
	case t.format.Stream != nil && !t.replaceable():
		return Programs
	}
	return Files
}

// Only leaves a reporter that has not started with one audience's reports, and returns it.
func (r *Reporter) Only(audience Audience) *Reporter {
	r.targets.list = slices.DeleteFunc(r.targets.list, func(t target) bool { return t.audience() != audience })
	return r
}

// Console is where a reporter that is only for people writes.
func (r *Reporter) Console() io.Writer {
	return r.targets.list[0].console
}

// Drop ends the streams where they are, without a verdict. Close then does nothing.
func (r *Reporter) Drop() {
	r.closed = true
	for _, s := range r.streams {
		_ = s.reporter.Close()
	}
}
