package worker

import (
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker/protocol"
	"github.com/jlci/jlci/internal/worker/testsets"
)

const noTestsWarning = "this script ended well, but ran no test that jlci could see; tests in other processes count only through its exit code"

// Julia's advice, to add the package, would add it to the wrong environment.
var undeclaredPackage = regexp.MustCompile(`(Package (\w+) not found in current path.*)\n- (?:Run|Otherwise, run) .import Pkg; Pkg\.add.*`)

const undeclaredHint = "$1\nAs under Pkg.test, tests load only what is declared. Add $2 to test/Project.toml, or to [extras] and the test target."

// scriptRun is one attempt at a script.
type scriptRun struct {
	*Process
	job      *suite.Job
	listener Listener
	// limit is for each test set.
	limit time.Duration
	sets  *testsets.Tracker
	// perf is set once the script has run to its end, and exitedAt if it exits before that.
	perf     *result.Perf
	exitedAt place
	// timedOut says that Julia has been asked to exit. What it prints from then on is its backtrace.
	timedOut  bool
	backtrace string
	// lastFailure waits for the next message, since only the output that comes with that says why a package did not precompile.
	lastFailure *protocol.Failure
}

// runScript follows a script to the end of its process.
func (p *Process) runScript(ctx context.Context, job *suite.Job, stream int64, limit time.Duration, listener Listener) Reply {
	p.idleOutput.WriteString(p.capture.take(listener.Output))
	message := protocol.RunScript{
		File: job.File, Text: job.Body.Text, Marker: p.capture.workerMarker(), SkipsItemRunner: job.Script.SkipsItemRunner,
		IsPart: listener.Guide != nil, FailFast: job.FailFast, Seed: stream,
	}
	go p.send(protocol.Encode(message))
	if response, _ := p.next(ctx); response != (protocol.Started{}) && ctx.Err() == nil {
		return p.neverStarted(ctx, request{place: place{job.File, job.Line}}, false)
	}
	started := time.Now()
	r := &scriptRun{Process: p, job: job, listener: listener, limit: limit}
	r.sets = testsets.New(testsets.Config{
		Script: job.File, Finished: r.caseFinished, Withdrawn: listener.CaseWithdrawn,
		// The text is already masked and logged.
		NewBuffer: func() testsets.Buffer { return NewTranscript(secret.Masker{}, io.Discard) },
	})
	ending := r.follow(ctx)
	summary := r.sets.End(ending)
	reply := Reply{Status: result.Passed, Output: summary.Output, Duration: time.Since(started), Perf: r.perf, Warnings: summary.Warnings}
	if ending.Status == result.Skipped {
		reply.Status, reply.Interrupted = result.Skipped, true
		// It has covered nothing that the others have not.
		p.ranJobs = !errors.Is(context.Cause(ctx), ErrNotNeeded)
	} else if !summary.HasCases && len(reply.Warnings) == 0 && listener.Guide == nil {
		reply.Warnings = NoTestsWarnings(job)
	}
	return reply
}

// NoTestsWarnings are for a script that has passed without a case.
func NoTestsWarnings(job *suite.Job) []result.Diagnostic {
	if job.Script.SkipsItemRunner {
		return nil
	}
	return []result.Diagnostic{place{job.File, job.Line}.warning(noTestsWarning)}
}

// follow passes the worker's messages on until its process has ended, and says how it did.
func (r *scriptRun) follow(ctx context.Context) testsets.Ending {
	defer r.deadline.Reset(0)
	inOrder := true
	for inOrder {
		response, expired := r.next(ctx)
		if expired && !r.timedOut {
			r.timedOut = true
			r.sets.Printed(r.capture.take(nil))
			if r.tree.Terminate(r.pid) {
				r.deadline.Reset(backtraceGrace)
				continue
			}
		}
		if response == nil {
			break
		}
		inOrder = r.handle(response)
	}
	r.exitedOnRequest = r.timedOut && r.hasExited()
	output := r.backtrace + r.kill()
	switch {
	case r.timedOut:
		ending := testsets.Ending{Status: result.Timeout, Message: result.Message{Message: timedOutText(r.limit) + r.restNotRunNote()}}
		if ending.Message.StackFrames = r.traces.SignalFrames(output, r.job.File); ending.Message.StackFrames == nil {
			ending.Output = output
		}
		return ending
	case ctx.Err() != nil:
		return testsets.Ending{Status: result.Skipped, Output: output}
	case !inOrder || r.sentMalformed.Load():
		return testsets.Ending{Status: result.Crash, Message: result.Message{Message: "The worker sent a message that jlci did not expect"}, Output: output}
	case r.cmd.ProcessState.Success():
		return testsets.Ending{Status: result.Passed, Output: output}
	}
	return testsets.Ending{Status: result.Crash, Message: r.crashMessage(output), Output: output}
}

// restNotRunNote ends the message of a crash or a timeout in a set.
func (r *scriptRun) restNotRunNote() string {
	if guide := r.listener.Guide; guide != nil && guide.IsSplit() {
		return ""
	}
	return ". The rest of the script did not run."
}

func (r *scriptRun) crashMessage(output string) result.Message {
	text, at := "The script's process ended with "+r.describeExit(), r.exitedAt
	if _, inSet := r.sets.Running(); inSet {
		text, at = text+r.restNotRunNote(), place{}
	} else if r.perf != nil {
		text += " after the last statement, in an atexit hook or a finalizer"
	}
	message := at.message(text)
	message.StackFrames = r.traces.SignalFrames(output, r.job.File)
	return message
}

// handle reports whether a message was in its place.
func (r *scriptRun) handle(response any) bool {
	if loose, ok := response.(protocol.LooseTests); ok {
		output := r.outputBefore(loose.IsMarked)
		r.passFailureOn(place{loose.File, loose.Line}, output)
		r.sets.Loose(loose, output)
		return true
	}
	if r.lastFailure != nil {
		file, line := r.sets.Place(r.lastFailure.Set)
		r.passFailureOn(place{file, line}, "")
	}
	switch m := response.(type) {
	case protocol.Failure:
		if r.lastFailure = &m; m.IsProvisional {
			file, line := r.sets.Place(m.Set)
			r.passFailureOn(place{file, line}, "")
		}
	case protocol.SetStarted:
		r.sets.Printed(r.outputBefore(m.IsMarked))
		r.sets.Started(m)
		r.restartClock()
	case protocol.SetEnded:
		r.sets.Printed(r.outputBefore(m.IsMarked))
		// The set that timed out may have ended since.
		m.IsComplete = m.IsComplete && !r.timedOut
		defer r.restartClock()
		if r.listener.Guide != nil {
			r.listener.Guide.Ended(m)
		}
		return r.sets.Ended(m)
	case protocol.SetFound:
		r.sets.Found(m)
	case protocol.SetDropped:
		r.sets.Dropped(m)
	case protocol.SummaryPrinted:
		r.sets.Printed(r.outputBefore(true))
	case protocol.FileEnded:
		r.sets.FileEnded(m)
	case protocol.TestsFailed:
		return r.sets.TestsFailed(m)
	case protocol.ScriptThrew:
		return r.sets.Threw(m)
	case protocol.ScriptExits:
		r.exitedAt = place{m.File, m.Line}
	case protocol.ScriptEnded:
		r.perf = perfOf(m.Cost)
	default:
		return r.listener.Guide != nil && r.askGuide(r.listener.Guide, response)
	}
	return true
}

// askGuide reports whether a message was one for it.
func (r *scriptRun) askGuide(guide Guide, response any) bool {
	var answer protocol.Answer
	r.inListener.Store(true)
	defer r.inListener.Store(false)
	switch m := response.(type) {
	case protocol.FileIncluded:
		guide.Included(m)
		return true
	case protocol.SetExpands:
		answer.Enters = !r.timedOut && guide.Expands(m, r.sets.Name(m.Parent))
	case protocol.SetReached:
		// A process that is about to be ended must take no more work.
		if !r.timedOut {
			var group int
			answer, group = guide.Reaches(m, r.sets.Name(m.Set))
			r.sets.SetGroup(m.Set, group)
		}
	default:
		return false
	}
	r.send(protocol.Encode(answer))
	return true
}

func (r *scriptRun) passFailureOn(fallback place, output string) {
	if r.lastFailure != nil {
		message := r.precompileFailure(r.failure(*r.lastFailure, fallback), output, fallback)
		message.Message = undeclaredPackage.ReplaceAllString(message.Message, undeclaredHint)
		r.sets.Failed(*r.lastFailure, message)
		r.lastFailure = nil
	}
}

func (r *scriptRun) outputBefore(isMarked bool) string {
	switch {
	case !isMarked:
		return ""
	case r.timedOut:
		r.backtrace += r.capture.takeMarked(nil)
		return ""
	}
	return r.capture.takeMarked(r.listener.Output)
}

// restartClock gives the running set the whole limit again. Outside all sets there is none.
func (r *scriptRun) restartClock() {
	name, inSet := r.sets.Running()
	r.listener.SetRunning(name)
	switch {
	case r.timedOut:
	case inSet:
		r.deadline.Reset(r.limit)
	default:
		r.deadline.Reset(0)
	}
}

func (r *scriptRun) caseFinished(c Case) {
	r.addDamagedCachesHint(c.Status, c.Messages, c.Output)
	r.inListener.Store(true)
	defer r.inListener.Store(false)
	r.listener.CaseFinished(c)
}
