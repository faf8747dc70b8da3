package runner

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

const (
	reasonInterrupted = "the run was interrupted"
	reasonFailFast    = "an earlier item failed, and --failfast is on"
)

// The messages that the dispatcher receives. Each but printed ends one goroutine.
type (
	started struct {
		lane *lane
		name string
		Startup
	}
	attempted struct {
		task   *task
		member *member
		reply  worker.Reply
	}
	stopped struct {
		member   *member
		warnings []result.Diagnostic
	}
	printed struct {
		task *task
		text string
	}
)

type dispatcher struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	plan   *Plan
	pool   *Pool
	queue  queue
	*announcer

	messages chan any
	// busy counts the goroutines that have yet to send their last message.
	busy     int
	running  int
	stopping int
	// halted is why no more items start, or "".
	halted string
}

// Run runs the plan and reports its events; it does not close reporter. Every job gets exactly one
// item_finished, whatever happens. The error says why the run is incomplete: ctx ended, the reporter
// failed, or Julia could not be started.
func Run(ctx context.Context, plan *Plan, pool *Pool, reporter event.Reporter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	d := &dispatcher{
		ctx: ctx, cancel: cancel, plan: plan, pool: pool,
		queue:     queue{byEnvironment: map[Environment]*lane{}, lastBuilder: map[string]*lane{}},
		announcer: newAnnouncer(reporter, plan, cancel),
		messages:  make(chan any),
		halted:    plan.SkipAll,
	}
	d.emit(event.Event{Type: event.RunStarted, Version: event.Version, Run: &plan.Run})
	d.warn(plan.Warnings...)
	for rank, job := range plan.Jobs {
		d.admit(&task{Job: job, rank: rank})
	}
	d.loop()
	for _, l := range d.queue.lanes {
		d.finishLane(l)
	}
	cause := context.Cause(ctx)
	complete := cause == nil
	d.emit(event.Event{Type: event.RunFinished, Complete: &complete})
	if d.failure != nil && !errors.Is(cause, d.failure) {
		return d.failure
	}
	return cause
}

func (d *dispatcher) loop() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for d.schedule(); d.busy > 0; d.schedule() {
		select {
		case now := <-ticker.C:
			d.remind(now)
		case message := <-d.messages:
			switch m := message.(type) {
			case printed:
				d.emit(event.Event{Type: event.ItemOutput, Item: m.task.Item.ID, Profile: m.task.Profile, Text: m.text})
				continue
			case started:
				d.onStarted(m)
			case attempted:
				d.onAttempted(m)
			case stopped:
				d.onStopped(m)
			}
			d.busy--
		}
	}
}

// spawn does work in a goroutine of its own, and delivers the message that it returns.
func (d *dispatcher) spawn(work func() any) {
	d.busy++
	go func() { d.messages <- work() }()
}

// schedule gives idle workers work, and starts or stops workers as the queue needs.
func (d *dispatcher) schedule() {
	if d.ctx.Err() != nil {
		d.halted = reasonInterrupted
	}
	if d.halted != "" {
		for _, l := range d.queue.lanes {
			for len(l.waiting) > 0 {
				d.skip(l.pop(), d.halted)
			}
		}
	}
	for m := d.pool.take(d.hasWork); m != nil; m = d.pool.take(d.hasWork) {
		d.attempt(d.queue.byEnvironment[m.environment].pop(), m)
	}
	for _, l := range d.queue.lanes {
		d.makeWayFor(l)
	}
	for l := d.queue.needingWorker(); l != nil && d.pool.hasRoom(); l = d.queue.needingWorker() {
		d.start(l)
	}
	anyone := func(*member) bool { return true }
	if d.queue.needingWorker() != nil && d.stopping == 0 {
		if m := d.pool.take(anyone); m != nil {
			d.stop(m)
		}
	}
	if d.running > 0 || slices.ContainsFunc(d.queue.lanes, func(l *lane) bool { return len(l.waiting) > 0 }) {
		return
	}
	for m := d.pool.take(anyone); m != nil; m = d.pool.take(anyone) {
		d.stop(m)
	}
	for _, l := range d.queue.lanes {
		for _, cancel := range l.starting {
			cancel()
		}
	}
}

// makeWayFor winds up the lanes that l waits for, as they run out of work.
func (d *dispatcher) makeWayFor(l *lane) {
	for earlier := l.awaitedLane(); earlier != nil && len(l.waiting) > 0 && len(earlier.waiting) == 0; earlier = l.awaitedLane() {
		isEarlier := func(m *member) bool { return m.environment == earlier.environment }
		for m := d.pool.take(isEarlier); m != nil; m = d.pool.take(isEarlier) {
			d.stop(m)
		}
		if earlier.workers+len(earlier.starting) > 0 {
			return
		}
		d.finishLane(earlier)
	}
}

func (d *dispatcher) hasWork(m *member) bool {
	return len(d.queue.byEnvironment[m.environment].waiting) > 0
}

func (d *dispatcher) start(l *lane) {
	name := d.pool.reserve()
	ctx, cancel := context.WithCancel(d.ctx)
	l.starting[name] = cancel
	if !l.ready {
		d.beginWait(name, l.profile, "the environment of "+l.packageName+" to resolve, precompile and load", l.environment)
	}
	loadPackage := l.loadFailure == nil
	d.spawn(func() any { return started{l, name, l.environment.Start(ctx, name, loadPackage)} })
}

func (d *dispatcher) onStarted(s started) {
	l := s.lane
	l.starting[s.name]()
	delete(l.starting, s.name)
	d.endWait(s.name)
	d.processOutput(s.name, l.profile, s.Output)
	d.warn(s.Warnings...)
	if s.Worker != nil {
		l.ready = true
		l.workers++
		d.pool.put(&member{Worker: s.Worker, name: s.name, environment: l.environment})
		return
	}
	d.pool.release()
	switch {
	case (s.Err != nil || s.Failure != nil) && l.workers+len(l.starting) > 0:
		l.crowded = true
		d.warn(result.Diagnostic{Message: "no more workers are added, since one could not start beside the others: " + s.reason()})
	case s.Err != nil:
		d.cancel(s.Err)
	case s.Failure != nil && s.OnlyLoadFailed:
		l.loadFailure = s.Failure
		d.refuseKnownFailures(l)
	case s.Failure != nil:
		for len(l.waiting) > 0 {
			d.refuse(l.pop(), s.Failure)
		}
	}
}

func (d *dispatcher) attempt(t *task, m *member) {
	d.running++
	d.emit(event.Event{Type: event.ItemStarted, Item: t.Item.ID, Profile: t.Profile, Attempt: len(t.failures) + 1, Process: m.name})
	d.beginWait(m.name, t.Profile, `"`+t.Item.Name+`"`, nil)
	limits := worker.Limits{Item: d.plan.Timeout, Setup: d.plan.SetupTimeout}
	if t.Item.Timeout > 0 {
		limits.Item = t.Item.Timeout
	}
	var live io.Writer
	if d.plan.Stream {
		live = liveOutput{t, d.messages}
	}
	d.spawn(func() any { return attempted{t, m, m.Run(d.ctx, t.Item, limits, live)} })
}

func (d *dispatcher) onAttempted(a attempted) {
	d.running--
	d.endWait(a.member.name)
	d.processOutput(a.member.name, a.task.Profile, a.member.TakeIdleOutput())
	a.task.logFile = a.member.LogFile()
	d.settle(a.task, a.reply, a.member.proven)
	a.member.proven = true
	if a.member.Spent() || d.plan.Isolate {
		d.stop(a.member)
	} else {
		d.pool.put(a.member)
	}
}

func (d *dispatcher) stop(m *member) {
	d.stopping++
	d.spawn(func() any { return stopped{m, m.Stop(d.ctx)} })
}

func (d *dispatcher) onStopped(s stopped) {
	d.stopping--
	d.pool.release()
	l := d.queue.byEnvironment[s.member.environment]
	l.workers--
	d.processOutput(s.member.name, l.profile, s.member.TakeIdleOutput())
	d.warn(s.warnings...)
}

// finishLane releases the environment of a lane that has no worker left, and reports its coverage.
func (d *dispatcher) finishLane(l *lane) {
	if l.finished {
		return
	}
	l.finished = true
	coverage, warnings := l.environment.Finish(d.ctx)
	d.warn(warnings...)
	if len(coverage) > 0 {
		d.emit(event.Event{Type: event.Coverage, Profile: l.profile, Coverage: coverage})
	}
}

// liveOutput passes an item's output to the dispatcher as it comes.
type liveOutput struct {
	task     *task
	messages chan<- any
}

func (o liveOutput) Write(text []byte) (int, error) {
	if len(text) > 0 {
		o.messages <- printed{o.task, string(text)}
	}
	return len(text), nil
}
