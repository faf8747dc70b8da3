package pool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// GiveTerminal has the workers of an environment that has started none use the terminal. Only one may run at a time.
func GiveTerminal(environment Environment, terminal *proc.Stdio) {
	environment.(*juliaEnvironment).terminal = terminal
}

// terminalWorker is a worker whose jobs may wait for the user.
type terminalWorker struct {
	*juliaWorker
}

// Run sets no limits, and leaves Ctrl-C to Julia. One that the job does not catch interrupts the run.
func (w terminalWorker) Run(ctx context.Context, job *suite.Job, seed int64, _ worker.Limits, listener worker.Listener) (reply worker.Reply) {
	terminal := w.environment.terminal
	fmt.Fprintf(terminal.Out, "── %s\n", w.environment.Masker.Mask(plaintext.Log.Printable(job.Name)))
	caseInterrupted, caseFinished := false, listener.CaseFinished
	listener.CaseFinished = func(c worker.Case) {
		caseInterrupted = caseInterrupted || wasInterrupted(c.Status, c.Messages)
		caseFinished(c)
	}
	pressed := terminal.LendCtrlC(func() { reply = w.juliaWorker.Run(ctx, job, seed, worker.Limits{}, listener) })
	if pressed && (caseInterrupted || wasInterrupted(reply.Status, reply.Messages)) {
		terminal.Interrupt()
	}
	return reply
}

// wasInterrupted counts a crash, since Julia exits if Ctrl-C finds no task that it can throw in.
func wasInterrupted(status result.Status, messages []result.Message) bool {
	return status == result.Crash || slices.ContainsFunc(messages, func(m result.Message) bool { return strings.Contains(m.Message, "InterruptException") })
}
