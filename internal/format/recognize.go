package format

import (
	"bytes"
	"regexp"
)

// opening matches how each format but jsonl begins. Human output is recognised by its first words.
var opening = regexp.MustCompile(`^\s*(?:` +
	`\{\s*"(?:definition_errors|testitems|process_outputs)"\s*:|\{\s*"status"\s*:\s*"(?:passed|failed)"|` +
	`(?s:<[?!].*?>\s*)*<testsuites?\b|(?:TN|SF):|TAP version |##teamcity\[|## (?:✅|❌|⚠️) |` +
	`(?:\x1b\[[\d;]*m)?(?:Running \d+ test (?:item|script)|Running runtests\.jl on |No test items to run))`)

// Recognize reports whether a file that begins with text is in one of the formats.
func Recognize(text []byte) bool {
	return opening.Match(text) || IsEventLog(text)
}

// IsEventLog reports whether a file that begins with text is in the jsonl format.
func IsEventLog(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte(`{"type":"run_started"`))
}
