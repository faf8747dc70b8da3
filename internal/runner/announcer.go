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

// announcer turns what happened into events whose text is masked, bounded and valid UTF-8.
type announcer struct {
	reporter event.Reporter
	masker   secret.Masker
	cancel   context.CancelCauseFunc
	// failure is the reporter's first error.
	failure error

	warned      map[result.Diagnostic]bool
	sources     *sources
	longOutputs longOutputs
	waits       map[string]*wait
}

func newAnnouncer(reporter event.Reporter, plan *Plan, cancel context.CancelCauseFunc) *announcer {
	return &announcer{
		reporter: reporter, masker: plan.Masker, cancel: cancel,
		warned: map[result.Diagnostic]bool{}, sources: newSources(plan.Sources), waits: map[string]*wait{},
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

func (a *announcer) warn(warnings ...result.Diagnostic) {
	for _, warning := range warnings {
		warning.Message = a.clean(warning.Message, maxMessageBytes)
		if !a.warned[warning] {
			a.warned[warning] = true
			a.emit(event.Event{Type: event.Warning, Warning: &warning})
		}
	}
}

func (a *announcer) processOutput(process, profile, text string) {
	if text != "" {
		a.emit(event.Event{Type: event.ProcessOutput, Process: process, Profile: profile, Text: text})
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
		message.Source = a.cleanOptional(a.sources.line(message.URI, message.Line), maxLabelBytes)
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
