package testsets

import (
	"slices"
	"time"

	"github.com/jlci/jlci/internal/result"
)

const (
	caughtWarning = "this test failed, but the script caught the failure, so it does not count, as under Pkg.test"
	taskWarning   = "a test failed in a task where it is not counted; wait for the task, as @sync does"
	exitWarning   = "the script exited inside this test set, so the rest of it did not run"
)

// Ending is how a script's process ended.
type Ending struct {
	// Status is passed for exit code 0, skipped for an interruption, and else crash or timeout.
	Status result.Status
	// Message says what happened, unless Status is passed or skipped. If it has no place, it gets that of the set that was running.
	Message result.Message
	// Output is what followed the last message.
	Output string
}

// Summary is what is left once all cases have been reported.
type Summary struct {
	// Output belongs to no case.
	Output   string
	Warnings []result.Diagnostic
	HasCases bool
}

// End reports every case that is left. No method may be called after it.
func (t *Tracker) End(ending Ending) Summary {
	var warnings []result.Diagnostic
	if last := len(t.open) - 1; last >= 0 && ending.Status == result.Passed && !t.open[last].tree.confirmed && !t.open[last].tree.inTask {
		warnings = append(warnings, warningAt(t.open[last].message(exitWarning)))
	}
	t.endOpenSets(ending)
	// A script that catches failures may do so in order to fail at its end.
	if t.threw || ending.Status.Failing() {
		t.confirmAll(func(*tree) bool { return true })
	}
	for _, tr := range t.failing {
		if !tr.confirmed {
			warnings = append(warnings, t.reportWithoutFailures(tr)...)
		}
	}
	for _, lost := range t.lostInTasks {
		lost.Message = taskWarning + ":\n" + lost.Message
		warnings = append(warnings, warningAt(lost))
	}
	for _, s := range t.files {
		t.report(s)
	}
	// Whatever became of the sets, the verdict is that of Pkg.test.
	if t.testsFailed && t.reportedFailing == 0 {
		t.files = nil
		s := t.fileCase(t.Script, 1)
		s.Status, s.Messages = result.Errored, []result.Message{s.message("Some tests did not pass, in a test set that jlci could not read")}
		t.report(s)
	}
	return Summary{Output: t.outside.takeOutput(), Warnings: warnings, HasCases: t.reported > 0}
}

// endOpenSets reports the sets that the end of the process cut short. Their failures count, even after exit(0).
func (t *Tracker) endOpenSets(ending Ending) {
	for _, s := range slices.Backward(t.open) {
		if s.state == running {
			s.Counts, s.Messages = s.provisionalCounts, s.provisional
			s.setStatus()
			s.addElapsed(time.Since(s.started))
			t.dropUnsettled(s)
		}
	}
	t.assignEnding(ending)
	for _, s := range slices.Backward(t.open) {
		if !s.Status.Failing() && (ending.Status != result.Passed || s.tree.confirmed) {
			reason := "the script ended before this test set did"
			if s.wasInterrupted = ending.Status == result.Skipped && s == t.open[len(t.open)-1]; s.wasInterrupted {
				reason = "the run was interrupted in this test set"
			}
			s.Status, s.Messages = result.Skipped, []result.Message{s.message(reason)}
		}
		t.hold(s)
	}
	for _, s := range t.open {
		t.confirm(s.tree)
	}
}

// dropUnsettled drops the sets of other types that have ended inside an ordinary one. Only its end could say that Test counts them.
func (t *Tracker) dropUnsettled(outer *set) {
	if !outer.ordinary {
		return
	}
	for _, s := range outer.tree.held {
		for around := s; around != nil && s.state == held; around = around.parent {
			if !around.ordinary && around.state >= held && around.parent != nil && around.parent.ordinary {
				s.state = gone
			}
		}
	}
}

// assignEnding gives a crash or a timeout to the set that was running, or else to the script's file.
func (t *Tracker) assignEnding(ending Ending) {
	if !ending.Status.Failing() {
		t.Printed(ending.Output)
		return
	}
	var s *set
	if len(t.open) > 0 {
		s = t.open[len(t.open)-1]
	} else {
		s = t.fileCase(t.Script, 1)
	}
	message := ending.Message
	if message.URI == "" {
		message.URI, message.Line, message.Column = result.FileURI(s.File), s.Line, 1
	}
	s.Status, s.Messages = ending.Status, append(s.Messages, message)
	t.addOutput(s, ending.Output)
}

// reportWithoutFailures reports a tree whose failures did not fail the script, without them.
func (t *Tracker) reportWithoutFailures(tr *tree) (warnings []result.Diagnostic) {
	if tr.throws {
		first := tr.members[0].Messages[0]
		why := caughtWarning
		if tr.inTask {
			why = taskWarning
		}
		first.Message = why + ":\n" + first.Message
		warnings = append(warnings, warningAt(first))
	}
	for _, s := range slices.Backward(tr.members) {
		t.withdraw(s)
		// The worker kept Test from printing them.
		for _, message := range s.Messages {
			t.addOutput(s, message.Message+"\n")
		}
		s.Counts.Failed, s.Counts.Errored, s.Messages, s.Status = 0, 0, nil, result.Passed
		t.report(s)
	}
	return warnings
}

func warningAt(m result.Message) result.Diagnostic {
	return result.Diagnostic{Message: m.Message, URI: m.URI, Line: m.Line, Column: m.Column}
}
