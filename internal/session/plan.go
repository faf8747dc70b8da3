package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// planner holds what was found on disk for a request, and makes a runner.Plan of the two.
type planner struct {
	*Listing
	session  *Session
	request  Request
	cacheDir string
	julias   []*install.Julia
	masker   secret.Masker
	caches   *compilecache.Set
}

func (s *Session) newPlanner(ctx context.Context, request Request) (p *planner, err error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	p = &planner{session: s, request: request}
	if p.Listing, err = s.find(ctx, request.Query); err != nil {
		return nil, err
	}
	if p.julias, err = request.Julia.probe(ctx, s.config.Env); err != nil {
		return nil, err
	}
	env := p.julias[0].Env
	p.masker = secret.FromEnv(slices.Concat(s.config.Env, env))
	if p.cacheDir, err = install.CacheDir(env); err != nil {
		return nil, err
	}
	s.log.Printf("the cache is %s", p.cacheDir)
	if err := install.KeepScratchSpace(p.cacheDir); err != nil {
		s.log.Printf("Pkg.gc may delete the cache: %v", err)
	}
	p.Selected, err = request.Selection.Select(ctx, selection.Source{
		Suite: p.Suite, History: p.history, Julias: func() ([]*install.Julia, error) { return p.julias, nil }, PerJulia: true,
	})
	return p, err
}

func (p *planner) history() history.History {
	return history.Load(p.cacheDir, p.root)
}

func (p *planner) plan() (*runner.Plan, error) {
	legs, err := p.legs()
	if err != nil {
		return nil, err
	}
	settings := &pool.Settings{
		Options: p.request.Workers, Root: p.root, CacheDir: p.cacheDir, Masker: p.masker,
		KeepWorkers: !p.session.config.SingleRun, Color: p.session.config.Color, CompileCaches: p.caches,
		ItemsNameRunner: slices.ContainsFunc(p.Selected.Jobs, namesItemRunner), Debug: p.session.log.Printf,
	}
	if err := settings.Prepare(); err != nil {
		return nil, err
	}
	plan := &runner.Plan{
		Options: p.request.Running,
		Run: event.Run{
			ID: strings.ToLower(rand.Text()), Root: strings.ToValidUTF8(p.root, "\uFFFD"), Profiles: p.legsWithJobs(legs),
			Found: len(p.Suite.Jobs), Items: p.describeJobs(legs), DefinitionErrors: p.Suite.Errors,
			AllowEmpty: p.Selected.AllowEmpty, Echo: p.request.Echo, Rerun: p.rerunCommand(),
		},
		Warnings:     slices.Concat(p.Suite.Warnings, p.Selected.Warnings),
		Tasks:        p.tasks(legs, settings),
		SetupTimeout: time.Duration(settings.ActivationTimeout), Masker: p.masker, Sources: p.Suite.Sources,
	}
	if p.request.DryRun {
		plan.SkipAll = "--dry-run"
	} else if p.request.FailOnDetectionError && len(p.Suite.Errors) > 0 {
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

func (p *planner) describeJobs(legs []result.Leg) []event.Item {
	items := make([]event.Item, len(p.Selected.Jobs))
	for i, job := range p.Selected.Jobs {
		items[i] = event.Item{ID: job.ID, Name: job.Name, URI: result.FileURI(job.File), Line: job.Line, Tags: job.Tags, Kind: job.Kind(), ReportsCases: job.Script != nil}
		for julia, leg := range legs {
			if p.Selected.PerJulia() && len(legs) > 1 && p.Selected.RunsOn(job, julia) {
				items[i].Profiles = append(items[i].Profiles, leg.Name)
			}
		}
	}
	return items
}

// legs describes each Julia as a profile.
func (p *planner) legs() ([]result.Leg, error) {
	if len(p.julias) > 1 && p.request.ProfileName != "" {
		return nil, errors.New("--profile-name names one Julia; with several, each is named after its version")
	}
	relative, err := filepath.Rel(p.root, p.Path)
	if err != nil {
		return nil, err
	}
	var legs []result.Leg
	for _, julia := range p.julias {
		name := cmp.Or(p.request.ProfileName, "Default")
		if len(p.julias) > 1 {
			name = fmt.Sprintf("Julia %s~%s:%s", julia.Version, julia.Arch, julia.OS)
		}
		if slices.ContainsFunc(legs, func(leg result.Leg) bool { return leg.Name == name }) {
			return nil, fmt.Errorf("two of the Julias given are the same: %s", name)
		}
		p.session.log.Printf("profile %q is Julia %s, %s", name, julia.Version, julia.Path)
		legs = append(legs, result.Leg{
			Name: name, Root: p.root, Path: filepath.ToSlash(relative), Filter: p.Selected.Filter,
			JuliaVersion: julia.Version.String(), OS: julia.OS, Arch: julia.Arch,
			AllowFailure: p.request.AllowFailure, RunAttempt: max(p.session.config.RunAttempt, 1), Shard: p.Selected.Shard,
		})
	}
	return legs, nil
}

// legsWithJobs leaves out a Julia that --failed gives nothing to run, unless none has anything.
func (p *planner) legsWithJobs(legs []result.Leg) []result.Leg {
	var kept []result.Leg
	for julia, leg := range legs {
		if len(p.Selected.Jobs) == 0 || slices.ContainsFunc(p.Selected.Jobs, func(job *suite.Job) bool { return p.Selected.RunsOn(job, julia) }) {
			kept = append(kept, leg)
		}
	}
	return kept
}

// tasks takes the profiles one after another, so that workers seldom have to be exchanged.
func (p *planner) tasks(legs []result.Leg, settings *pool.Settings) []runner.Task {
	jobs := p.Selected.Jobs
	if p.request.Schedule == "duration" {
		jobs = byDuration(jobs, p.history())
	}
	var tasks []runner.Task
	for i, julia := range p.julias {
		environments := map[*suite.Package]pool.Environment{}
		for _, job := range jobs {
			if !p.Selected.RunsOn(job, i) {
				continue
			}
			task := runner.Task{Job: job, Profile: legs[i].Name, Environment: environments[job.Package]}
			if job.Script != nil {
				job.FailFast = p.request.Running.FailFast
				task.Environment = pool.NewScriptEnvironment(settings, *julia, job.Package)
			} else if task.Environment == nil {
				task.Environment = pool.NewEnvironment(settings, *julia, job.Package)
				environments[job.Package] = task.Environment
			}
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// byDuration takes a script that has never run for the longest job, which it usually is.
func byDuration(jobs []*suite.Job, past history.History) []*suite.Job {
	untimedScripts := map[string]bool{}
	for _, job := range jobs {
		if job.Script != nil && past[job.ID].Duration == 0 {
			untimedScripts[job.ID] = true
		}
	}
	return runner.ByDuration(jobs, func(id string) (time.Duration, bool) {
		if untimedScripts[id] {
			return math.MaxInt64, past[id].Failed
		}
		return past[id].Duration, past[id].Failed
	})
}

// rerunCommand repeats the options that can decide a job's outcome.
func (p *planner) rerunCommand() string {
	words := []string{"jlci", "run"}
	request := p.request
	if strings.HasPrefix(request.Path, "-") {
		request.Path = "./" + request.Path
	}
	if request.Path != "." {
		words = append(words, request.Path)
	}
	// RerunFlags leaves out empty values, and an empty argument counts.
	request.Workers.TestArgs = nil
	words = slices.Concat(words, []string{"--failed"}, option.RerunFlags(&request))
	for _, arg := range p.request.Workers.TestArgs {
		words = append(words, "--test-arg="+arg)
	}
	// Masked before it is quoted, since quoting may respell a secret.
	for i, word := range words {
		words[i] = p.masker.Mask(word)
	}
	return shellquote.Join(words...)
}
