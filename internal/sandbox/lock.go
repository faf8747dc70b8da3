package sandbox

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/julia/install"
)

const lockPoll = 50 * time.Millisecond

func waitForLock(ctx context.Context, path string, output io.Writer) (*flock.Flock, error) {
	lock := flock.New(path)
	free, err := lock.TryLock()
	if err == nil && !free {
		fmt.Fprintln(output, "Waiting for another environment to be prepared")
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	switch {
	case err == nil:
		return lock, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, install.CacheError(err)
}
