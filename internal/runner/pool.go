package runner

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

// Pool accounts for worker processes: how many may live, and which are idle. It knows nothing of items,
// and serves one run at a time.
type Pool struct {
	size int
	// live counts workers that are starting, running, idle or stopping.
	live int
	idle []*member
	// prefix keeps the names of different legs' processes apart in a merged report.
	prefix string
	named  int
}

type member struct {
	Worker
	name        string
	environment Environment
	// proven is whether it has ever begun an item.
	proven bool
}

// NewPool makes a pool of at most size workers.
func NewPool(size int) *Pool {
	return &Pool{size: size, prefix: strings.ToLower(rand.Text()[:8])}
}

func (p *Pool) hasRoom() bool {
	return p.live < p.size
}

// reserve counts a worker that is about to start, and names it.
func (p *Pool) reserve() string {
	p.live++
	p.named++
	return fmt.Sprintf("%s-%d", p.prefix, p.named)
}

func (p *Pool) release() {
	p.live--
}

func (p *Pool) put(m *member) {
	p.idle = append(p.idle, m)
}

// take removes and returns the first idle worker that is wanted, or nil.
func (p *Pool) take(wanted func(*member) bool) *member {
	index := slices.IndexFunc(p.idle, wanted)
	if index < 0 {
		return nil
	}
	m := p.idle[index]
	p.idle = slices.Delete(p.idle, index, index+1)
	return m
}
