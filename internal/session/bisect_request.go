package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/reproduce"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// BisectRequest chooses a recorded failure. Its other options overrule those that were recorded with that.
type BisectRequest struct {
	Query `embed:""`

	ProfileName string `name:"profile-name" group:"Selection" placeholder:"NAME" help:"Take the failure on this leg."`

	Workers pool.Options `embed:"" group:"Julia"`
}

// recordedFailure is an item of this checkout, with how it once failed.
type recordedFailure struct {
	result.Attempt
	job     *suite.Job
	leg     result.Leg
	earlier []string
	isFlaky bool
	// root is this checkout's, and isLocal says that the failure was seen in it.
	root    string
	isLocal bool
}

// chooseFailure prefers an item that stayed red, and then one that had others before it.
func (s *Session) chooseFailure(ctx context.Context, request BisectRequest, results *result.Result, notes io.Writer) (*recordedFailure, error) {
	// The failure may be of a test that the file leaves out.
	request.Settings = request.Settings.With(selectors...)
	listing, err := s.List(ctx, request.Query)
	if err != nil {
		return nil, err
	}
	if listing.downstream != nil {
		return nil, errors.New("bisect does not take a downstream package; run it in that package's own folder")
	}
	isLocal := results == nil
	if isLocal {
		cacheDir, err := install.CacheDir(request.Julia.testEnv(s.config.Env))
		if err != nil {
			return nil, err
		}
		variant, _ := request.onlyVariant("bisect") // List has checked it.
		if results = history.LastFailures(cacheDir, historyKey(listing.root, variant)); results == nil {
			return nil, errors.New("no failing run of this checkout is on record; run the tests first, or give a results file or the --variant that failed")
		}
	}
	failures, err := failuresAmong(listing.Selected.Jobs, results, request.ProfileName)
	if err != nil {
		return nil, err
	}
	rank := func(f *recordedFailure) int {
		return slices.Index([]bool{!f.isFlaky && len(f.earlier) > 0, len(f.earlier) > 0, !f.isFlaky, true}, true)
	}
	chosen := slices.MinFunc(failures, func(a, b *recordedFailure) int { return cmp.Compare(rank(a), rank(b)) })
	if slices.ContainsFunc(failures, func(f *recordedFailure) bool { return f.job != chosen.job }) {
		fmt.Fprintln(notes, "Several items failed. To choose another, give its FILE:LINE or --name.")
	}
	chosen.root, chosen.isLocal = listing.root, isLocal
	return chosen, nil
}

// failuresAmong gives at least one failure of an item, or says why there is none.
func failuresAmong(selected []*suite.Job, r *result.Result, profile string) (failures []*recordedFailure, err error) {
	jobs := map[string]*suite.Job{}
	for _, job := range selected {
		jobs[job.ID] = job
	}
	whyNone := "nothing failed in these results"
	if profile != "" {
		whyNone += " on a leg called " + strconv.Quote(profile)
	}
	for i := range r.Items {
		item := &r.Items[i]
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			first, failed := outcome.FirstFailure()
			switch {
			case !failed || profile != "" && outcome.ProfileName != profile:
			case item.Kind == result.TestSet:
				whyNone = "a test script failed, and its sets always run in the order of the script, so there is no order to bisect"
			case first.Circumstances == nil:
				whyNone = "these results do not say in which order the items ran; they come from another tool or an earlier jlci"
			case jobs[item.ID] == nil:
				whyNone = fmt.Sprintf("no item that failed, such as %q, is among the selected items of this checkout", item.Name)
			default:
				failure := &recordedFailure{Attempt: first, job: jobs[item.ID], earlier: first.RanAfter, isFlaky: outcome.Flaky}
				if order := r.ProcessOrders[first.Process]; first.Position >= 0 && first.Position <= len(order) {
					failure.earlier = order[:first.Position]
				}
				failure.earlier = first.WithoutOwnRepeats(failure.earlier, item.ID)
				if at := slices.IndexFunc(r.Legs, func(leg result.Leg) bool { return leg.Name == outcome.ProfileName }); at >= 0 {
					failure.leg = r.Legs[at]
				}
				failures = append(failures, failure)
			}
		}
	}
	if failures == nil {
		return nil, errors.New(whyNone)
	}
	return failures, nil
}

// requestFor is a run of the failure's package on one Julia, with the failure's seed and flags.
func (s *Session) requestFor(ctx context.Context, request BisectRequest, failure *recordedFailure, notes io.Writer) (Request, error) {
	run := option.Defaults[Request]()
	run.Query, run.Workers = request.Query, request.Workers
	run.Paths, run.Selection = []string{failure.job.Package.Dir, failure.job.File}, selection.Options{}
	if failure.Seed != nil && !failure.IsRepeat() {
		run.Running.Seed = fmt.Sprint(*failure.Seed)
	}
	run.Running.FailFast = true
	run.Settings = run.Settings.With(append([]string{"failfast", "seed", "shuffle", "split"}, selectors...)...)
	namesJulia := len(run.Julia.Commands)+len(run.Julia.Channels) > 0
	var flags []string
	for _, flag := range failure.Flags {
		name, _, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		if !slices.Contains(selectors, name) && (!reproduce.NamesJulia(flag) || failure.isLocal && !namesJulia) {
			flags, run.Settings = append(flags, flag), run.Settings.With(name, strings.TrimPrefix(name, "no-"))
		}
	}
	if err := cmp.Or(option.ApplyRerunFlags(&run, flags), run.Check()); err != nil {
		return run, err
	}
	run.expandRoot(failure.root)
	variant, err := run.onlyVariant("bisect")
	if err != nil {
		return run, err
	}
	settled, _ := run.Settled(variant)
	julias, err := settled.Julia.probe(ctx, s.config.Env)
	if err != nil {
		return run, err
	}
	if len(julias) > 1 {
		return run, errors.New("bisect runs on one Julia; give only one")
	}
	channel := reproduce.Channel(failure.leg)
	if namesJulia || channel == "" || channel == reproduce.Channel(result.Leg{JuliaVersion: julias[0].Version.String(), Arch: julias[0].Arch}) {
		return run, nil
	}
	onChannel := run
	onChannel.Julia.Channels, onChannel.Settings = []string{channel}, run.Settings.With("juliaup-channel")
	if _, err := onChannel.Julia.probe(ctx, s.config.Env); err == nil {
		return onChannel, nil
	}
	fmt.Fprintf(notes, "warning: it failed on Julia %q, which juliaup did not start, so this uses Julia %s\n", channel, julias[0].Version)
	return run, nil
}
