package runner

import (
	"fmt"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// The tasks of a sequence run one after another in a process of their own. Only the one whose turn it is waits in the queue.

// passTurn queues what follows a task that has ended.
func (d *dispatcher) passTurn(t *task) {
	if t.next != nil {
		d.requeue(t.next)
	}
}

// continueSequence gives the process of a sequence its next attempt, or stops it.
func (d *dispatcher) continueSequence(last *task, process *pool.Process) {
	next := d.nextIn(last.queue)
	hasNext := next != nil && next.Sequence == last.Sequence
	if hasNext && process.Usable() {
		d.attempt(last.queue.pop(), process)
		return
	}
	if hasNext && next != last {
		d.warn(result.Diagnostic{
			Message: fmt.Sprintf("the process could not go on after %q, so the items that were to follow it run in a new one", last.Job.Name),
			URI:     result.FileURI(last.Job.File), Line: last.Job.Line,
		})
	}
	d.stopWorker(process)
}

func (d *dispatcher) announceUnreported(t *task) {
	subject := d.clean(fmt.Sprintf("the earlier item %q", t.Job.Name), maxLabelBytes)
	d.emit(event.Event{Type: event.Waiting, Profile: t.Profile, Text: subject, Subject: subject})
}

// endUnreported keeps only what an unreported task printed and warned of.
func (d *dispatcher) endUnreported(t *task, reply worker.Reply) {
	d.warn(reply.Warnings...)
	d.processOutput(t.process, t.Profile, reply.Output)
	d.passTurn(t)
}
