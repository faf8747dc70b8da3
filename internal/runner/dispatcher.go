package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

const (
	reasonInterrupted = "the run was interrupted"
	reasonFailFast    = "an earlier item failed, and --failfast is on"
)

// The messages that end a piece of background work.
type (
	workerStarted struct {
		queue *queue
		name  string
		pool.Startup
	}
	attemptEnded struct {
		task    *task
		process *pool.Process
		// walker is nil unless a part of a script ran.
		walker *walker
		reply  worker.Reply
	}
	workerStopped struct {
		process  *pool.Process
		warnings []result.Diagnostic
	}
)

// The messages that come during an attempt.
type (
	jobPrinted struct {
		task *task
		text string
	}
	caseFinished struct {
		task   *task
		walker *walker
		worker.Case
	}
	caseWithdrawn struct {
		task   *task
		walker *walker
		key    int
	}
)

type dispatcher struct {
	*emitter
	ctx        context.Context
	plan       *Plan
	lease      *pool.Lease
	queues     queues
	caseIDs    caseIDs
	background background
	// splits are the split scripts that have an attempt in progress.
	splits []*task
	// orders is result.Result's ProcessOrders.
	orders map[string][]string

	// unfinished counts the pieces of background work; running and stopping count two kinds of them.
	unfinished, running, stopping int
	// fresh is for run_finished.
	fresh *bool
	// skipReason is why no more jobs start, or "".
	skipReason string
}

// Run runs the plan and reports its events; it does not close reporter. Every task gets exactly one
// item_finished, whatever happens. The error says why the run is incomplete: ctx ended, the reporter
// failed, or Julia could not be started. Several runs may share workers' pool at once.
func Run(ctx context.Context, plan *Plan, workers *pool.Pool, reporter event.Reporter) error {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	return run(ctx, plan, workers, reporter, goroutines{messages: make(chan any), ticks: ticker.C})
}

func run(ctx context.Context, plan *Plan, workers *pool.Pool, reporter event.Reporter, background background) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	d := &dispatcher{
		emitter: newEmitter(reporter, plan, cancel), ctx: ctx, plan: plan, lease: workers.Lease(plan.workerCount()),
		queues:     queues{byEnvironment: map[pool.Environment]*queue{}, lastBuilder: map[string]*queue{}},
		caseIDs:    caseIDs{tasks: plan.Tasks},
		background: background, skipReason: plan.SkipAll, orders: map[string][]string{},
	}
	defer d.lease.Close(ctx)
	d.emit(event.Event{Type: event.RunStarted, Version: event.Version, Run: &plan.Run})
	d.warn(plan.Warnings...)
	for _, leg := range plan.Run.Profiles {
		d.note(leg.Name, plan.Notes...)
	}
	for rank, planned := range plan.Tasks {
		d.enqueue(&task{Task: planned, rank: rank})
	}
	d.reuseWorkers()
	for d.schedule(); d.unfinished > 0; d.schedule() {
		d.handle(background.receive())
	}
	for _, q := range d.queues.all {
		d.finishQueue(q)
	}
	cause := context.Cause(ctx)
	complete := cause == nil
	d.emit(event.Event{Type: event.RunFinished, Complete: &complete, Fresh: d.fresh, ProcessOrders: d.orders})
	if d.reportErr != nil && !errors.Is(cause, d.reportErr) {
		return d.reportErr
	}
	return cause
}

func (d *dispatcher) handle(message any) {
	switch m := message.(type) {
	case time.Time:
		d.remind(m)
		for _, t := range slices.Clone(d.splits) {
			d.adjustSplit(t)
		}
	case setReached:
		d.onSetReached(m)
	case setLeft:
		m.shared.Leave()
	case jobPrinted:
		d.emit(event.Event{Type: event.ItemOutput, Item: m.task.Job.ID, Profile: m.task.Profile, Text: m.text})
	case caseFinished:
		if m.task.Sharing != nil {
			d.onSharedCase(m.walker, m.Case)
		} else {
			d.onCaseFinished(m.task, m.Case, m.Name)
		}
	case caseWithdrawn:
		if m.task.Sharing != nil {
			d.onSharedWithdrawn(m.walker, m.key)
		} else {
			d.onCaseWithdrawn(m.task, m.key)
		}
	case workerStarted:
		d.unfinished--
		d.onWorkerStarted(m)
	case attemptEnded:
		d.unfinished--
		d.onAttemptEnded(m)
	case workerStopped:
		d.unfinished--
		d.onWorkerStopped(m)
	}
}

func (d *dispatcher) inBackground(work func() any) {
	d.unfinished++
	d.background.start(work)
}

// schedule gives idle workers work, and starts or stops workers as the queues need.
func (d *dispatcher) schedule() {
	if d.ctx.Err() != nil {
		d.skipReason = reasonInterrupted
	}
	if d.skipReason != "" {
		for _, q := range d.queues.all {
			for len(q.waiting) > 0 {
				d.skip(q.pop(), d.skipReason)
			}
		}
	}
	for process := d.lease.Take(d.hasWork); process != nil; process = d.lease.Take(d.hasWork) {
		if q := d.queues.of(process); q.waiting[0].Sequence > 0 && process.Used {
			d.stopWorker(process)
		} else {
			d.attempt(q.pop(), process)
		}
	}
	for _, q := range d.queues.all {
		d.finishBlockers(q)
	}
	for q := d.queues.needingWorker(); q != nil && d.lease.HasRoom(); q = d.queues.needingWorker() {
		d.startWorker(q)
	}
	// Without room, an idle worker of another environment has to go.
	if d.queues.needingWorker() != nil && d.stopping == 0 {
		if process := d.lease.Take(func(*pool.Process) bool { return true }); process != nil {
			d.stopWorker(process)
		}
	}
	if d.running == 0 && !d.queues.anyWaiting() {
		d.shutDown()
	}
}

func (d *dispatcher) hasWork(process *pool.Process) bool {
	return len(d.queues.of(process).waiting) > 0
}

func (d *dispatcher) attempt(t *task, process *pool.Process) {
	if t.helps != nil {
		d.noteOrder(t.helps, process.Name)
		d.runIn(process, t.helps)
		return
	}
	last := t.cases.current
	if t.cases.current = (attemptCases{}); t.Sharing != nil {
		d.beginSplit(t, last)
	}
	d.noteOrder(t, process.Name)
	if t.IsUnreported {
		d.announceUnreported(t)
	} else {
		d.emit(event.Event{Type: event.ItemStarted, Item: t.Job.ID, Profile: t.Profile, Attempt: t.attemptsMade() + 1, Process: process.Name})
	}
	d.runIn(process, t)
}

func (d *dispatcher) runIn(process *pool.Process, t *task) {
	d.running++
	waiting := d.beginWait(process.Name, t.Profile, `"`+t.Job.Name+`"`, nil)
	limits := worker.Limits{Job: time.Duration(d.plan.Timeout), Setup: d.plan.SetupTimeout}
	if t.Job.Timeout > 0 {
		limits.Job = t.Job.Timeout
	}
	var listener worker.Listener
	if (d.plan.Stream || d.plan.LiveOutput) && !t.IsUnreported {
		listener.Output = liveOutput{t, d.background}
	}
	ctx, w := d.ctx, (*walker)(nil)
	if t.Choice != nil {
		w, ctx = d.newWalker(t, process)
		listener.Guide = w.walk
	}
	if t.Job.Script != nil {
		waiting.job, listener.SetRunning = t.Job.ID, waiting.setRunning
		listener.CaseFinished = func(c worker.Case) { d.background.send(caseFinished{t, w, c}) }
		listener.CaseWithdrawn = func(key int) { d.background.send(caseWithdrawn{t, w, key}) }
	}
	seed := d.seedOf(t)
	d.inBackground(func() any { return attemptEnded{t, process, w, process.Run(ctx, t.Job, seed, limits, listener)} })
}

func (d *dispatcher) onAttemptEnded(a attemptEnded) {
	d.running--
	d.endWait(a.process.Name)
	d.processOutput(a.process.Name, a.task.Profile, a.process.TakeIdleOutput())
	a.task.logFile = a.process.LogFile()
	if a.walker != nil {
		a.task.part.Add(a.walker.walk.Progress)
	}
	switch {
	case a.task.IsUnreported:
		d.endUnreported(a.task, a.reply)
	case a.task.Sharing != nil:
		d.onWalkerEnded(a.walker, a.reply)
	default:
		d.retryOrFinish(a.task, a.reply, a.process.Used)
	}
	a.process.Used = true
	switch {
	case a.task.Sequence > 0:
		d.continueSequence(a.task, a.process)
	case !a.process.Usable() || d.plan.Isolate:
		d.stopWorker(a.process)
	// Repeats stay in their process, so that what one leaves behind always meets the next.
	case d.plan.Repeat > 0 && d.nextIn(a.task.queue) == a.task:
		d.attempt(a.task.queue.pop(), a.process)
	default:
		d.lease.Put(a.process)
	}
}

// nextIn is the task whose turn it is, or nil if none is to start.
func (d *dispatcher) nextIn(q *queue) *task {
	if len(q.waiting) == 0 || d.skipReason != "" || d.ctx.Err() != nil {
		return nil
	}
	return q.waiting[0]
}

// liveOutput passes a job's output to the dispatcher as it comes.
type liveOutput struct {
	task       *task
	background background
}

func (o liveOutput) Write(text []byte) (int, error) {
	if len(text) > 0 {
		o.background.send(jobPrinted{o.task, string(text)})
	}
	return len(text), nil
}
