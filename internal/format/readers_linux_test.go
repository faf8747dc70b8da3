package format

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// These tests read our files with other people's parsers: tap-parser, junitparser and lcov.

func runReader(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	path := testjulia.Tool(t, "readers", program)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(path)+":"+os.Getenv("PATH"), "NODE_PATH="+filepath.Join(path, "..", "..", "node_modules"))
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return output
}

// readBack writes each run in a format, and gives what a script of testdata makes of each file.
func readBack[T any](t *testing.T, format, program, script string, runs ...[]event.Event) (read []T) {
	t.Helper()
	dir, args := t.TempDir(), []string{filepath.Join("testdata", script)}
	for i, events := range runs {
		testjulia.WriteFiles(t, dir, map[string]string{fmt.Sprint(i): render(t, format, events, Options{})})
		args = append(args, filepath.Join(dir, fmt.Sprint(i)))
	}
	if err := json.Unmarshal(runReader(t, program, args...), &read); err != nil || len(read) != len(runs) {
		t.Fatalf("read %d of %d files: %v", len(read), len(runs), err)
	}
	return read
}

func generateRuns() (runs []generatedRun, events [][]event.Event) {
	for seed := range generatedRuns {
		runs = append(runs, generateRun(seed))
		events = append(events, runs[seed].events)
	}
	return runs, events
}

type tapPoint struct {
	OK                                   bool
	Name, Skip, Output, Expected, Actual string
}

type tapFile struct {
	OK     bool
	Points []tapPoint
	// Strays are lines that the parser did not understand.
	Strays int
}

func TestTAPParserReadsHostileText(t *testing.T) {
	t.Parallel()
	runs, events := generateRuns()
	for seed, got := range readBack[tapFile](t, "tap", "node", "read-tap.js", events...) {
		want := tapFile{OK: true}
		for _, item := range runs[seed].items {
			point := tapPoint{OK: !item.status.Failing(), Name: item.name.onOneLine + " (test/t.jl:1)"}
			if item.status == result.Skipped {
				point.Skip = item.message.onOneLine
			} else if item.status.Failing() {
				point.Output, want.OK = item.output.shown, false
			}
			if item.status == result.Failed {
				point.Expected, point.Actual = item.expected.shown, item.actual.shown
			}
			want.Points = append(want.Points, point)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

type junitCaseRead struct{ Class, Name, Kind, Type, FirstLine, Output string }

type junitFile struct {
	// Tests, failures, errors and skips, as the file states them and as the parser counts its cases.
	Stated, Counted [4]int
	Cases           []junitCaseRead
}

func TestJUnitParserReadsHostileText(t *testing.T) {
	t.Parallel()
	runs, events := generateRuns()
	for seed, got := range readBack[junitFile](t, "junit", "python", "read-junit.py", events...) {
		var want junitFile
		for _, item := range runs[seed].items {
			c := junitCaseRead{Class: "test/t.jl", Name: item.name.shown, Output: item.output.shown}
			want.Stated[0]++
			switch item.status {
			case result.Passed:
			case result.Skipped:
				c.Kind = "Skipped"
				want.Stated[3]++
			case result.Failed:
				c.Kind = "Failure"
				want.Stated[1]++
			default:
				c.Kind = "Error"
				want.Stated[2]++
			}
			if item.status.Failing() {
				c.Type = string(item.status)
				c.FirstLine, _, _ = strings.Cut(item.message.shown, "\n")
			}
			want.Cases, want.Counted = append(want.Cases, c), want.Stated
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func TestReadersSeeThatAnIncompleteRunFailed(t *testing.T) {
	t.Parallel()
	events := eventsOf([]generatedItem{{name: literal("a"), status: result.Passed}})
	events[len(events)-1].Complete = new(bool)
	if readBack[tapFile](t, "tap", "node", "read-tap.js", events)[0].OK {
		t.Error("TAP reads as passed")
	}
	if got := readBack[junitFile](t, "junit", "python", "read-junit.py", events)[0].Counted; got != [4]int{2, 0, 1, 0} {
		t.Errorf("JUnit counts %v; want the item and an error", got)
	}
}

func TestLCOVReadsHostilePaths(t *testing.T) {
	t.Parallel()
	runs, _ := generateRuns()
	dir := t.TempDir()
	var tracefile strings.Builder
	want := map[string]int{}
	for seed, run := range runs {
		// A folder for each run keeps lcov from adding up two files of one name.
		tracefile.WriteString(strings.Replace(render(t, "lcov", run.events, Options{}), "SF:src/", fmt.Sprintf("SF:/%d/", seed), 1))
		for i, hits := range run.hits {
			if hits != nil {
				want[fmt.Sprintf("%d DA:%d,%d", seed, i+1, *hits)]++
			}
		}
	}
	testjulia.WriteFiles(t, dir, map[string]string{"ours.info": tracefile.String()})
	got, seed := map[string]int{}, ""
	for line := range strings.SplitSeq(string(runReader(t, "lcov", "--quiet", "--add-tracefile", filepath.Join(dir, "ours.info"))), "\n") {
		if path, ok := strings.CutPrefix(line, "SF:/"); ok {
			seed, _, _ = strings.Cut(path, "/")
		} else if strings.HasPrefix(line, "DA:") {
			got[seed+" "+line]++
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
