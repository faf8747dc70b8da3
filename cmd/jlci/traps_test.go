package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// trap is a file of the package Traps.
func trap(name string) string {
	return filepath.Join("testdata", "Traps", "test", name+".jl")
}

func (r *run) sourceLines(file string) []string {
	r.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		r.Fatal(err)
	}
	return strings.Split(string(content), "\n")
}

// warnsAsMarked checks that the warnings are those that file's comments announce, each at its line.
func (r *run) warnsAsMarked(file string) {
	r.Helper()
	unexpected := slices.Clone(r.results.Warnings)
	for i, line := range r.sourceLines(file) {
		_, says, isMarked := strings.Cut(line, "# warning: ")
		if !isMarked {
			continue
		}
		at := slices.IndexFunc(unexpected, func(w result.Diagnostic) bool {
			return path.Base(w.URI) == filepath.Base(file) && w.Line == i+1 && strings.Contains(w.Message, says)
		})
		if at < 0 {
			r.Errorf("line %d has no warning that says %q", i+1, says)
			continue
		}
		unexpected = slices.Delete(unexpected, at, at+1)
		r.contains(r.output.String(), fmt.Sprintf("%s:%d", filepath.Base(file), i+1))
	}
	if len(unexpected) > 0 {
		r.Errorf("unexpected warnings: %s", asJSON(unexpected))
	}
}

func TestTrapsOnEveryJulia(t *testing.T) {
	t.Parallel()
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, version, trap("traps")).exits(1)
			if len(r.results.Items) != 27 {
				t.Fatalf("%d items of 27", len(r.results.Items))
			}
			for _, item := range r.results.Items {
				status, _, _ := strings.Cut(item.Name, ":")
				if outcome := r.item(item.Name, result.Status(status)); strings.Contains(item.Name, "helper") {
					checkHelperAndCaller(r, item.Name, outcome)
				}
			}
			r.warnsAsMarked(trap("traps"))
			r.read("hook")
			r.contains(messagesOf(r.item("errored: everywhere", result.Errored)), "`everywhere_g` is defined in `Main`")
			r.contains(messagesOf(r.item("errored: everywhere, outside a test", result.Errored)), "`Main.everywhere_x`")
			r.lacks(messagesOf(r.item("errored: defined nowhere", result.Errored)), "defined in `Main`,")
			literal := r.item("failed: the literal on the left", result.Failed).Messages[0]
			if text(literal.ExpectedOutput) != "3" || text(literal.ActualOutput) != "2" {
				t.Errorf("the sides are mixed up: %s", asJSON(literal))
			}
		})
	}
}

func checkHelperAndCaller(r *run, name string, outcome result.Outcome) {
	r.Helper()
	lines := r.sourceLines(trap("traps"))
	if len(outcome.Messages) != 1 || !strings.HasSuffix(text(outcome.Messages[0].Source), "helper") {
		r.Fatalf("%q is not one failure at its helper: %s", name, asJSON(outcome.Messages))
	}
	frames := outcome.Messages[0].StackFrames
	caller := slices.IndexFunc(frames, func(f result.Frame) bool {
		return path.Base(f.URI) == "traps.jl" && strings.HasSuffix(lines[f.Line-1], "# caller")
	})
	if caller < 0 {
		r.Errorf("%q does not show its caller: %s", name, asJSON(frames))
		return
	}
	r.contains(r.output.String(), fmt.Sprintf("traps.jl:%d\n", frames[caller].Line))
}

func TestFileEditedWhileItsItemRuns(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/helper.jl": "check() = @test 3 == 4\n",
		"test/a.jl": `@testitem "a" begin
    include("helper.jl")
    for file in ["a.jl", "helper.jl"]
        write(file, "# edited\n"^9)
    end
    @test 1 == 2
    check()
end
`,
	})
	r := prepare(t, "1.12", dir).exits(1)
	messages := r.item("a", result.Failed).Messages
	if len(messages) != 2 || text(messages[0].Source) != "    @test 1 == 2" || messages[1].Source != nil {
		t.Errorf("got %s", asJSON(messages))
	}
	r.lacks(r.output.String(), "edited")
}

func TestLongOutputIsShownByItsEnds(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/a.jl": "@testitem \"a\" begin\nforeach(i -> println(\"line $i.\"), 1:7800)\n@test false\nend\n",
	})
	for _, flags := range [][]string{nil, {"--log-dir=" + t.TempDir()}} {
		r := prepare(t, "1.12", dir, flags...)
		r.cmd.Env = append(r.cmd.Env, "TMPDIR="+r.scratch, "TMP="+r.scratch)
		shown := r.exits(1).output.String()
		r.contains(shown, "line 1.", "line 7800.", "7700 lines left out")
		r.lacks(shown, "line 4000.")
		r.contains(text(r.item("a", result.Failed).Output), "line 4000.")
		_, file, _ := strings.Cut(shown, "the whole is in ")
		file, _, _ = strings.Cut(file, "\n")
		r.contains(strings.Join(r.sourceLines(file), "\n"), "line 1.", "line 4000.", "line 7800.")
	}
	r := prepare(t, "1.12", dir, "--output=all").exits(1)
	r.contains(r.output.String(), "line 4000.")
}
