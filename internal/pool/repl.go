package pool

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/worker"
)

// RunRepl gives stdio to a Julia that starts as the environment's workers would, and says how it ended.
// The environment cannot be used after that.
func RunRepl(ctx context.Context, environment Environment, stdio *proc.Stdio, repl worker.Repl) (*os.ProcessState, error) {
	e := environment.(*juliaEnvironment)
	e.terminal = stdio
	var startup Startup
	if err := e.prepareSandbox(ctx, io.Discard, &startup); err != nil {
		return nil, cmp.Or(context.Cause(ctx), errors.New(e.Masker.Mask("the test environment of "+e.pkg.Name+" could not be prepared: "+err.Error())))
	}
	defer e.sandbox.Close()
	for _, warning := range startup.Warnings {
		_, _ = io.WriteString(stdio.Err, "warning: "+e.Masker.Mask(warning.Message)+"\n")
	}
	config := worker.Config{
		Julia: e.julia, Flags: e.workerFlags(), ForScript: e.forScript, Dir: e.pkg.Dir, CacheDir: e.CacheDir, Masker: e.Masker, Log: io.Discard, Terminal: stdio,
	}
	return worker.RunRepl(ctx, config, e.activation(e.sandbox), repl)
}
