package worker

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// Test keeps a stack trace only as text, and so does a dying process. This file reads both.

const (
	maxFrames = 50
	topLevel  = "top-level scope"
	inMacro   = "macro expansion"
)

var (
	// Up to Julia 1.5 a frame's place follows " at "; since then it has a line of its own.
	frameLine   = regexp.MustCompile(`^[\s┌├│]*\[\d+\] (.*)`)
	placeLine   = regexp.MustCompile(`^[\s├│]*@ (.*)`)
	repeatsLine = regexp.MustCompile(`^\s*(?:\.\.\. \(the last|--- the (?:last|above)|[│╰].*repeated)`)
	labelAt     = regexp.MustCompile(`^(.*?) at ((?:[/.~\\]|[A-Za-z]:\\|\S+:\d+).*)$`)
	placeText   = regexp.MustCompile(`^(?:[^\s/.~\\:][^\s:]* )?(.+?):(-?\d+)(?: \[inlined\])?(?: \(repeats \d+ times\))?$`)
	signalLine  = regexp.MustCompile(`(?m)^(?:\[\d+\] )?signal [(\d]|^Please submit a bug report`)
	// Each thread has a trace of its own.
	traceEnd    = regexp.MustCompile(`\(ip: (?:\(nil\)|0x0)\)|(?m:^Allocations: )`)
	runtimeName = regexp.MustCompile(`^(?:_?i?jl_|julia_|jfptr_|unknown function|do_call|eval_(?:body|value|stmt))`)
)

type frame struct {
	label string
	file  string
	line  int
}

// places knows whose code a path is, and what Julia's abbreviations of paths stand for.
type places struct {
	// user is the package's folder, with a final separator.
	user   string
	worker string
	base   string
	home   string
}

func (p places) isUsers(file string) bool {
	return p.user != "" && strings.HasPrefix(file, p.user)
}

// splitTrace takes the stack traces out of an error's text. The frames are those of all of them in turn.
func (p places) splitTrace(text string) (string, []frame) {
	var prose []string
	var frames, trace []frame
	inTrace := false
	for line := range strings.SplitSeq(plaintext.Of(text), "\n") {
		if strings.TrimSpace(line) == "Stacktrace:" {
			frames, trace, inTrace = append(frames, p.trimmed(trace)...), nil, true
			continue
		}
		if inTrace {
			if match := frameLine.FindStringSubmatch(line); match != nil {
				trace = append(trace, p.parseFrame(match[1]))
				continue
			}
			if match := placeLine.FindStringSubmatch(line); match != nil && len(trace) > 0 {
				last := &trace[len(trace)-1]
				last.file, last.line = p.parsePlace(match[1])
				continue
			}
			if repeatsLine.MatchString(line) {
				continue
			}
		}
		inTrace = false
		prose = append(prose, line)
	}
	return strings.TrimRight(strings.Join(prose, "\n"), " \n"), append(frames, p.trimmed(trace)...)
}

// signalFrames reads the backtrace that Julia prints on a signal. It is nil unless it shows the user's code.
// evaluating is the file that stands for "no file", which is all that Julia 1.0 knows of it.
func (p places) signalFrames(output, evaluating string) []result.Frame {
	stacks, statement := p.signalStacks(output, evaluating)
	for _, frames := range stacks {
		if frames = p.trimmed(frames); slices.ContainsFunc(frames, func(f frame) bool { return p.isUsers(f.file) }) {
			return p.resultFrames(frames)
		}
	}
	return p.resultFrames(statement)
}

// signalStacks are the frames of each thread, and the user's top-level statement if Julia names one.
func (p places) signalStacks(output, evaluating string) (stacks [][]frame, statement []frame) {
	starts := signalLine.FindAllStringIndex(output, -1)
	if starts == nil {
		return nil, nil
	}
	for _, thread := range traceEnd.Split(output[starts[len(starts)-1][0]:], -1) {
		var frames []frame
		for line := range strings.Lines(thread) {
			line = strings.Replace(strings.TrimSpace(line), " at no file:", " at "+evaluating+":", 1)
			switch f := p.parseFrame(line); {
			case f.label == "in expression starting" && p.isUsers(f.file):
				statement = []frame{{topLevel, f.file, f.line}}
			case f.label != line && f.label != "in expression starting" && !runtimeName.MatchString(line):
				frames = append(frames, f)
			}
		}
		stacks = append(stacks, frames)
	}
	return stacks, statement
}

func (p places) parseFrame(text string) frame {
	match := labelAt.FindStringSubmatch(text)
	if match == nil {
		return frame{label: text}
	}
	file, line := p.parsePlace(match[2])
	return frame{label: match[1], file: file, line: line}
}

// parsePlace reads "Module path:line", where the module is optional.
func (p places) parsePlace(text string) (file string, line int) {
	match := placeText.FindStringSubmatch(text)
	if match == nil {
		return "", 0
	}
	file = match[1]
	line, _ = strconv.Atoi(match[2])
	switch {
	case strings.HasPrefix(file, "~"):
		file = p.home + file[1:]
	case !filepath.IsAbs(file) && strings.HasSuffix(file, ".jl"):
		file = filepath.Join(p.base, file)
	case !filepath.IsAbs(file):
		return "", 0
	}
	return file, max(0, line)
}

// trimmed drops jlci's and Test's frames, and those that only lead to the user's code.
func (p places) trimmed(frames []frame) []frame {
	if own := slices.IndexFunc(frames, func(f frame) bool { return strings.HasPrefix(f.file, p.worker) }); own >= 0 {
		frames = frames[:own]
	}
	// Julia 1.12 lists the macros around an interpreted statement from the outside in.
	for i := 0; i < len(frames); i++ {
		if frames[i].label == topLevel {
			end := i + 1
			for end < len(frames) && frames[end].label == inMacro {
				end++
			}
			slices.Reverse(frames[i:end])
			i = end - 1
		}
	}
	frames = slices.DeleteFunc(frames, func(f frame) bool {
		return strings.HasSuffix(filepath.ToSlash(f.file), "/Test/src/Test.jl")
	})
	for end := len(frames); end > 0; end-- {
		if p.isUsers(frames[end-1].file) {
			return frames[:end]
		}
	}
	return frames
}

// resultFrames keeps both ends of a long trace: where it failed, and the test that led there.
func (p places) resultFrames(frames []frame) []result.Frame {
	if len(frames) > maxFrames {
		frames = slices.Concat(frames[:maxFrames/2], frames[len(frames)-maxFrames/2:])
	}
	var converted []result.Frame
	for _, f := range frames {
		converted = append(converted, result.Frame{Label: f.label, URI: result.FileURI(f.file), Line: f.line, Column: min(1, f.line)})
	}
	return converted
}
