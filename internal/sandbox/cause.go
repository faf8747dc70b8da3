package sandbox

import (
	"regexp"
	"strings"
)

// causeLines is the most that a message quotes of a script's output. All of it goes to Request.Output.
const causeLines = 20

var (
	// A frame is numbered. From Julia 1.6 on its place, and any note of repeats, are on lines of their own.
	stackTrace = regexp.MustCompile(`(?m)^[ │]*Stacktrace:\r?\n(?:[ │┌├╰]*(?:\[\d+\] |@ |\.\.\. ?\(?the last |--- the (?:last|above) |─+ repeated ).*(?:\n|\z))*`)
	errorStart = regexp.MustCompile(`ERROR: (?:LoadError: )*(.*)`)
	// The resolver's log is a tree. Its first level has the bounds that conflict, and the rest where they come from.
	nestedBranch = regexp.MustCompile(`(?m)^ [│ ] +[├└│].*(?:\n|\z)`)
)

// splitAtError finds the error that ended a Julia process in its output, and what came before. Neither has stack traces.
func splitAtError(output string) (cause, before string) {
	output = stackTrace.ReplaceAllString(output, "")
	starts := errorStart.FindAllStringSubmatchIndex(output, -1)
	if len(starts) == 0 {
		return "", output
	}
	last := starts[len(starts)-1]
	lines := strings.Split(strings.TrimSpace(output[last[2]:]), "\n")
	if len(lines) > causeLines {
		lines = append(lines[:causeLines], "…")
	}
	return strings.Join(lines, "\n"), output[:last[0]]
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(stackTrace.ReplaceAllString(output, "")), "\n")
	return strings.Join(lines[max(0, len(lines)-causeLines):], "\n")
}

// causeFirst shortens a message of Pkg's. If a dependency fails to build, Pkg's message is the whole log with the error last.
func causeFirst(message string) string {
	heading, log, _ := strings.Cut(message, "\n")
	if strings.HasPrefix(heading, "Unsatisfiable requirements") && strings.Count(log, "\n") > causeLines {
		return strings.TrimSpace(nestedBranch.ReplaceAllString(message, ""))
	}
	if !strings.HasPrefix(heading, "Error building") {
		return strings.TrimSpace(stackTrace.ReplaceAllString(message, ""))
	}
	cause, before := splitAtError(log)
	if before = lastLines(before); before != "" {
		cause += "\nIts output ended with:\n" + before
	}
	return strings.TrimSpace(strings.TrimSpace(heading) + " " + cause)
}
