package action

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"sync/atomic"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/actions"
)

// precompileAction is jlci precompile. It writes no report, since that would replace the one of the step that ran the tests.
func precompileAction(ctx context.Context, a *action) error {
	if !a.inputs.Bool("compile-cache") {
		a.step.Log(actions.Notice, "Nothing to build, since compile-cache is false.")
		return a.step.SetOutputs(map[string]string{"built": "false"})
	}
	if a.inputs.String("coverage-lcov-path") != "" {
		a.inputs["coverage"] = "true"
	}
	for name := range runFiles {
		a.inputs[name] = ""
	}
	a.inputs["log-dir"] = ""

	var notes buildNotes
	err := a.withRun(ctx, func(run *command.Run, h *command.Host) error {
		notes.log, h.Stderr = h.Stderr, &notes
		return (*command.Precompile)(run).Run(ctx, h)
	})
	if err != nil {
		return err
	}
	return a.step.SetOutputs(map[string]string{"built": strconv.FormatBool(notes.announcedBuild.Load())})
}

// buildNotes passes on what jlci precompile says, which is the only sign of whether it built anything.
type buildNotes struct {
	log            io.Writer
	announcedBuild atomic.Bool
}

func (n *buildNotes) Write(note []byte) (int, error) {
	if bytes.HasPrefix(note, []byte("Building the compile cache")) {
		n.announcedBuild.Store(true)
	}
	return n.log.Write(note)
}
