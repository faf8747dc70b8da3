package worker

import (
	"cmp"
	"fmt"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// progress collects the failures of a request that has not finished.
type progress struct {
	place place
	// final failures are sent just before the outcome. Provisional ones are used instead if there is no outcome.
	final, provisional failures
}

// failures are messages, and whether any of them is an error.
type failures struct {
	messages []result.Message
	// status is failed or errored, or empty without any failure.
	status result.Status
	counts result.TestCounts
}

func (f *failures) add(status result.Status, messages ...result.Message) {
	f.messages = append(f.messages, messages...)
	if status.Failing() && (f.status == "" || status.Severity() > f.status.Severity()) {
		f.status = status
	}
}

func statusOf(failure protocol.Failure) result.Status {
	if failure.IsError {
		return result.Errored
	}
	return result.Failed
}

func countsOf(failure protocol.Failure) result.TestCounts {
	if failure.IsError {
		return result.TestCounts{Errored: 1}
	}
	return result.TestCounts{Failed: 1}
}

func (p *progress) addFailure(failure protocol.Failure, message result.Message) {
	list := &p.final
	if failure.IsProvisional {
		list = &p.provisional
	}
	list.add(statusOf(failure), message)
	list.counts.Add(countsOf(failure))
}

// finish is the worst of the outcome's status and those of the failures, and all the messages.
func (p *progress) finish(outcome protocol.Outcome) (result.Status, []result.Message) {
	// An empty status is no more a pass than an unknown one.
	status := cmp.Or(result.Status(outcome.Status), result.Errored)
	all := p.final
	all.add(status)
	if outcome.UnsentFailures > 0 {
		all.add(result.Failed, p.place.message(fmt.Sprintf("… and %d more failures, not shown", outcome.UnsentFailures)))
	}
	return cmp.Or(all.status, status), all.messages
}

// unfinished is what is known of a request that will send no outcome. It is passed if nothing has failed so far.
func (p *progress) unfinished() Reply {
	return Reply{Status: cmp.Or(p.provisional.status, result.Passed), Messages: p.provisional.messages, Counts: p.provisional.counts}
}
