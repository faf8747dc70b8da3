package runner

import (
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// What is added to the outcome of a script of which a part runs.

// taskPart is what a task with a Choice has come to.
type taskPart struct {
	part.Progress
	hasRun bool
	// split is nil unless the task has Sharing, and ending is that of its last attempt.
	split  *splitRun
	ending part.Ending
}

func (t *task) partKind() result.PartKind {
	switch {
	case t.Sharing != nil:
		return result.Split
	case t.Choice != nil:
		return result.Selected
	}
	return ""
}

// judgePart amends the reply of an attempt that has ended.
func (d *dispatcher) judgePart(t *task, reply worker.Reply) worker.Reply {
	t.part.hasRun = true
	if err := t.Choice.Err(); err != nil && !reply.Interrupted {
		reply.Status, reply.Messages = result.Errored, append(reply.Messages, t.message(err.Error()))
	}
	switch {
	case reply.Status != result.Passed || t.cases.current.count > 0 || t.part.ending.IsIdle:
	case !t.hasMatched():
		reply.Status, reply.Messages = result.Skipped, []result.Message{t.message("none of its test sets is selected")}
	case len(reply.Warnings) == 0:
		reply.Warnings = worker.NoTestsWarnings(t.Job)
	}
	return reply
}

func (t *task) hasMatched() bool {
	return t.part.Matched || t.Choice.TakesAll()
}

// finishPart comes just before the task's outcome.
func (d *dispatcher) finishPart(t *task, outcome *result.Outcome) {
	described := &result.ScriptPart{Job: t.Job.ID, URI: result.FileURI(t.Job.File), LeftOut: len(t.part.LeftOut) > 0}
	// A failure may have ended the script before what was asked for.
	if !t.hasMatched() && !outcome.Status.Failing() {
		described.NoMatch = d.clean(t.Choice.NoMatch(t.part.LeftOut), maxMessageBytes)
	}
	isShard := t.Sharing != nil && t.Sharing.Shards > 1
	if !isShard && t.hasMatched() && outcome.Status == result.Passed {
		d.warn(t.Choice.Missed(t.part.Progress)...)
	}
	if isShard && t.part.ending.Sets != nil {
		described.Sets, described.Cases = t.part.ending.Sets, t.cases.current.count
		for i, set := range described.Sets {
			described.Sets[i].Name = d.clean(set.Name, maxLabelBytes)
		}
	}
	e := event.Event{Type: event.PartFinished, Item: t.Job.ID, Profile: t.Profile, Part: described}
	if isShard || t.part.ending.IsCutShort {
		e.MayLack = func(_ string, hasCase bool) bool { return !hasCase }
	} else if described.LeftOut {
		e.MayLack = mayLack(t.part.LeftOut)
	}
	d.emit(e)
}

// mayLack gives a function that reports whether a name is that of a set which was left out, or of one inside it.
// That holds even if the run has a case of the name, since two sets may share one.
func mayLack(leftOut []part.LeftOut) func(name string, hasCase bool) bool {
	names, starts := map[string]bool{}, map[string]bool{}
	for _, set := range leftOut {
		if set.IsStart {
			starts[set.Name] = true
		} else {
			names[set.Name] = true
		}
	}
	return func(name string, hasCase bool) bool {
		for end := range len(name) + 1 {
			endsSet := end == len(name) || strings.HasPrefix(name[end:], result.SetSeparator)
			if endsSet && names[name[:end]] || !hasCase && starts[name[:end]] {
				return true
			}
		}
		return false
	}
}
