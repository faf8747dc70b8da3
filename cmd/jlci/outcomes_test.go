package main

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// expectedMessage is a part of a message, the file it is placed in, and the source line there.
type expectedMessage struct{ says, file, source string }

const itemsFile = "outcomes.jl"

var expectedMessages = map[string][]expectedMessage{
	"skipped: literally":                             {{"skip=true", itemsFile, ""}},
	"skipped: by a condition":                        {{`VERSION >= v"1"`, itemsFile, "by a condition"}},
	"skipped: by a quoted condition":                 {{"1 < 2", itemsFile, "quoted"}},
	"failed: a comparison":                           {{"Evaluated: 2 == 3", itemsFile, "increment(1) == 3"}},
	"failed: nested":                                 {{"[1, 2] == [1, 3]", itemsFile, "[1, 3]"}},
	"failed: in a test set of the user's own":        {{"Expression: false", itemsFile, "@test false"}},
	"failed: an array type with its own show":        {{"<pairing 1> == <pairing 2>", itemsFile, "Pairing(2)"}},
	"failed: no warning":                             {{"Test Failed at", itemsFile, "zz"}, {"Test Failed at", itemsFile, "yy"}},
	"failed: not deprecated":                         {{"increment(1)", itemsFile, "@test_deprecated"}},
	"failed: in a test set that wraps another":       {{"Expression: false", itemsFile, "@test false"}},
	"failed: fast, after a discarded failure":        {{"5 == 6", itemsFile, "5 == 6"}},
	"failed: into a test set that was read before":   {{"discarded", "setups.jl", "discarded"}},
	"failed: in a task that has the item's test set": {{"discarded", "setups.jl", "discarded"}},
	"failed: fast":                                   {{"1 == 2", itemsFile, "1 == 2"}},
	"errored: after a pass":                          {{"UndefVarError", itemsFile, "nope + 1"}},
	"errored: after a failure":                       {{"1 == 2", itemsFile, "1 == 2"}, {"later", itemsFile, "later"}},
	"errored: inside a test":                         {{"boom 2", itemsFile, "explode(2)"}},
	"errored: in the package":                        {{"boom 1", "Outcomes.jl", "explode(x)"}},
	"errored: after a semicolon":                     {{"joined", itemsFile, "joined"}},
	"errored: under a macro":                         {{"timed", itemsFile, "@elapsed"}},
	"errored: syntax":                                {{"unary operator", itemsFile, "+*"}},
	"errored: an unexpected pass":                    {{"Unexpected Pass", itemsFile, "@test_broken true"}},
	"errored: an interrupt of its own":               {{"InterruptException", itemsFile, ""}},
	"errored: bytes":                                 {{"a\uFFFD\x00\uFFFD", itemsFile, "error(String"}},
	"errored: hard scope":                            {{"UndefVarError", itemsFile, ""}},
	"errored: skip is no Bool":                       {{"`skip` must be a Bool", itemsFile, "skip=(1 + 1)"}},
	"errored: a failed setup":                        {{"Exploding failed: setup exploded", "setups.jl", "setup exploded"}},
	"errored: the same failed setup":                 {{"Exploding failed: setup exploded", "setups.jl", "setup exploded"}},
	"errored: a missing setup":                       {{"Nope does not exist", itemsFile, "[Nope]"}},
	"timeout: a loop":                                {{"1 == 2", itemsFile, "1 == 2"}, {"Timed out after 3 s", itemsFile, "a loop"}},
	"crash: exit":                                    {{"exit code 0", itemsFile, "crash: exit"}},
	"crash: abort":                                   {{"1 == 2", itemsFile, "1 == 2"}, {"ended with", itemsFile, "crash: abort"}},
}

func TestOutcomesOnEveryJulia(t *testing.T) {
	t.Parallel()
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, version, "testdata/Outcomes").exits(1)
			if len(r.results.Items) != 46 || !r.results.Legs[0].Complete {
				t.Fatalf("%d items of 46; legs: %s", len(r.results.Items), asJSON(r.results.Legs))
			}
			for _, item := range r.results.Items {
				status, _, _ := strings.Cut(item.Name, ":")
				if outcome := r.item(item.Name, result.Status(status)); item.Name != "failed: a thousand times" {
					checkMessages(r, item.Name, outcome.Messages)
				}
			}
			checkDetails(r)
		})
	}
}

func checkMessages(r *run, name string, messages []result.Message) {
	r.Helper()
	expected := expectedMessages[name]
	if len(messages) != len(expected) {
		r.Errorf("%q has %d messages, want %d: %s", name, len(messages), len(expected), asJSON(messages))
		return
	}
	for i, message := range messages {
		want := expected[i]
		if !strings.Contains(message.Message, want.says) || path.Base(message.URI) != want.file || !strings.Contains(text(message.Source), want.source) {
			r.Errorf("%q: got %s, want %+v", name, asJSON(message), want)
		}
		r.lacks(asJSON(message), "JLCIWorker")
		r.lacks(message.Message, "Stacktrace")
	}
}

func checkDetails(r *run) {
	nested := r.item("failed: nested", result.Failed).Messages[0]
	got := []string{text(nested.ExpectedOutput), text(nested.ActualOutput), text(nested.TestSet)}
	if diff := cmp.Diff([]string{"[1, 3]", "[1, 2]", "outer / inner"}, got); diff != "" {
		r.Error(diff)
	}
	if output := text(r.item("failed: a comparison", result.Failed).Output); output != "" {
		r.Errorf("the failure is repeated in the output: %s", output)
	}
	if many := r.item("failed: a thousand times", result.Failed); len(many.Messages) != 101 {
		r.Errorf("%d messages, want 100 and a count of the rest", len(many.Messages))
	} else {
		r.contains(many.Messages[100].Message, "900 more")
	}
	r.contains(asJSON(r.item("errored: in the package", result.Errored).Messages[0].StackFrames), "explode(", "src/Outcomes.jl")
	r.contains(text(r.item("errored: bytes", result.Errored).Output), "a\uFFFD\x00\uFFFD")
	r.contains(text(r.item("passed: finds no mess", result.Passed).Output), "from Julia", "4242")
	r.contains(text(r.item("crash: abort", result.Crash).Output), "mark")
	r.contains(asJSON(r.results.Warnings), "Opaque has no `results`")
	if passed := r.item("passed: assertions", result.Passed); passed.Attempts != 1 || passed.Perf == nil || *passed.Perf.Bytes <= 0 || *passed.Duration <= 0 {
		r.Errorf("no attempt or cost recorded: %s", asJSON(passed))
	}
	if repeated := r.item("errored: the same failed setup", result.Errored); repeated.Attempts != 0 {
		r.Error("a failed setup was evaluated again")
	}
	timeout := r.item("timeout: a loop", result.Timeout)
	r.contains(text(timeout.Output), "looping")
	if runtime.GOOS == "windows" {
		return
	}
	r.contains(text(r.item("passed: finds no mess", result.Passed).Output), "from C", "from a child")
	r.contains(messagesOf(r.item("crash: abort", result.Crash)), "SIGABRT")
	last := timeout.Messages[len(timeout.Messages)-1]
	// On a busy machine Julia 1.0 may not answer the signal at all.
	if strings.HasPrefix(r.results.Legs[0].JuliaVersion, "1.0.") && last.StackFrames == nil && text(timeout.Output) == "looping\n" {
		return
	}
	stuckAt := fmt.Sprint(itemsFile, last.Line+3)
	if !slices.ContainsFunc(last.StackFrames, func(f result.Frame) bool { return fmt.Sprint(path.Base(f.URI), f.Line) == stuckAt }) {
		r.Errorf("the backtrace does not show the loop: %s", asJSON(timeout))
	}
}
