package runner

import (
	"context"
	"slices"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// task is a Job on its way to an outcome. It is in a lane, or with a worker, or finished.
type task struct {
	Job
	// rank is its place in the plan.
	rank int
	// failures are its attempts so far.
	failures []result.Attempt
	// logFile is that of the worker that made the last attempt, if it keeps one.
	logFile string
}

// lane is the part of the queue that one environment's workers can take, with what is known of that environment.
type lane struct {
	environment Environment
	profile     string
	packageName string
	waiting     []*task

	// previous is the lane that builds in the same folder first, or nil. This one starts once that has finished.
	previous *lane
	finished bool

	// ready is set by the first worker to start. Until then there is only one, so that the package is precompiled once.
	ready bool
	// crowded is set when a worker could not start beside others. From then on one starts only when none is left.
	crowded bool
	// workers counts those that have started and not yet stopped.
	workers int
	// starting holds the means to cancel each start in progress, by the worker's name.
	starting map[string]context.CancelFunc
	// loadFailure and setupFailures are tried once, and then given to every item that they concern.
	loadFailure   *worker.Reply
	setupFailures map[string]*worker.Reply
}

// queue is the one queue, split by environment because a worker serves only its own.
type queue struct {
	lanes         []*lane
	byEnvironment map[Environment]*lane
	// lastBuilder is the latest lane for each BuildDir.
	lastBuilder map[string]*lane
}

// laneOf returns the lane for job, making it if it is the first.
func (q *queue) laneOf(job Job) *lane {
	l := q.byEnvironment[job.Environment]
	if l == nil {
		l = &lane{
			environment: job.Environment, profile: job.Profile, packageName: job.Item.Package.Name,
			starting: map[string]context.CancelFunc{}, setupFailures: map[string]*worker.Reply{},
		}
		if dir := job.Environment.BuildDir(); dir != "" {
			l.previous, q.lastBuilder[dir] = q.lastBuilder[dir], l
		}
		q.lanes = append(q.lanes, l)
		q.byEnvironment[job.Environment] = l
	}
	return l
}

// needingWorker is the lane whose turn it is to start a worker, or nil.
func (q *queue) needingWorker() *lane {
	var best *lane
	for _, l := range q.lanes {
		if l.awaitedLane() != nil || len(l.waiting) <= len(l.starting) || (!l.ready || l.crowded) && l.workers+len(l.starting) > 0 {
			continue
		}
		if best == nil || l.firstUnserved().rank < best.firstUnserved().rank {
			best = l
		}
	}
	return best
}

// awaitedLane is the first that must finish before this one can start, or nil.
func (l *lane) awaitedLane() *lane {
	var first *lane
	for earlier := l.previous; earlier != nil && !earlier.finished; earlier = earlier.previous {
		first = earlier
	}
	return first
}

func (l *lane) firstUnserved() *task {
	return l.waiting[len(l.starting)]
}

func (l *lane) pop() *task {
	t := l.waiting[0]
	l.waiting = l.waiting[1:]
	return t
}

func (l *lane) pushFront(t *task) {
	l.waiting = slices.Insert(l.waiting, 0, t)
}

// knownFailure is what already stands in the way of t, or nil.
func (l *lane) knownFailure(t *task) *worker.Reply {
	if l.loadFailure != nil && t.Item.DefaultImports {
		return l.loadFailure
	}
	for _, name := range t.Item.Setups {
		if failure := l.setupFailures[name]; failure != nil {
			return failure
		}
	}
	return nil
}
