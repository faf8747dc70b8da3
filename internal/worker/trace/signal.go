package trace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

var (
	signalLine = regexp.MustCompile(`(?m)^(?:\[\d+\] )?signal [(\d]|^Please submit a bug report`)
	// Each thread has a trace of its own.
	traceEnd      = regexp.MustCompile(`\(ip: (?:\(nil\)|0x0)\)|(?m:^Allocations: )`)
	runtimeName   = regexp.MustCompile(`^(?:_?i?jl_|julia_|jfptr_|unknown function|do_call|eval_(?:body|value|stmt))`)
	waitingOrEval = regexp.MustCompile(`^(?:poptask|poptaskref|wait|#wait#\d+|_trywait|process_events|eval)$`)
	// A thread with nothing to do shows the stack of the last task that began to wait.
	waitingFrame = regexp.MustCompile(`^(?:poptask|poptaskref|wait|process_events)$`)
)

// SignalFrames reads the backtrace that Julia prints on a signal. It is nil unless it shows the user's code, or what that called.
// evaluating is the file being evaluated, which Julia 1.0 prints as "no file".
func (r Reader) SignalFrames(output, evaluating string) []result.Frame {
	stacks, statement := r.signalStacks(output, evaluating)
	var called []Frame
	for _, frames := range stacks {
		isWorkersTask := slices.ContainsFunc(frames, r.inWorker)
		if frames = r.trim(frames); slices.ContainsFunc(frames, func(f Frame) bool { return r.InPackage(f.File) }) {
			return ResultFrames(frames)
		}
		// Code that Julia interprets has no frames, but what it has called does.
		if isWorkersTask && called == nil {
			called = slices.DeleteFunc(frames, func(f Frame) bool { return !strings.HasSuffix(f.File, ".jl") || waitingOrEval.MatchString(f.Label) })
		}
	}
	return ResultFrames(append(called, statement...))
}

// signalStacks are the frames of each thread, and the user's top-level statement if Julia names one.
func (r Reader) signalStacks(output, evaluating string) (stacks [][]Frame, statement []Frame) {
	starts := signalLine.FindAllStringIndex(output, -1)
	if starts == nil {
		return nil, nil
	}
	for _, thread := range traceEnd.Split(output[starts[len(starts)-1][0]:], -1) {
		var frames []Frame
		for line := range strings.Lines(thread) {
			line = strings.Replace(strings.TrimSpace(line), " at no file:", " at "+evaluating+":", 1)
			switch f := r.parseFrame(line); {
			case f.Label == "in expression starting" && r.InPackage(f.File):
				statement = []Frame{{TopLevel, f.File, f.Line}}
			case f.Label != line && f.Label != "in expression starting" && !runtimeName.MatchString(line):
				frames = append(frames, f)
			}
		}
		stacks = append(stacks, frames)
	}
	return stacks, statement
}

// RunningTasks reads the backtrace that Julia prints on a signal. For each task that was running, other than
// the worker's own, it returns the outermost frame in the package.
func (r Reader) RunningTasks(output, evaluating string) []Frame {
	var tasks []Frame
	stacks, _ := r.signalStacks(output, evaluating)
	for _, frames := range stacks {
		if slices.ContainsFunc(frames, func(f Frame) bool {
			return r.inWorker(f) || waitingFrame.MatchString(f.Label)
		}) {
			continue
		}
		frames = slices.DeleteFunc(frames, func(f Frame) bool { return !r.InPackage(f.File) || f.Line == 0 })
		if len(frames) > 0 {
			tasks = append(tasks, frames[len(frames)-1])
		}
	}
	return tasks
}
