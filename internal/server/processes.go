package server

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/jlci/jlci/internal/session"
)

// processes tells the client of the workers, and kills one when it asks. It is safe for concurrent use.
type processes struct {
	notify func(method string, params any)
	lock   sync.Mutex
	// byID has those that are alive.
	byID map[string]*process
}

// process is a session.ProcessObserver.
type process struct {
	all           *processes
	id            string
	kill          func()
	wasTerminated atomic.Bool
	status        atomic.Value
}

func (all *processes) created(env *testEnvironment, id string, kill func()) *process {
	p := &process{all: all, id: id, kill: kill}
	all.lock.Lock()
	all.byID[id] = p
	all.lock.Unlock()
	params := processCreatedParams{ID: id, PackageName: env.PackageName, PackageURI: env.PackageURI, Coverage: env.Mode == coverageMode, Env: env.JuliaEnv}
	if env.ProjectURI != "" {
		params.ProjectURI = &env.ProjectURI
	}
	all.notify("testProcessCreated", params)
	return p
}

// find gives nil for one that has ended.
func (all *processes) find(id string) *process {
	all.lock.Lock()
	defer all.lock.Unlock()
	return all.byID[id]
}

// terminate ignores an id that it does not know, since that process may just have ended.
func (all *processes) terminate(_ context.Context, params terminateParams) (any, error) {
	if p := all.find(params.TestProcessID); p != nil {
		p.wasTerminated.Store(true)
		p.kill()
	}
	return nil, nil
}

func (p *process) Write(text []byte) (int, error) {
	if len(text) > 0 {
		p.all.notify("testProcessOutput", processParams{ID: p.id, Output: string(text)})
	}
	return len(text), nil
}

func (p *process) StatusChanged(status session.ProcessStatus) {
	if p.status.Swap(status) != status && p.all.find(p.id) != nil {
		p.all.notify("testProcessStatusChanged", processParams{ID: p.id, Status: string(status)})
	}
}

func (p *process) Terminated() {
	p.all.lock.Lock()
	delete(p.all.byID, p.id)
	p.all.lock.Unlock()
	p.all.notify("testProcessTerminated", processParams{ID: p.id})
}
