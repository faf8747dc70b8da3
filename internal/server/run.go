package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// From a run's events to notifications.

// maxSetMessages are sent of a script's failures, which all go in one frame.
const maxSetMessages = 200

var withCRLF = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")

// run is one createTestRun, and an event.Reporter.
type run struct {
	*server
	id        string
	units     []*unit
	byProfile map[string]*group
	coverage  []result.FileCoverage
	isFresh   bool
}

// failedSet is a case of a script.
type failedSet struct {
	id       string
	messages []testMessage
}

func (r *run) Report(e event.Event) error {
	g := r.byProfile[e.Profile]
	var u *unit
	if g != nil {
		u = g.byID[e.Item]
	}
	switch e.Type {
	case event.ItemStarted:
		if u.process = r.processes.find(e.Process); !u.hasStarted {
			u.hasStarted = true
			r.notify("testItemStarted", r.paramsOf(u))
		}
	case event.ItemOutput:
		u.hasPrinted = true
		r.appendOutput(r.paramsOf(u), e.Text)
	case event.AttemptFailed:
		r.appendOutput(r.paramsOf(u), fmt.Sprintf("Attempt %d did not pass, so the item runs again.\n", e.Attempt))
	case event.CaseFinished:
		u.addSet(e.Case, e.Outcome)
	case event.CaseWithdrawn:
		u.failedSets = slices.DeleteFunc(u.failedSets, func(set failedSet) bool { return set.id == e.Case.ID })
	case event.ItemFinished:
		r.finish(u, e.Outcome)
	case event.ProcessOutput:
		// What a script has printed outside its sets comes a second time in this way.
		if !slices.ContainsFunc(g.scripts, func(u *unit) bool { return u.process != nil && u.process.id == e.Process }) {
			r.appendOutput(itemParams{TestRunID: r.id, TestEnvID: g.env.ID}, e.Text)
		}
	case event.Note:
		r.appendOutput(itemParams{TestRunID: r.id, TestEnvID: g.env.ID}, "note: "+e.Text+"\n")
	// A warning does not say which environment it is from.
	case event.Warning:
		r.appendOutput(itemParams{TestRunID: r.id, TestEnvID: r.units[0].TestEnvID}, "warning: "+placeOf(e.Warning)+e.Warning.Message+"\n")
	case event.Coverage:
		r.coverage = append(r.coverage, e.Coverage...)
	case event.RunFinished:
		r.isFresh = e.Fresh == nil || *e.Fresh
	}
	return nil
}

func (r *run) Close() error {
	return nil
}

func (r *run) paramsOf(u *unit) itemParams {
	return itemParams{TestRunID: r.id, TestItemID: u.TestItemID, TestEnvID: u.TestEnvID}
}

// appendOutput ends lines as a terminal needs, since clients write the text to one as it is.
func (r *run) appendOutput(params itemParams, text string) {
	params.Output = withCRLF.Replace(text)
	r.notify("appendOutput", params)
}

func placeOf(d *result.Diagnostic) string {
	switch {
	case d.URI == "":
		return ""
	case d.Line < 1:
		return result.URIPath(d.URI) + ": "
	}
	return fmt.Sprintf("%s:%d: ", result.URIPath(d.URI), d.Line)
}

func (u *unit) addSet(set *event.Item, outcome *result.Outcome) {
	if !outcome.Status.Failing() || len(u.failedSets) > maxSetMessages {
		return
	}
	messages := u.messagesOf(outcome.Messages)
	for i := range messages {
		messages[i].Message += "\nin the test set " + set.Name
	}
	u.failedSets = append(u.failedSets, failedSet{set.ID, messages})
}

// finish gives a unit its verdict.
func (r *run) finish(u *unit, outcome *result.Outcome) {
	params := r.paramsOf(u)
	// What a package or a setup printed as it failed comes only with the outcome.
	if outcome.Output != nil && !u.hasPrinted {
		r.appendOutput(params, *outcome.Output)
	}
	method := "testItemErrored"
	switch outcome.Status {
	case result.Passed:
		method = "testItemPassed"
	case result.Failed:
		method = "testItemFailed"
	case result.Skipped:
		method = "testItemSkipped"
	}
	if outcome.Status != result.Skipped {
		params.Duration, params.Perf = outcome.Duration, (*perfStats)(outcome.Perf)
	} else if len(outcome.Messages) > 0 && strings.HasPrefix(outcome.Messages[0].Message, "skip=") {
		params.Reason = strings.TrimPrefix(outcome.Messages[0].Message, "skip=")
	}
	if outcome.Status.Failing() {
		params.Messages = u.failures(outcome)
	}
	u.hasVerdict, u.failedSets = true, nil
	r.notify(method, params)
}

// failures has at least one message, since a client shows nothing else of a failure.
func (u *unit) failures(outcome *result.Outcome) (messages []testMessage) {
	remark := func(text string) []testMessage { return u.messagesOf([]result.Message{{Message: text}}) }
	if outcome.Status == result.Crash && u.process != nil && u.process.wasTerminated.Load() {
		messages = remark("The test process was terminated by the user")
	}
	for _, set := range u.failedSets {
		messages = append(messages, set.messages...)
	}
	if len(messages) > maxSetMessages {
		messages = append(messages[:maxSetMessages], remark("There are more failures; jlci run lists them all")...)
	}
	if messages = append(messages, u.messagesOf(outcome.Messages)...); len(messages) == 0 {
		return remark("The tests did not pass; see their output")
	}
	return messages
}

// messagesOf puts one that has no place at the item.
func (u *unit) messagesOf(messages []result.Message) (converted []testMessage) {
	for _, m := range messages {
		message := testMessage{Message: m.Message, ExpectedOutput: m.ExpectedOutput, ActualOutput: m.ActualOutput}
		message.location = cmp.Or(u.env.locate(m.URI, max(m.Line, 1), m.Column), location{u.item.URI, max(u.item.Line, 1), max(u.item.Column, 1)})
		for _, frame := range m.StackFrames {
			message.StackTrace = append(message.StackTrace, stackFrame{frame.Label, u.env.locate(frame.URI, frame.Line, frame.Column)})
		}
		converted = append(converted, message)
	}
	return converted
}

// refuse ends those of the units that have no verdict, as errored.
func (r *run) refuse(units []*unit, why error) {
	for _, u := range units {
		if !u.hasVerdict {
			r.finish(u, &result.Outcome{Status: result.Errored, Messages: []result.Message{{Message: why.Error()}}})
		}
	}
}

// finishRest is for the units that the session did not get to.
func (r *run) finishRest(ctx context.Context, runErr error) {
	if ctx.Err() == nil {
		r.refuse(r.units, cmp.Or(runErr, errors.New("the run ended without this item")))
	}
	for _, u := range r.units {
		if !u.hasVerdict {
			r.finish(u, &result.Outcome{Status: result.Skipped})
		}
	}
}

// coverageUnder adds up the environments' hits. It gives nil if there are none, and all files if there is no root.
func (r *run) coverageUnder(rootURIs []string) []result.FileCoverage {
	files := result.SumCoverage(result.RootsOf(nil), r.coverage)
	var roots []string
	for _, uri := range rootURIs {
		roots = append(roots, folderAt(uri).real)
	}
	files = slices.DeleteFunc(files, func(file result.FileCoverage) bool {
		return roots != nil && !slices.ContainsFunc(roots, func(root string) bool { return paths.Within(root, pathOf(file.URI)) })
	})
	for i, file := range files {
		for _, g := range r.byProfile {
			if paths.Within(g.env.real, pathOf(file.URI)) {
				files[i].URI = g.env.clientURI(file.URI)
			}
		}
	}
	return files
}
