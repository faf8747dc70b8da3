package event

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/jlci/jlci/internal/textfile"
)

// maxLineBytes bounds one event of a log. The longest are run_started and coverage, which grow with the suite.
const maxLineBytes = 256 << 20

// ErrCutShort says that a log ends before run_finished. Every whole event in it has been reported.
var ErrCutShort = errors.New("the log is cut short")

type logWriter struct {
	encoder *json.Encoder
}

// NewLogWriter returns a Reporter that writes each event as a line, in one write, so that a run
// which is killed leaves all but its last event whole.
func NewLogWriter(w io.Writer) Reporter {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return logWriter{encoder}
}

func (l logWriter) Report(e Event) error { return l.encoder.Encode(e) }

func (l logWriter) Close() error { return nil }

// ReadLog passes each event of a log to report. Any error but ErrCutShort says which line it is about.
func ReadLog(log io.Reader, report func(Event) error) error {
	lines := bufio.NewScanner(textfile.Decode(log))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanLineWithEnd)
	started, finished := false, false
	number := 1
	for ; lines.Scan(); number++ {
		line := lines.Bytes()
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if !finished && !bytes.HasSuffix(line, []byte("\n")) && line[0] == '{' && !json.Valid(line) {
			break
		}
		e, err := decode(line, !started)
		if err == nil {
			err = report(e)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		started, finished = true, e.Type == RunFinished
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MiB", number, maxLineBytes>>20)
	case lines.Err() != nil:
		return lines.Err()
	case !started:
		return fmt.Errorf("the log is empty or cut short before the end of its first event, %s", RunStarted)
	case !finished:
		return ErrCutShort
	}
	return nil
}

// scanLineWithEnd keeps the newline, since only a line that lacks one can have been cut.
func scanLineWithEnd(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func decode(line []byte, first bool) (Event, error) {
	// The head is read alone, since another version or an unknown type may give the other keys any shape.
	var head struct {
		Type    Type            `json:"type"`
		Version json.RawMessage `json:"version"`
	}
	err := json.Unmarshal(line, &head)
	if first {
		if err != nil || head.Type != RunStarted {
			return Event{}, fmt.Errorf("not an event log, which starts with a %s event; record one with --report jsonl=PATH", RunStarted)
		}
		if err := checkVersion(head.Version); err != nil {
			return Event{}, err
		}
	}
	if err != nil {
		return Event{}, fmt.Errorf("not an event: %w", err)
	}
	if head.Type == "" {
		return Event{}, errors.New(`not an event: it has no "type"`)
	}
	var e Event
	if err := json.Unmarshal(line, &e); err != nil && head.Type.known() {
		return Event{}, fmt.Errorf("a damaged %s event: %w", head.Type, err)
	}
	return e, nil
}

func checkVersion(spelling json.RawMessage) error {
	var version int
	if json.Unmarshal(spelling, &version) != nil || version < 1 {
		return fmt.Errorf(`%s has no valid "version"; this jlci reads version %d of the event log`, RunStarted, Version)
	}
	if version > Version {
		return fmt.Errorf("the event log has format version %d, and this jlci reads up to version %d; upgrade jlci", version, Version)
	}
	return nil
}

func (t Type) known() bool {
	switch t {
	case RunStarted, Waiting, ItemStarted, ItemOutput, AttemptFailed, CaseFinished, CaseWithdrawn, ItemFinished,
		ProcessOutput, Warning, Coverage, RunFinished:
		return true
	}
	return false
}
