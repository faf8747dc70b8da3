package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/output"
)

type replayCommand struct {
	Log     string            `arg:"" name:"log" takes:"path" help:"An event log, as written by --report jsonl=PATH."`
	Outputs output.RunOptions `embed:"" group:"Output"`
}

func (c *replayCommand) Run(ctx context.Context, h *command.Host) error {
	if err := c.Outputs.Prepare(output.Input{What: "the log being replayed", Path: c.Log}); err != nil {
		return err
	}
	outputs, err := c.Outputs.Open(h.Console, h.Terminal(), "")
	if err != nil {
		return err
	}
	events, err := c.read(ctx)
	if errors.Is(err, event.ErrCutShort) {
		fmt.Fprintf(h.Stderr, "warning: %v, so the run is incomplete\n", err)
		// A leg that may fail is allowed an incomplete run, but not a damaged log.
		for i := range events[0].Run.Profiles {
			events[0].Run.Profiles[i].AllowFailure = false
		}
	} else if err != nil {
		return err
	}
	var failures []error
	for _, e := range events {
		failures = append(failures, outputs.Report(e))
	}
	if err := errors.Join(append(failures, outputs.Close())...); err != nil {
		return err
	}
	return command.Verdict(outputs.Passed())
}

// read checks the whole log before anything is written, so that one which is refused gives no report.
func (c *replayCommand) read(ctx context.Context) ([]event.Event, error) {
	log, err := os.Open(c.Log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	var events []event.Event
	var check event.Collector
	err = event.ReadLog(log, func(e event.Event) error {
		events = append(events, e)
		return errors.Join(check.Report(e), context.Cause(ctx))
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", c.Log, err)
	}
	return events, err
}
