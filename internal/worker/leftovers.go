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

// A task that an item leaves running can hold or end its process. That is no fault of the item that comes next.

const (
	heldBetweenItems = "a task that an item left running kept its worker from answering, so the worker was replaced"
	heldDuringItem   = "a task that an earlier item left running was still busy when the next timed out, so that one runs again in a new worker"
	busyAtTimeout    = "a task was busy here when an item timed out; if an earlier item left it running, the item passes with --isolate"
)

var (
	// A thread with nothing to do shows the stack of the last task that began to wait.
	waitingFrame = regexp.MustCompile(`^(?:poptask|poptaskref|wait|process_events)$`)
	startsTask   = regexp.MustCompile(`@(?:async|spawn)\b|\b(?:Timer|schedule|atexit)\(`)
)

// heldAfterItem ends a process whose item is done but which did not become idle. The item's outcome stands.
func (p *Process) heldAfterItem(ctx context.Context, reply Reply) Reply {
	reply.Output = p.capture.cut(nil)
	if warning := warningOf(p.endHeld(ctx)); ctx.Err() == nil {
		reply.Warnings = append(reply.Warnings, warning)
	}
	return reply
}

// neverStarted ends a process that did not take up a request.
func (p *Process) neverStarted(ctx context.Context, r request, hung bool) Reply {
	var message result.Message
	if hung {
		message = p.endHeld(ctx)
	} else {
		p.idleOutput.WriteString(p.end())
		last := p.lastItem()
		message = last.message(p.endedOutsideItems().Message)
	}
	if message.URI == "" {
		message = r.message(message.Message)
	}
	return notStarted(message)
}

func notStarted(why result.Message) Reply {
	return Reply{Status: result.Crash, Messages: []result.Message{why}, NotStarted: true}
}

// AsWarning says why a reply is NotStarted.
func (reply Reply) AsWarning() result.Diagnostic {
	return warningOf(reply.Messages[0])
}

// endHeld ends a process that does not answer, and says which task held it.
func (p *Process) endHeld(ctx context.Context) result.Message {
	p.idleOutput.WriteString(p.capture.cut(nil))
	p.terminate(ctx, backtraceGrace)
	trace := p.end()
	p.idleOutput.WriteString(trace)
	task := p.busyTask(trace)
	return placedMessage(heldBetweenItems, task.file, task.line)
}

// busyTask is where the task that a signal's backtrace shows at work starts in the package.
// Without a backtrace it is where the last item starts its last task, or that item itself.
func (p *Process) busyTask(trace string) frame {
	if tasks := p.busyTasks(trace); len(tasks) > 0 {
		return tasks[0]
	}
	if len(p.finished) == 0 {
		return frame{}
	}
	item := p.finished[len(p.finished)-1]
	if starts := startsTask.FindAllStringIndex(item.Body.Text, -1); starts != nil {
		return frame{file: item.File, line: item.Body.Line + strings.Count(item.Body.Text[:starts[len(starts)-1][0]], "\n")}
	}
	return frame{file: item.File, line: item.Line}
}

// suspectTask is a task that was at work when r timed out, and that an earlier item may have left, or nil.
// It is certain if its code is that item's. One that starts in the package or in a setup could be r's own.
func (p *Process) suspectTask(trace string, r request) (task *frame, certain bool) {
	for _, task := range p.busyTasks(trace) {
		contains := func(item *suite.Job) bool {
			return item != nil && item.File == task.file &&
				item.Line <= task.line && task.line <= item.Body.Line+strings.Count(item.Body.Text, "\n")
		}
		if len(p.finished) > 0 && !contains(r.item) {
			return &task, slices.ContainsFunc(p.finished, contains)
		}
	}
	return nil, false
}

// busyTasks has the outermost frame in the package of each task that was running, other than the worker's own.
func (p *Process) busyTasks(trace string) []frame {
	var tasks []frame
	stacks, _ := p.places.signalStacks(trace, p.lastItem().file)
	for _, frames := range stacks {
		if slices.ContainsFunc(frames, func(f frame) bool {
			return strings.HasPrefix(f.file, p.places.worker) || waitingFrame.MatchString(f.label)
		}) {
			continue
		}
		frames = slices.DeleteFunc(frames, func(f frame) bool { return !p.places.isUsers(f.file) || f.line == 0 })
		if len(frames) > 0 {
			tasks = append(tasks, frames[len(frames)-1])
		}
	}
	return tasks
}

// lastItem has the place of the item that finished last, or no place.
func (p *Process) lastItem() request {
	if len(p.finished) == 0 {
		return request{}
	}
	item := p.finished[len(p.finished)-1]
	return request{file: item.File, line: item.Line}
}

func (p *Process) endedOutsideItems() result.Diagnostic {
	text := fmt.Sprintf("a worker ended with %s outside any item; this item or an earlier one may have left a task or a timer running", p.exit())
	return warningOf(p.lastItem().message(text))
}
