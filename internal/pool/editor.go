package pool

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Editor is what an editor asks of an environment. Its workers outlive their run, so it hears of them apart from that run's events.
type Editor struct {
	// ProjectDir is as in sandbox.Request.
	ProjectDir string
	// Color gives items --color=yes too.
	Color bool
	// ContentHash is any text. A kept worker is replaced when it changes.
	ContentHash string `json:"-"`
	// ProcessCreated is told of each worker before it starts. terminate kills that, and may be called from any goroutine at any time.
	ProcessCreated func(name string, terminate func()) ProcessObserver `json:"-"`
	// LaunchDebugger is as in worker.Config. Workers that have it serve one run.
	LaunchDebugger func(pipe string) `json:"-"`
}

// ProcessObserver follows one worker. It is called from several goroutines.
type ProcessObserver interface {
	// Write is given all that the worker prints, as it comes. Each piece is valid UTF-8.
	io.Writer
	StatusChanged(Status)
	// Terminated is called once.
	Terminated()
}

// Status is what a worker is doing.
type Status string

// The statuses. They are named as the editors' protocol names them.
const (
	Launching  Status = "Launching"
	Activating Status = "Activating"
	Revising   Status = "Revising"
	Running    Status = "Running"
	Idle       Status = "Idle"
)

// lastOutputTime is left for what a worker printed as it died, before its end is told.
const lastOutputTime = 100 * time.Millisecond

var errTerminated = errors.New("the test process was terminated before it was ready")

// observed is a worker's link to an editor. A nil one does nothing.
type observed struct {
	ProcessObserver
	// terminated ends when the editor asks for that.
	terminated context.Context
	tellEnd    func()
}

// observe also gives the context for the worker's start, and the function that releases that.
func (w *juliaWorker) observe(ctx context.Context, name string) (context.Context, func()) {
	editor := w.environment.Editor
	if editor == nil {
		return ctx, func() {}
	}
	terminated, terminate := context.WithCancel(context.Background())
	observer := editor.ProcessCreated(name, terminate)
	w.observed = &observed{ProcessObserver: observer, terminated: terminated, tellEnd: sync.OnceFunc(observer.Terminated)}
	w.log.live = transform.NewWriter(observer, unicode.UTF8.NewDecoder())
	w.observed.setStatus(Launching)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(terminated, func() { cancel(errTerminated) })
	return ctx, func() { stop(); cancel(nil) }
}

// followProcess is for a worker that is ready. Nothing else would notice its end while it is idle.
func (w *juliaWorker) followProcess() {
	if w.observed == nil {
		return
	}
	go func() {
		select {
		case <-w.observed.terminated.Done():
			w.process.Kill()
		case <-w.process.Exited():
		}
		<-w.process.Exited()
		time.AfterFunc(lastOutputTime, w.observed.tellEnd)
	}()
}

func (o *observed) setStatus(status Status) {
	if o != nil {
		o.StatusChanged(status)
	}
}

func (o *observed) isTerminated() bool {
	return o != nil && o.terminated.Err() != nil
}

func (o *observed) stopped() {
	if o != nil {
		o.tellEnd()
	}
}
