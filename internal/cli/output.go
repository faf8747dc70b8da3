package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// outputFlags are those of the commands that have events: run and replay.
type outputFlags struct {
	documentFlags `embed:""`
	Progress      string `enum:",bar,log,none" default:"" placeholder:"bar|log|none" help:"How progress is shown (default: bar on a terminal, else log)."`
}

func (f *outputFlags) wantsCoverage() bool {
	isLCOV := func(report string) bool { return strings.HasPrefix(report, "lcov=") }
	return f.Format == "lcov" || slices.ContainsFunc(f.reports(), isLCOV)
}

// outputs is one Reporter for every format that was asked for. It touches no file before run_started.
type outputs struct {
	flags   *outputFlags
	host    *host
	targets *targets
	// timings is the path of the results that the run was split by, if any.
	timings string
	run     event.Collector
	streams []*stream
	// failures are for Close to return: one report's trouble must not cost the others.
	failures []error
	passed   bool
	closed   bool
}

// stream is a stream format at work.
type stream struct {
	target   target
	reporter event.Reporter
	// finish completes the file after the reporter has closed.
	finish func() error
	broken bool
}

func (f *outputFlags) open(h *host) (*outputs, error) {
	targets, err := f.targets(h, format.All, "human")
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(targets.list, func(t target) bool { return t.console != nil && t.format.Name == "human" }) {
		human, err := format.Find(format.All, "human")
		if err != nil {
			return nil, err
		}
		targets.list = append(targets.list, target{format: human, name: "stderr", console: h.stderr})
	}
	return &outputs{flags: f, host: h, targets: targets}, nil
}

// Report fails when a stream breaks, which is to cancel the run. The other formats go on.
func (o *outputs) Report(e event.Event) error {
	if err := o.run.Report(e); err != nil {
		return err
	}
	if e.Type == event.RunStarted {
		o.start()
	}
	var failures []error
	for _, s := range o.streams {
		if s.broken {
			continue
		}
		if err := s.reporter.Report(e); err != nil {
			s.broken = true
			failures = append(failures, s.target.explain(err))
		}
	}
	return errors.Join(failures...)
}

func (o *outputs) start() {
	for _, t := range o.targets.list {
		if t.replaceable() && o.timings != "" && sameFile(t.path, o.timings) {
			t.keepAsUnfinished()
		} else {
			t.discard()
		}
		if t.format.Stream == nil {
			continue
		}
		w, finish, err := t.openStream()
		if err != nil {
			o.failures = append(o.failures, t.explain(err))
			continue
		}
		o.streams = append(o.streams, &stream{target: t, reporter: t.format.Stream(w, o.options(w)), finish: finish})
	}
}

// keepAsUnfinished is discard for results that hold the timings. If jlci is killed, they still do, but are not green.
func (t target) keepAsUnfinished() {
	earlier, err := ingest.ReadResults(t.path)
	if err != nil {
		return
	}
	earlier = result.Adopt(earlier, "")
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
	return ignoreClosedPipe(file), func() error { return t.explain(file.Close()) }, nil
}

func (o *outputs) options(w io.Writer) format.Options {
	progress := o.flags.Progress
	options := format.Options{Quiet: progress == "none"}
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || o.host.getenv("TERM") == "dumb" || !enableEscapeCodes(file) {
		return options
	}
	options.Color = o.host.getenv("NO_COLOR") == ""
	if progress == "" || progress == "bar" {
		options.Quiet = true
		options.BarWidth = func() int {
			width, _, _ := term.GetSize(int(file.Fd()))
			return width
		}
	}
	return options
}

// Close ends a run that was cut off as incomplete, and writes the documents.
func (o *outputs) Close() error {
	if o.closed || o.run.Run() == nil {
		return nil
	}
	o.closed = true
	for _, e := range o.run.Remainder() {
		o.failures = append(o.failures, o.Report(e))
	}
	for _, s := range o.streams {
		o.failures = append(o.failures, s.target.explain(s.reporter.Close()), s.finish())
	}
	document := format.DocumentOf(&o.run)
	o.passed = !document.Failed
	return errors.Join(append(o.failures, o.targets.write(document))...)
}

// verdict is nil or errFailed, once o is closed.
func (o *outputs) verdict() error {
	if o.passed {
		return nil
	}
	return errFailed
}
