package worker

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// startWorker starts a real worker in an empty package.
func startWorker(t *testing.T, version string) (*Process, *suite.Package) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	depot := testjulia.SharedDepot(t)
	p, err := Start(t.Context(), Config{Julia: testjulia.Julia(t, version, depot), Dir: dir, CacheDir: install.ScratchSpace(depot), Log: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(t.Context()) })
	pkg := &suite.Package{Name: "Empty", Dir: dir}
	if reply := p.Activate(t.Context(), Activation{Package: pkg, SandboxDir: dir, LogLevel: "info"}, 0); reply.Status != result.Passed {
		t.Fatalf("%+v", reply)
	}
	return p, pkg
}

// Each job would pass, but makes its worker send something that jlci does not expect.
func TestUnexpectedResponseIsNeverAPass(t *testing.T) {
	const prelude = "W = first(m for m in values(Base.loaded_modules) if nameof(m) == :JLCIWorker); channel = W.CURRENT_ATTEMPT[].worker.channel\n"
	for name, test := range map[string]struct {
		code   string
		status result.Status
		output string
	}{
		"unknown message":  {`struct Novel end; W.send(channel, Novel())`, result.Crash, `malformed control message: unknown message "Novel"`},
		"unknown field":    {`struct Started; novel::Int; end; W.send(channel, Started(1))`, result.Crash, `Started: unknown field "novel"`},
		"missing field":    {`struct Warning; text::String; end; W.send(channel, Warning(""))`, result.Crash, `Warning: missing field "file"`},
		"idle too early":   {`W.send(channel, W.Protocol.Idle(can_print=true))`, result.Crash, ""},
		"memory unasked":   {`W.send(channel, W.measure_memory())`, result.Crash, ""},
		"a set in an item": {`W.send(channel, W.Protocol.SetDropped(set=1))`, result.Crash, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, pkg := startWorker(t, "1.12")
			job := &suite.Job{Name: "job", File: filepath.Join(pkg.Dir, "job.jl"), Line: 1, Package: pkg, Body: suite.Code{Line: 1, Text: prelude + test.code}}
			reply := p.Run(t.Context(), job, 1, Limits{}, Listener{})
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
		progress := &progress{}
		if test.failure != nil {
			progress.addFailure(*test.failure, result.Message{})
		}
		if got, _ := progress.finish(test.outcome); got != test.want {
			t.Errorf("%+v with %+v is %s", test.outcome, test.failure, got)
		}
	}
}
