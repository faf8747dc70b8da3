package runner

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// world is what the fake environments and workers of one simulation share.
type world struct {
	t      *testing.T
	lock   sync.Mutex
	source *rand.Rand
	// pause lets other work go on.
	pause func()

	keepsWorkers bool
	hasBuild     [3]bool
	// overlapping runs do not wait for each other, so the limits below do not hold between them.
	overlapping bool
	// maxLive is this run's workers with the most that the pool may keep beside them; largest is the largest run so far.
	maxLive, largest int32

	live atomic.Int32
	// unfinished counts the environments that have started a worker, and not been finished.
	unfinished atomic.Int32
	// lastStatus is what each job's latest attempt really gave, its cases included.
	lastStatus sync.Map
	// builders has the environment that last started in each build folder.
	builders sync.Map
	attempts map[attemptKey][]fakeAttempt
}

type attemptKey struct {
	job     *suite.Job
	profile string
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, source: rand.New(rand.NewPCG(seed, 1)), pause: runtime.Gosched, attempts: map[attemptKey][]fakeAttempt{}}
	w.keepsWorkers, w.hasBuild = w.random(3) > 0, [3]bool{w.random(2) == 0, w.random(2) == 0}
	return w
}

func (w *world) random(n int) int {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.source.IntN(n)
}

func (w *world) beginRun(plan *Plan) {
	if w.live.Load() > w.largest || !w.keepsWorkers && w.live.Load() > 0 {
		w.t.Errorf("%d workers were kept", w.live.Load())
	}
	size := int32(plan.workerCount())
	w.maxLive, w.largest = size+w.live.Load(), max(w.largest, size)
}

func (w *world) close(workers *pool.Pool) {
	workers.Close(w.t.Context())
	if w.live.Load() != 0 || w.unfinished.Load() != 0 {
		w.t.Errorf("%d workers and %d environments are left", w.live.Load(), w.unfinished.Load())
	}
}

// wait takes a while, and reports whether ctx outlasted it.
func (w *world) wait(ctx context.Context) bool {
	w.pause()
	for range w.random(4) * w.random(4) {
		if ctx.Err() != nil {
			return false
		}
		w.pause()
	}
	return true
}

func failure(status result.Status) worker.Reply {
	return worker.Reply{Status: status, Messages: []result.Message{{Message: string(status)}}, Duration: time.Millisecond}
}

type fakeEnvironment struct {
	*world
	profile, key, buildDir         string
	starting, living               atomic.Int32
	started, warm, stale, finished atomic.Bool
}

func (e *fakeEnvironment) Start(ctx context.Context, _ string, loadPackage bool) pool.Startup {
	if e.live.Add(1) > e.maxLive && !e.overlapping {
		e.t.Error("more workers than the run may have")
	}
	if e.starting.Add(1) > 1 && !e.warm.Load() {
		e.t.Error("a second worker started before the first had loaded the package")
	}
	defer e.starting.Add(-1)
	if !e.started.Swap(true) {
		e.unfinished.Add(1)
	}
	other, found := e.builders.Swap(e.buildDir, e)
	if e.finished.Load() || found && e.buildDir != "" && other != e && !other.(*fakeEnvironment).finished.Load() && !e.overlapping {
		e.t.Error("an environment started out of its turn")
	}
	refusal := failure(result.Errored)
	var startup pool.Startup
	switch luck := e.random(60); {
	case !e.wait(ctx):
	case luck == 0:
		startup.Err = errors.New("no Julia")
	case luck == 1:
		startup.Failure = &refusal
	case luck < 5 && loadPackage:
		startup.Failure, startup.OnlyLoadFailed = &refusal, true
	default:
		e.warm.Store(true)
		e.living.Add(1)
		return pool.Startup{Worker: &fakeWorker{environment: e, loaded: loadPackage}, Warnings: []result.Diagnostic{{Message: "about " + e.profile}}}
	}
	e.live.Add(-1)
	return startup
}

func (e *fakeEnvironment) Key() string                     { return e.key }
func (e *fakeEnvironment) BuildDir() string                { return e.buildDir }
func (e *fakeEnvironment) Precompiling(time.Time) []string { return nil }

func (e *fakeEnvironment) UpToDate() bool {
	e.stale.Store(e.stale.Load() || e.random(4) == 0)
	return !e.stale.Load()
}

func (e *fakeEnvironment) Finish(context.Context) ([]result.FileCoverage, []result.Diagnostic) {
	if e.living.Load() != 0 || e.finished.Swap(true) {
		e.t.Error("an environment was finished twice, or while it had workers")
	}
	if e.started.Load() {
		e.unfinished.Add(-1)
	}
	return nil, nil
}

// fakeWorker's fields are unguarded, so the race detector sees any sharing of a worker.
type fakeWorker struct {
	environment           *fakeEnvironment
	loaded, dead, stopped bool
	ran                   []*suite.Job
}

func (w *fakeWorker) Run(ctx context.Context, job *suite.Job, seed int64, _ worker.Limits, listener worker.Listener) worker.Reply {
	e := w.environment
	if w.dead || w.stopped || e.stale.Load() || job.DefaultImports && !w.loaded {
		e.t.Errorf("%s was given to a worker that cannot run it: %+v", job.ID, w)
	}
	if builder, _ := e.builders.Load(e.buildDir); e.buildDir != "" && builder != e && !e.overlapping {
		e.t.Errorf("%s runs on what another environment has built", job.ID)
	}
	e.pause()
	if listener.Output != nil {
		fmt.Fprint(listener.Output, "output")
	}
	failing := map[int]bool{}
	for key := range e.random(4) {
		if job.Script == nil {
			break
		}
		c := worker.Case{Key: key, Name: []string{"a", "b", "a#2"}[e.random(3)], Status: []result.Status{result.Failed, result.Passed, result.Passed, result.Passed}[e.random(4)]}
		listener.CaseFinished(c)
		if e.random(6) == 0 {
			listener.CaseWithdrawn(key)
			if c.Status = result.Passed; e.random(2) == 0 {
				listener.CaseFinished(c)
			}
		}
		if c.Status.Failing() {
			failing[key] = true
		}
	}
	reply := w.end(ctx, job)
	e.noteAttempt(attemptKey{job, e.profile}, fakeAttempt{seed, reply.Status.Failing() || len(failing) > 0, reply.NotStarted, w.ran})
	w.ran = slices.Compact(append(slices.Clone(w.ran), job))
	if status := reply.Status; status == result.Passed && len(failing) > 0 {
		e.lastStatus.Store(attemptKey{job, e.profile}, result.Failed)
	} else {
		e.lastStatus.Store(attemptKey{job, e.profile}, status)
	}
	return reply
}

func (w *fakeWorker) end(ctx context.Context, job *suite.Job) (reply worker.Reply) {
	if !w.environment.wait(ctx) {
		w.dead = true
		return worker.Reply{Status: result.Skipped, Interrupted: true}
	}
	luck := w.environment.random(20)
	w.dead = luck < 3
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
		if len(job.Setups) > 0 {
			reply.FailedSetup = job.Setups[0]
		}
		return reply
	case 6:
		return failure(result.Skipped)
	}
	return worker.Reply{Status: result.Passed, Duration: time.Millisecond}
}

func (w *fakeWorker) Usable() bool           { return !w.dead }
func (w *fakeWorker) LogFile() string        { return "" }
func (w *fakeWorker) TakeIdleOutput() string { return "" }

func (w *fakeWorker) Stop(context.Context) []result.Diagnostic {
	if w.stopped {
		w.environment.t.Error("a worker was stopped twice")
	}
	w.stopped = true
	w.environment.pause()
	w.environment.living.Add(-1)
	w.environment.live.Add(-1)
	return nil
}
