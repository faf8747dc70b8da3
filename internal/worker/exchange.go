package worker

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

const (
	// backtraceGrace is how long Julia may take to print where it was stuck and to write its coverage.
	backtraceGrace = 10 * time.Second
	// answerGrace is how long a worker that has run an item may be silent between requests.
	answerGrace = 10 * time.Second
)

// Reply is how a request ended. Its messages are as Julia wrote them: not masked, and maybe not UTF-8.
type Reply struct {
	Status   result.Status
	Messages []result.Message
	Output   string
	Duration time.Duration
	Perf     *result.Perf
	Warnings []result.Diagnostic
	// Interrupted says that the context ended first. Status is then skipped, unless something had failed.
	Interrupted bool
	// NotStarted says that what an earlier request left behind kept this one from running. It may be tried elsewhere.
	NotStarted bool
	// FailedSetup names the setup module whose failure this is.
	FailedSetup string

	// values are the fields of the done message after the status.
	values []string
}

// request is one thing asked of the worker.
type request struct {
	fields []string
	limit  time.Duration
	// file and line are where a failure is placed that has no better place.
	file string
	line int
	live io.Writer
	// item is nil unless the request is to run an item's body.
	item *suite.Job
}

// exchange sends a request and follows it to its end, which may be the end of the process.
func (p *Process) exchange(ctx context.Context, r request) Reply {
	p.idleOutput.WriteString(p.capture.cut(r.live))
	// A worker that is stuck reads nothing, and a long request would not fit in the pipe.
	go func() { _, _ = p.requests.Write(encode(r.fields)) }()

	var reply Reply
	var provisional Reply
	var started time.Time
	p.deadline.Reset(p.answerLimit(r))
	defer p.deadline.Reset(0)
	for {
		message, expired := p.next(ctx)
		switch {
		case len(message) == 1 && message[0] == "started":
			started = time.Now()
			p.deadline.Reset(r.limit)
		case len(message) == 4 && message[0] == "warning":
			reply.Warnings = append(reply.Warnings, p.warning(message[1:], r))
		case len(message) == 8 && message[0] == "failure":
			reply.Messages = append(reply.Messages, p.places.failure(message[2:], r))
			// A task's failure can follow the outcome.
			if reply.Status == result.Passed {
				reply.Status = result.Status(message[1])
			}
		case len(message) == 8 && message[0] == "provisional":
			provisional.Messages = append(provisional.Messages, p.places.failure(message[2:], r))
			if provisional.Status != result.Errored {
				provisional.Status = result.Status(message[1])
			}
		case len(message) >= 3 && message[0] == "done":
			reply.Duration = time.Since(started)
			reply.Status, reply.values = result.Status(message[1]), message[2:]
			reply.addTotals(r)
			if r.item != nil {
				p.finished = append(p.finished, r.item)
				p.deadline.Reset(answerGrace)
			}
		case len(message) == 2 && message[0] == "idle":
			p.spent = message[1] != "true"
			reply.Output = p.capture.cut(nil)
			return reply
		case r.item != nil && reply.Status != "" && (expired || ctx.Err() != nil):
			return p.heldAfterItem(ctx, reply)
		case started.IsZero() && ctx.Err() == nil:
			return p.neverStarted(ctx, r, expired)
		default:
			if !started.IsZero() {
				provisional.Duration = time.Since(started)
			}
			provisional.Warnings = reply.Warnings
			return p.abandon(ctx, r, provisional, expired)
		}
	}
}

// answerLimit bounds the wait for a request to start. Only an item can have left a task that holds the process.
func (p *Process) answerLimit(r request) time.Duration {
	if len(p.finished) > 0 {
		return answerGrace
	}
	return r.limit
}

// warning reads a warning's text, file and line. One that has no place in the package gets that of r.
func (p *Process) warning(fields []string, r request) result.Diagnostic {
	if line, _ := strconv.Atoi(fields[2]); p.places.isUsers(fields[1]) {
		return placedWarning(fields[0], fields[1], line)
	}
	return placedWarning(fields[0], r.file, r.line)
}

// addTotals reads an attempt's count of unsent failures and its costs.
func (reply *Reply) addTotals(r request) {
	if len(reply.values) != 7 {
		return
	}
	if unsent := reply.values[0]; unsent != "0" {
		reply.Messages = append(reply.Messages, r.message("… and "+unsent+" more failures, not shown"))
	}
	costs := reply.values[1:]
	reply.Perf = &result.Perf{
		Elapsed: milliseconds(costs[0]), Bytes: count(costs[1]), Allocs: count(costs[2]),
		GCTime: milliseconds(costs[3]), CompileTime: milliseconds(costs[4]), RecompileTime: milliseconds(costs[5]),
	}
}

func count(field string) *int64 {
	number, err := strconv.ParseInt(field, 10, 64)
	if err != nil {
		return nil
	}
	return &number
}

func milliseconds(nanoseconds string) *float64 {
	number := count(nanoseconds)
	if number == nil {
		return nil
	}
	return result.Milliseconds(time.Duration(*number))
}

func (r request) message(text string) result.Message {
	return placedMessage(text, r.file, r.line)
}

// abandon ends a process whose request will not finish, and keeps the failures heard of so far.
func (p *Process) abandon(ctx context.Context, r request, reply Reply, expired bool) Reply {
	switch {
	case expired:
		reply.Status, reply.Output = result.Timeout, p.capture.cut(nil)
		p.terminate(ctx, backtraceGrace)
		message := r.message(fmt.Sprintf("Timed out after %s s", strconv.FormatFloat(r.limit.Seconds(), 'f', -1, 64)))
		trace := p.end()
		if task, certain := p.suspectTask(trace, r); certain && len(reply.Messages) == 0 {
			p.idleOutput.WriteString(reply.Output)
			return notStarted(placedMessage(heldDuringItem, task.file, task.line))
		} else if task != nil {
			reply.Warnings = append(reply.Warnings, placedWarning(busyAtTimeout, task.file, task.line))
		}
		if message.StackFrames = p.places.signalFrames(trace, r.file); message.StackFrames == nil {
			reply.Output += trace
		}
		reply.Messages = append(reply.Messages, message)
	case ctx.Err() != nil:
		reply.Interrupted, reply.Output = true, p.end()
		if reply.Status == "" {
			reply.Status = result.Skipped
		}
	default:
		reply.Status, reply.Output = result.Crash, p.end()
		message := r.message("The worker process ended with " + p.exit())
		message.StackFrames = p.places.signalFrames(reply.Output, r.file)
		reply.Messages = append(reply.Messages, message)
	}
	return reply
}
