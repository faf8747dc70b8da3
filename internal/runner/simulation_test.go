package runner

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// The simulation runs random plans on fake workers. Its seed decides everything, the order of concurrent work too,
// so a failure comes again with: go test ./internal/runner -v -run 'TestSimulation/seed_17$'

// interleaver is a background that runs one piece of work at a time, and chooses the next at each pause.
type interleaver struct {
	random *rand.Rand
	// paused has the way to resume each piece of work. It yields a message, or nil for a pause.
	paused []func() (any, bool)
	// yield is that of the work that is running, or nil.
	yield func(any) bool
}

type lastMessage struct{ message any }

func (s *interleaver) start(work func() any) {
	resume, stop := iter.Pull(func(yield func(any) bool) {
		s.yield = yield
		yield(lastMessage{work()})
	})
	next := func() (any, bool) {
		message, _ := resume()
		s.yield = nil
		if last, done := message.(lastMessage); done {
			stop()
			return last.message, true
		}
		return message, false
	}
	// Every fake pauses first, so this lets it see what else is going on as it starts.
	next()
	s.paused = append(s.paused, next)
}

func (s *interleaver) send(message any) {
	// The pool stops kept workers outside the background.
	if yield := s.yield; yield != nil {
		yield(message)
		s.yield = yield
	}
}

func (s *interleaver) receive() any {
	for {
		i := s.random.IntN(len(s.paused))
		message, done := s.paused[i]()
		if done {
			s.paused = slices.Delete(s.paused, i, i+1)
		}
		if message != nil {
			return message
		}
	}
}

// recorder keeps events, and calls act at the one numbered at.
type recorder struct {
	events    []event.Event
	collector event.Collector
	t         *testing.T
	at        int
	act       func() error
}

func (r *recorder) Report(e event.Event) error {
	r.events = append(r.events, e)
	if err := r.collector.Report(e); err != nil {
		r.t.Error(err)
	}
	if len(r.events) == r.at {
		return r.act()
	}
	return nil
}

func (r *recorder) Close() error { return nil }

// randomPlan has up to three packages on up to three profiles.
func (w *world) randomPlan() *Plan {
	plan := &Plan{Options: Options{
		MaxWorkers: 1 + w.random(6), Retries: w.random(3), FailFast: w.random(6) == 0, Isolate: w.random(6) == 0, Stream: w.random(6) == 0,
	}}
	profiles := []string{"one", "two", "three"}[:1+w.random(3)]
	for _, profile := range profiles {
		plan.Run.Profiles = append(plan.Run.Profiles, result.Leg{Name: profile})
	}
	for p := range 1 + w.random(3) {
		pkg := &suite.Package{Name: fmt.Sprint("P", p), Setups: map[string]*suite.Setup{"A": {}, "B": {}}}
		var environments []*fakeEnvironment
		for _, profile := range profiles {
			e := &fakeEnvironment{world: w, profile: profile}
			if w.hasBuild[p] {
				e.buildDir = pkg.Name
			}
			if w.keepsWorkers {
				e.key = pkg.Name + profile
			}
			environments = append(environments, e)
		}
		for i := range w.random(25) {
			job := &suite.Job{
				ID: fmt.Sprint(pkg.Name, "::", i), Package: pkg, DefaultImports: w.random(4) > 0, Retries: w.random(2),
				Setups: [][]string{nil, nil, nil, {"A"}, {"B", "A"}, {"Missing"}}[w.random(6)],
			}
			if w.random(4) == 0 {
				job.Script = &suite.Script{}
			}
			plan.Run.Items = append(plan.Run.Items, event.Item{ID: job.ID, ReportsCases: job.Script != nil})
			for _, e := range environments {
				plan.Tasks = slices.Insert(plan.Tasks, w.random(len(plan.Tasks)+1), Task{Job: job, Profile: e.profile, Environment: e})
			}
		}
	}
	if plan.FirstSeed = int64(w.random(1000)); w.random(4) == 0 {
		plan.Repeat = 1 + w.random(4)
	}
	if w.random(4) == 0 {
		w.addSequences(plan)
	}
	return plan
}

// simulate makes three runs on one pool, checks them, and returns a line for each of their events.
func simulate(t *testing.T, seed uint64) (trace []string) {
	w := newWorld(t, seed)
	order := &interleaver{random: rand.New(rand.NewPCG(seed, 2))}
	w.pause = func() { order.send(nil) }
	workers := pool.New(1)
	for range 3 {
		plan := w.randomPlan()
		w.beginRun(plan)
		log := w.runAndCheck(plan, func(ctx context.Context, log *recorder) error { return run(ctx, plan, workers, log, order) })
		for _, e := range log.events {
			_, process, _ := strings.Cut(e.Process, "-")
			line := fmt.Sprintln(e.Type, e.Item, e.Profile, process)
			if e.Outcome != nil {
				line = fmt.Sprintln(strings.TrimSpace(line), e.Outcome.Status, e.Outcome.Attempts)
			}
			trace = append(trace, line)
		}
	}
	w.close(workers)
	return trace
}

func TestSimulation(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			trace := simulate(t, seed)
			if t.Failed() {
				t.Log("the events:\n" + strings.Join(trace, ""))
			}
		})
	}
}

func TestASeedGivesTheSameSimulationAgain(t *testing.T) {
	for seed := range uint64(40) {
		first := simulate(t, seed)
		if diff := cmp.Diff(first, simulate(t, seed)); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
		if slices.Equal(first, simulate(t, seed+1000)) {
			t.Fatalf("seed %d gives the same as another", seed)
		}
	}
}

// This is for the race detector: real goroutines, and runs that overlap on one pool.
func TestOverlappingRunsShareAPool(t *testing.T) {
	for seed := range uint64(30) {
		w, workers := newWorld(t, seed), pool.New(4)
		w.overlapping = true
		var runs sync.WaitGroup
		for range 4 {
			runs.Add(1)
			go func() {
				defer runs.Done()
				for range 2 {
					plan := w.randomPlan()
					w.runAndCheck(plan, func(ctx context.Context, log *recorder) error { return Run(ctx, plan, workers, log) })
				}
			}()
		}
		runs.Wait()
		w.close(workers)
	}
}

// runAndCheck may interrupt the run, or break its reporter, at some event.
func (w *world) runAndCheck(plan *Plan, start func(context.Context, *recorder) error) *recorder {
	t := w.t
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	log := &recorder{t: t, at: 1 + w.random(600), act: func() error { cancel(); return nil }}
	if w.random(3) == 0 {
		log.act = func() error { return errors.New("disk full") }
	}
	err := start(ctx, log)
	events := log.events
	last := events[len(events)-1]
	if last.Type != event.RunFinished {
		t.Errorf("the last event is %s", last.Type)
		return log
	}
	if log.at != len(events) && *last.Complete != (err == nil) || log.at < len(events) && err == nil {
		t.Errorf("complete is %v and the error %v, with a fault at event %d of %d", *last.Complete, err, log.at, len(events))
	}
	w.checkWarnings(events)
	for _, task := range plan.Tasks {
		if task.Sequence > 0 {
			w.checkSequence(plan, task)
		}
		if !task.IsUnreported {
			w.checkTask(plan, task, log, err)
		}
	}
	return log
}

// checkWarnings holds for kept workers as for new ones.
func (w *world) checkWarnings(events []event.Event) {
	warned := map[string]bool{}
	for _, e := range events {
		if e.Type == event.Warning {
			warned[e.Warning.Message] = true
		}
		if e.Type == event.ItemStarted && !warned["about "+e.Profile] {
			w.t.Errorf("%s runs in a worker whose warning was not given", e.Item)
		}
	}
}

// checkTask compares what was reported of a task with what its last attempt really gave.
func (w *world) checkTask(plan *Plan, task Task, log *recorder, err error) {
	var outcome *result.Outcome
	var retried, anyFails, anyFlaky, anySkipped bool
	cases := map[string]*result.Outcome{}
	for _, e := range log.events {
		if e.Item != task.Job.ID || e.Profile != task.Profile {
			continue
		}
		retried = retried || e.Type == event.AttemptFailed
		if e.Type == event.ItemFinished {
			outcome = e.Outcome
		}
		switch {
		case e.Type == event.CaseWithdrawn:
			delete(cases, e.Case.ID)
		case e.Type == event.CaseFinished:
			cases[e.Case.ID] = e.Outcome
		case e.EndsCase():
			cases[e.Item] = e.Outcome
		}
	}
	for _, c := range cases {
		anyFails, anyFlaky, anySkipped = anyFails || c.Status.Failing(), anyFlaky || c.Flaky, anySkipped || c.Status == result.Skipped
	}
	name := task.Job.ID + " on " + task.Profile
	actual, _ := w.lastStatus.Load(attemptKey{task.Job, task.Profile})
	w.checkFailures(task, cases, log.events[len(log.events)-1])
	switch {
	case outcome == nil:
		w.t.Errorf("%s has no result", name)
	case outcome.Status.Failing() != anyFails:
		w.t.Errorf("%s is %s, which its cases contradict", name, outcome.Status)
	case plan.Repeat > 0:
		w.checkRepeats(plan, task, outcome, err != nil || actual == result.Skipped)
	case (outcome.Status == result.Passed) != (actual == result.Passed) || outcome.Status == result.Passed && (anyFails || anySkipped):
		w.t.Errorf("%s is %s, but its last attempt gave %v", name, outcome.Status, actual)
	case retried && !anyFails && !anyFlaky:
		w.t.Errorf("%s failed once, but is plainly %s", name, outcome.Status)
	case outcome.Attempts > 1+max(plan.Retries, task.Job.Retries):
		w.t.Errorf("%s had %d attempts", name, outcome.Attempts)
	case outcome.Status == result.Skipped && actual != result.Skipped && err == nil && !plan.FailFast:
		w.t.Errorf("%s was skipped for no reason", name)
	}
}
