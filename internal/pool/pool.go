// Package pool knows which worker processes exist, and which of them another run may reuse.
//
// A run takes a Lease. An environment and its workers belong to one lease at a time, so runs that overlap
// share nothing and never wait for each other.
package pool

import (
	"context"
	"crypto/rand"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pbnjay/memory"

	"github.com/jlci/jlci/internal/result"
)

const (
	maxDefaultSize = 8
	bytesPerWorker = 2 << 30
)

// DefaultSize is the number of workers that this machine's processors and memory allow.
func DefaultSize() int {
	return fitMemory(min(runtime.NumCPU(), maxDefaultSize))
}

// Cores is the number of Julias that can be busy at once without slowing each other.
func Cores() int {
	return fitMemory(runtime.GOMAXPROCS(0))
}

func fitMemory(size int) int {
	if total := memory.TotalMemory(); total > 0 {
		size = min(size, int(total/bytesPerWorker))
	}
	return max(size, 1)
}

// Pool keeps idle workers between runs. It is safe for concurrent use.
type Pool struct {
	// prefix keeps the names of different legs' processes apart in a merged report.
	prefix  string
	started atomic.Int64

	lock sync.Mutex
	// kept has the least recently used first.
	kept []*Group
	// capacity is the most workers that are kept. It grows to the size of the largest lease.
	capacity int
	closed   bool
}

// Group is an environment with the workers that it has from an earlier run, if any.
type Group struct {
	Environment
	Workers []*Process
	// Warnings came from starting them, and are repeated in each run that they serve.
	Warnings []result.Diagnostic
	// warming is the latest work to get its workers ready for an edit, or nil.
	warming *warming
}

// Process is a worker that has started.
type Process struct {
	Worker
	Name        string
	Environment Environment
	// Used says that it has run a job or waited between runs. If it then turns out to be dead, the next job is not to blame.
	Used bool
}

// New makes a pool that keeps up to capacity workers.
func New(capacity int) *Pool {
	return &Pool{capacity: capacity, prefix: strings.ToLower(rand.Text()[:8])}
}

// Close stops the kept workers. A lease that is still open stops its own when it closes.
func (p *Pool) Close(ctx context.Context) {
	p.lock.Lock()
	p.closed = true
	p.lock.Unlock()
	p.trim(ctx)
}

func (p *Pool) nextName() string {
	return fmt.Sprintf("%s-%d", p.prefix, p.started.Add(1))
}

func (p *Pool) keep(group *Group) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.kept = append(p.kept, group)
}

// take removes and returns the most recently used group that is wanted, or nil.
func (p *Pool) take(wanted func(*Group) bool) *Group {
	p.lock.Lock()
	defer p.lock.Unlock()
	for i, group := range slices.Backward(p.kept) {
		if wanted(group) {
			p.kept = slices.Delete(p.kept, i, i+1)
			return group
		}
	}
	return nil
}

// trim stops the least recently used groups until the rest fit.
func (p *Pool) trim(ctx context.Context) {
	for group := p.takeExcess(); group != nil; group = p.takeExcess() {
		group.discard(ctx)
	}
}

func (p *Pool) takeExcess() *Group {
	p.lock.Lock()
	defer p.lock.Unlock()
	workers := 0
	for _, group := range p.kept {
		if !group.isWarming() {
			workers += len(group.Workers)
		}
	}
	if len(p.kept) == 0 || workers <= p.capacity && !p.closed {
		return nil
	}
	oldest := p.kept[0]
	p.kept = slices.Delete(p.kept, 0, 1)
	return oldest
}

// discard stops the group's workers and finishes its environment.
func (g *Group) discard(ctx context.Context) {
	g.stopWarming()
	g.shrink(ctx, 0)
	g.Finish(ctx)
}

// shrink stops all but count workers. How they end is not reported, since their run is over.
func (g *Group) shrink(ctx context.Context, count int) {
	count = min(count, len(g.Workers))
	var stopping sync.WaitGroup
	for _, process := range g.Workers[count:] {
		stopping.Add(1)
		go func() {
			defer stopping.Done()
			process.Stop(ctx)
		}()
	}
	stopping.Wait()
	g.Workers = g.Workers[:count]
}
