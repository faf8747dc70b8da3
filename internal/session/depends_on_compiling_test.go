package session

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestSignsThatAnOutcomeDependsOnCompiling(t *testing.T) {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{"a.jl": "@inferred f(1)\r\n@test f(1) == 2\r\nn = @allocated f(1)\r\n" + strings.Repeat("@test n == 0\r\n", 20)})
	failure := func(status result.Status, text string, line int) event.Event {
		message := result.Message{Message: text, URI: result.FileURI(filepath.Join(dir, "a.jl")), Line: line}
		return event.Event{Type: event.ItemFinished, Outcome: &result.Outcome{Status: status, Messages: []result.Message{message}}}
	}
	printed := func(module string) event.Event {
		return event.Event{Type: event.ProcessOutput, Text: "WARNING: redefinition of constant " + module + ".LIMIT. This may fail"}
	}
	for name, c := range map[string]struct {
		event event.Event
		want  bool
	}{
		"inference":                   {failure(result.Errored, "return type Int64 does not match inferred return type Any", 1), true},
		"a test below @inferred":      {failure(result.Failed, "Test Failed", 2), false},
		"a test below @allocated":     {failure(result.Failed, "Test Failed", 4), true},
		"a test far below it":         {failure(result.Failed, "Test Failed", 20), false},
		"a line past the end":         {failure(result.Failed, "Test Failed", 200), false},
		"no line":                     {failure(result.Failed, "Test Failed", 0), false},
		"a skipped item":              {failure(result.Skipped, "skip=true", 4), false},
		"a constant of the package":   {printed("P"), true},
		"a constant of a test module": {printed("Helpers"), false},
	} {
		if got := newCompilingWatch(func(name string) bool { return name == "P" }).dependsOnCompiling(c.event); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
