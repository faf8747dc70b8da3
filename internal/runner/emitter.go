package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/worker"
)

const (
	maxMessageBytes = 64 << 10
	maxLabelBytes   = 1 << 10
)

// emitter turns what happened into events whose text is masked, bounded and valid UTF-8.
type emitter struct {
	reporter event.Reporter
	masker   secret.Masker
	cancel   context.CancelCauseFunc
	// reportErr is the reporter's first error.
	reportErr error

	warned      map[result.Diagnostic]bool
	noted       map[[2]string]bool
	sources     *sources
	longOutputs longOutputs
	waits       map[string]*wait
}

func newEmitter(reporter event.Reporter, plan *Plan, cancel context.CancelCauseFunc) *emitter {
	return &emitter{
		reporter: reporter, masker: plan.Masker, cancel: cancel,
		warned: map[result.Diagnostic]bool{}, noted: map[[2]string]bool{}, sources: newSources(plan.Sources), waits: map[string]*wait{},
		longOutputs: longOutputs{isOff: plan.LiveOutput},
	}
}

func (e *emitter) emit(next event.Event) {
	// Without its monotonic reading, a time subtracts the same way live and in a replay.
	next.Time = time.Now().UTC().Round(time.Microsecond)
	if err := e.reporter.Report(next); err != nil && e.reportErr == nil {
		e.reportErr = err
		e.cancel(err)
	}
}

func (e *emitter) warn(warnings ...result.Diagnostic) {
	for _, warning := range warnings {
		warning.Message = e.clean(warning.Message, maxMessageBytes)
		if !e.warned[warning] {
			e.warned[warning] = true
			e.emit(event.Event{Type: event.Warning, Warning: &warning})
		}
	}
}

// note says each text once for a profile.
func (e *emitter) note(profile string, texts ...string) {
	for _, text := range texts {
		if key := [2]string{profile, text}; text != "" && !e.noted[key] {
			e.noted[key] = true
			e.emit(event.Event{Type: event.Note, Profile: profile, Text: e.clean(text, maxMessageBytes)})
		}
	}
}

func (e *emitter) processOutput(process, profile, text string) {
	if text != "" {
		e.emit(event.Event{Type: event.ProcessOutput, Process: process, Profile: profile, Text: text})
	}
}

// attemptOf masks and shortens a reply's messages, and quotes their source lines.
func (e *emitter) attemptOf(reply worker.Reply) result.Attempt {
	attempt := result.Attempt{Status: reply.Status}
	if reply.Duration > 0 {
		attempt.Duration = result.Milliseconds(reply.Duration)
	}
	if reply.Output != "" {
		attempt.Output = &reply.Output
	}
	for _, message := range reply.Messages {
		message.Message = e.clean(message.Message, maxMessageBytes)
		message.ExpectedOutput = e.cleanOptional(message.ExpectedOutput, maxMessageBytes)
		message.ActualOutput = e.cleanOptional(message.ActualOutput, maxMessageBytes)
		message.TestSet = e.cleanOptional(message.TestSet, maxLabelBytes)
		message.Source = e.cleanOptional(e.sources.line(message.URI, message.Line), maxLabelBytes)
		message.StackFrames = slices.Clone(message.StackFrames)
		for i, frame := range message.StackFrames {
			message.StackFrames[i].Label = e.clean(frame.Label, maxLabelBytes)
		}
		attempt.Messages = append(attempt.Messages, message)
	}
	return attempt
}

// clean masks before it shortens, so that a cut cannot expose half of a secret.
func (e *emitter) clean(text string, limit int) string {
	text = e.masker.Mask(text)
	if len(text) > limit {
		text = text[:limit/2] + worker.OmittedBytesLine(int64(len(text)-limit)) + text[len(text)-limit/2:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (e *emitter) cleanOptional(text *string, limit int) *string {
	if text == nil {
		return nil
	}
	cleaned := e.clean(*text, limit)
	return &cleaned
}
