package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/result"
)

// BenchmarkTenThousandSets is what a script's passing sets cost in a log and in the history.
func BenchmarkTenThousandSets(b *testing.B) {
	const job, uri = "P@0c5f4e1a/test/runtests.jl::runtests.jl", "file:///repo/test/runtests.jl"
	passed := &result.Outcome{Status: result.Passed, Duration: result.Milliseconds(time.Millisecond), Attempts: 1, Counts: &result.TestCounts{Passed: 1}}
	run := &event.Run{Found: 1, Profiles: []result.Leg{{Name: "Default", Root: "/repo"}}, Items: []event.Item{{ID: job, URI: uri, Kind: result.TestSet, ReportsCases: true}}}
	events, complete := []event.Event{{Type: event.RunStarted, Run: run}}, true
	for i := range 10_000 {
		name := fmt.Sprint("all / n=", i)
		set := &event.Item{ID: job + " / " + name, Name: name, URI: uri, Line: 3, Kind: result.TestSet}
		events = append(events, event.Event{Type: event.CaseFinished, Item: job, Profile: "Default", Case: set, Outcome: passed})
	}
	events = append(events, event.Event{Type: event.ItemFinished, Item: job, Profile: "Default", Outcome: passed, SumOfCases: true},
		event.Event{Type: event.RunFinished, Complete: &complete})
	dir := b.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()
	b.ReportAllocs()
	for b.Loop() {
		reporter, err := new(RunOptions).Open(Console{Stdout: IgnoreClosedPipe(log), Stderr: log}, Terminal{}, "")
		if err != nil {
			b.Fatal(err)
		}
		recorder := history.NewRecorder(dir, "/repo")
		for _, e := range events {
			err = errors.Join(err, reporter.Report(e), recorder.Report(e))
		}
		if err := errors.Join(err, reporter.Close(), recorder.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
