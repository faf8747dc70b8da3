package worker

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
	"github.com/jlci/jlci/internal/worker/trace"
)

var (
	testHeadline = regexp.MustCompile(`^((?:Log )?Test Failed|Error During Test) at .*`)
	// Julia names the place of a syntax error, and of a failure in an included file, only in its text.
	placeInText = regexp.MustCompile(`(?m)^\s*(?:# Error @ (.+):(\d+):\d+|in expression starting at (.+):(\d+))$`)
	childError  = regexp.MustCompile(`(?ms)^ERROR: (?:LoadError: )*(.*?)(?:\nERROR: |\z)`)
)

// place is a line of a file. The zero value is no place.
type place struct {
	file string
	line int
}

func (p place) message(text string) result.Message {
	if p.file == "" {
		return result.Message{Message: text}
	}
	return result.Message{Message: text, URI: result.FileURI(p.file), Line: p.line, Column: 1}
}

func (p place) warning(text string) result.Diagnostic {
	return warningOf(p.message(text))
}

func warningOf(message result.Message) result.Diagnostic {
	return result.Diagnostic{Message: message.Message, URI: message.URI, Line: message.Line, Column: message.Column}
}

// warning converts a worker's warning. One that has no place in the package gets fallback.
func (p *Process) warning(warning protocol.Warning, fallback place) result.Diagnostic {
	if p.traces.InPackage(warning.File) {
		return place{warning.File, warning.Line}.warning(warning.Text)
	}
	return fallback.warning(warning.Text)
}

// failure converts a worker's failure. One that has no place in the package gets fallback.
func (p *Process) failure(failure protocol.Failure, fallback place) result.Message {
	text, frames := p.traces.Split(failure.Text)
	file, line := failure.File, failure.Line
	if last := len(frames) - 1; failure.CorrectsFrame && last >= 0 && frames[last].Label == trace.TopLevel && frames[last].File == file {
		frames[last].Line = line
	}
	// An assertion is placed at itself, and an exception where the user's code threw it.
	isAssertion := testHeadline.MatchString(text)
	if !isAssertion || !p.traces.InPackage(file) {
		if thrownIn, thrownAt := p.origin(text, frames); thrownIn != "" {
			file, line = thrownIn, thrownAt
		}
	}
	if !p.traces.InPackage(file) {
		file, line = fallback.file, fallback.line
	}
	message := place{file, line}.message(text)
	if isAssertion {
		headline := testHeadline.FindStringSubmatch(text)
		message.Message = headline[1] + " at " + file + ":" + strconv.Itoa(line) + text[len(headline[0]):]
		message.ExpectedOutput, message.ActualOutput = comparedValues(text)
		// The assertion's own frames repeat its place, and on Julia 1.12 with a wrong line.
		frames = slices.DeleteFunc(frames, func(f trace.Frame) bool {
			return f.File == file && (f.Label == trace.TopLevel || f.Label == trace.MacroExpansion)
		})
		frames = p.withCallers(frames, failure.Callers)
	}
	message.StackFrames = trace.ResultFrames(frames)
	if failure.TestSet != "" {
		message.TestSet = &failure.TestSet
	}
	return message
}

// withCallers ends an assertion's frames with those that led to it, which Test's own trace may lack.
func (p *Process) withCallers(frames []trace.Frame, lines string) []trace.Frame {
	_, callers := p.traces.Split("Stacktrace:\n" + lines)
	frames = slices.DeleteFunc(frames, func(f trace.Frame) bool {
		return slices.ContainsFunc(callers, func(caller trace.Frame) bool { return caller.File == f.File && caller.Line == f.Line })
	})
	return append(frames, callers...)
}

// origin is the innermost place in the user's code that an exception names.
func (p *Process) origin(text string, frames []trace.Frame) (file string, line int) {
	match := placeInText.FindStringSubmatch(text)
	if match != nil {
		file = match[1] + match[3]
		line, _ = strconv.Atoi(match[2] + match[4])
	}
	isSyntaxError := match != nil && match[1] != ""
	for _, f := range frames {
		// The text names the line inside an included file, which is better than the frame of the include call.
		if isSyntaxError || p.traces.InPackage(file) && strings.HasPrefix(f.Label, "include(") {
			break
		}
		if p.traces.InPackage(f.File) && f.Line > 0 {
			return f.File, f.Line
		}
	}
	if !p.traces.InPackage(file) {
		return "", 0
	}
	return file, line
}

// precompileFailure finds the cause of a failed load. If precompilation failed, the exception
// says little, because another process printed the real error.
func (p *Process) precompileFailure(thrown result.Message, output string, fallback place) result.Message {
	if !strings.Contains(strings.ToLower(thrown.Message), "failed to precompile") {
		return thrown
	}
	for _, text := range []string{output, thrown.Message} {
		if match := childError.FindStringSubmatch(plaintext.Of(text)); match != nil {
			cause := p.failure(protocol.Failure{Text: match[1]}, fallback)
			cause.Message, _, _ = strings.Cut(cause.Message, "\nin expression starting at ")
			return cause
		}
	}
	return thrown
}
