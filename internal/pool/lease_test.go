package pool

import (
	"context"
	"testing"

	"github.com/jlci/jlci/internal/result"
)

// idle is an environment that is always up to date, and each of its workers. The runner's simulation has fakes that work.
type idle struct {
	Environment
	Worker
	key     string
	stopped chan struct{}
}

func (i *idle) Key() string      { return i.key }
func (i *idle) BuildDir() string { return "" }
func (i *idle) UpToDate() bool   { return true }

func (i *idle) Finish(context.Context) ([]result.FileCoverage, []result.Diagnostic) { return nil, nil }

func (i *idle) Stop(context.Context) []result.Diagnostic {
	i.stopped <- struct{}{}
	return nil
}

// keepWorkers is a run that leaves count workers to the pool.
func keepWorkers(t *testing.T, p *Pool, key string, count int) *idle {
	environment := &idle{key: key, stopped: make(chan struct{}, count)}
	lease := p.Lease(count)
	for lease.HasRoom() {
		lease.Put(&Process{Worker: environment, Name: lease.Reserve(), Environment: environment})
	}
	lease.Keep(environment, nil)
	lease.Close(t.Context())
	return environment
}

func TestALeaseTakesNoMoreWorkersThanItsSize(t *testing.T) {
	p := New(1)
	kept := keepWorkers(t, p, "a", 3)
	lease := p.Lease(2)
	group := lease.Open(t.Context(), []Environment{&idle{key: "a"}}, false)[0]
	if group.Environment != kept || len(group.Workers) != 2 || len(kept.stopped) != 1 || lease.HasRoom() || !group.Workers[0].Used {
		t.Errorf("%d workers were taken and %d stopped", len(group.Workers), len(kept.stopped))
	}
}

func TestTheLeastRecentlyUsedWorkersMakeRoom(t *testing.T) {
	p := New(2)
	a, b, c := keepWorkers(t, p, "a", 1), keepWorkers(t, p, "b", 1), keepWorkers(t, p, "c", 1)
	if len(a.stopped) != 1 || len(b.stopped)+len(c.stopped) != 0 {
		t.Errorf("stopped: %d, %d and %d", len(a.stopped), len(b.stopped), len(c.stopped))
	}
	p.Close(t.Context())
	if late := keepWorkers(t, p, "d", 1); len(b.stopped)+len(c.stopped)+len(late.stopped) != 3 {
		t.Error("a closed pool keeps workers")
	}
}
