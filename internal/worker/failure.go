package worker

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

var (
	testHeadline = regexp.MustCompile(`^((?:Log )?Test Failed|Error During Test) at .*`)
	// Julia names the place of a syntax error, and of a failure in an included file, only in its text.
	placeInText = regexp.MustCompile(`(?m)^\s*(?:# Error @ (.+):(\d+):\d+|in expression starting at (.+):(\d+))$`)
	childError  = regexp.MustCompile(`(?ms)^ERROR: (?:LoadError: )*(.*?)(?:\nERROR: |\z)`)
)

func placedMessage(text, file string, line int) result.Message {
	if file == "" {
		return result.Message{Message: text}
	}
	return result.Message{Message: text, URI: result.FileURI(file), Line: line, Column: 1}
}

func placedWarning(text, file string, line int) result.Diagnostic {
	return warningOf(placedMessage(text, file, line))
}

func warningOf(message result.Message) result.Diagnostic {
	return result.Diagnostic{Message: message.Message, URI: message.URI, Line: message.Line, Column: message.Column}
}

// failure builds a message from the fields of the worker's Failure, after the first.
func (p places) failure(fields []string, r request) result.Message {
	text, frames := p.splitTrace(fields[0])
	file, testSet := fields[1], fields[3]
	line, _ := strconv.Atoi(fields[2])
	if last := len(frames) - 1; fields[4] == "true" && last >= 0 && frames[last].label == topLevel && frames[last].file == file {
		frames[last].line = line
	}
	// An assertion is placed at itself, and an exception where the user's code threw it.
	isAssertion := testHeadline.MatchString(text)
	if !isAssertion || !p.isUsers(file) {
		if thrownIn, thrownAt := p.origin(text, frames); thrownIn != "" {
			file, line = thrownIn, thrownAt
		}
	}
	if !p.isUsers(file) {
		file, line = r.file, r.line
	}
	message := placedMessage(text, file, line)
	if isAssertion {
		headline := testHeadline.FindStringSubmatch(text)
		message.Message = headline[1] + " at " + file + ":" + strconv.Itoa(line) + text[len(headline[0]):]
		message.ExpectedOutput, message.ActualOutput = comparedValues(text)
		// The assertion's own frames repeat its place, and on Julia 1.12 with a wrong line.
		frames = slices.DeleteFunc(frames, func(f frame) bool { return f.file == file && (f.label == topLevel || f.label == inMacro) })
		frames = p.withCallers(frames, fields[5])
	}
	message.StackFrames = p.resultFrames(frames)
	if testSet != "" {
		message.TestSet = &testSet
	}
	return message
}

// withCallers ends an assertion's frames with those that led to it, which Test's own trace may lack.
func (p places) withCallers(frames []frame, trace string) []frame {
	_, callers := p.splitTrace("Stacktrace:\n" + trace)
	frames = slices.DeleteFunc(frames, func(f frame) bool {
		return slices.ContainsFunc(callers, func(caller frame) bool { return caller.file == f.file && caller.line == f.line })
	})
	return append(frames, callers...)
}

// origin is the innermost place in the user's code that an exception names.
func (p places) origin(text string, frames []frame) (file string, line int) {
	match := placeInText.FindStringSubmatch(text)
	if match != nil {
		file = match[1] + match[3]
		line, _ = strconv.Atoi(match[2] + match[4])
	}
	isSyntaxError := match != nil && match[1] != ""
	for _, f := range frames {
		// A frame that only includes the file that failed says less than the text does.
		if isSyntaxError || p.isUsers(file) && strings.HasPrefix(f.label, "include(") {
			break
		}
		if p.isUsers(f.file) && f.line > 0 {
			return f.file, f.line
		}
	}
	if !p.isUsers(file) {
		return "", 0
	}
	return file, line
}

// precompileFailure finds the cause of a failed load. When it lies in precompilation, the exception
// says little, and the error itself was printed by another process.
func (p places) precompileFailure(thrown result.Message, output string, r request) result.Message {
	if !strings.Contains(strings.ToLower(thrown.Message), "failed to precompile") {
		return thrown
	}
	for _, text := range []string{output, thrown.Message} {
		if match := childError.FindStringSubmatch(plaintext.Of(text)); match != nil {
			cause := p.failure([]string{match[1], "", "0", "", "false", ""}, r)
			cause.Message, _, _ = strings.Cut(cause.Message, "\nin expression starting at ")
			return cause
		}
	}
	return thrown
}
