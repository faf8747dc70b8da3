package runner

import (
	"context"
	"slices"

	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// task is a Task on its way to an outcome. It is in a queue, or with a worker, or finished.
type task struct {
	Task
	queue *queue
	// rank is its place in the plan.
	rank int
	// failures are its attempts so far.
	failures []result.Attempt
	// counts are the tests of its last attempt.
	counts  result.TestCounts
	cases   taskCases
	repeats repeatSums
	part    taskPart
	// helps, if not nil, makes this no task of its own, but a request for a further process for that one's attempt.
	helps *task
	// next follows it in its sequence.
	next *task
	// process made the last attempt, and logFile is its log, if it keeps one.
	process, logFile string
	// position is where that attempt came in the order of the process.
	position int
}

// queue has the tasks that one environment's workers can take, with what is known of that environment.
type queue struct {
	environment pool.Environment
	profile     string
	packageName string
	waiting     []*task

	// previous is the queue that builds in the same folder first, or nil. This one starts once that has finished.
	previous *queue
	finished bool

	// ready is set by the first worker to start. Until then there is only one, so that the package is precompiled once.
	ready bool
	// cannotGrow is set when a worker could not start beside others. From then on one starts only when none is left.
	cannotGrow bool
	// workers counts those that have started and not yet stopped.
	workers int
	// starting has a function that cancels each start in progress, by the worker's name.
	starting map[string]context.CancelFunc
	// startWarnings came from starting the workers.
	startWarnings []result.Diagnostic
	// loadFailure and setupFailures are tried once, and then given to every job that they concern.
	loadFailure   *worker.Reply
	setupFailures map[string]*worker.Reply
}

// queues has one queue for each environment, because a worker serves only its own.
type queues struct {
	all []*queue
	// byEnvironment knows a queue by the plan's environment, and by the kept one that took its place.
	byEnvironment map[pool.Environment]*queue
	// lastBuilder is the latest queue for each BuildDir.
	lastBuilder map[string]*queue
	lastAdded   *task
}

// add puts t at the end of its sequence or of its environment's queue, and makes that if t is the first.
func (all *queues) add(t *task) {
	q := all.byEnvironment[t.Environment]
	if q == nil {
		q = &queue{
			environment: t.Environment, profile: t.Profile, packageName: t.Job.Package.Name,
			starting: map[string]context.CancelFunc{}, setupFailures: map[string]*worker.Reply{},
		}
		if dir := t.Environment.BuildDir(); dir != "" {
			q.previous, all.lastBuilder[dir] = all.lastBuilder[dir], q
		}
		all.all = append(all.all, q)
		all.byEnvironment[t.Environment] = q
	}
	if last := all.lastAdded; last != nil && t.Sequence > 0 && last.Sequence == t.Sequence {
		last.next = t
	} else {
		q.waiting = append(q.waiting, t)
	}
	t.queue, all.lastAdded = q, t
}

func (all *queues) of(process *pool.Process) *queue {
	return all.byEnvironment[process.Environment]
}

func (all *queues) anyWaiting() bool {
	return slices.ContainsFunc(all.all, func(q *queue) bool { return len(q.waiting) > 0 })
}

// needingWorker is the queue whose turn it is to start a worker, or nil.
func (all *queues) needingWorker() *queue {
	var best *queue
	for _, q := range all.all {
		if q.blocker() != nil || len(q.waiting) <= len(q.starting) || (!q.ready || q.cannotGrow) && q.hasProcesses() {
			continue
		}
		if best == nil || q.firstWithoutWorker().rank < best.firstWithoutWorker().rank {
			best = q
		}
	}
	return best
}

// blocker is the first queue that must finish before this one can start, or nil.
func (q *queue) blocker() *queue {
	var first *queue
	for earlier := q.previous; earlier != nil && !earlier.finished; earlier = earlier.previous {
		first = earlier
	}
	return first
}

func (q *queue) hasProcesses() bool {
	return q.workers+len(q.starting) > 0
}

// firstWithoutWorker is the first task that the workers which are starting will not take.
func (q *queue) firstWithoutWorker() *task {
	return q.waiting[len(q.starting)]
}

func (q *queue) pop() *task {
	t := q.waiting[0]
	q.waiting = q.waiting[1:]
	return t
}

func (q *queue) pushFront(t *task) {
	q.waiting = slices.Insert(q.waiting, 0, t)
}

// knownFailure is the failure of the package or of a setup that keeps t from running, or nil.
func (q *queue) knownFailure(t *task) *worker.Reply {
	if q.loadFailure != nil && t.Job.DefaultImports {
		return q.loadFailure
	}
	for _, name := range t.Job.Setups {
		if failure := q.setupFailures[name]; failure != nil {
			return failure
		}
	}
	return nil
}
