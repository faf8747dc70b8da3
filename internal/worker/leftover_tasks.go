package worker

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// A task that an item leaves running can block or end its process. The next item must not fail because of that.

const (
	blockedBetweenItems = "a task that an item left running kept its worker from answering, so the worker was replaced"
	blockedDuringItem   = "a task that an earlier item left running was still busy when the next timed out, so that one runs again in a new worker"
	busyAtTimeout       = "a task was busy here when an item timed out; if an earlier item left it running, the item passes with --isolate"
)

var startsTask = regexp.MustCompile(`@(?:async|spawn)\b|\b(?:Timer|schedule|atexit)\(`)

// blockedAfterJob ends a process that finished its job but did not become idle. The job keeps its outcome.
func (p *Process) blockedAfterJob(ctx context.Context, reply Reply) Reply {
	reply.Output += p.capture.take(nil)
	if warning := warningOf(p.endBlocked(ctx)); ctx.Err() == nil {
		reply.Warnings = append(reply.Warnings, warning)
	}
	return reply
}

// neverStarted ends a process that did not start a request.
func (p *Process) neverStarted(ctx context.Context, r request, hung bool) Reply {
	var message result.Message
	if hung {
		message = p.endBlocked(ctx)
	} else {
		p.idleOutput.WriteString(p.kill())
		message = p.lastJobPlace().message(p.endedOutsideItems().Message)
	}
	if message.URI == "" {
		message = r.place.message(message.Message)
	}
	return notStarted(message)
}

func notStarted(why result.Message) Reply {
	return Reply{Status: result.Crash, Messages: []result.Message{why}, NotStarted: true}
}

// NotStartedWarning says why a reply is NotStarted.
func (reply Reply) NotStartedWarning() result.Diagnostic {
	return warningOf(reply.Messages[0])
}

// endBlocked ends a process that does not answer, and says which task blocked it.
func (p *Process) endBlocked(ctx context.Context) result.Message {
	p.idleOutput.WriteString(p.capture.take(nil))
	p.terminate(ctx, backtraceGrace)
	backtrace := p.kill()
	p.idleOutput.WriteString(backtrace)
	return p.runningTask(backtrace).message(blockedBetweenItems)
}

// runningTask is the place in the package of the task that was running when Julia printed backtrace.
// If that shows none, it is the line on which the last job starts its last task, or else that job's own place.
func (p *Process) runningTask(backtrace string) place {
	if tasks := p.traces.RunningTasks(backtrace, p.lastJobPlace().file); len(tasks) > 0 {
		return place{tasks[0].File, tasks[0].Line}
	}
	if len(p.finishedJobs) == 0 {
		return place{}
	}
	job := p.finishedJobs[len(p.finishedJobs)-1]
	if starts := startsTask.FindAllStringIndex(job.Body.Text, -1); starts != nil {
		return place{job.File, job.Body.Line + strings.Count(job.Body.Text[:starts[len(starts)-1][0]], "\n")}
	}
	return place{job.File, job.Line}
}

// leftoverTask is the place of a task that was running when r timed out and that an earlier job may have left, or nil.
// That is certain if the task's code is in an earlier job. A task whose code is in the package or a setup could be r's own.
func (p *Process) leftoverTask(backtrace string, r request) (task *place, certain bool) {
	for _, frame := range p.traces.RunningTasks(backtrace, p.lastJobPlace().file) {
		contains := func(job *suite.Job) bool {
			return job != nil && job.File == frame.File && job.Line <= frame.Line && frame.Line <= job.LastLine()
		}
		if len(p.finishedJobs) > 0 && !contains(r.job) {
			return &place{frame.File, frame.Line}, slices.ContainsFunc(p.finishedJobs, contains)
		}
	}
	return nil, false
}

// lastJobPlace is the place of the job that finished last, or no place.
func (p *Process) lastJobPlace() place {
	if len(p.finishedJobs) == 0 {
		return place{}
	}
	job := p.finishedJobs[len(p.finishedJobs)-1]
	return place{job.File, job.Line}
}

func (p *Process) endedOutsideItems() result.Diagnostic {
	text := fmt.Sprintf("a worker ended with %s outside any item; this item or an earlier one may have left a task or a timer running", p.describeExit())
	return p.lastJobPlace().warning(text)
}
