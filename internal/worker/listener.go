package worker

import (
	"io"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// Listener follows a job while it runs. Output may be nil, and only a script calls the others.
type Listener struct {
	// Output receives what the job prints, as it comes.
	Output io.Writer
	// CaseFinished is called, before Run returns, for each case of a job that reports cases.
	CaseFinished func(Case)
	// CaseWithdrawn takes back the case with this Key, whose results the script has discarded or changed. It may finish again.
	CaseWithdrawn func(key int)
}

// Case is a finished part of a job, such as a call of run_case in julia/cases.jl.
// Its messages and output are not repeated in the job's Reply, nor in a case around it.
type Case struct {
	// Key tells it from the attempt's other cases.
	Key      int
	Counts   result.TestCounts
	Name     string
	File     string
	Line     int
	Status   result.Status
	Messages []result.Message
	Output   string
	Duration time.Duration
}

// startCase ends the output of whatever ran before the case, and lets the worker go on.
func (p *Process) startCase(listener Listener, progress *progress, started protocol.CaseStarted) {
	if listener.CaseFinished != nil {
		progress.current().addOutput(p.capture.take(listener.Output))
	}
	progress.enterCase(started.Name, place{started.File, started.Line})
	p.send(protocol.Encode(protocol.Resume{}))
}

// finishCase gives the innermost case to listener, or else counts it as part of the scope around it.
func (p *Process) finishCase(listener Listener, progress *progress, outcome protocol.Outcome) {
	finished := progress.leaveCase()
	status, messages := finished.finish(outcome)
	if listener.CaseFinished == nil {
		p.send(protocol.Encode(protocol.Resume{}))
		progress.current().addCase(finished.name, status, messages)
		return
	}
	output := finished.takeOutput() + p.capture.take(listener.Output)
	p.send(protocol.Encode(protocol.Resume{}))
	p.addDamagedCachesHint(status, messages, output)
	progress.reportedCases = true
	p.inListener.Store(true)
	defer p.inListener.Store(false)
	listener.CaseFinished(Case{
		Name: finished.name, File: finished.place.file, Line: finished.place.line,
		Status: status, Messages: messages, Output: output, Duration: time.Duration(outcome.Elapsed),
	})
}
