// Package proc runs a process so that it and all its descendants can be ended together,
// and end by themselves if jlci is killed.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// pipeGrace limits the wait for output pipes that a leaked child still holds open.
const pipeGrace = time.Second

// Run runs cmd to its end, or until ctx is done, and leaves none of its descendants running.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	return run(ctx, cmd, func(*Tree) {})
}

// RunWhenIdle is Run at the lowest priority, so that cmd gets only the processor time that nothing else wants.
func RunWhenIdle(ctx context.Context, cmd *exec.Cmd) error {
	return run(ctx, cmd, (*Tree).lowerPriority)
}

func run(ctx context.Context, cmd *exec.Cmd, started func(*Tree)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cmd.WaitDelay = pipeGrace
	tree, err := Start(cmd)
	if err != nil {
		return err
	}
	defer tree.Kill()
	started(tree)
	defer context.AfterFunc(ctx, tree.Kill)()
	err = cmd.Wait()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}
