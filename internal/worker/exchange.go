package worker

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker/protocol"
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
	// Counts leave out the tests of a script's cases.
	Counts   result.TestCounts
	Warnings []result.Diagnostic
	// Interrupted says that the context ended before the request did. Status is then skipped, unless something had failed.
	Interrupted bool
	// NotStarted says that a task left by an earlier job kept this request from running. It may be tried in another worker.
	NotStarted bool
	// FailedSetup names the setup module that failed, if the job did not run for that reason.
	FailedSetup string

	memory protocol.Memory
}

// request is one thing asked of the worker.
type request struct {
	// message is one of protocol.Requests.
	message any
	limit   time.Duration
	// place is given to a failure that has no better one.
	place place
	// output, if not nil, receives what is printed, as it comes.
	output io.Writer
	// job is nil unless the request is to run a job's body.
	job *suite.Job
}

// exchange sends a request and follows it to its end, which may be the end of the process.
func (p *Process) exchange(ctx context.Context, r request) Reply {
	p.idleOutput.WriteString(p.capture.take(r.output))
	// A worker that is stuck reads nothing, and a long request would not fit in the pipe.
	go p.send(protocol.Encode(r.message))

	var reply Reply
	var started time.Time
	progress := &progress{place: r.place}
	p.deadline.Reset(p.answerLimit(r))
	defer p.deadline.Reset(0)
	for {
		response, expired := p.next(ctx)
		finished := reply.Status != ""
		// A response that is out of place ends the process, as the lack of one does.
		switch response := response.(type) {
		case protocol.Started:
			started = time.Now()
			p.deadline.Reset(r.limit)
			continue
		case protocol.Warning:
			reply.Warnings = append(reply.Warnings, p.warning(response, r.place))
			continue
		case protocol.Failure:
			message := p.failure(response, r.place)
			if finished && !response.IsProvisional {
				reply.addLateFailure(response, message)
			} else {
				progress.addFailure(response, message)
			}
			continue
		case protocol.Finished:
			if !finished {
				reply.Status, reply.Messages = progress.finish(response.Outcome)
				reply.Duration, reply.Perf, reply.Counts = time.Since(started), perfOf(response.Outcome.Cost), result.TestCounts(response.Outcome.Counts)
				if r.job != nil {
					p.finishedJobs = append(p.finishedJobs, r.job)
					p.deadline.Reset(answerGrace)
				}
				continue
			}
		case protocol.DebuggerListens:
			if item, isItem := r.message.(protocol.RunItem); isItem && item.DebugPipe != "" {
				p.config.LaunchDebugger(item.DebugPipe)
				continue
			}
		case protocol.Memory:
			if _, asked := r.message.(protocol.MeasureMemory); asked {
				reply.Status, reply.memory = result.Passed, response
				continue
			}
		case protocol.Idle:
			if finished {
				p.unusable = !response.CanPrint
				reply.Output = p.capture.take(nil)
				return reply
			}
		}
		switch {
		case r.job != nil && finished && (expired || ctx.Err() != nil):
			return p.blockedAfterJob(ctx, reply)
		case started.IsZero() && ctx.Err() == nil:
			return p.neverStarted(ctx, r, expired)
		}
		unfinished := progress.unfinished()
		if !started.IsZero() {
			unfinished.Duration = time.Since(started)
		}
		unfinished.Warnings = reply.Warnings
		return p.abandon(ctx, r, unfinished, expired)
	}
}

// send ignores errors: a worker that cannot be written to has ended, which the wait for its response finds out.
func (p *Process) send(message []byte) {
	_, _ = p.requests.Write(message)
}

// answerLimit bounds the wait for a request to start. Only a job can have left a task that blocks the process.
func (p *Process) answerLimit(r request) time.Duration {
	if len(p.finishedJobs) > 0 {
		return answerGrace
	}
	return r.limit
}

// addLateFailure adds a failure that a task recorded after the outcome was sent.
func (reply *Reply) addLateFailure(failure protocol.Failure, message result.Message) {
	reply.Messages = append(reply.Messages, message)
	reply.Counts.Add(countsOf(failure))
	if !reply.Status.Failing() {
		reply.Status = statusOf(failure)
	}
}

func perfOf(cost protocol.Cost) *result.Perf {
	return &result.Perf{
		Elapsed: milliseconds(&cost.Elapsed), Bytes: &cost.AllocatedBytes, Allocs: &cost.Allocations,
		GCTime: milliseconds(&cost.GCTime), CompileTime: milliseconds(cost.CompileTime), RecompileTime: milliseconds(cost.RecompileTime),
	}
}

func milliseconds(nanoseconds *int64) *float64 {
	if nanoseconds == nil {
		return nil
	}
	return result.Milliseconds(time.Duration(*nanoseconds))
}

// abandon ends a process whose request will not finish. reply has the failures so far.
func (p *Process) abandon(ctx context.Context, r request, reply Reply, expired bool) Reply {
	switch {
	case expired:
		reply.Status = result.Timeout
		reply.Output += p.capture.take(nil)
		p.terminate(ctx, backtraceGrace)
		message := r.place.message(timedOutText(r.limit))
		backtrace := p.kill()
		// A job that has reported a failure has started, so the timeout is its own.
		if task, certain := p.leftoverTask(backtrace, r); certain && len(reply.Messages) == 0 {
			p.idleOutput.WriteString(reply.Output)
			return notStarted(task.message(blockedDuringItem))
		} else if task != nil {
			reply.Warnings = append(reply.Warnings, task.warning(busyAtTimeout))
		}
		if message.StackFrames = p.traces.SignalFrames(backtrace, r.place.file); message.StackFrames == nil {
			reply.Output += backtrace
		}
		reply.Messages = append(reply.Messages, message)
	case ctx.Err() != nil:
		reply.Interrupted = true
		reply.Output += p.kill()
		if !reply.Status.Failing() {
			reply.Status = result.Skipped
		}
	default:
		reply.Status = result.Crash
		reply.Output += p.kill()
		message := r.place.message("The worker process ended with " + p.describeExit())
		message.StackFrames = p.traces.SignalFrames(reply.Output, r.place.file)
		reply.Messages = append(reply.Messages, message)
	}
	return reply
}

func timedOutText(limit time.Duration) string {
	return fmt.Sprintf("Timed out after %s s", strconv.FormatFloat(limit.Seconds(), 'f', -1, 64))
}
