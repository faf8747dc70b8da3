package ingest

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

var (
	// ownMessageEnd is how jlci ends each message of a <failure> or an <error>: its place, then its stack frames.
	ownMessageEnd = regexp.MustCompile(`\n  at (.+\.jl)(?::(\d+))?((?:\n  \[.*)*)(?:\n\n|$)`)
	ownFrame      = regexp.MustCompile(`(?m)^  \[(.*)\] (.*?)(?::(\d+))?$`)
)

// ownMessages parses a failure element that jlci wrote, and is nil for any other. If its stack frames stayed
// in the text, it would look like a different failure on every Julia.
func ownMessages(failure *element) []result.Message {
	if !result.Status(failure.attribute("type")).Known() {
		return nil
	}
	var messages []result.Message
	body, done := failure.content(), 0
	for _, at := range ownMessageEnd.FindAllStringIndex(body, -1) {
		end := ownMessageEnd.FindStringSubmatch(body[at[0]:at[1]])
		message := result.Message{Message: body[done:at[0]], URI: sourceURI(end[1])}
		message.Line, _ = strconv.Atoi(end[2])
		message.TestSet = cutField(&message.Message, "Test set")
		if message.ActualOutput = cutField(&message.Message, "Actual"); message.ActualOutput != nil {
			message.ExpectedOutput = cutField(&message.Message, "Expected")
		}
		for _, frame := range ownFrame.FindAllStringSubmatch(end[3], -1) {
			line, _ := strconv.Atoi(frame[3])
			message.StackFrames = append(message.StackFrames, result.Frame{Label: frame[1], URI: sourceURI(frame[2]), Line: line})
		}
		messages, done = append(messages, message), at[1]
	}
	if messages != nil && done < len(body) {
		messages = append(messages, result.Message{Message: body[done:]})
	}
	return messages
}

// cutField takes the last field with the label off the end of text.
func cutField(text *string, label string) *string {
	label = "\n  " + label + ": "
	at := strings.LastIndex(*text, label)
	if at < 0 {
		return nil
	}
	value := (*text)[at+len(label):]
	*text = (*text)[:at]
	return &value
}

// readOwnProperties reads the kind, the job and the counts of a case that jlci wrote.
// Other tools' assertions are left alone, since they do not say how many passed.
func (c *Case) readOwnProperties(e *element, properties map[string]string) {
	kind := result.Kind(properties["kind"])
	if !c.isItem || kind != result.TestItem && kind != result.TestSet {
		return
	}
	c.kind = kind
	if file, name, _ := strings.Cut(c.ID, "::"); kind == result.TestSet {
		if job, _, isCase := strings.Cut(name, result.SetSeparator); isCase {
			c.job, c.jobURI = file+"::"+job, sourceURI(properties["script"])
		}
	}
	valid := true
	count := func(text string) int64 {
		n, err := strconv.ParseUint(text, 10, 48)
		valid = valid && err == nil
		return int64(n)
	}
	part := func(name string) int64 { return count(cmp.Or(properties["assertions_"+name], "0")) }
	counts := result.TestCounts{Failed: part("failed"), Errored: part("errored"), Broken: part("broken")}
	if counts.Passed = count(e.attribute("assertions")) - counts.Total(); valid && counts.Passed >= 0 {
		c.Outcome.Counts = &counts
	}
}
