// Package worker runs one Julia process and speaks its protocol. The Julia side is in julia/.
package worker

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jlci/jlci/internal/awake"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker/protocol"
	"github.com/jlci/jlci/internal/worker/trace"
)

const (
	// exitGrace is how long a worker may take to run its atexit hooks and write its coverage.
	exitGrace = 5 * time.Second
	// drainGrace bounds the wait for a dead worker's last messages, in case a leaked child keeps the pipe open.
	drainGrace = time.Second

	// bootScript defines nothing in Main. The second statement can see the methods that the first has loaded.
	bootScript = "Base.require(Main, :" + packageName + "); Base.require(Main, :" + packageName + ").serve()"
)

// Config says how to start a worker.
type Config struct {
	Julia *install.Julia
	// Flags are shared by all workers of an environment, and so by their precompile caches.
	Flags []string
	// OwnFlags come after them, for this process alone.
	OwnFlags []string
	// ForScript says that the process is to run a script, and no items.
	ForScript bool
	Dir       string
	CacheDir  string
	Masker    secret.Masker
	// Log receives all of the process's output.
	Log io.Writer
	// Terminal, if not nil, becomes the process's standard streams. Its output is then not captured.
	Terminal *proc.Stdio
	// LaunchDebugger, if not nil, has each item run in a debugger. It is given the pipe on which the item waits for that.
	LaunchDebugger func(pipe string)
}

// Process is a running worker. Its methods are for one goroutine at a time.
type Process struct {
	config    Config
	cmd       *exec.Cmd
	tree      *proc.Tree
	requests  io.WriteCloser
	responses *os.File
	capture   *capture
	// deadline bounds the current wait. It pauses while a Listener is slow to take output or a case, since the worker then waits too.
	deadline      *awake.Timer
	inListener    atomic.Bool
	sentMalformed atomic.Bool
	// messages is closed at the end of the responses, and exited at the end of the process.
	messages chan any
	exited   chan struct{}
	// pid is Julia's. It differs from cmd's when cmd is a launcher.
	pid    int
	traces trace.Reader

	// finishedJobs ran to their end in this process. Any of them may have left a task running.
	finishedJobs  []*suite.Job
	definedSetups map[string]bool
	// idleOutput is what the process has printed outside jobs.
	idleOutput strings.Builder
	ranJobs    bool
	unusable   bool
	// ended is set by kill, and wasKilled too if the process was still running then.
	ended, wasKilled bool
	// exitedOnRequest says that terminate succeeded.
	exitedOnRequest bool
}

// Start starts Julia and waits until it has loaded the worker's own code. The caller must call Stop.
func Start(ctx context.Context, config Config) (*Process, error) {
	sourceDir, err := InstallSource(ctx, config.CacheDir, config.ForScript)
	if err != nil {
		return nil, err
	}
	var process *Process
	boot := func() (err error) {
		process, err = launch(ctx, config, sourceDir)
		if err != nil && removeDamagedWorkerCaches(config.Julia) {
			process, err = launch(ctx, config, sourceDir)
		}
		return err
	}
	// The first start precompiles the worker, which old Julias cannot safely do twice at once.
	err = runOnce(ctx, config.startedStamp(sourceDir), boot)
	if err == nil && process == nil {
		err = boot()
	}
	if err != nil && process != nil {
		process.kill()
		return nil, err
	}
	return process, err
}

// startedStamp is the file that says that the worker has been precompiled for this Julia and its flags.
func (c Config) startedStamp(sourceDir string) string {
	cacheKey := sha256.Sum256(fmt.Append(nil, c.Julia.Build, c.Julia.Depots, c.Flags))
	return filepath.Join(sourceDir, fmt.Sprintf("started-%x", cacheKey[:8]))
}

// command starts a Julia that can load the worker's package, and nothing of the user's.
func (c Config) command(sourceDir string, args ...string) *exec.Cmd {
	cmd := c.Julia.Command(slices.Concat(c.Flags, c.OwnFlags, args)...)
	cmd.Dir = c.Dir
	cmd.Env = append(install.Unsetenv(cmd.Env, "JULIA_PROJECT"), "JULIA_LOAD_PATH="+joinPaths(sourceDir, "@stdlib"))
	return cmd
}

func launch(ctx context.Context, config Config, sourceDir string) (*Process, error) {
	script := bootScript
	if config.Terminal != nil {
		script = interactiveBootScript("terminal.jl")
	}
	cmd := config.command(sourceDir, "-e", script)
	p := &Process{config: config, cmd: cmd, messages: make(chan any, 64), exited: make(chan struct{}), definedSetups: map[string]bool{}}
	if err := p.spawn(); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", config.Julia.Path, err)
	}
	first, _ := p.next(ctx)
	if ready, ok := first.(protocol.Ready); ok {
		if err := config.Julia.CheckHome(ready.BinDir); err != nil {
			p.kill()
			return nil, err
		}
		p.pid = ready.PID
		p.traces = trace.Reader{HomeDir: ready.HomeDir, WorkerDir: sourceDir, BaseDir: filepath.Join(config.Julia.Home, "..", "share", "julia", "base")}
		return p, nil
	}
	output := p.kill()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	cause := cmp.Or(ExplainDamagedCaches(config.Julia, output), strings.TrimSpace(output))
	return nil, fmt.Errorf("%s ended with %s before it could run tests:\n%s", config.Julia.Path, p.describeExit(), cause)
}

func (p *Process) spawn() (err error) {
	if p.capture, err = newCapture(NewTranscript(p.config.Masker, p.config.Log)); err != nil {
		return err
	}
	p.deadline = awake.NewTimer(func() bool { return p.capture.blocked() || p.inListener.Load() })
	responses, responsesInput, err := os.Pipe()
	if err != nil {
		p.capture.close()
		return err
	}
	defer responsesInput.Close()
	p.responses, p.cmd.Stdout, p.cmd.Stderr = responses, responsesInput, p.capture.input
	start := proc.Start
	if terminal := p.config.Terminal; terminal != nil {
		p.cmd.Stderr, start = terminal.Out, terminal.StartOnTerminal
	}
	if p.requests, err = p.cmd.StdinPipe(); err == nil {
		p.tree, err = start(p.cmd)
	}
	if err != nil {
		p.capture.close()
		responses.Close()
		return err
	}
	go p.readResponses()
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
		// Whatever it left running may keep the pipe open.
		p.tree.Kill()
		time.AfterFunc(drainGrace, func() { responses.Close() })
	}()
	return nil
}

func (p *Process) readResponses() {
	defer close(p.messages)
	reader := bufio.NewReader(p.responses)
	err := protocol.SkipToGreeting(reader, p.capture.input)
	// Once the process has exited, the pipe is soon closed. What is in it cannot wait for a slow listener.
	var backlog []any
	for err == nil {
		var message any
		if message, err = protocol.Read(reader, protocol.Responses); err == nil && (backlog != nil || !p.deliver(message)) {
			backlog = append(backlog, message)
		}
	}
	if errors.Is(err, protocol.ErrMalformed) {
		p.sentMalformed.Store(true)
		p.tree.Kill()
		// Writing may have to wait until the messages before this one have been taken.
		defer fmt.Fprintf(p.capture.input, "\njlci: stopping the worker after a %v\n", err)
	}
	for _, message := range backlog {
		p.messages <- message
	}
}

// deliver gives up, and returns false, if the process exits first.
func (p *Process) deliver(message any) bool {
	select {
	case p.messages <- message:
		return true
	case <-p.exited:
		return false
	}
}

// next waits for a message. It returns nil if the process ended, ctx is done, or the deadline expired.
func (p *Process) next(ctx context.Context) (message any, expired bool) {
	select {
	case message, open := <-p.messages:
		if !open {
			p.awaitExit(ctx, exitGrace)
		}
		return message, false
	case <-p.deadline.C:
		return nil, true
	case <-ctx.Done():
		return nil, false
	}
}

func (p *Process) awaitExit(ctx context.Context, grace time.Duration) bool {
	p.deadline.Reset(grace)
	defer p.deadline.Reset(0)
	select {
	case <-p.exited:
		return true
	case <-p.deadline.C:
	case <-ctx.Done():
	}
	return false
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// terminate asks Julia to print its backtrace, write its coverage and exit, where the system has a way to ask.
func (p *Process) terminate(ctx context.Context, grace time.Duration) {
	p.exitedOnRequest = p.tree.Terminate(p.pid) && p.awaitExit(ctx, grace)
}

// kill ends the process and its descendants, and returns the output not yet taken.
func (p *Process) kill() string {
	p.unusable, p.ended, p.wasKilled = true, true, !p.hasExited()
	p.tree.Kill()
	<-p.exited
	go func() {
		for range p.messages {
		}
	}()
	output := p.capture.take(nil)
	p.capture.close()
	return output
}

func (p *Process) describeExit() string {
	return proc.DescribeExit(p.cmd.ProcessState)
}

// Kill ends the process as a crash would. It may be called from any goroutine, and Stop is still needed.
func (p *Process) Kill() {
	p.tree.Kill()
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} {
	return p.exited
}

// Usable reports whether the process can run another job.
func (p *Process) Usable() bool {
	return !p.unusable
}

// LostCoverage reports, after Stop, whether the process ran items and ended without writing its counters.
// Julia writes them when it exits, but not when a signal kills it. A launcher reports a signal as a code of 128 or more.
func (p *Process) LostCoverage() bool {
	code := p.cmd.ProcessState.ExitCode()
	return p.ranJobs && !p.exitedOnRequest && (p.wasKilled || code < 0 || code >= 128)
}

// TakeIdleOutput returns what the process has printed outside items since the last call.
func (p *Process) TakeIdleOutput() string {
	defer p.idleOutput.Reset()
	return p.idleOutput.String()
}

// Stop ends the process, at once if ctx is done. It returns warnings about how it ended.
func (p *Process) Stop(ctx context.Context) (warnings []result.Diagnostic) {
	if p.ended {
		return nil
	}
	endedEarly := p.hasExited()
	p.requests.Close()
	p.deadline.Reset(exitGrace)
	defer p.deadline.Reset(0)
	for message, _ := p.next(ctx); message != nil; message, _ = p.next(ctx) {
		if warning, ok := message.(protocol.Warning); ok {
			warnings = append(warnings, p.warning(warning, p.lastJobPlace()))
		}
	}
	exited := p.hasExited()
	if !exited {
		p.terminate(ctx, drainGrace)
	}
	output := p.kill()
	p.idleOutput.WriteString(output)
	switch {
	case ctx.Err() != nil:
		return nil
	case !exited:
		text := fmt.Sprintf("a worker had not exited %v after its last item and was killed; an atexit hook or a task may be stuck", exitGrace)
		return append(warnings, p.runningTask(output).warning(text))
	case endedEarly || !p.cmd.ProcessState.Success():
		return append(warnings, p.endedOutsideItems())
	}
	return warnings
}

func joinPaths(paths ...string) string {
	return strings.Join(paths, string(os.PathListSeparator))
}
