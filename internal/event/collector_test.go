package event

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/result"
)

// started is a run of an item and of a job that reports cases, on the profiles p and q. The item runs on p only.
func started() Event {
	return Event{Type: RunStarted, Version: Version, Run: &Run{
		Profiles: []result.Leg{{Name: "p"}, {Name: "q"}},
		Items:    []Item{{ID: "item", Profiles: []string{"p"}}, {ID: "job", ReportsCases: true}},
	}}
}

func finished(job, profile string, status result.Status) Event {
	return Event{Type: ItemFinished, Item: job, Profile: profile, Outcome: &result.Outcome{Status: status}}
}

func summed(status result.Status) Event {
	e := finished("job", "p", status)
	e.SumOfCases = true
	return e
}

func caseOf(job, profile, id string, status result.Status) Event {
	return Event{Type: CaseFinished, Item: job, Profile: profile, Case: &Item{ID: id}, Outcome: &result.Outcome{Status: status}}
}

func withdrawn() Event {
	return Event{Type: CaseWithdrawn, Item: "job", Profile: "p", Case: &Item{ID: "a"}}
}

func ended() Event {
	complete := true
	return Event{Type: RunFinished, Complete: &complete}
}

func wholeRun() []Event {
	return []Event{
		started(), caseOf("job", "q", "b", result.Failed), caseOf("job", "p", "a", result.Passed), finished("item", "p", result.Passed),
		caseOf("job", "p", "b", result.Passed), summed(result.Passed), finished("job", "q", result.Crash), ended(),
	}
}

func collect(events []Event) (*Collector, error) {
	var c Collector
	for _, e := range events {
		if err := c.Report(e); err != nil {
			return nil, err
		}
	}
	return &c, nil
}

func describe(r *result.Result) string {
	var outcomes []string
	for _, item := range r.Items {
		for _, outcome := range item.Profiles {
			outcomes = append(outcomes, fmt.Sprint(item.ID, "@", outcome.ProfileName, " ", outcome.Status))
		}
	}
	return strings.Join(outcomes, ", ")
}

func TestCasesAreJoinedAcrossProfiles(t *testing.T) {
	c, err := collect(wholeRun())
	if err != nil {
		t.Fatal(err)
	}
	const want = "item@p passed, b@p passed, b@q failed, a@p passed, job@q crash"
	if r := c.Result(); describe(r) != want || len(r.Items) != 4 || !r.Legs[0].Complete || c.Planned() != 3 || c.CasesKnown() {
		t.Errorf("got %s, with %d planned", describe(r), c.Planned())
	}
}

func TestARunThatIsCutOffIsIncomplete(t *testing.T) {
	events := wholeRun()
	for count := 1; count < len(events); count++ {
		c, err := collect(events[:count])
		if err != nil {
			t.Fatal(err)
		}
		before := c.Result()
		if c, err = collect(append(events[:count:count], c.Remainder()...)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(before, c.Result()); diff != "" || before.Legs[0].Complete || c.Remainder() != nil {
			t.Errorf("after %d events: %s\n%s", count, describe(before), diff)
		}
	}
	if c, err := collect([]Event{started(), ended()}); err != nil || c.Result().Legs[0].Complete {
		t.Errorf("a run that ends without its outcomes is complete; %v", err)
	}
}

func TestEventsThatNoRunCouldSendAreRefused(t *testing.T) {
	passing, failing := caseOf("job", "p", "a", result.Passed), caseOf("job", "p", "a", result.Failed)
	for _, c := range []struct {
		want   string
		events []Event
	}{
		{"a second run_started", []Event{started()}},
		{"follows run_finished", []Event{ended(), passing}},
		{`"other", which was not selected`, []Event{finished("other", "p", result.Passed)}},
		{`not selected on "q"`, []Event{finished("item", "q", result.Passed)}},
		{`the profile "r"`, []Event{finished("item", "r", result.Passed)}},
		{"already finished", []Event{finished("item", "p", result.Failed), finished("item", "p", result.Passed)}},
		{"already finished", []Event{finished("job", "p", result.Passed), failing}},
		{`has no "outcome"`, []Event{{Type: ItemFinished}}},
		{`has no "case"`, []Event{{Type: CaseFinished}}},
		{"does not report cases", []Event{caseOf("item", "p", "a", result.Passed)}},
		{`the id "a"`, []Event{failing, passing}},
		{`the id "item"`, []Event{caseOf("job", "p", "item", result.Passed)}},
		{"has not finished", []Event{withdrawn()}},
		{"has not finished", []Event{passing, withdrawn(), withdrawn()}},
		{"does not agree", []Event{passing, withdrawn(), summed(result.Passed)}},
		{"does not agree", []Event{summed(result.Passed)}},
		{"does not agree", []Event{passing, summed(result.Failed)}},
		{"does not agree", []Event{failing, summed(result.Passed)}},
	} {
		if _, err := collect(append([]Event{started()}, c.events...)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestALogCutAtAnyByteKeepsItsWholeEvents(t *testing.T) {
	var log bytes.Buffer
	writer := NewLogWriter(&log)
	for _, e := range wholeRun() {
		if err := writer.Report(e); err != nil {
			t.Fatal(err)
		}
	}
	text := log.String()
	for size := strings.Index(text, "\n"); size <= len(text); size++ {
		var got []Event
		err := ReadLog(strings.NewReader(text[:size]), func(e Event) error { got = append(got, e); return nil })
		// An event is whole without its newline.
		whole := strings.Count(text[:min(size+1, len(text))], "\n")
		if diff := cmp.Diff(wholeRun()[:whole], got); diff != "" || errors.Is(err, ErrCutShort) != (whole < len(wholeRun())) {
			t.Fatalf("%d bytes: %v\n%s", size, err, diff)
		}
	}
}

func TestLogsOfOtherVersions(t *testing.T) {
	const run = `,"run":{"profiles":[{"name":"p"}]}}` + "\n"
	for log, want := range map[string]string{
		`{"type":"run_started","version":2` + run: "upgrade jlci",
		`{"type":"run_started"` + run:             `no valid "version"`,
		`{"testitems":[]}` + "\n":                 "not an event log",
		`{"type":"run_started","version":1` + run + `{"type":"later","outcome":1}` + "\n" + `{"type":"run_finished","complete":true}`: "<nil>",
		`{"type":"run_started","version":1` + run + `{"type":"case_finished","outcome":1}` + "\n":                                     "line 2: a damaged case_finished",
		`{"type":"run_started","version":1` + run + `{"type":"case_withdrawn","case":1}` + "\n":                                       "line 2: a damaged case_withdrawn",
	} {
		if err := ReadLog(strings.NewReader(log), new(Collector).Report); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", log, err, want)
		}
	}
}
