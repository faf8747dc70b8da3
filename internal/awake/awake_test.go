package awake

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"
)

func TestTimerDoesNotCountAPause(t *testing.T) {
	t.Parallel()
	var paused atomic.Bool
	paused.Store(true)
	timer := NewTimer(paused.Load)
	timer.Reset(step / 10)
	select {
	case <-timer.C:
		t.Fatal("the timer ran out while it was paused")
	case <-time.After(3 * step):
	}
	paused.Store(false)
	<-timer.C
}

func TestResetForgetsTheEarlierLimit(t *testing.T) {
	t.Parallel()
	timer := NewTimer(nil)
	for _, limit := range []time.Duration{0, time.Hour} {
		timer.Reset(time.Nanosecond)
		time.Sleep(step / 10)
		timer.Reset(limit)
		select {
		case <-timer.C:
			t.Errorf("a timer that was reset to %v ran out", limit)
		case <-time.After(2 * step):
		}
	}
	timer.Reset(2 * step)
	<-timer.C
}

func TestTimeoutHasItsCauseAndIsNotEarly(t *testing.T) {
	t.Parallel()
	cause, started := errors.New("too slow"), time.Now()
	ctx, cancel := WithTimeout(t.Context(), 5*step/2, cause)
	defer cancel()
	<-ctx.Done()
	if took := time.Since(started); !errors.Is(context.Cause(ctx), cause) || took < 5*step/2 {
		t.Errorf("ended after %v with %v", took, context.Cause(ctx))
	}
}
