package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// world is the dice and the bookkeeping that one simulated run's fake workers share.
type world struct {
	t    *testing.T
	lock sync.Mutex
	dice *rand.Rand
	size int32
	live atomic.Int32
	// lastReply is what each item's latest attempt really gave, by profile and id.
	lastReply sync.Map
	// builders has the environment that last started in each build folder.
	builders sync.Map
}

func (w *world) roll(n int) int {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.dice.IntN(n)
}

// pause takes a moment, and reports whether ctx outlasted it.
func (w *world) pause(ctx context.Context, longest time.Duration) bool {
	select {
	case <-time.After(time.Duration(w.roll(int(longest)))):
		return true
	case <-ctx.Done():
		return false
	}
}

func failure(status result.Status) worker.Reply {
	return worker.Reply{Status: status, Messages: []result.Message{{Message: string(status)}}, Duration: time.Millisecond}
}

type fakeEnvironment struct {
	*world
	profile          string
	starting, living atomic.Int32
	warm, finished   atomic.Bool
	buildDir         string
}

func (e *fakeEnvironment) Start(ctx context.Context, _ string, loadPackage bool) Startup {
	if e.live.Add(1) > e.size {
		e.t.Error("more workers than the pool's size")
	}
	if e.starting.Add(1) > 1 && !e.warm.Load() {
		e.t.Error("workers fanned out before the first had loaded the package")
	}
	defer e.starting.Add(-1)
	if other, found := e.builders.Swap(e.buildDir, e); e.finished.Load() || found && e.buildDir != "" && other != e && !other.(*fakeEnvironment).finished.Load() {
		e.t.Error("an environment started out of its turn")
	}
	refusal := failure(result.Errored)
	var startup Startup
	switch luck := e.roll(60); {
	case !e.pause(ctx, 300*time.Microsecond):
	case luck == 0:
		startup.Err = errors.New("no Julia")
	case luck == 1:
		startup.Failure = &refusal
	case luck < 5 && loadPackage:
		startup.Failure, startup.OnlyLoadFailed = &refusal, true
	default:
		e.warm.Store(true)
		e.living.Add(1)
		return Startup{Worker: &fakeWorker{environment: e, loaded: loadPackage}}
	}
	e.live.Add(-1)
	return startup
}

func (e *fakeEnvironment) BuildDir() string                { return e.buildDir }
func (e *fakeEnvironment) Precompiling(time.Time) []string { return nil }

func (e *fakeEnvironment) Finish(context.Context) ([]result.FileCoverage, []result.Diagnostic) {
	if e.living.Load() != 0 || e.finished.Swap(true) {
		e.t.Error("an environment was finished twice, or while it had workers")
	}
	return nil, nil
}

// fakeWorker's fields are unguarded, so the race detector sees any sharing of a worker.
type fakeWorker struct {
	environment            *fakeEnvironment
	loaded, spent, stopped bool
}

func (w *fakeWorker) Run(ctx context.Context, item *suite.Job, _ worker.Limits, live io.Writer) (reply worker.Reply) {
	e := w.environment
	if w.spent || w.stopped || item.DefaultImports && !w.loaded {
		e.t.Errorf("%s was given to a worker that cannot run it: %+v", item.ID, w)
	}
	defer func() { e.lastReply.Store(e.profile+item.ID, reply.Status) }()
	if live != nil {
		fmt.Fprint(live, "output")
	}
	luck, longest := e.roll(20), 100*time.Microsecond
	if luck == 0 {
		longest = 2 * time.Millisecond
	}
	if !e.pause(ctx, longest) {
		w.spent = true
		return worker.Reply{Status: result.Skipped, Interrupted: true}
	}
	w.spent = luck < 3
	switch luck {
	case 0:
		return failure(result.Timeout)
	case 1, 2:
		reply = failure(result.Crash)
		reply.NotStarted = luck == 2
		return reply
	case 3, 4:
		return failure(result.Failed)
	case 5:
		reply = failure(result.Errored)
		if len(item.Setups) > 0 {
			reply.FailedSetup = item.Setups[0]
		}
		return reply
	case 6:
		return failure(result.Skipped)
	}
	return worker.Reply{Status: result.Passed, Duration: time.Millisecond}
}

func (w *fakeWorker) Spent() bool            { return w.spent }
func (w *fakeWorker) LogFile() string        { return "" }
func (w *fakeWorker) TakeIdleOutput() string { return "" }

func (w *fakeWorker) Stop(ctx context.Context) []result.Diagnostic {
	if w.stopped {
		w.environment.t.Error("a worker was stopped twice")
	}
	w.stopped = true
	w.environment.pause(ctx, 100*time.Microsecond)
	w.environment.living.Add(-1)
	w.environment.live.Add(-1)
	return nil
}

// recorder keeps events, and calls act at the one numbered at.
type recorder struct {
	events []event.Event
	at     int
	act    func() error
}

func (r *recorder) Report(e event.Event) error {
	r.events = append(r.events, e)
	if len(r.events) == r.at {
		return r.act()
	}
	return nil
}

func (r *recorder) Close() error { return nil }

func (w *world) plan() *Plan {
	plan := &Plan{Retries: w.roll(3), FailFast: w.roll(6) == 0, Isolate: w.roll(6) == 0, Stream: w.roll(6) == 0}
	for p := range 1 + w.roll(3) {
		pkg := &suite.Package{Name: fmt.Sprint("P", p), Setups: map[string]*suite.Setup{"A": {}, "B": {}}}
		var environments []*fakeEnvironment
		buildDir := []string{"", pkg.Name}[w.roll(2)]
		for _, profile := range []string{"one", "two", "three"}[:1+w.roll(3)] {
			environments = append(environments, &fakeEnvironment{world: w, profile: profile, buildDir: buildDir})
		}
		for i := range w.roll(25) {
			item := &suite.Job{
				ID: fmt.Sprint(pkg.Name, "::", i), Package: pkg, DefaultImports: w.roll(4) > 0, Retries: w.roll(2),
				Setups: [][]string{nil, nil, nil, {"A"}, {"B", "A"}, {"Missing"}}[w.roll(6)],
			}
			for _, e := range environments {
				plan.Jobs = append(plan.Jobs, Job{Item: item, Profile: e.profile, Environment: e})
			}
		}
	}
	w.dice.Shuffle(len(plan.Jobs), func(i, j int) { plan.Jobs[i], plan.Jobs[j] = plan.Jobs[j], plan.Jobs[i] })
	return plan
}

func TestEveryJobGetsExactlyOneResult(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{t: t, dice: rand.New(rand.NewPCG(seed, 1))}
			w.size = int32(1 + w.roll(6))
			plan := w.plan()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			log := &recorder{at: 1 + w.roll(400), act: func() error { cancel(); return nil }}
			if w.roll(3) == 0 {
				log.act = func() error { return errors.New("disk full") }
			}
			pool := NewPool(int(w.size))
			err := Run(ctx, plan, pool, log)
			if w.live.Load() != 0 || pool.live != 0 {
				t.Errorf("%d workers are left, and the pool counts %d", w.live.Load(), pool.live)
			}
			w.check(plan, log, err)
		})
	}
}

func (w *world) check(plan *Plan, log *recorder, err error) {
	t, events := w.t, log.events
	last := events[len(events)-1]
	if events[0].Type != event.RunStarted || last.Type != event.RunFinished {
		t.Fatalf("the events run from %s to %s", events[0].Type, last.Type)
	}
	if log.at != len(events) && *last.Complete != (err == nil) || log.at < len(events) && err == nil {
		t.Errorf("complete is %v and the error %v, with trouble at event %d of %d", *last.Complete, err, log.at, len(events))
	}
	outcomes, retried := map[string]*result.Outcome{}, map[string]bool{}
	for _, e := range events {
		key := e.Profile + e.Item
		if e.Item != "" && outcomes[key] != nil {
			t.Errorf("%s of %s follows its result", e.Type, key)
		}
		outcomes[key] = e.Outcome
		retried[key] = retried[key] || e.Type == event.AttemptFailed
	}
	for _, job := range plan.Jobs {
		key := job.Profile + job.Item.ID
		outcome := outcomes[key]
		reply, _ := w.lastReply.Load(key)
		switch {
		case outcome == nil:
			t.Errorf("%s has no result", key)
		case (outcome.Status == result.Passed) != (reply == result.Passed):
			t.Errorf("%s is %s, but its last attempt gave %v", key, outcome.Status, reply)
		case retried[key] && !outcome.Status.Failing() && !outcome.Flaky:
			t.Errorf("%s failed once, but is plainly %s", key, outcome.Status)
		case outcome.Attempts > 1+max(plan.Retries, job.Item.Retries):
			t.Errorf("%s had %d attempts", key, outcome.Attempts)
		case outcome.Status == result.Skipped && reply != result.Skipped && err == nil && !plan.FailFast:
			t.Errorf("%s was skipped for no reason", key)
		}
	}
}
