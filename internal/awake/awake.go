// Package awake keeps time limits that do not run out while jlci is suspended, or its machine asleep.
package awake

import (
	"context"
	"sync"
	"time"
)

// Time is counted in steps. A step that ends late counts as at most two, so a suspension uses no more of the limit than that.
const step = 100 * time.Millisecond

// Timer sends on C when its time limit is reached.
type Timer struct {
	C chan struct{}

	paused func() bool
	mutex  sync.Mutex
	// left is what remained of the limit at countedAt. It is zero without a limit.
	left      time.Duration
	countedAt time.Time
	// next ends the current step, if stepping.
	next     *time.Timer
	stepping bool
}

// NewTimer makes a timer without a limit. Time does not count while paused returns true. paused may be nil.
func NewTimer(paused func() bool) *Timer {
	t := &Timer{C: make(chan struct{}, 1), paused: paused}
	t.next = time.AfterFunc(time.Hour, t.endStep)
	t.next.Stop()
	return t
}

// Reset gives the timer a new limit, or none for zero. A step that is under way goes on,
// because setting a runtime timer for every quick item would slow a run.
func (t *Timer) Reset(limit time.Duration) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	select {
	case <-t.C:
	default:
	}
	t.left, t.countedAt = limit, time.Now()
	if limit > 0 && (!t.stepping || limit < step) {
		t.stepping = true
		t.next.Reset(min(limit, step))
	}
}

func (t *Timer) endStep() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	now := time.Now()
	if t.left > 0 && (t.paused == nil || !t.paused()) {
		if t.left = max(0, t.left-min(now.Sub(t.countedAt), 2*step)); t.left == 0 {
			t.C <- struct{}{}
		}
	}
	t.countedAt, t.stepping = now, t.left > 0
	if t.stepping {
		t.next.Reset(min(t.left, step))
	}
}

// WithTimeout is context.WithTimeoutCause on a Timer.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := NewTimer(nil)
	timer.Reset(limit)
	go func() {
		defer timer.Reset(0)
		select {
		case <-timer.C:
			cancel(cause)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
