package command

import (
	"errors"
	"fmt"
)

// prepareInteractive refuses what --interactive cannot go with, and sets the options that it implies.
func (c *Run) prepareInteractive(h *Host) error {
	if !c.Interactive {
		return nil
	}
	for _, conflict := range []struct {
		given     bool
		why, flag string
	}{
		{c.Running.MaxWorkers > 1, "gives the terminal to one worker", "--max-workers above 1"},
		{c.Running.Timeout > 0, "waits for you without a limit", "--timeout"},
		{c.Workers.ActivationTimeout > 0, "waits for you without a limit", "--activation-timeout"},
		{c.Outputs.Progress != "" && c.Outputs.Progress != "none", "leaves the screen to the tests", "--progress " + c.Outputs.Progress},
		{c.Workers.LogDir != "", "does not capture output", "--log-dir"},
	} {
		if conflict.given {
			return fmt.Errorf("--interactive %s, so it cannot go with %s", conflict.why, conflict.flag)
		}
	}
	if !h.Stdio.ReadsTerminal() || !h.Stdio.WritesTerminal() {
		return errors.New("--interactive needs a terminal as standard input and output; to run a script in the test environment, pipe it to jlci repl")
	}
	c.Running.MaxWorkers, c.Outputs.Progress = 1, "none"
	return nil
}
