package event

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
)

// Why a job is skipped when the events end before its outcome.
const (
	unfinishedItem   = "The run ended before this item finished."
	unfinishedScript = "The run ended before this script finished."
)

// Collector is a Reporter that builds a Result from events. It refuses events that no run could have sent.
// Its zero value is ready for use.
type Collector struct {
	run         *Run
	first, last time.Time
	// jobs and profiles give the index of each id and name in run.
	jobs     map[string]int
	profiles map[string]int
	// slots has one entry per job and profile, job by job.
	slots    []slot
	cases    reportedCases
	outputs  map[string]*strings.Builder
	warnings []result.Diagnostic
	coverage []result.FileCoverage
	orders   map[string][]string
	// notes and parts are by profile.
	notes    map[string][]string
	parts    map[string][]result.ScriptPart
	finished bool
	complete bool
}

// slot is what is known of one job on one profile.
type slot struct {
	// unselected is true where the job is not to run.
	unselected bool
	isScript   bool
	outcome    *result.Outcome
	attempts   int
	failures   []result.Attempt
	// cases and failingCases count those that the job has reported, and not withdrawn.
	cases, failingCases int
	// sumOfCases says that outcome is not that of a case.
	sumOfCases bool
	// mayBeEmpty says that it is one shard's part of a script, whose cases may all be in the others.
	mayBeEmpty bool
}

func (s slot) isOpen() bool {
	return s.outcome == nil && !s.unselected
}

// Report adds an event. It passes over a type that it does not know.
func (c *Collector) Report(e Event) error {
	switch {
	case c.finished:
		return fmt.Errorf("%s follows %s", e.Type, RunFinished)
	case c.run == nil && e.Type != RunStarted:
		return fmt.Errorf("the first event is %q; expected %s", e.Type, RunStarted)
	}
	if field := e.missingField(); field != "" {
		return fmt.Errorf("%s has no %q", e.Type, field)
	}
	c.last = e.Time
	switch e.Type {
	case RunStarted:
		return c.start(e)
	case ItemStarted, ItemOutput, AttemptFailed, CaseFinished, CaseWithdrawn, PartFinished, ItemFinished:
		return c.advance(e)
	case ProcessOutput:
		if c.outputs[e.Process] == nil {
			c.outputs[e.Process] = &strings.Builder{}
		}
		c.outputs[e.Process].WriteString(e.Text)
	case Warning:
		c.warnings = append(c.warnings, *e.Warning)
	case Note:
		if !slices.Contains(c.notes[e.Profile], e.Text) {
			c.notes[e.Profile] = append(c.notes[e.Profile], e.Text)
		}
	case Coverage:
		c.coverage = append(c.coverage, e.Coverage...)
	case RunFinished:
		c.finished, c.orders = true, e.ProcessOrders
		c.complete = *e.Complete && !slices.ContainsFunc(c.slots, slot.isOpen)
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
	case (e.Type == CaseFinished || e.Type == CaseWithdrawn) && e.Case == nil:
		return "case"
	case (e.Type == CaseFinished || e.Type == ItemFinished) && e.Outcome == nil:
		return "outcome"
	case e.Type == PartFinished && e.Part == nil:
		return "part"
	case e.Type == Warning && e.Warning == nil:
		return "warning"
	case e.Type == RunFinished && e.Complete == nil:
		return "complete"
	}
	return ""
}

func (c *Collector) start(e Event) error {
	if c.run != nil {
		return fmt.Errorf("a second %s; a log holds one run", RunStarted)
	}
	c.jobs, c.profiles = make(map[string]int, len(e.Run.Items)), map[string]int{}
	for i, item := range e.Run.Items {
		if _, repeated := c.jobs[item.ID]; repeated {
			return fmt.Errorf("two items have the id %q", item.ID)
		}
		c.jobs[item.ID] = i
	}
	for i, profile := range e.Run.Profiles {
		if _, repeated := c.profiles[profile.Name]; repeated {
			return fmt.Errorf("two profiles have the name %q", profile.Name)
		}
		c.profiles[profile.Name] = i
	}
	if len(c.profiles) == 0 {
		return fmt.Errorf("%s has no profiles", RunStarted)
	}
	c.run, c.first, c.outputs, c.parts = e.Run, e.Time, map[string]*strings.Builder{}, map[string][]result.ScriptPart{}
	c.notes, c.slots = map[string][]string{}, make([]slot, len(c.jobs)*len(c.profiles))
	for i := range c.slots {
		job := &e.Run.Items[i/len(c.profiles)]
		c.slots[i] = slot{unselected: !job.RunsOn(e.Run.Profiles[i%len(c.profiles)].Name), isScript: job.Kind == result.TestSet}
	}
	return nil
}

func (c *Collector) advance(e Event) error {
	job, known := c.jobs[e.Item]
	if !known {
		return fmt.Errorf("%s names the item %q, which was not selected", e.Type, e.Item)
	}
	profile, known := c.profiles[e.Profile]
	if !known {
		return fmt.Errorf("%s names the profile %q, which the run does not have", e.Type, e.Profile)
	}
	s := &c.slots[job*len(c.profiles)+profile]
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
	case CaseFinished:
		s.countCase(e.Outcome, 1)
		return c.addCase(job, profile, e)
	case CaseWithdrawn:
		return c.withdrawCase(job, profile, s, e)
	case PartFinished:
		c.parts[e.Profile], s.mayBeEmpty = append(c.parts[e.Profile], *e.Part), e.Part.Sets != nil
	case ItemFinished:
		// A sum is not reported, so it must not be the only trace of a job or of a failure.
		if e.SumOfCases && (s.cases == 0 && !s.mayBeEmpty || s.failingCases > 0 != e.Outcome.Status.Failing()) {
			return fmt.Errorf("%s for %q does not agree with the cases that it sums up", e.Type, e.Item)
		}
		*s = slot{outcome: e.Outcome, sumOfCases: e.SumOfCases}
	}
	return nil
}

// Close does nothing: the Result can be had at any time.
func (c *Collector) Close() error { return nil }

// Run is what run_started carried, or nil before it.
func (c *Collector) Run() *Run { return c.run }

// CasesKnown reports whether Planned is also the number of cases, because no job names its own as it runs.
func (c *Collector) CasesKnown() bool {
	return !slices.ContainsFunc(c.run.Items, func(job Item) bool { return job.ReportsCases })
}

// Planned is the number of ItemFinished events that a complete run has: one for each job on each of its profiles.
func (c *Collector) Planned() int {
	planned := 0
	for _, s := range c.slots {
		if !s.unselected {
			planned++
		}
	}
	return planned
}

// Span is when the run started, and how long after that its latest event came.
// It goes by the wall clock alone, since a log has no other.
func (c *Collector) Span() (time.Time, time.Duration) {
	return c.first, max(0, c.last.Round(0).Sub(c.first.Round(0)))
}

// Remainder is the events that end a run which was cut off here: a skip for each job without
// an outcome, then run_finished. It is empty before the run starts and after it finishes.
func (c *Collector) Remainder() []Event {
	if c.run == nil || c.finished {
		return nil
	}
	var events []Event
	for i, s := range c.slots {
		if s.isOpen() {
			item, profile := c.run.Items[i/len(c.profiles)].ID, c.run.Profiles[i%len(c.profiles)].Name
			outcome := s.result(profile)
			events = append(events, Event{Type: ItemFinished, Time: c.last, Item: item, Profile: profile, Outcome: &outcome})
		}
	}
	return append(events, Event{Type: RunFinished, Time: c.last, Complete: new(bool)})
}

func (s slot) result(profile string) result.Outcome {
	if s.outcome != nil {
		outcome := *s.outcome
		outcome.ProfileName = profile
		return outcome
	}
	reason := unfinishedItem
	if s.isScript {
		reason = unfinishedScript
	}
	return result.Outcome{
		ProfileName:     profile,
		Status:          result.Skipped,
		Messages:        []result.Message{{Message: reason}},
		Attempts:        s.attempts,
		EarlierAttempts: s.failures,
	}
}

// Result is the run so far, in the order of run_started, with a job's cases before the job.
// Until run_finished says otherwise it is incomplete.
func (c *Collector) Result() *result.Result {
	r := &result.Result{ProcessOutputs: map[string]string{}}
	if c.run == nil {
		return r
	}
	r.DefinitionErrors, r.Warnings = slices.Clone(c.run.DefinitionErrors), slices.Clone(c.warnings)
	r.Coverage = result.SumCoverage(result.RootsOf(nil), c.coverage)
	r.Legs, r.ProcessOrders = slices.Clone(c.run.Profiles), c.orders
	for i := range r.Legs {
		r.Legs[i].Complete, r.Legs[i].Parts = c.complete, slices.Clone(c.parts[r.Legs[i].Name])
		r.Legs[i].Notes = slices.Clone(c.notes[r.Legs[i].Name])
	}
	for process, output := range c.outputs {
		r.ProcessOutputs[process] = output.String()
	}
	r.Items = make([]result.Item, 0, len(c.run.Items))
	for i, job := range c.run.Items {
		cases := c.cases.of(i, &c.run.Items[i], r.Legs)
		r.Items = append(r.Items, cases...)
		outcomes, isSummed := make([]result.Outcome, 0, len(r.Legs)), false
		for p, leg := range r.Legs {
			s := c.slots[i*len(r.Legs)+p]
			if isSummed = isSummed || s.sumOfCases; !s.unselected && !s.sumOfCases {
				outcomes = append(outcomes, s.result(leg.Name))
			}
		}
		if len(outcomes) > 0 || len(cases) == 0 && !isSummed {
			r.Items = append(r.Items, job.withOutcomes(outcomes))
		}
	}
	return r
}

func (item *Item) withOutcomes(outcomes []result.Outcome) result.Item {
	return result.Item{Name: item.Name, URI: item.URI, ID: item.ID, Line: item.Line, Tags: item.Tags, Kind: item.Kind, Profiles: outcomes}
}

// Policy is how this run asked to be judged.
func (c *Collector) Policy() result.Policy {
	if c.run == nil {
		return result.Policy{SingleRun: true}
	}
	return result.Policy{SingleRun: true, AllowEmpty: c.run.AllowEmpty, Coverage: c.run.CoverageChecks}
}
