package worker

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// progress collects the failures and output of a request that has not finished.
type progress struct {
	// scopes are the request itself, then its unfinished cases from the outside in.
	scopes []*scope
	// reportedCases says that the listener has been given a case.
	reportedCases bool
}

// scope is a request or one of its cases.
type scope struct {
	name  string
	place place
	// final failures are sent just before the outcome. Provisional ones are used instead if there is no outcome.
	final, provisional failures
	// fromCases are the failures of the cases inside that are not reported separately.
	fromCases failures
	// output is what was printed up to the last start or end of a case. It is nil if there was none.
	output *Transcript
}

// failures are messages, and whether any of them is an error.
type failures struct {
	messages []result.Message
	// status is failed or errored, or empty without any failure.
	status result.Status
}

func (f *failures) add(status result.Status, messages ...result.Message) {
	f.messages = append(f.messages, messages...)
	if status != "" && status.Failing() && (f.status == "" || status.Severity() > f.status.Severity()) {
		f.status = status
	}
}

func statusOf(failure protocol.Failure) result.Status {
	if failure.IsError {
		return result.Errored
	}
	return result.Failed
}

func newProgress(request place) *progress {
	return &progress{scopes: []*scope{{place: request}}}
}

// current is the scope that failures and output now belong to.
func (p *progress) current() *scope {
	return p.scopes[len(p.scopes)-1]
}

func (p *progress) inCase() bool {
	return len(p.scopes) > 1
}

func (p *progress) enterCase(name string, at place) {
	p.scopes = append(p.scopes, &scope{name: name, place: at})
}

func (p *progress) leaveCase() *scope {
	left := p.current()
	p.scopes = p.scopes[:len(p.scopes)-1]
	return left
}

// finish is the status and the messages of a request that has sent its outcome.
func (p *progress) finish(outcome protocol.Outcome) (result.Status, []result.Message) {
	if p.inCase() {
		open := p.current()
		open.provisional.add(result.Errored, open.place.message("The case did not finish"))
	}
	return p.mergeUnfinishedCases().finish(outcome)
}

// unfinished is what is known of a request that will send no outcome.
func (p *progress) unfinished() Reply {
	request := p.mergeUnfinishedCases()
	status, messages := request.unfinished()
	return Reply{Status: status, Messages: messages, Output: request.takeOutput()}
}

// mergeUnfinishedCases moves their failures and output to the request's scope, and returns that.
func (p *progress) mergeUnfinishedCases() *scope {
	for p.inCase() {
		left := p.leaveCase()
		status, messages := left.unfinished()
		p.current().addCase(left.name, status, messages)
		p.current().addOutput(left.takeOutput())
	}
	return p.current()
}

func (s *scope) addFailure(failure protocol.Failure, message result.Message) {
	if failure.IsProvisional {
		s.provisional.add(statusOf(failure), message)
	} else {
		s.final.add(statusOf(failure), message)
	}
}

// addCase counts a case as part of s, as if it were a test set.
func (s *scope) addCase(name string, status result.Status, messages []result.Message) {
	for i, message := range messages {
		path := name
		if message.TestSet != nil {
			path += " / " + *message.TestSet
		}
		messages[i].TestSet = &path
	}
	s.fromCases.add(status, messages...)
}

// finish is the worst of the outcome's status and those of the failures, and all the messages.
func (s *scope) finish(outcome protocol.Outcome) (result.Status, []result.Message) {
	// An empty status is no more a pass than an unknown one.
	status := cmp.Or(result.Status(outcome.Status), result.Errored)
	all := failures{messages: slices.Clone(s.fromCases.messages), status: s.fromCases.status}
	all.add(s.final.status, s.final.messages...)
	all.add(status)
	if outcome.UnsentFailures > 0 {
		all.add(result.Failed, s.place.message(fmt.Sprintf("… and %d more failures, not shown", outcome.UnsentFailures)))
	}
	return cmp.Or(all.status, status), all.messages
}

// unfinished is the status and the messages of a scope that has no outcome. It is passed if nothing has failed so far.
func (s *scope) unfinished() (result.Status, []result.Message) {
	all := failures{messages: slices.Clone(s.fromCases.messages), status: s.fromCases.status}
	all.add(s.provisional.status, s.provisional.messages...)
	return cmp.Or(all.status, result.Passed), all.messages
}

func (s *scope) addOutput(text string) {
	if s.output == nil {
		// The text is already masked and logged. This bounds its length, however many cases there are.
		s.output = NewTranscript(secret.Masker{}, io.Discard)
	}
	_, _ = io.WriteString(s.output, text)
}

func (s *scope) takeOutput() string {
	if s.output == nil {
		return ""
	}
	return s.output.Take()
}
