package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/seed"
)

// Variants differ in options that hold for a whole plan, such as timeouts and workers. So each has a plan of its own.
// They run one after another, and their events are joined into those of one run.

// planners has one for each variant of the request. The caller closes their selections.
func (s *Session) planners(ctx context.Context, request Request) (all []*planner, err error) {
	names, err := request.VariantNames()
	if err != nil {
		return nil, err
	}
	runSeed := seed.ParseOrPick("")
	for _, name := range names {
		p, err := s.newPlanner(ctx, request, name, runSeed)
		if err != nil {
			closeSelections(all)
			if len(names) > 1 && name != "" {
				err = fmt.Errorf("variant %s: %w", name, err)
			}
			return nil, err
		}
		p.hasSiblings, all = len(names) > 1, append(all, p)
	}
	return all, nil
}

func closeSelections(all []*planner) {
	for _, p := range all {
		p.Selected.Close()
	}
}

// runVariants closes reporter.
func runVariants(ctx context.Context, all []*planner, reporter event.Reporter) error {
	for _, p := range all {
		p.recorder = history.NewRecorder(p.cacheDir, p.historyKey())
		// The reports come first: saving may wait for a lock, and an interrupted run has only seconds.
		defer p.recorder.Close()
	}
	return closeAfter(ctx, runPlans(ctx, all, reporter), reporter)
}

func runPlans(ctx context.Context, all []*planner, reporter event.Reporter) error {
	plans := make([]*runner.Plan, len(all))
	for i, p := range all {
		var err error
		if plans[i], err = p.plan(); err != nil {
			return err
		}
	}
	if len(all) == 1 {
		return all[0].run(ctx, plans[0], reporter)
	}
	joined := &joinedRun{Reporter: reporter, run: joinRuns(all, plans), warned: map[result.Diagnostic]bool{}}
	isInRun := func(plan *runner.Plan) bool {
		return slices.ContainsFunc(joined.run.Profiles, func(leg result.Leg) bool { return leg.Name == plan.Run.Profiles[0].Name })
	}
	joined.left = len(slices.DeleteFunc(slices.Clone(plans), func(plan *runner.Plan) bool { return !isInRun(plan) }))
	for i, p := range all {
		if !isInRun(plans[i]) {
			continue
		}
		if joined.hasFailed && plans[i].FailFast {
			plans[i].SkipAll = "an earlier variant failed, and --failfast is on"
		}
		// The reporter ends a run that was cut off.
		if err := p.run(ctx, plans[i], joined); err != nil {
			return err
		}
	}
	return nil
}

// joinRuns gives each job the profiles of the variants that select it.
func joinRuns(all []*planner, plans []*runner.Plan) event.Run {
	joined := plans[0].Run
	joined.Profiles, joined.Items, joined.DefinitionErrors, joined.Found = nil, []event.Item{}, nil, 0
	joined.Rerun = joinedRerun(all)
	indexOf, found := map[string]int{}, map[string]bool{}
	anyHasJobs := slices.ContainsFunc(plans, func(plan *runner.Plan) bool { return len(plan.Run.Items) > 0 })
	for i, plan := range plans {
		run := &plan.Run
		for _, job := range all[i].Suite.Jobs {
			found[job.ID] = true
		}
		for _, problem := range run.DefinitionErrors {
			if !slices.Contains(joined.DefinitionErrors, problem) {
				joined.DefinitionErrors = append(joined.DefinitionErrors, problem)
			}
		}
		joined.AllowEmpty = joined.AllowEmpty && run.AllowEmpty
		// A report expects each variant from every shard.
		if len(run.Items) == 0 && anyHasJobs && (run.Profiles[0].Shard == nil || run.Profiles[0].Shard.Selected == 0) {
			// The others' tests must not hide that this one has none, unless the command line chose among them.
			if !run.AllowEmpty && !all[i].isNarrowed() {
				joined.DefinitionErrors = append(joined.DefinitionErrors, result.Diagnostic{Message: "the variant " + all[i].variantName() + " selects no test"})
			}
			continue
		}
		joined.Profiles = append(joined.Profiles, run.Profiles...)
		for _, item := range run.Items {
			at, isKnown := indexOf[item.ID]
			if !isKnown {
				at, indexOf[item.ID], joined.Items = len(joined.Items), len(joined.Items), append(joined.Items, item)
				joined.Items[at].Profiles = nil
			}
			for _, leg := range run.Profiles {
				if item.RunsOn(leg.Name) {
					joined.Items[at].Profiles = append(joined.Items[at].Profiles, leg.Name)
				}
			}
		}
	}
	joined.Found = len(found)
	if joined.DefinitionErrors == nil {
		joined.DefinitionErrors = plans[0].Run.DefinitionErrors
	}
	return joined
}

// joinedRerun has the flags of every variant, since one that repeats a variant's own setting may change another.
func joinedRerun(all []*planner) string {
	var flags, commands []string
	for _, p := range all {
		request := p.withVariables()
		request.Variants = []string{p.variantName()}
		earlier := slices.Clone(flags)
		flags = append(flags, slices.DeleteFunc(p.commandFlags(request), func(flag string) bool { return slices.Contains(earlier, flag) })...)
		commands = append(commands, p.command(request, "--failed"))
	}
	// One command has one seed.
	if slices.ContainsFunc(all, func(p *planner) bool { return p.seed != all[0].seed }) {
		return strings.Join(commands, "; ")
	}
	return all[0].commandOf(all[0].request.Paths, append([]string{"--failed"}, flags...))
}

func (p *planner) variantName() string {
	return cmp.Or(p.variant, result.PlainVariant)
}

// isNarrowed reports whether the user chose among the tests, beyond what the settings do.
func (p *planner) isNarrowed() bool {
	isGiven := func(flag string) bool { return p.request.Settings.Given[flag] }
	return slices.ContainsFunc(append([]string{"failed"}, selectors...), isGiven) || p.request.hasPartialPath()
}

// joinedRun passes on the first run_started and the last run_finished, each made to stand for all.
type joinedRun struct {
	event.Reporter
	run event.Run
	// left counts the variants that have not finished.
	left                  int
	hasStarted, hasFailed bool
	warned                map[result.Diagnostic]bool
	// end sums up the run_finished events so far.
	end event.Event
}

func (j *joinedRun) Report(e event.Event) error {
	switch e.Type {
	case event.RunStarted:
		if j.hasStarted {
			return nil
		}
		j.hasStarted, e.Run = true, &j.run
	case event.Warning:
		if j.warned[*e.Warning] {
			return nil
		}
		j.warned[*e.Warning] = true
	case event.ItemFinished:
		j.hasFailed = j.hasFailed || e.Outcome.Status.Failing()
	case event.RunFinished:
		j.addEnd(e)
		if j.left--; j.left > 0 {
			return nil
		}
		e = j.end
	}
	return j.Reporter.Report(e)
}

func (j *joinedRun) addEnd(e event.Event) {
	earlier := j.end
	j.end = e
	j.end.ProcessOrders = maps.Collect(maps.All(earlier.ProcessOrders))
	maps.Copy(j.end.ProcessOrders, e.ProcessOrders)
	if earlier.Fresh != nil {
		j.end.Fresh = earlier.Fresh
	}
}
