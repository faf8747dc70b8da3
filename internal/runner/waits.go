package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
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
	// job is the id of a script.
	job string
	// environment is the one that is starting, or nil for a job.
	environment pool.Environment
	// precompiling is what the last reminder said was being precompiled.
	precompiling      string
	since, last, next time.Time
	// running is a script's latest step. Its worker's goroutine sets it, since a message for each would slow small sets.
	running atomic.Pointer[step]
}

// step is a test set that a script has started or returned to. Its name is "" outside all sets.
type step struct {
	name  string
	since time.Time
}

func (w *wait) setRunning(name string) {
	w.running.Store(&step{name, time.Now()})
}

// followScript starts the wait again at the script's latest step, and returns the name of the running set or "".
func (w *wait) followScript() string {
	latest := w.running.Load()
	if latest == nil {
		return ""
	}
	if latest.since.After(w.since) {
		w.since, w.last, w.next = latest.since, latest.since, latest.since.Add(firstReminder)
	}
	return latest.name
}

func (e *emitter) beginWait(process, profile, subject string, environment pool.Environment) *wait {
	now := time.Now()
	e.waits[process] = &wait{profile: profile, subject: subject, environment: environment, since: now, last: now, next: now.Add(firstReminder)}
	return e.waits[process]
}

func (e *emitter) endWait(process string) {
	delete(e.waits, process)
}

// remind sends a Waiting event for each wait that is due one.
func (e *emitter) remind(now time.Time) {
	for _, process := range slices.Sorted(maps.Keys(e.waits)) {
		w := e.waits[process]
		set, subject, precompiling := w.followScript(), w.subject, ""
		if set != "" {
			subject = `"` + set + `"`
		}
		if now.Sub(w.last) < shortestSilence {
			continue
		}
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
		if set != "" {
			reminder.Item, reminder.Subject = w.job, e.clean(set, maxLabelBytes)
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
