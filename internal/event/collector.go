package event

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
)

// unfinishedReason is why an item is skipped when the events end before its outcome.
const unfinishedReason = "The run ended before this item finished."

// Collector is a Reporter that folds events into a Result. It refuses events that no run could have sent.
// Its zero value is ready for use.
type Collector struct {
	run         *Run
	first, last time.Time
	items       map[string]int
	profiles    map[string]int
	// slots has one entry per item and profile, item by item.
	slots    []slot
	outputs  map[string]*strings.Builder
	warnings []result.Diagnostic
	coverage []*result.Result
	finished bool
	complete bool
}

// slot is what is known of one item on one profile.
type slot struct {
	// unselected is true where the item is not to run.
	unselected bool
	outcome    *result.Outcome
	attempts   int
	failures   []result.Attempt
}

func (s slot) isOpen() bool {
	return s.outcome == nil && !s.unselected
}

// Report adds an event. It passes over a type that it does not know.
func (f *Collector) Report(e Event) error {
	switch {
	case f.finished:
		return fmt.Errorf("%s follows %s", e.Type, RunFinished)
	case f.run == nil && e.Type != RunStarted:
		return fmt.Errorf("the first event is %q; expected %s", e.Type, RunStarted)
	}
	if field := e.missingField(); field != "" {
		return fmt.Errorf("%s has no %q", e.Type, field)
	}
	f.last = e.Time
	switch e.Type {
	case RunStarted:
		return f.start(e)
	case ItemStarted, ItemOutput, AttemptFailed, ItemFinished:
		return f.advance(e)
	case ProcessOutput:
		if f.outputs[e.Process] == nil {
			f.outputs[e.Process] = &strings.Builder{}
		}
		f.outputs[e.Process].WriteString(e.Text)
	case Warning:
		f.warnings = append(f.warnings, *e.Warning)
	case Coverage:
		f.coverage = append(f.coverage, &result.Result{Coverage: e.Coverage})
	case RunFinished:
		f.finished = true
		f.complete = *e.Complete && !slices.ContainsFunc(f.slots, slot.isOpen)
	}
	return nil
}

// missingField names the field that e's type cannot do without, if e lacks it.
func (e Event) missingField() string {
	switch {
	case e.Type == RunStarted && e.Run == nil:
		return "run"
	case e.Type == AttemptFailed && e.Failure == nil:
		return "failure"
	case e.Type == ItemFinished && e.Outcome == nil:
		return "outcome"
	case e.Type == Warning && e.Warning == nil:
		return "warning"
	case e.Type == RunFinished && e.Complete == nil:
		return "complete"
	}
	return ""
}

func (f *Collector) start(e Event) error {
	if f.run != nil {
		return fmt.Errorf("a second %s; a log holds one run", RunStarted)
	}
	f.items, f.profiles = make(map[string]int, len(e.Run.Items)), map[string]int{}
	for i, item := range e.Run.Items {
		if _, repeated := f.items[item.ID]; repeated {
			return fmt.Errorf("two items have the id %q", item.ID)
		}
		f.items[item.ID] = i
	}
	for i, profile := range e.Run.Profiles {
		if _, repeated := f.profiles[profile.Name]; repeated {
			return fmt.Errorf("two profiles have the name %q", profile.Name)
		}
		f.profiles[profile.Name] = i
	}
	if len(f.profiles) == 0 {
		return fmt.Errorf("%s has no profiles", RunStarted)
	}
	f.run, f.first, f.outputs = e.Run, e.Time, map[string]*strings.Builder{}
	f.slots = make([]slot, len(f.items)*len(f.profiles))
	for i := range f.slots {
		f.slots[i].unselected = !e.Run.Items[i/len(f.profiles)].RunsOn(e.Run.Profiles[i%len(f.profiles)].Name)
	}
	return nil
}

func (f *Collector) advance(e Event) error {
	item, known := f.items[e.Item]
	if !known {
		return fmt.Errorf("%s names the item %q, which was not selected", e.Type, e.Item)
	}
	profile, known := f.profiles[e.Profile]
	if !known {
		return fmt.Errorf("%s names the profile %q, which the run does not have", e.Type, e.Profile)
	}
	s := &f.slots[item*len(f.profiles)+profile]
	if s.unselected {
		return fmt.Errorf("%s names the item %q, which was not selected on %q", e.Type, e.Item, e.Profile)
	}
	if s.outcome != nil && e.Type != ItemOutput {
		return fmt.Errorf("%s for %q, which has already finished", e.Type, e.Item)
	}
	switch e.Type {
	case ItemStarted:
		s.attempts++
	case AttemptFailed:
		s.failures = append(s.failures, *e.Failure)
	case ItemFinished:
		*s = slot{outcome: e.Outcome}
	}
	return nil
}

// Close does nothing: the Result can be had at any time.
func (f *Collector) Close() error { return nil }

// Run is what run_started carried, or nil before it.
func (f *Collector) Run() *Run { return f.run }

// Planned is the number of outcomes that a complete run has: one for each item on each of its profiles.
func (f *Collector) Planned() int {
	planned := 0
	for _, s := range f.slots {
		if !s.unselected {
			planned++
		}
	}
	return planned
}

// Span is when the run started, and how long after that its latest event came.
// It goes by the wall clock alone, since a log has no other.
func (f *Collector) Span() (time.Time, time.Duration) {
	return f.first, max(0, f.last.Round(0).Sub(f.first.Round(0)))
}

// Remainder is the events that end a run which was cut off here: a skip for each item without
// an outcome, then run_finished. It is empty before the run starts and after it finishes.
func (f *Collector) Remainder() []Event {
	if f.run == nil || f.finished {
		return nil
	}
	var events []Event
	for i, s := range f.slots {
		if s.isOpen() {
			item, profile := f.run.Items[i/len(f.profiles)].ID, f.run.Profiles[i%len(f.profiles)].Name
			outcome := s.result(profile)
			events = append(events, Event{Type: ItemFinished, Time: f.last, Item: item, Profile: profile, Outcome: &outcome})
		}
	}
	return append(events, Event{Type: RunFinished, Time: f.last, Complete: new(bool)})
}

func (s slot) result(profile string) result.Outcome {
	if s.outcome != nil {
		outcome := *s.outcome
		outcome.ProfileName = profile
		return outcome
	}
	return result.Outcome{
		ProfileName:     profile,
		Status:          result.Skipped,
		Messages:        []result.Message{{Message: unfinishedReason}},
		Attempts:        s.attempts,
		EarlierAttempts: s.failures,
	}
}

// Result is the run so far, in the order of run_started. Until run_finished says otherwise it is incomplete.
func (f *Collector) Result() *result.Result {
	r := &result.Result{ProcessOutputs: map[string]string{}}
	if f.run == nil {
		return r
	}
	r.DefinitionErrors, r.Warnings = slices.Clone(f.run.DefinitionErrors), slices.Clone(f.warnings)
	r.Coverage = result.Merge(f.coverage...).Coverage
	r.Legs = slices.Clone(f.run.Profiles)
	for i := range r.Legs {
		r.Legs[i].Complete = f.complete
	}
	for process, output := range f.outputs {
		r.ProcessOutputs[process] = output.String()
	}
	r.Items = make([]result.Item, len(f.run.Items))
	for i, item := range f.run.Items {
		outcomes := make([]result.Outcome, 0, len(r.Legs))
		for p, leg := range r.Legs {
			if s := f.slots[i*len(r.Legs)+p]; !s.unselected {
				outcomes = append(outcomes, s.result(leg.Name))
			}
		}
		r.Items[i] = result.Item{Name: item.Name, URI: item.URI, ID: item.ID, Line: item.Line, Tags: item.Tags, Profiles: outcomes}
	}
	return r
}

// Policy is how this run asked to be judged.
func (f *Collector) Policy() result.Policy {
	return result.Policy{SingleRun: true, AllowEmpty: f.run != nil && f.run.AllowEmpty}
}
