package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/result"
)

const disagreement = "THE RESULTS DISAGREE. The provisional one was wrong; this is the fresh run:"

// caseOnProfile is a case's id and a profile's name.
type caseOnProfile [2]string

// report passes one run's events on. People and programs get every run, and files only one that is fresh and whole.
type report struct {
	ctx                     context.Context
	people, programs, files *output.Reporter
	screen                  *screen
	isFresh                 bool
	// provisional is the run that this one confirms, or nil. knownFailures are those of the fresh run before.
	provisional   *report
	knownFailures map[caseOnProfile]bool
	// onClose is called once a run that started has been reported.
	onClose func()

	collector format.Run
	events    []event.Event
	// shown counts the events that people have been given. A confirmation is shown only once it has news.
	shown  int
	isHeld bool
	// names are by id, and failed says whether each case that ran did.
	names         map[string]string
	failed        map[caseOnProfile]bool
	failedJobs    map[string]bool
	unrunJobs     map[string]bool
	disagreements int
	// isComplete and passed are set by Close.
	isComplete, passed bool
}

// Report holds run_finished back for Close, so that whoever reads it finds the files written.
func (r *report) Report(e event.Event) error {
	if err := r.collector.Report(e); err != nil {
		return err
	}
	switch e.Type {
	case event.RunStarted:
		// The keys take the place of the command.
		run := *e.Run
		run.Rerun, e.Run, r.isHeld = "", &run, r.provisional != nil
		r.names, r.failed, r.failedJobs, r.unrunJobs = map[string]string{}, map[caseOnProfile]bool{}, map[string]bool{}, map[string]bool{}
		for _, job := range run.Items {
			r.names[job.ID] = job.Name
		}
	case event.CaseWithdrawn:
		delete(r.failed, caseOnProfile{e.Case.ID, e.Profile})
	case event.ItemFinished:
		r.failedJobs[e.Item] = r.failedJobs[e.Item] || e.Outcome.Status.Failing()
		r.unrunJobs[e.Item] = r.unrunJobs[e.Item] || e.Outcome.WasKeptFromRunning()
	case event.RunFinished:
		e.Fresh, r.isComplete = &r.isFresh, *e.Complete
		r.events = append(r.events, e)
		return nil
	}
	err := r.pass(e)
	if e.EndsCase() && e.Outcome.Status != result.Skipped {
		err = errors.Join(err, r.compare(e))
	}
	return err
}

func (r *report) pass(e event.Event) error {
	r.events = append(r.events, e)
	return errors.Join(r.programs.Report(e), r.show())
}

// show leaves out how a run was cut off for a newer one.
func (r *report) show() error {
	for ; !r.isHeld && r.shown < len(r.events) && r.ctx.Err() == nil; r.shown++ {
		if err := r.people.Report(r.events[r.shown]); err != nil {
			return err
		}
	}
	return nil
}

func (r *report) release(headline string) error {
	if r.isHeld && r.ctx.Err() == nil {
		r.isHeld = false
		r.screen.alert(headline)
	}
	return r.show()
}

// compare looks for news in a case's outcome.
func (r *report) compare(e event.Event) error {
	key, name, hasFailed := caseOnProfile{e.Item, e.Profile}, r.names[e.Item], e.Outcome.Status.Failing()
	if e.Case != nil {
		key[0], name, r.names[e.Case.ID] = e.Case.ID, e.Case.Name, e.Case.Name
	}
	if r.failed[key] = hasFailed; r.provisional == nil {
		return nil
	}
	switch failedBefore, hasRun := r.provisional.failed[key]; {
	case hasRun && failedBefore != hasFailed:
		r.disagreements++
		verbs := map[bool]string{true: "failed", false: "passed"}
		warning := &result.Diagnostic{
			Message: fmt.Sprintf("the results disagree: %q %s provisionally, but %s in a fresh process, which is what counts", name, verbs[failedBefore], verbs[hasFailed]),
		}
		return errors.Join(
			r.release(disagreement),
			r.pass(event.Event{Type: event.Warning, Time: e.Time, Warning: warning}))
	case !hasRun && hasFailed && !r.knownFailures[key]:
		return r.release("The fresh run, which takes more tests, has a new failure:")
	}
	return nil
}

// Close does nothing for a run that did not start.
func (r *report) Close() error {
	if r.collector.Run() == nil {
		return nil
	}
	defer r.onClose()
	var failures []error
	for _, e := range r.collector.Remainder() {
		failures = append(failures, r.Report(e))
	}
	r.isComplete = r.isComplete && r.ctx.Err() == nil
	r.passed = !r.collector.Document().Verdict.Failed
	if r.isFresh && r.isComplete {
		for _, e := range r.events {
			failures = append(failures, r.files.Report(e))
		}
		failures = append(failures, r.files.Close())
	}
	failures = append(failures, r.programs.Report(r.events[len(r.events)-1]), r.programs.Close(), r.closeForPeople())
	r.events, r.collector = nil, format.Run{}
	return errors.Join(failures...)
}

func (r *report) closeForPeople() error {
	var err error
	// No case explains it.
	if r.isHeld && r.passed != r.provisional.passed && len(r.failures()) == 0 {
		err = r.release(disagreement)
	} else {
		err = r.show()
	}
	if r.shown < len(r.events) {
		r.people.Drop()
	}
	switch {
	case r.ctx.Err() != nil:
	case r.isHeld:
		r.screen.confirmed(r.passed, r.provisional.passed, r.failures())
	case r.disagreements > 0:
		r.screen.alert(fmt.Sprintf("THE RESULTS DISAGREED on %s. The kept processes are replaced.", result.Plural(r.disagreements, "test")))
	}
	return errors.Join(err, r.people.Close())
}

// failures has the name of each case that failed, once.
func (r *report) failures() (names []string) {
	for key, hasFailed := range r.failed {
		if hasFailed {
			names = append(names, r.names[key[0]])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// outcomes says whether each job failed. It leaves out one that was kept from running, as by --failfast.
func (r *report) outcomes() map[string]bool {
	failed := map[string]bool{}
	for id, hasFailed := range r.failedJobs {
		if hasFailed || !r.unrunJobs[id] {
			failed[id] = hasFailed
		}
	}
	return failed
}
