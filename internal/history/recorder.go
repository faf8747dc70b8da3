package history

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

const (
	// keptDays is how long an item that no longer runs is remembered, counted back from the latest run.
	keptDays = 90
	// lockTimeout is short, since an interrupted run has only seconds to write its reports.
	lockTimeout = 2 * time.Second
)

// Recorder is an event.Reporter that adds a run's outcomes to the history.
type Recorder struct {
	cacheDir, root string
	ran            History
	today          int64
	// julias has the JuliaName of each profile.
	julias map[string]string
	// outcomes says whether an item failed on a Julia. Few items need theirs stored.
	outcomes map[itemOnJulia]bool
	// cases has an entry for each job that has reported any.
	cases    map[string]*jobCases
	failures runFailures
}

type itemOnJulia struct {
	id, julia string
}

// NewRecorder records for the checkout at root.
func NewRecorder(cacheDir, root string) *Recorder {
	return &Recorder{
		cacheDir: cacheDir, root: root, ran: History{}, julias: map[string]string{}, outcomes: map[itemOnJulia]bool{}, cases: map[string]*jobCases{},
		failures: runFailures{outcomes: map[string][]result.Outcome{}, processes: map[string]bool{}},
	}
}

// Report notes a job's outcome. One that a dry run, fail-fast or an interruption kept from running
// has no new outcome, so it keeps the entry that it had.
func (r *Recorder) Report(e event.Event) error {
	if e.Type == event.RunStarted {
		for _, profile := range e.Run.Profiles {
			r.julias[profile.Name] = JuliaName(profile.JuliaVersion, profile.Arch)
		}
	}
	r.noteCases(e)
	r.failures.note(e)
	// A pass in a reused worker may be due to what an earlier run left there, so it must not erase a failure.
	if e.Type == event.RunFinished && e.Fresh != nil && !*e.Fresh {
		maps.DeleteFunc(r.ran, func(_ string, entry Entry) bool { return !entry.Failed })
		maps.DeleteFunc(r.outcomes, func(_ itemOnJulia, failed bool) bool { return !failed })
	}
	if e.Type != event.ItemFinished || e.Outcome.Status == result.Skipped {
		return nil
	}
	r.today = e.Time.Unix() / (24 * 60 * 60)
	entry := r.ran[e.Item]
	entry.Day = r.today
	entry.Failed = entry.Failed || e.Outcome.Status.Failing()
	entry.Duration = max(entry.Duration, durationOfAttempt(e.Outcome))
	r.ran[e.Item] = entry
	r.outcomes[itemOnJulia{e.Item, r.julias[e.Profile]}] = e.Outcome.Status.Failing()
	return nil
}

func (r *Recorder) noteCases(e event.Event) {
	cases := r.cases[e.Item]
	if cases == nil && (e.Type == event.CaseFinished || e.MayLack != nil) {
		cases = &jobCases{}
		r.cases[e.Item] = cases
	}
	switch {
	case cases == nil:
	case e.Type == event.CaseFinished:
		cases.reports = append(cases.reports, caseReport{e.Case, e.Profile, e.Outcome})
	case e.MayLack != nil:
		cases.mayLack = append(cases.mayLack, e.MayLack)
	case e.Type == event.CaseWithdrawn:
		cases.withdraw(e)
	case e.Type == event.ItemFinished:
		cases.finish(e)
	}
}

func durationOfAttempt(outcome *result.Outcome) time.Duration {
	if outcome.Duration == nil {
		return 0
	}
	return time.Duration(*outcome.Duration * float64(time.Millisecond) / float64(max(outcome.Attempts, 1)))
}

// Close saves the history. It never fails, since a cache that cannot be written should not fail a run.
func (r *Recorder) Close() error {
	if len(r.ran) > 0 {
		_ = r.save()
		_ = r.failures.save(r.cacheDir, r.root)
	}
	return nil
}

// save reads the file again under a lock, so that what a concurrent run has added is kept.
func (r *Recorder) save() error {
	path := file(r.cacheDir, r.root)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	// Without the lock the file is still replaced whole; at worst another run's entries are lost.
	lock := flock.New(path + ".lock")
	if locked, _ := lock.TryLockContext(ctx, 5*time.Millisecond); locked {
		defer lock.Close()
	}
	all := Load(r.cacheDir, r.root)
	for id, entry := range r.ran {
		if entry.Duration == 0 {
			entry.Duration = all[id].Duration
		}
		entry.EncodedCases = all[id].EncodedCases
		failureStands := false
		if cases := r.cases[id]; cases != nil {
			entry.EncodedCases = cases.encode(id, all[id])
			failureStands = cases.mayLack != nil && mergePartialRun(&entry, all[id])
		}
		if entry.Failed || all[id].FailedOn != nil {
			entry.FailedOn = r.failedOn(id, all[id].FailedOn, failureStands)
		}
		all[id] = entry
	}
	maps.DeleteFunc(all, func(_ string, entry Entry) bool { return entry.Day < r.today-keptDays })
	return textfile.Write(path, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(historyFile{version, all})
	})
}

// failedOn adds this run's outcomes of an item to the earlier ones. It is nil if none of them is a failure.
func (r *Recorder) failedOn(id string, earlier map[string]bool, keepsFailures bool) map[string]bool {
	outcomes := map[string]bool{}
	maps.Copy(outcomes, earlier)
	for _, julia := range r.julias {
		if failed, ran := r.outcomes[itemOnJulia{id, julia}]; ran {
			outcomes[julia] = failed || keepsFailures && earlier[julia]
		}
	}
	if !slices.Contains(slices.Collect(maps.Values(outcomes)), true) {
		return nil
	}
	return outcomes
}
