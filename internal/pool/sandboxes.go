package pool

import (
	"context"
	"io"
	"sync"

	"github.com/jlci/jlci/internal/sandbox"
)

// A script may change its sandbox, so each of its processes gets one that no other is using, as it was at first.

// spareSandboxes are a script's that no process is using.
type spareSandboxes struct {
	lock sync.Mutex
	all  []*sandbox.Sandbox
}

func (s *spareSandboxes) put(box *sandbox.Sandbox) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.all = append(s.all, box)
}

// take gives nil if there is none.
func (s *spareSandboxes) take() (box *sandbox.Sandbox) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(s.all) > 0 {
		box, s.all = s.all[0], s.all[1:]
	}
	return box
}

// laterSandbox is for a worker that is not the environment's first.
func (e *juliaEnvironment) laterSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	if !e.forScript {
		return e.sandbox, nil
	}
	if box := e.spares.take(); box != nil {
		return box, box.Restore()
	}
	return sandbox.Prepare(ctx, e.sandboxRequest(io.Discard))
}

func (e *juliaEnvironment) closeSandboxes() {
	for box := e.spares.take(); box != nil; box = e.spares.take() {
		if box != e.sandbox {
			box.Close()
		}
	}
	if e.sandbox != nil {
		e.sandbox.Close()
	}
}
