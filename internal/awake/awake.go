// Package awake keeps time limits that do not run out while jlci is suspended, or its machine asleep.
package awake

import (
	"context"
	"sync"
	"time"
)

// A limit is used up in steps. A step that ends late counts as at most two, so a suspension costs no more than that.
const step = 100 * time.Millisecond

// Timer closes C when its limit is used up.
type Timer struct {
	C <-chan struct{}

	mutex   sync.Mutex
	next    *time.Timer
	stopped bool
}

// NewTimer starts a timer. A limit of zero never runs out. Time does not count while paused, if not nil, says so.
func NewTimer(limit time.Duration, paused func() bool) *Timer {
	if limit == 0 {
		return &Timer{}
	}
	expired := make(chan struct{})
	t := &Timer{C: expired}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	last := time.Now()
	t.next = time.AfterFunc(min(limit, step), func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		now := time.Now()
		if paused == nil || !paused() {
			limit -= min(now.Sub(last), 2*step)
		}
		last = now
		switch {
		case t.stopped:
		case limit <= 0:
			close(expired)
		default:
			t.next.Reset(min(limit, step))
		}
	})
	return t
}

// Stop keeps C from being closed.
func (t *Timer) Stop() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.stopped = true
	if t.next != nil {
		t.next.Stop()
	}
}

// WithTimeout is context.WithTimeoutCause on a Timer.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := NewTimer(limit, nil)
	go func() {
		defer timer.Stop()
		select {
		case <-timer.C:
			cancel(cause)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
