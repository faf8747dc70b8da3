package output

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/term"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/markdown"
)

// RunOptions are those of the commands that have events: run and replay.
type RunOptions struct {
	Options `embed:""`

	Progress string `name:"progress" whole-run:"" enum:",bar,log,none" default:"" placeholder:"bar|log|none" help:"How progress is shown. The default is bar on a terminal, else log."`
}

// Terminal says what the user's terminal may be sent.
type Terminal struct {
	Dumb, NoColor bool
}

// ShowsColor reports whether w is a terminal that may be sent colours.
func (t Terminal) ShowsColor(w io.Writer) bool {
	return t.fileOf(w) != nil && !t.NoColor
}

// fileOf is w if that is a terminal which takes escape codes, or else nil.
func (t Terminal) fileOf(w io.Writer) *os.File {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || t.Dumb || !enableEscapeCodes(file) {
		return nil
	}
	return file
}

// Reporter is one event.Reporter for every format that was asked for. It touches no file before run_started.
type Reporter struct {
	progress string
	terminal Terminal
	targets  *Targets
	// timings is the path of the results that the run was split by, if any.
	timings string
	run     format.Run
	streams []*stream
	// failures are for Close to return: one report that fails must not stop the others.
	failures []error
	passed   bool
	closed   bool
}

// stream is a format that is being written as events come.
type stream struct {
	target   target
	reporter event.Reporter
	// finish completes the file after the reporter has closed.
	finish func() error
	broken bool
}

// Open checks the options. timings is the path of the results that the run is split by, if any.
func (o *RunOptions) Open(console Console, terminal Terminal, timings string) (*Reporter, error) {
	targets, err := o.targets(console, format.All, "human")
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(targets.list, func(t target) bool { return t.console != nil && t.format.Name == "human" }) {
		human, err := format.Find(format.All, "human")
		if err != nil {
			return nil, err
		}
		targets.list = append(targets.list, target{format: human, name: "stderr", console: console.Stderr})
	}
	return &Reporter{progress: o.Progress, terminal: terminal, targets: targets, timings: timings}, nil
}

// Report fails when a stream breaks, which is to cancel the run. The other formats go on.
func (r *Reporter) Report(e event.Event) error {
	if err := r.run.Report(e); err != nil {
		return err
	}
	if e.Type == event.RunStarted {
		r.start()
	}
	var failures []error
	for _, s := range r.streams {
		if s.broken {
			continue
		}
		if err := s.reporter.Report(e); err != nil {
			s.broken = true
			failures = append(failures, s.target.wrapError(err))
		}
	}
	return errors.Join(failures...)
}

func (r *Reporter) start() {
	for _, t := range r.targets.list {
		if t.replaceable() && r.timings != "" && SameFile(t.path, r.timings) {
			t.keepAsUnfinished()
		} else {
			t.discard()
		}
		if t.format.Stream == nil {
			continue
		}
		w, finish, err := t.openStream()
		if err != nil {
			r.failures = append(r.failures, t.wrapError(err))
			continue
		}
		r.streams = append(r.streams, &stream{target: t, reporter: t.format.Stream(w, &r.run, r.options(w)), finish: finish})
	}
}

// keepAsUnfinished replaces discard for a results file that the timings come from. It marks the results as incomplete,
// so that if jlci is killed the timings remain but do not look like a green run.
func (t target) keepAsUnfinished() {
	earlier, err := ingest.ReadResults(t.path)
	if err != nil {
		return
	}
	earlier = ingest.Normalize(earlier, "")
	for i := range earlier.Legs {
		earlier.Legs[i].Complete, earlier.Legs[i].AllowFailure = false, false
	}
	// Where this fails, so does writing the run's results, which says why.
	_ = t.write(func(w io.Writer) error {
		return t.format.Document(w, &format.Document{Result: earlier}, format.Options{})
	})
}

// openStream writes the event log in place, since it must outlive a jlci that is killed.
// Any other stream reaches its file whole, when finish is called.
func (t target) openStream() (w io.Writer, finish func() error, err error) {
	if t.console != nil {
		return t.console, func() error { return nil }, nil
	}
	if t.format.Name != "jsonl" && t.replaceable() {
		var content bytes.Buffer
		return &content, func() error {
			return t.write(func(w io.Writer) error { _, err := content.WriteTo(w); return err })
		}, nil
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o777); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return nil, nil, err
	}
	return IgnoreClosedPipe(file), func() error { return t.wrapError(file.Close()) }, nil
}

func (r *Reporter) options(w io.Writer) format.Options {
	// Only a file is known to take writes from several goroutines.
	options := format.Options{Quiet: r.progress == "none", Batch: writesToFile(w)}
	file := r.terminal.fileOf(w)
	if file == nil {
		return options
	}
	options.Color = !r.terminal.NoColor
	if r.progress == "" || r.progress == "bar" {
		options.Quiet = true
		options.BarWidth = func() int {
			width, _, _ := term.GetSize(int(file.Fd()))
			return width
		}
	}
	return options
}

// Close ends a run that was cut off as incomplete, and writes the documents.
func (r *Reporter) Close() error {
	if r.closed || r.run.Run() == nil {
		return nil
	}
	r.closed = true
	for _, e := range r.run.Remainder() {
		r.failures = append(r.failures, r.Report(e))
	}
	for _, s := range r.streams {
		r.failures = append(r.failures, s.target.wrapError(s.reporter.Close()), s.finish())
	}
	document := r.run.Document()
	document.Markdown = sync.OnceValue(func() string {
		// The summary judges the merged form of the results, since merging may rename legs and drop repeated errors.
		built := report.Build(merge.Single(document.Result, ""), report.Options{Policy: r.run.Policy()})
		return markdown.Render(built, markdown.Options{})
	})
	r.passed = !document.Verdict.Failed
	return errors.Join(append(r.failures, r.targets.Write(document))...)
}

// Passed is the run's verdict, once the reporter is closed.
func (r *Reporter) Passed() bool {
	return r.passed
}
