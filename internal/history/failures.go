package history

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// The failures of the last run that had any are kept as results, with only what it takes to run them again.
// A later run that passes leaves them, since a failure that depends on order passes when it is run alone.

// LastFailures is nil if there are none on record for the checkout at root.
func LastFailures(cacheDir, root string) *result.Result {
	var failures result.Result
	text, err := textfile.Read(failuresFile(cacheDir, root), maxFileSize)
	if err != nil || json.Unmarshal(text, &failures) != nil || len(failures.Items) == 0 {
		return nil
	}
	return &failures
}

func failuresFile(cacheDir, root string) string {
	return strings.TrimSuffix(file(cacheDir, root), ".json") + "-failures.json"
}

// runFailures collects the failures of one run.
type runFailures struct {
	legs []result.Leg
	jobs []event.Item
	// outcomes are by the id of their job.
	outcomes  map[string][]result.Outcome
	processes map[string]bool
	orders    map[string][]string
	isRed     bool
}

func (f *runFailures) note(e event.Event) {
	switch e.Type {
	case event.RunStarted:
		f.legs, f.jobs = e.Run.Profiles, e.Run.Items
	case event.ItemFinished:
		if first, failed := e.Outcome.FirstFailure(); failed {
			f.add(e, first)
		}
	case event.RunFinished:
		f.orders = maps.Clone(e.ProcessOrders)
		maps.DeleteFunc(f.orders, func(process string, _ []string) bool { return !f.processes[process] })
	}
}

func (f *runFailures) add(e event.Event, first result.Attempt) {
	brief := result.Outcome{ProfileName: e.Profile, Status: first.Status, Flaky: e.Outcome.Flaky, Seed: first.Seed}
	for _, m := range first.Messages[:min(len(first.Messages), 1)] {
		brief.Messages = append(brief.Messages, result.Message{URI: m.URI, Line: m.Line, Source: m.Source})
	}
	if c := first.Circumstances; c != nil {
		brief.Circumstances, f.processes[c.Process] = &result.Circumstances{Flags: c.Flags, Process: c.Process, Position: c.Position}, true
	}
	f.outcomes[e.Item], f.isRed = append(f.outcomes[e.Item], brief), f.isRed || !brief.Flaky
}

func stayedRed(item result.Item) bool {
	return slices.ContainsFunc(item.Profiles, func(outcome result.Outcome) bool { return !outcome.Flaky })
}

func (f *runFailures) save(cacheDir, root string) error {
	if len(f.outcomes) == 0 {
		return nil
	}
	// A flaky item is worth keeping, but not in the place of one that stayed red.
	if earlier := LastFailures(cacheDir, root); !f.isRed && earlier != nil && slices.ContainsFunc(earlier.Items, stayedRed) {
		return nil
	}
	failures := result.Result{Legs: f.legs, ProcessOrders: f.orders}
	for _, job := range f.jobs {
		if outcomes := f.outcomes[job.ID]; outcomes != nil {
			failures.Items = append(failures.Items, result.Item{ID: job.ID, Name: job.Name, URI: job.URI, Line: job.Line, Kind: job.Kind, Profiles: outcomes})
		}
	}
	return textfile.Write(failuresFile(cacheDir, root), func(w io.Writer) error { return json.NewEncoder(w).Encode(failures) })
}
