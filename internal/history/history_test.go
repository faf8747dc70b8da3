package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

const root = "/checkout"

func finished(day int64, id string, status result.Status, milliseconds float64, attempts int) event.Event {
	outcome := &result.Outcome{Status: status, Attempts: attempts}
	if attempts > 0 {
		outcome.Duration = &milliseconds
	}
	return event.Event{Type: event.ItemFinished, Time: time.Unix(day*24*60*60, 0), Item: id, Outcome: outcome}
}

func record(t *testing.T, cacheDir string, events ...event.Event) {
	t.Helper()
	var recorder event.Reporter = NewRecorder(cacheDir, root)
	for _, e := range append(events, event.Event{Type: event.RunFinished}) {
		if err := recorder.Report(e); err != nil {
			t.Error(err)
		}
	}
	if err := recorder.Close(); err != nil {
		t.Error(err)
	}
}

func TestLaterRunsUpdateOnlyWhatRan(t *testing.T) {
	cache := t.TempDir()
	record(t, cache, finished(1, "long gone", result.Failed, 1, 1))
	record(t, cache,
		finished(50, "not selected", result.Timeout, 5, 1), finished(50, "fixed", result.Failed, 5, 1),
		finished(50, "interrupted", result.Crash, 5, 1), finished(50, "would not load", result.Passed, 5, 1))
	record(t, cache,
		finished(100, "fixed", result.Passed, 6, 3), finished(100, "interrupted", result.Skipped, 0, 0),
		finished(100, "would not load", result.Errored, 0, 0),
		finished(100, "two profiles", result.Failed, 9, 1), finished(100, "two profiles", result.Passed, 1, 1))
	const ms = time.Millisecond
	want := History{
		"not selected": {5 * ms, true, 50, nil, nil}, "fixed": {2 * ms, false, 100, nil, nil}, "interrupted": {5 * ms, true, 50, nil, nil},
		"would not load": {5 * ms, true, 100, nil, nil}, "two profiles": {9 * ms, true, 100, nil, nil},
	}
	if diff := cmp.Diff(want, Load(cache, root)); diff != "" {
		t.Error(diff)
	}
	if other := Load(cache, "/another"); len(other) > 0 {
		t.Errorf("another checkout has %v", other)
	}
}

func set(name string, status result.Status, milliseconds float64) event.Event {
	e := finished(1, "J", status, milliseconds, 1)
	e.Type, e.Case = event.CaseFinished, &event.Item{ID: "J / " + name, Name: name}
	return e
}

func sumOfSets(status result.Status) event.Event {
	e := finished(1, "J", status, 9, 1)
	e.SumOfCases = true
	return e
}

func TestSetsAreKeptUntilAWholeRunLacksThem(t *testing.T) {
	const ms = time.Millisecond
	cache := t.TempDir()
	withdrawal := event.Event{Type: event.CaseWithdrawn, Item: "J", Case: &event.Item{ID: "J / withdrawn"}}
	elsewhere := set("a", result.Passed, 4)
	elsewhere.Profile = "another"
	for _, run := range []struct {
		name   string
		events []event.Event
		want   []Case
	}{
		{"the first run", []event.Event{
			set("a", result.Passed, 2), elsewhere, set("withdrawn", result.Failed, 1), set("random 1", result.Failed, 3), withdrawal,
			sumOfSets(result.Failed),
		}, []Case{{ID: "a", Duration: 4 * ms}, {ID: "random 1", Duration: 3 * ms, Failed: true}}},
		{"a crash", []event.Event{set("a", result.Crash, 2), sumOfSets(result.Crash)}, []Case{{ID: "a", Duration: 2 * ms, Failed: true}, {ID: "random 1", Duration: 3 * ms, Failed: true}}},
		{"no start", []event.Event{finished(1, "J", result.Errored, 0, 0)}, []Case{{ID: "a", Duration: 2 * ms, Failed: true}, {ID: "random 1", Duration: 3 * ms, Failed: true}}},
		{"a whole run", []event.Event{set("random 2", result.Failed, 3), sumOfSets(result.Failed)}, []Case{{ID: "random 2", Duration: 3 * ms, Failed: true}}},
	} {
		record(t, cache, run.events...)
		past := Load(cache, root)
		if diff := cmp.Diff(run.want, past["J"].Cases()); diff != "" || len(past) != 1 || !past["J"].Failed || past["J"].Duration != 9*ms {
			t.Errorf("after %s: %+v\n%s", run.name, past, diff)
		}
	}
}

func TestAPartLeavesTheOtherSetsAsTheyWere(t *testing.T) {
	cache := t.TempDir()
	without := func(names ...string) event.Event {
		return event.Event{Type: event.PartFinished, Item: "J", MayLack: func(name string, _ bool) bool { return slices.Contains(names, name) }}
	}
	for _, run := range []struct {
		name   string
		events []event.Event
		failed string
	}{
		{"a whole run", []event.Event{set("a", result.Failed, 1), set("b", result.Failed, 1), set("gone", result.Failed, 1), sumOfSets(result.Failed)}, "a b gone"},
		{"a part", []event.Event{set("a", result.Passed, 1), without("b"), sumOfSets(result.Passed)}, "b"},
		{"another set of that name", []event.Event{set("b", result.Passed, 1), without("a", "b"), sumOfSets(result.Passed)}, "b"},
		{"the last failure", []event.Event{set("b", result.Passed, 1), without("a"), sumOfSets(result.Passed)}, ""},
		{"a crash outside sets", []event.Event{set("runtests.jl", result.Crash, 1), sumOfSets(result.Crash)}, "runtests.jl"},
		{"a part after that", []event.Event{set("a", result.Passed, 1), without("b"), sumOfSets(result.Passed)}, "runtests.jl"},
	} {
		record(t, cache, run.events...)
		entry := Load(cache, root)["J"]
		var failed []string
		for _, c := range entry.Cases() {
			if c.Failed {
				failed = append(failed, c.ID)
			}
		}
		if got := strings.Join(failed, " "); got != run.failed || entry.Rerun([]string{""})[0] != (got != "") || len(entry.Cases()) < 2 {
			t.Errorf("after %s: %q of %+v", run.name, got, entry)
		}
	}
}

func TestEachJuliaRerunsItsOwnFailures(t *testing.T) {
	cache := t.TempDir()
	run := func(outcomes map[string]result.Status) {
		events := []event.Event{{Type: event.RunStarted, Run: &event.Run{}}}
		for version, status := range outcomes {
			events[0].Run.Profiles = append(events[0].Run.Profiles, result.Leg{Name: "on " + version, JuliaVersion: version})
			e := finished(1, "a", status, 1, 1)
			e.Profile = "on " + version
			events = append(events, e)
		}
		record(t, cache, events...)
	}
	reruns := func(want string, versions ...string) {
		t.Helper()
		for i, version := range versions {
			versions[i] = JuliaName(version, "")
		}
		if got := fmt.Sprint(Load(cache, root)["a"].Rerun(versions)); got != want {
			t.Errorf("on %v: got %s, want %s", versions, got, want)
		}
	}
	// This is all that a file without "failed_on" knows.
	record(t, cache, finished(1, "a", result.Failed, 1, 1))
	reruns("[true true]", "old", "new")
	run(map[string]result.Status{"old": result.Failed, "new": result.Passed})
	reruns("[true false false]", "old", "new", "other")
	reruns("[false]", "new")
	reruns("[true]", "other")
	run(map[string]result.Status{"new": result.Passed})
	reruns("[true]", "old")
	reruns("[false]", "other")
	run(map[string]result.Status{"old": result.Passed})
	reruns("[false false]", "old", "new")
	if entry := Load(cache, root)["a"]; entry.FailedOn != nil {
		t.Errorf("an item that fails nowhere keeps %v", entry.FailedOn)
	}
}

func TestConcurrentRunsKeepEachOthersEntries(t *testing.T) {
	cache := t.TempDir()
	var runs sync.WaitGroup
	for i := range 8 {
		runs.Add(1)
		go func() {
			defer runs.Done()
			record(t, cache, finished(1, fmt.Sprint(i), result.Failed, 1, 1))
		}()
	}
	runs.Wait()
	if got := Load(cache, root); len(got) != 8 {
		t.Errorf("got %v", got)
	}
}

func TestDamagedFileIsNoHistory(t *testing.T) {
	cache := t.TempDir()
	record(t, cache, finished(1, "a", result.Failed, 1, 1))
	whole, err := os.ReadFile(file(cache, root))
	if err != nil {
		t.Fatal(err)
	}
	for _, damaged := range []string{"", string(whole[:len(whole)-3]), "null", "\x00\xff", `{"version":1}`, `{"version":2,"items":{"a":{}}}`} {
		if err := os.WriteFile(file(cache, root), []byte(damaged), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := Load(cache, root); len(got) > 0 {
			t.Errorf("%q gave %v", damaged, got)
		}
		if record(t, cache, finished(1, "b", result.Failed, 1, 1)); !Load(cache, root)["b"].Failed {
			t.Errorf("%q was not replaced", damaged)
		}
	}
}

func TestUnwritableCacheFailsNoRun(t *testing.T) {
	notFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notFolder, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	record(t, notFolder, finished(1, "a", result.Passed, 1, 1))
}

func BenchmarkTenThousandItems(b *testing.B) {
	cache := b.TempDir()
	recorder := NewRecorder(cache, root)
	for i := range 10000 {
		_ = recorder.Report(finished(1, fmt.Sprint("Package@12345678/test/file.jl::item number ", i), result.Passed, 1, 1))
	}
	for b.Loop() {
		Load(cache, root)
		recorder.Close()
	}
}
