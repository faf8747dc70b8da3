package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
)

const (
	// A wait is first mentioned after firstReminder. The gaps then double, up to longestSilence.
	firstReminder  = 5 * time.Second
	longestSilence = 2 * time.Minute
	// A change in what is being precompiled is mentioned sooner, but not more often than this.
	shortestSilence = 2 * time.Second

	maxNamedPackages = 4
)

// wait is a worker's start or a job, while it lasts.
type wait struct {
	profile, subject string
	// environment is the one that is starting, or nil for a job.
	environment pool.Environment
	// precompiling is what the last reminder said was being precompiled.
	precompiling      string
	since, last, next time.Time
}

func (e *emitter) beginWait(process, profile, subject string, environment pool.Environment) {
	now := time.Now()
	e.waits[process] = &wait{profile: profile, subject: subject, environment: environment, since: now, last: now, next: now.Add(firstReminder)}
}

func (e *emitter) endWait(process string) {
	delete(e.waits, process)
}

// remind sends a Waiting event for each wait that is due one.
func (e *emitter) remind(now time.Time) {
	for _, process := range slices.Sorted(maps.Keys(e.waits)) {
		w := e.waits[process]
		if now.Sub(w.last) < shortestSilence {
			continue
		}
		subject, precompiling := w.subject, ""
		if w.environment != nil {
			precompiling = listPackages(w.environment.Precompiling(w.since))
		}
		if precompiling != "" {
			subject = precompiling + " to precompile"
		}
		if now.Before(w.next) && (precompiling == "" || precompiling == w.precompiling) {
			continue
		}
		waited := now.Sub(w.since)
		w.precompiling, w.last, w.next = precompiling, now, now.Add(min(2*waited, longestSilence))
		reminder := event.Event{Type: event.Waiting, Profile: w.profile, Text: e.clean(fmt.Sprintf("%s (%v)", subject, waited.Round(time.Second)), maxMessageBytes)}
		if w.environment != nil {
			reminder.Subject = e.clean(subject, maxMessageBytes)
		}
		e.emit(reminder)
	}
}

func listPackages(names []string) string {
	if len(names) > maxNamedPackages {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedPackages], ", "), len(names)-maxNamedPackages)
	}
	return strings.Join(names, ", ")
}
