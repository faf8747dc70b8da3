package pool

import (
	"context"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/sandbox"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// juliaWorker is a worker process with its log and the run's rule for when to replace it.
type juliaWorker struct {
	environment *juliaEnvironment
	// process is nil if Julia did not start.
	process       *worker.Process
	sandbox       *sandbox.Sandbox
	log           *logFile
	recorder      *compilecache.Recorder
	observed      *observed
	overThreshold bool
}

func (w *juliaWorker) Run(ctx context.Context, job *suite.Job, seed int64, limits worker.Limits, listener worker.Listener) worker.Reply {
	defer w.environment.CompileCaches.Busy()()
	w.observed.setStatus(Running)
	w.log.heading(job.ID)
	if w.environment.Reloads && w.environment.key != "" && job.Script == nil {
		var cancel context.CancelFunc
		ctx, cancel = afterGrace(ctx)
		defer cancel()
	}
	reply := w.process.Run(ctx, job, seed, limits, listener)
	if threshold := w.environment.MemoryThreshold; threshold > 0 && w.process.Usable() {
		inUse, warnings := w.process.MemoryInUse(ctx)
		w.overThreshold = inUse > threshold
		reply.Warnings = append(reply.Warnings, warnings...)
	}
	return reply
}

// leaveRun is for a worker that is kept. What it compiles from now on may be of other code than the compile cache's.
func (w *juliaWorker) leaveRun() {
	w.recorder.Close()
	w.recorder = nil
	w.observed.setStatus(Idle)
}

func (w *juliaWorker) Usable() bool {
	return !w.overThreshold && w.process.Usable()
}

func (w *juliaWorker) TakeIdleOutput() string {
	if w.process == nil {
		return ""
	}
	return w.process.TakeIdleOutput()
}

func (w *juliaWorker) LogFile() string {
	return w.log.path
}

func (w *juliaWorker) Stop(ctx context.Context) (warnings []result.Diagnostic) {
	defer w.observed.stopped()
	if w.process != nil {
		warnings = w.process.Stop(ctx)
		if w.process.LostCoverage() {
			w.environment.lostCounters.Store(true)
		}
	}
	if w.environment.forScript && w.sandbox != nil {
		w.environment.spares.put(w.sandbox)
		w.sandbox = nil
	}
	w.recorder.Close()
	if err := w.log.close(); err != nil {
		return append(warnings, result.Diagnostic{Message: "a process log is incomplete: " + err.Error()})
	}
	return warnings
}
