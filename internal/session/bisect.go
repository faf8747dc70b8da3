package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/jlci/jlci/internal/bisect"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/suite"
)

// Finding is what a bisection has found out about an item.
type Finding struct {
	Item *suite.Job
	// Fails is false if the failure could not be brought back. Otherwise it needs the items in After, which may be none.
	Fails bool
	After []*suite.Job
	// OtherFailure is the message of the failure that was seen, if that is not the recorded one.
	OtherFailure string
	// Command shows the failure.
	Command string
	Runs    int
}

// bisection runs one item after different earlier ones, each time in a new process. Its runs leave no history.
type bisection struct {
	*planner
	Finding
	notes io.Writer
}

// Bisect finds the earlier items that a failure needs. If results is nil, the failure is one of the last failing run.
// It says on notes what it tries.
func (s *Session) Bisect(ctx context.Context, request BisectRequest, results *result.Result, notes io.Writer) (*Finding, error) {
	failure, err := s.chooseFailure(ctx, request, results, notes)
	if err != nil {
		return nil, err
	}
	run, err := s.requestFor(ctx, request, failure, notes)
	if err != nil {
		return nil, err
	}
	variant, err := run.onlyVariant("bisect")
	if err != nil {
		return nil, err
	}
	p, err := s.newPlanner(ctx, run, variant, seed.ParseOrPick(""))
	if err != nil {
		return nil, err
	}
	defer p.Selected.Close()
	b := &bisection{planner: p, notes: notes}
	earlier, err := b.prepare(failure)
	if err != nil {
		return nil, err
	}
	if err := b.search(ctx, failure.Attempt, earlier); err != nil {
		return nil, err
	}
	b.earlier, b.request.Running.Isolate = b.After, false
	found := b.withVariables()
	found.Paths, found.Order.After = []string{placeOf(b.Item)}, nil
	for _, job := range b.After {
		found.Order.After = append(found.Order.After, placeOf(job))
	}
	b.Command = b.command(found)
	return &b.Finding, nil
}

// prepare finds the failure's item in this checkout, and those that ran before it.
func (b *bisection) prepare(failure *recordedFailure) (earlier []*suite.Job, err error) {
	byID := b.jobsByID()
	if b.Item = byID[failure.job.ID]; b.Item == nil {
		return nil, fmt.Errorf("the item %q is no longer there", failure.job.Name)
	}
	b.Item.Retries, b.Selected.Jobs = 0, []*suite.Job{b.Item}
	for _, id := range failure.earlier {
		if job := byID[id]; job != nil && job.Package == b.Item.Package && job.Script == nil {
			earlier = append(earlier, job)
		} else {
			fmt.Fprintf(b.notes, "warning: the earlier item %q is not in this checkout, and is left out\n", result.NameInID(id))
		}
	}
	for _, warning := range b.Selected.Warnings {
		if warning.URI == "" {
			fmt.Fprintln(b.notes, "warning:", plaintext.Log.Printable(warning.Message))
		}
	}
	b.earlier = earlier
	fmt.Fprintf(b.notes, "Bisecting %q, which failed after %s, with: %s\n", b.Item.Name, result.Plural(len(earlier), "item"),
		plaintext.Log.Printable(b.session.config.Reader.Shell.Join(b.commandFlags(b.withVariables())...)))
	return earlier, nil
}

func (b *bisection) search(ctx context.Context, recorded result.Attempt, earlier []*suite.Job) error {
	alone, err := b.try(ctx, nil)
	if err != nil {
		return err
	}
	// Files may have been edited since, so the failure to look for is the one that the whole order gives now.
	wanted := alone
	if !isSameFailure(alone, recorded) && len(earlier) > 0 {
		if wanted, err = b.try(ctx, earlier); err != nil {
			return err
		}
	}
	if b.Fails = wanted.Status.Failing(); !b.Fails {
		return nil
	}
	if !isSameFailure(wanted, recorded) && len(wanted.Messages) > 0 {
		b.OtherFailure = wanted.Messages[0].Message
	}
	if isSameFailure(alone, wanted) {
		return nil
	}
	b.After, err = bisect.Needed(earlier, func(some []*suite.Job) (bool, error) {
		attempt, err := b.try(ctx, some)
		return isSameFailure(attempt, wanted), err
	})
	return err
}

// isSameFailure goes by the status and by the first line that failed, and not by values, which may differ each time.
func isSameFailure(a, b result.Attempt) bool {
	if a.Status != b.Status || !a.Status.Failing() || len(a.Messages) == 0 || len(b.Messages) == 0 {
		return a.Status == b.Status && a.Status.Failing()
	}
	first, other := a.Messages[0], b.Messages[0]
	return first.Line == other.Line && filepath.Base(first.URI) == filepath.Base(other.URI) ||
		first.Source != nil && other.Source != nil && *first.Source == *other.Source
}

func (b *bisection) try(ctx context.Context, earlier []*suite.Job) (result.Attempt, error) {
	b.earlier, b.request.Running.Isolate, b.caches = earlier, len(earlier) == 0, b.openCompileCaches()
	defer b.caches.Close()
	plan, err := b.plan()
	if err != nil {
		return result.Attempt{}, err
	}
	var collector event.Collector
	if err := runner.Run(ctx, plan, b.session.workers, &collector); err != nil {
		return result.Attempt{}, err
	}
	outcome := collector.Result().Items[0].Profiles[0]
	if outcome.Attempts == 0 && len(outcome.Messages) > 0 {
		return result.Attempt{}, errors.New("the item does not run here: " + plaintext.Log.Printable(outcome.Messages[0].Message))
	}
	b.Runs++
	after := "alone"
	if len(earlier) > 0 {
		after = "after " + result.Plural(len(earlier), "item")
	}
	fmt.Fprintf(b.notes, "  run %d, %s: %s\n", b.Runs, after, outcome.Status)
	attempt, _ := outcome.FirstFailure()
	return attempt, nil
}

// placeOf is FILE::NAME, from the working folder.
func placeOf(job *suite.Job) string {
	return paths.FromWorkingFolder(job.File) + "::" + result.NameInID(job.ID)
}
