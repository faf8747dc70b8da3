package awake

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"
)

func TestTimerWaitsOutAPause(t *testing.T) {
	t.Parallel()
	var paused atomic.Bool
	paused.Store(true)
	timer := NewTimer(step/10, paused.Load)
	select {
	case <-timer.C:
		t.Fatal("the timer ran out while it was paused")
	case <-time.After(3 * step):
	}
	paused.Store(false)
	<-timer.C
}

func TestStoppedAndUnlimitedTimersNeverRunOut(t *testing.T) {
	t.Parallel()
	stopped := NewTimer(step, func() bool { return false })
	stopped.Stop()
	select {
	case <-stopped.C:
		t.Error("a stopped timer ran out")
	case <-NewTimer(0, nil).C:
		t.Error("a timer without a limit ran out")
	case <-time.After(3 * step):
	}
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
