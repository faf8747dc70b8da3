package format

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// human writes for a person at a terminal or reading a CI log. Apart from colour and the bar,
// what it writes depends on the events alone.
type human struct {
	stream
	options Options
	bar     *progressBar
	batch   *batchWriter
	// jobs counts the run's items, and its scripts as Sets.
	jobs result.Kinds
	// shown has, for each failure that was written out in full, the item that it was written for.
	shown                map[[sha256.Size]byte]string
	streamed, failedSets map[task]bool
	// midLine is whether live output stopped short of a newline, and blank whether the last line was empty.
	midLine, blank bool
}

// A style is the parameters of a terminal's colour code.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (o Options) paint(s style, text string) string {
	if !o.Color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func newHuman(w io.Writer, run *Run, options Options) event.Reporter {
	h := &human{
		stream: stream{out: w, collector: run}, options: options,
		shown: map[[sha256.Size]byte]string{}, streamed: map[task]bool{}, failedSets: map[task]bool{},
	}
	if options.BarWidth != nil {
		h.bar = newProgressBar(w, options)
		h.out = h.bar
	} else if options.Batch {
		h.batch = &batchWriter{out: w}
		h.out = h.batch
	}
	return h
}

func (h *human) Report(e event.Event) error { return h.handle(e, h.write) }

func (h *human) Close() error {
	if h.bar != nil {
		h.bar.stop()
	}
	if h.batch != nil {
		return h.batch.flush()
	}
	return nil
}

func (h *human) write(e event.Event) {
	if h.bar != nil {
		h.bar.follow(e, &h.stream)
	}
	switch e.Type {
	case event.RunStarted:
		for i := range h.run.Items {
			h.jobs.Add(h.run.Items[i].Kind)
		}
		h.opening()
	case event.Waiting:
		if !h.options.Quiet {
			h.line(h.options.paint(faint, "Waiting for "+oneLine(e.Text)))
		}
	case event.Warning:
		h.diagnostic(yellow, "warning", *e.Warning)
	case event.Note:
		if len(h.run.Profiles) > 1 {
			e.Text = e.Profile + ": " + e.Text
		}
		h.diagnostic(cyan, "note", result.Diagnostic{Message: e.Text})
	case event.ProcessOutput:
		if h.run.Echo == "all" && strings.TrimSpace(e.Text) != "" {
			h.line(h.options.paint(faint, "Process "+oneLine(e.Process)+" printed, outside any "+h.jobs.Choose("item", "test set", "item or test set")+":"))
			h.output(e.Text)
		}
	case event.ItemOutput:
		h.liveOutput(taskOf(e), e.Text)
	case event.AttemptFailed:
		note := fmt.Sprintf("attempt %d: %s", e.Attempt, oneLine(string(e.Failure.Status)))
		h.failure(taskOf(e), h.heading(yellow, "RETRYING", taskOf(e), e.Failure.Duration, note), e.Failure.Messages, e.Failure.Output, e.OutputFile)
	case event.CaseFinished, event.ItemFinished:
		if h.streamed[task{e.Item, e.Profile}] {
			h.streamed[taskOf(e)] = true
		}
		if e.EndsCase() {
			h.item(taskOf(e), e.Outcome, e.OutputFile)
		}
		if h.batch != nil && e.Type == event.CaseFinished && e.Outcome.Status == result.Passed && h.text.Len() > 0 {
			h.batch.hold(h.text.Next(h.text.Len()))
		}
	case event.CaseWithdrawn:
		h.withdrawn(taskOf(e))
	case event.RunFinished:
		h.closing(e)
	}
}

func (h *human) opening() {
	var julias []string
	for _, profile := range h.run.Profiles {
		switch {
		case len(h.run.Profiles) == 1 && profile.JuliaVersion != "":
			julias = append(julias, result.WithVariant("Julia "+profile.JuliaVersion, profile.Variant))
		case profile.Name == cmp.Or(profile.Variant, result.PlainVariant):
			julias = append(julias, result.WithVariant("Julia "+profile.JuliaVersion, profile.Name))
		default:
			julias = append(julias, profile.Name)
		}
	}
	text := fmt.Sprintf("Running %s on %s", h.describeJobs(), oneLine(strings.Join(julias, ", ")))
	if len(h.run.Items) == 0 {
		text = "No test items to run"
	}
	var notes []string
	if h.run.Found != len(h.run.Items) || h.run.Found == 0 {
		notes = append(notes, fmt.Sprintf("found %d, selected %d", h.run.Found, len(h.run.Items)))
	}
	// Variants may differ in it.
	if filter := h.run.Profiles[0].Filter; filter != "" && !slices.ContainsFunc(h.run.Profiles, func(leg result.Leg) bool { return leg.Filter != filter }) {
		notes = append(notes, plaintext.Shorten(oneLine(filter), 200))
	}
	if shard := h.run.Profiles[0].Shard; shard != nil {
		notes = append(notes, fmt.Sprintf("shard %d/%d", shard.Index, shard.Count))
	}
	if text = h.options.paint(bold, text); notes != nil {
		text += " (" + strings.Join(notes, "; ") + ")"
	}
	h.line(text)
	for _, definition := range h.run.DefinitionErrors {
		h.diagnostic(red, "definition error", definition)
	}
}

func (h *human) describeJobs() string {
	items, scripts := result.Plural(h.jobs.Items, "test item"), result.Plural(h.jobs.Sets, "test script")
	if h.jobs.Sets == 1 {
		scripts = "runtests.jl"
	}
	return h.jobs.Choose(items, scripts, items+" and "+scripts)
}

func (h *human) diagnostic(s style, kind string, d result.Diagnostic) {
	text := strings.TrimRight(describeDiagnostic(h.roots, d), "\n")
	h.line(h.options.paint(s, kind+":") + " " + strings.ReplaceAll(text, "\n", "\n  "))
}

func (h *human) item(t task, outcome *result.Outcome, outputFile string) {
	s, label, note := statusStyle(outcome.Status), oneLine(string(outcome.Status)), ""
	if outcome.Repeats != nil {
		note = describeAttempts(outcome)
	} else if outcome.Attempts > 1 {
		note = result.Plural(outcome.Attempts, "attempt")
	}
	// A set may hold one test or most of a suite.
	if tests := outcome.Tests(); tests != nil && tests.Total() > 0 && h.items[t.item].Kind == result.TestSet {
		note = strings.TrimSuffix(result.TestTotal{TestCounts: *tests, Counted: 1}.Size(decimal)+", "+note, ", ")
	}
	if h.items[t.item].Kind == result.TestSet && outcome.Status.Failing() {
		h.failedSets[t] = true
	}
	switch {
	case outcome.Status.Failing():
		h.failure(t, h.heading(s, strings.ToUpper(label), t, outcome.Duration, note), outcome.Messages, outcome.Output, outputFile)
		return
	case outcome.Status == result.Skipped:
		note = skipReason(outcome)
	case outcome.Flaky:
		s, label = yellow, "flaky"
	}
	output := valueOr(outcome.Output, "")
	echo := h.run.Echo == "all" && !h.streamed[t] && output != ""
	if !h.options.Quiet || echo || h.streamed[t] {
		h.line(h.heading(s, label, t, outcome.Duration, note))
	}
	if echo {
		h.output(output)
	}
}

// withdrawn takes back a case, unless nothing was shown of it.
func (h *human) withdrawn(t task) {
	if !h.options.Quiet || h.failedSets[t] {
		h.line(h.heading(yellow, "dropped", t, nil, whyWithdrawn))
	}
	delete(h.failedSets, t)
}

func statusStyle(status result.Status) style {
	switch status {
	case result.Passed:
		return green
	case result.Skipped:
		return yellow
	}
	return red
}

func (h *human) heading(s style, label string, t task, milliseconds *float64, note string) string {
	duration := ""
	if milliseconds != nil {
		duration = shortDuration(time.Duration(*milliseconds * float64(time.Millisecond)))
	}
	if note != "" {
		note = "  (" + note + ")"
	}
	return h.options.paint(s, fmt.Sprintf("%8s", label)) + fmt.Sprintf(" %7s  ", duration) + h.title(t) + "  " + h.options.paint(faint, h.itemPlace(t)) + note
}

func shortDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
}

const gutter = "    │ "

func (h *human) output(text string) {
	for line := range strings.SplitSeq(strings.TrimRight(plaintext.Log.Printable(text), "\n"), "\n") {
		h.line(h.options.paint(faint, gutter) + line)
	}
}

func (h *human) liveOutput(t task, text string) {
	if !h.streamed[t] {
		h.streamed[t] = true
		h.line(h.heading(faint, "running", t, nil, ""))
	}
	for line := range strings.Lines(plaintext.Log.Printable(text)) {
		if !h.midLine {
			h.text.WriteString(h.options.paint(faint, gutter))
		}
		h.text.WriteString(line)
		h.midLine, h.blank = !strings.HasSuffix(line, "\n"), false
	}
}

func (h *human) line(text string) {
	if h.midLine {
		h.text.WriteByte('\n')
	}
	h.text.WriteString(text)
	h.text.WriteByte('\n')
	h.midLine, h.blank = false, text == ""
}

// gap writes an empty line, unless the last line was one.
func (h *human) gap() {
	if !h.blank {
		h.line("")
	}
}
