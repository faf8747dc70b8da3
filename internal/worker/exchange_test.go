package worker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// Each job would pass, but makes its worker send something that jlci does not expect.
func TestUnexpectedResponseIsNeverAPass(t *testing.T) {
	const prelude = "\nW = Main.JLCIWorker; channel = W.CURRENT_ATTEMPT[].worker.channel\n"
	for name, test := range map[string]struct {
		code   string
		status result.Status
		output string
	}{
		"unknown message": {`struct Novel end; W.send(channel, Novel())`, result.Crash, `malformed control message: unknown message "Novel"`},
		"unknown field":   {`struct Started; novel::Int; end; W.send(channel, Started(1))`, result.Crash, `Started: unknown field "novel"`},
		"missing field":   {`struct Warning; text::String; end; W.send(channel, Warning(""))`, result.Crash, `Warning: missing field "file"`},
		"idle too early":  {`W.send(channel, W.Protocol.Idle(can_print=true))`, result.Crash, ""},
		"memory unasked":  {`W.send(channel, W.measure_memory())`, result.Crash, ""},
		"case left open":  {`W.send_case_boundary(W.CURRENT_ATTEMPT[].worker, W.Protocol.CaseStarted(name="a", file="", line=0))`, result.Errored, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, pkg := startWorker(t, "1.12")
			reply := p.Run(t.Context(), jobWithCases(pkg, prelude+test.code), Limits{}, Listener{})
			if reply.Status != test.status || !strings.Contains(reply.Output, test.output) || strings.Contains(fmt.Sprint(reply.Messages), "UndefVarError") {
				t.Errorf("%+v", reply)
			}
		})
	}
}

func TestWorkerEndsAtAnUnknownRequest(t *testing.T) {
	p, _ := startWorker(t, "1.12")
	reply := p.exchange(t.Context(), request{message: protocol.Started{}})
	if output := p.TakeIdleOutput(); reply.Status != result.Crash || !strings.Contains(output, "unknown message Started") {
		t.Errorf("%+v\n%s", reply, output)
	}
}

func TestOutcomeCannotHideAFailure(t *testing.T) {
	for _, test := range []struct {
		outcome protocol.Outcome
		failure *protocol.Failure
		want    result.Status
	}{
		{protocol.Outcome{Status: "passed"}, nil, result.Passed},
		{protocol.Outcome{Status: "skipped"}, nil, result.Skipped},
		{protocol.Outcome{Status: "passed"}, &protocol.Failure{IsProvisional: true}, result.Passed},
		{protocol.Outcome{Status: "passed"}, &protocol.Failure{}, result.Failed},
		{protocol.Outcome{Status: "skipped"}, &protocol.Failure{IsError: true}, result.Errored},
		{protocol.Outcome{Status: "passed", UnsentFailures: 1}, nil, result.Failed},
		{protocol.Outcome{Status: "errored"}, &protocol.Failure{}, result.Errored},
		{protocol.Outcome{}, nil, result.Errored},
	} {
		progress := newProgress(place{})
		if test.failure != nil {
			progress.current().addFailure(*test.failure, result.Message{})
		}
		if got, _ := progress.finish(test.outcome); got != test.want {
			t.Errorf("%+v with %+v is %s", test.outcome, test.failure, got)
		}
	}
}
