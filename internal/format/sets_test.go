package format

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

const (
	scriptID  = "P@0c5f4e1a/test/runtests.jl::runtests.jl"
	scriptURI = "file:///repo/test/runtests.jl"
)

func setEvent(name string, status result.Status, counts result.TestCounts) event.Event {
	outcome := &result.Outcome{Status: status, Duration: result.Milliseconds(time.Millisecond), Attempts: 1, Counts: &counts}
	if status.Failing() {
		outcome.Messages = []result.Message{{Message: "wrong in " + name}}
	}
	set := &event.Item{ID: scriptID + " / " + name, Name: name, URI: "file:///repo/test/a.jl", Line: 3, Kind: result.TestSet}
	return event.Event{Type: event.CaseFinished, Item: scriptID, Profile: "Default", Case: set, Outcome: outcome}
}

func withdrawal(e event.Event) event.Event {
	e.Type, e.Outcome = event.CaseWithdrawn, nil
	return e
}

// scriptEvents is a complete run of a script that ends with a status.
func scriptEvents(status result.Status, sets ...event.Event) []event.Event {
	events := eventsOf(nil)
	run := events[0].Run
	run.Found, run.Items = 1, []event.Item{{ID: scriptID, Name: "runtests.jl", URI: scriptURI, Line: 1, Kind: result.TestSet, ReportsCases: true}}
	// Its counts are the sum of the sets', and must not be added to them.
	sum := &result.Outcome{Status: status, Attempts: 1, Counts: &result.TestCounts{Passed: 1000}}
	started := []event.Event{events[0], {Type: event.ItemStarted, Item: scriptID, Profile: "Default", Attempt: 1}}
	return append(append(started, sets...), event.Event{Type: event.ItemFinished, Item: scriptID, Profile: "Default", Outcome: sum, SumOfCases: true}, events[1])
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func withdrawnAndRepeated() []event.Event {
	failing := setEvent("b", result.Failed, result.TestCounts{Failed: 1})
	return scriptEvents(result.Passed, setEvent("a", result.Passed, result.TestCounts{Passed: 4, Broken: 1}), failing, withdrawal(failing),
		setEvent("b", result.Passed, result.TestCounts{Passed: 1}))
}

func TestAWithdrawnSetLeavesTheTallies(t *testing.T) {
	events := withdrawnAndRepeated()
	wantText(t, render(t, "human", events, Options{}), `Running runtests.jl on Default
  passed     1ms  a  test/a.jl:3  (5 tests)

  FAILED     1ms  b  test/a.jl:3  (1 test)

    wrong in b

 dropped          b  test/a.jl:3  (the script discarded or changed its results)
  passed     1ms  b  test/a.jl:3  (1 test)

PASSED in 0ms: 2 passed · 6 tests (1 broken)
`)
	tap := regexp.MustCompile(`(?m)^  .*\n`).ReplaceAllString(render(t, "tap", events, Options{}), "")
	wantText(t, tap, `TAP version 14
ok 1 - a (test/a.jl:3)
not ok 2 - b (test/a.jl:3)
# withdrawn: 2 - b: the script discarded or changed its results
ok 3 - b (test/a.jl:3)
1..3
`)
	teamCity := regexp.MustCompile(`(?m)^##teamcity\[(\w+) .*flowId='(.*)'\]\n`).ReplaceAllString(render(t, "teamcity", events, Options{}), "$1 $2, ")
	wantText(t, teamCity, "testStarted run-1, testFinished run-1, testStarted run-2, testFailed run-2, testFinished run-2, "+
		"message run, testStarted run-3, testFinished run-3, ")
}

func TestOnlyASetThatWasShownIsShownWithdrawn(t *testing.T) {
	passing, failing := setEvent("a", result.Passed, result.TestCounts{}), setEvent("b", result.Failed, result.TestCounts{})
	events := scriptEvents(result.Passed, passing, failing, withdrawal(passing), withdrawal(failing), passing)
	if got := render(t, "human", events, Options{Quiet: true}); strings.Count(got, "dropped") != 1 || !strings.Contains(got, "dropped          b") {
		t.Error(got)
	}
}

func TestDocumentsHaveKindsAndCounts(t *testing.T) {
	events := withdrawnAndRepeated()
	for format, paths := range map[string]map[string]any{
		"json": {
			"totals.total": 2.0, "totals.counts": map[string]any{"passed": 5.0, "failed": 0.0, "errored": 0.0, "broken": 1.0},
			"tests.0.meta.kind": "testset", "tests.0.meta.counts.passed": 4.0,
		},
		"results": {"testitems.1.kind": "testset", "testitems.1.job": scriptID, "testitems.1.job_uri": scriptURI, "testitems.1.profiles.0.counts.passed": 1.0},
	} {
		document := decodeJSON(t, render(t, format, events, Options{}))
		for path, want := range paths {
			if diff := cmp.Diff(want, at(t, document, path)); diff != "" {
				t.Errorf("%s, %s: %s", format, path, diff)
			}
		}
	}
	assertions := func() string {
		return strings.Join(regexp.MustCompile(`assertions="-?\d+"`).FindAllString(render(t, "junit", events, Options{}), -1), " ")
	}
	wantText(t, assertions(), `assertions="6" assertions="6" assertions="5" assertions="1"`)

	events[2].Outcome.Counts.Passed = -4
	wantText(t, assertions(), `assertions="1"`)
	if summary := render(t, "json", events, Options{}); strings.Count(summary, `"counts"`) != 1 {
		t.Errorf("only one set has counts that can be true:\n%s", summary)
	}
}

func TestHumanSaysThatAScriptEndedEarly(t *testing.T) {
	const note = "test/runtests.jl ended early, so any later test sets did not run.\n"
	for _, c := range []struct {
		status result.Status
		counts result.TestCounts
		ended  bool
	}{
		{result.Crash, result.TestCounts{}, true}, {result.Timeout, result.TestCounts{Passed: 1}, true}, {result.Errored, result.TestCounts{Passed: 1}, true},
		{result.Errored, result.TestCounts{Errored: 1}, false}, {result.Failed, result.TestCounts{Failed: 1}, false},
	} {
		if got := render(t, "human", scriptEvents(c.status, setEvent("a", c.status, c.counts)), Options{}); strings.Contains(got, note) != c.ended {
			t.Errorf("%+v:\n%s", c, got)
		}
	}
}

func TestEveryOpeningIsRecognized(t *testing.T) {
	script, item := event.Item{Kind: result.TestSet}, event.Item{Kind: result.TestItem}
	for want, jobs := range map[string][]event.Item{
		"runtests.jl": {script}, "2 test scripts": {script, script}, "1 test item and runtests.jl": {item, script}, "2 test items": {item, {}},
	} {
		started := eventsOf(nil)[:1]
		for i := range jobs {
			jobs[i].ID = strings.Repeat("a", i)
		}
		started[0].Run.Items, started[0].Run.Found = jobs, len(jobs)
		got := render(t, "human", started, Options{})
		if got != "Running "+want+" on Default\n" || !Recognize([]byte(got)) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestBarFollowsAScript(t *testing.T) {
	var run Run
	bar, s := &progressBar{terminal: io.Discard, started: time.Now(), sets: map[task]bool{}}, &stream{out: io.Discard, collector: &run}
	var lines []string
	for i, e := range withdrawnAndRepeated()[:7] {
		if err := run.Report(e); err != nil {
			t.Fatal(err)
		}
		if err := s.handle(e, func(e event.Event) { bar.follow(e, s) }); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, bar.line(80, time.Duration(i)*barInterval))
	}
	wantText(t, strings.Join(lines, "\n"), `░░░░░░░░░░░░░░░░░░░░ 0/1  0:00  starting Julia
░▓░░░░░░░░░░░░░░░░░░ 0/1  0:00  runtests.jl
░░▓░░░░░░░░░░░░░░░░░ 1 test set  0:00  after a
░░░▓░░░░░░░░░░░░░░░░ 2 test sets, 1 failed  0:00  after b
░░░░▓░░░░░░░░░░░░░░░ 1 test set  0:00  after b
░░░░░▓░░░░░░░░░░░░░░ 2 test sets  0:00  after b
████████████████████ 2 test sets  0:00  `)

	bar.running = []runningTask{{task: task{"job", "profile"}, isScript: true}}
	bar.follow(event.Event{Type: event.Waiting, Item: "job", Profile: "profile", Subject: "a / slow"}, s)
	if line := bar.line(80, 0); !strings.HasSuffix(line, "  in a / slow") {
		t.Error(line)
	}
}

// writes is a Writer that passes on each write.
type writes chan string

func (w writes) Write(text []byte) (int, error) {
	w <- string(text)
	return len(text), nil
}

func TestBatchesKeepTheTextAndNeedNoLaterEvent(t *testing.T) {
	events := withdrawnAndRepeated()
	wantText(t, render(t, "human", events, Options{Batch: true}), render(t, "human", events, Options{}))

	out := make(writes, 2)
	batch := &batchWriter{out: out}
	batch.hold([]byte("a\n"))
	select {
	case got := <-out:
		wantText(t, got, "a\n")
	case <-time.After(time.Minute):
		t.Error("a line is held for as long as the next test set runs")
	}
}
