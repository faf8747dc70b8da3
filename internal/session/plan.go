package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
)

// planner holds what was found on disk for a request, and makes a runner.Plan of the two.
type planner struct {
	*Listing
	session *Session
	// request has its variant's settings, and unflagged has those alone.
	request, unflagged Request
	// variant is "" for the run without one.
	variant string
	// hasSiblings says that the run has other variants too.
	hasSiblings bool
	// setByFile names the variables that the settings set, for any of the run's variants.
	setByFile []string
	cacheDir  string
	julias    []*install.Julia
	masker    secret.Masker
	caches    *compilecache.Set
	recorder  *history.Recorder
	seed      int64
	coverage  result.CoverageChecks
	// earlier are the items that --after names.
	earlier []*suite.Job
	// lastFailures is nil unless --same-order has found some.
	lastFailures *result.Result
	// editor is nil unless the jobs are an editor's.
	editor *Editor
}

// newPlanner selects a variant's jobs. The caller closes that selection. runSeed is used unless an option gives one.
func (s *Session) newPlanner(ctx context.Context, request Request, variant string, runSeed int64) (p *planner, err error) {
	p = &planner{session: s, variant: variant, seed: runSeed}
	if err := p.takeSettings(request); err != nil {
		return nil, err
	}
	request = p.request
	if p.Listing, err = s.find(ctx, request.Query, request.Order.After...); err != nil {
		return nil, err
	}
	if err := p.findJulias(ctx); err != nil {
		return nil, err
	}
	if request.Order.SameOrder {
		if err := p.loadLastFailures(ctx); err != nil {
			return nil, err
		}
	}
	source := p.source()
	source.History, source.Julias, source.PerJulia = p.history, func() ([]*install.Julia, error) { return p.julias, nil }, true
	if round := request.Round; round != nil {
		round.Uses(append(p.packageDirs(), p.root)...)
		source.Focus = round.Focus
	}
	if p.Selected, err = request.Selection.Select(ctx, source); err != nil {
		return nil, err
	}
	p.warnOfUnsetVariables()
	p.suggestVariant()
	if err = p.findEarlierJobs(); err == nil {
		err = p.planCoverage(ctx)
	}
	if err != nil {
		p.Selected.Close()
	}
	return p, err
}

// findJulias also finds what depends on their variables.
func (p *planner) findJulias(ctx context.Context) (err error) {
	s := p.session
	p.request.expandRoot(rootForMark(p.root))
	if p.julias, err = p.request.Julia.probe(ctx, s.config.Env); err != nil {
		return err
	}
	env := p.julias[0].Env
	p.masker = secret.FromEnv(slices.Concat(s.config.Env, env), s.config.Secrets...)
	if p.cacheDir, err = install.CacheDir(env); err != nil {
		return err
	}
	s.log.Printf("the cache is %s", p.cacheDir)
	if err := install.KeepScratchSpace(p.cacheDir); err != nil {
		s.log.Printf("Pkg.gc may delete the cache: %v", err)
	}
	return nil
}

func (p *planner) history() history.History {
	return history.Load(p.cacheDir, p.historyKey())
}

func (p *planner) poolSettings() (*pool.Settings, error) {
	config := &p.session.config
	shared := &pool.Settings{
		Options: p.request.Workers, Root: p.root, CacheDir: p.cacheDir, Masker: p.masker,
		KeepWorkers: !config.SingleRun, Reloads: config.Reloads, Sources: p.Suite.Sources, Color: config.Color, CompileCaches: p.caches,
		ItemsNameRunner: slices.ContainsFunc(p.Selected.Jobs, namesItemRunner), Editor: p.editor, Debug: p.session.log.Printf,
	}
	if p.downstream != nil {
		shared.UpstreamDir = p.downstream.upstreamDir
	}
	if round := p.request.Round; round != nil {
		if shared.Uses, shared.Reports = round.Uses, round.Writes; !round.IsProvisional {
			shared.Spares = &p.session.spares
		}
	}
	return shared, shared.Prepare()
}

func (p *planner) plan() (*runner.Plan, error) {
	legs, err := p.legs()
	if err != nil {
		return nil, err
	}
	shared, err := p.poolSettings()
	if err != nil {
		return nil, err
	}
	request := p.withVariables()
	tasks := p.tasks(legs, shared, request)
	plan := &runner.Plan{
		Options: p.request.Running, FirstSeed: p.seed,
		Run: event.Run{
			ID: strings.ToLower(rand.Text()), Root: strings.ToValidUTF8(p.root, "\uFFFD"), Profiles: p.legsWithJobs(legs),
			Found: len(p.Suite.Jobs), Items: p.describeJobs(legs, request), DefinitionErrors: p.Suite.Errors,
			AllowEmpty: p.Selected.AllowEmpty, Echo: p.request.Echo, Rerun: p.command(request, "--failed"),
			Seed: &p.seed, OnRunner: p.session.config.Reader.RunnerFolders != nil,
		},
		Warnings:     slices.Concat(p.Suite.Warnings, p.Selected.Warnings),
		Tasks:        tasks,
		SetupTimeout: time.Duration(shared.ActivationTimeout), Masker: p.masker, Sources: p.Suite.Sources,
	}
	plan.Run.CoverageChecks = p.coverage
	plan.Notes = []string{cmp.Or(p.downstream, &downstream{}).note, p.uncheckedMinimum()}
	if p.request.Round != nil {
		p.planRound(plan)
	}
	switch {
	case p.downstream != nil && p.downstream.skipReason != "":
		plan.SkipAll, plan.Warnings = p.downstream.skipReason, append(plan.Warnings, pool.NotTested(p.request.Downstream, p.downstream.skipReason))
	case p.request.DryRun:
		plan.SkipAll = "--dry-run"
	case p.request.FailOnDetectionError && len(p.Suite.Errors) > 0:
		plan.SkipAll = "there are definition errors, and --fail-on-detection-error is on"
	}
	return plan, nil
}

func namesItemRunner(job *suite.Job) bool {
	names := func(code suite.Code) bool {
		return strings.Contains(code.Text, "TestItemRunner") || strings.Contains(code.Text, "ReTestItems")
	}
	return names(job.Body) || slices.ContainsFunc(job.Setups, func(name string) bool {
		setup := job.Package.Setups[name]
		return setup != nil && names(setup.Body)
	})
}

func (p *planner) describeJobs(legs []result.Leg, request Request) []event.Item {
	items := make([]event.Item, len(p.Selected.Jobs))
	for i, job := range p.Selected.Jobs {
		items[i] = event.Item{ID: job.ID, Name: job.Name, URI: result.FileURI(job.File), Line: job.Line, Tags: job.Tags, Kind: job.Kind(), ReportsCases: job.Script != nil}
		if p.Selected.Parts[job].Choice != nil {
			if p.downstream == nil {
				request.Paths = []string{paths.FromWorkingFolder(job.File)}
			}
			items[i].Whole = p.command(request, p.unsplitFlags()...)
		}
		for julia, leg := range legs {
			if p.Selected.PerJulia() && len(legs) > 1 && p.Selected.RunsOn(job, julia) {
				items[i].Profiles = append(items[i].Profiles, leg.Name)
			}
		}
	}
	return items
}
