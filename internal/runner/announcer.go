package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/textfile"
	"github.com/jlci/jlci/internal/worker"
)

const (
	maxMessageBytes = 64 << 10
	maxLabelBytes   = 1 << 10
	maxQuotedFile   = 16 << 20

	// A wait is first mentioned after firstReminder. The gaps then double, up to longestSilence.
	firstReminder  = 5 * time.Second
	longestSilence = 2 * time.Minute
)

// announcer turns what happened into events whose text is masked, bounded and valid UTF-8.
type announcer struct {
	reporter event.Reporter
	masker   secret.Masker
	cancel   context.CancelCauseFunc
	// failure is the reporter's first error.
	failure error

	warned      map[result.Diagnostic]bool
	sourceLines map[string][]string
	waits       map[string]*wait
}

type wait struct {
	profile, subject string
	since, next      time.Time
}

func newAnnouncer(reporter event.Reporter, masker secret.Masker, cancel context.CancelCauseFunc) *announcer {
	return &announcer{
		reporter: reporter, masker: masker, cancel: cancel,
		warned: map[result.Diagnostic]bool{}, sourceLines: map[string][]string{}, waits: map[string]*wait{},
	}
}

func (a *announcer) emit(e event.Event) {
	// Without its monotonic reading, a time subtracts the same way live and in a replay.
	e.Time = time.Now().UTC().Round(time.Microsecond)
	if err := a.reporter.Report(e); err != nil && a.failure == nil {
		a.failure = err
		a.cancel(err)
	}
}

func (a *announcer) warn(warning result.Diagnostic) {
	warning.Message = a.clean(warning.Message, maxMessageBytes)
	if !a.warned[warning] {
		a.warned[warning] = true
		a.emit(event.Event{Type: event.Warning, Warning: &warning})
	}
}

// warnAll gives warnings about item, or about no place if it is nil.
func (a *announcer) warnAll(texts []string, item *discover.Item) {
	for _, text := range texts {
		warning := result.Diagnostic{Message: text}
		if item != nil {
			warning.URI, warning.Line, warning.Column = result.FileURI(item.File), item.Line, 1
		}
		a.warn(warning)
	}
}

func (a *announcer) processOutput(process, profile, text string) {
	if text != "" {
		a.emit(event.Event{Type: event.ProcessOutput, Process: process, Profile: profile, Text: text})
	}
}

func (a *announcer) beginWait(process, profile, subject string) {
	now := time.Now()
	a.waits[process] = &wait{profile: profile, subject: subject, since: now, next: now.Add(firstReminder)}
}

func (a *announcer) endWait(process string) {
	delete(a.waits, process)
}

func (a *announcer) remind(now time.Time) {
	for _, process := range slices.Sorted(maps.Keys(a.waits)) {
		if w := a.waits[process]; now.After(w.next) {
			waited := now.Sub(w.since)
			w.next = now.Add(min(2*waited, longestSilence))
			a.emit(event.Event{Type: event.Waiting, Profile: w.profile, Text: fmt.Sprintf("%s (%v)", w.subject, waited.Round(time.Second))})
		}
	}
}

// attemptOf makes a reply fit to be published.
func (a *announcer) attemptOf(reply worker.Reply) result.Attempt {
	attempt := result.Attempt{Status: reply.Status}
	if reply.Duration > 0 {
		attempt.Duration = result.Milliseconds(reply.Duration)
	}
	if reply.Output != "" {
		attempt.Output = &reply.Output
	}
	for _, message := range reply.Messages {
		message.Message = a.clean(message.Message, maxMessageBytes)
		message.ExpectedOutput = a.cleanOptional(message.ExpectedOutput, maxMessageBytes)
		message.ActualOutput = a.cleanOptional(message.ActualOutput, maxMessageBytes)
		message.TestSet = a.cleanOptional(message.TestSet, maxLabelBytes)
		message.Source = a.cleanOptional(a.sourceLine(message.URI, message.Line), maxLabelBytes)
		message.StackFrames = slices.Clone(message.StackFrames)
		for i, frame := range message.StackFrames {
			message.StackFrames[i].Label = a.clean(frame.Label, maxLabelBytes)
		}
		attempt.Messages = append(attempt.Messages, message)
	}
	return attempt
}

// clean masks before it shortens, so that a cut cannot expose half of a secret.
func (a *announcer) clean(text string, limit int) string {
	text = a.masker.Mask(text)
	if len(text) > limit {
		text = text[:limit/2] + worker.Omission(int64(len(text)-limit)) + text[len(text)-limit/2:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (a *announcer) cleanOptional(text *string, limit int) *string {
	if text == nil {
		return nil
	}
	cleaned := a.clean(*text, limit)
	return &cleaned
}

// sourceLine is the text of a line of a file, or nil if it cannot be read.
func (a *announcer) sourceLine(uri string, line int) *string {
	lines, read := a.sourceLines[uri]
	if !read {
		if content, err := textfile.Read(result.URIPath(uri), maxQuotedFile); err == nil {
			lines = strings.Split(string(content), "\n")
		}
		a.sourceLines[uri] = lines
	}
	if line < 1 || line > len(lines) {
		return nil
	}
	text := strings.TrimSuffix(lines[line-1], "\r")
	return &text
}
