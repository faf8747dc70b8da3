package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
)

// planner holds what was found on disk, and makes a runner.Plan of it and the flags.
type planner struct {
	*runCommand
	host *host
	log  *log.Logger

	path, root, cacheDir string
	suite                *suite.Suite
	julias               []*install.Julia
	chosen               *selected
	masker               secret.Masker
}

func (c *runCommand) newPlanner(ctx context.Context, h *host) (p *planner, err error) {
	p = &planner{runCommand: c, host: h, log: log.New(io.Discard, "jlci: ", log.Lmicroseconds|log.Lmsgprefix)}
	if c.Debug {
		p.log.SetOutput(h.stderr)
	}
	if p.path, err = paths.Real(c.Path); err != nil {
		return nil, err
	}
	p.root = h.repositoryRoot(p.path)
	if p.suite, err = c.Julia.findItems(ctx, h, p.path); err != nil {
		return nil, err
	}
	p.log.Printf("found %d items under %s", len(p.suite.Jobs), p.path)
	if p.julias, err = c.Julia.julias(ctx, h); err != nil {
		return nil, err
	}
	env := p.julias[0].Env
	p.masker = secret.FromEnv(slices.Concat(h.env, env))
	if p.cacheDir, err = install.CacheDir(env); err != nil {
		return nil, err
	}
	p.log.Printf("the cache is %s", p.cacheDir)
	if err := install.KeepScratchSpace(p.cacheDir); err != nil {
		p.log.Printf("Pkg.gc may delete the cache: %v", err)
	}
	p.chosen, err = c.Selectors.apply(ctx, selectRequest{
		suite: p.suite, root: p.root, cacheDir: p.cacheDir,
		julias: func() ([]*install.Julia, error) { return p.julias, nil }, perJulia: true,
	})
	return p, err
}

func (p *planner) plan() (*runner.Plan, error) {
	legs, err := p.legs()
	if err != nil {
		return nil, err
	}
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	plan := &runner.Plan{
		Run: event.Run{
			ID: strings.ToLower(rand.Text()), Root: strings.ToValidUTF8(p.root, "\uFFFD"), Profiles: p.legsWithItems(legs),
			Found: len(p.suite.Jobs), Items: make([]event.Item, len(p.chosen.items)), DefinitionErrors: p.suite.Errors,
			AllowEmpty: p.chosen.allowEmpty, Echo: p.Output, Rerun: p.rerunCommand(),
		},
		Warnings: slices.Concat(p.suite.Warnings, p.chosen.warnings),
		Jobs:     p.jobs(legs, settings),
		Timeout:  time.Duration(p.Timeout), SetupTimeout: settings.ActivationTimeout,
		Retries: p.Retries, FailFast: p.Failfast, Isolate: p.Isolate, Stream: p.Stream, Masker: p.masker, Sources: p.suite.Sources,
	}
	for i, item := range p.chosen.items {
		plan.Run.Items[i] = event.Item{ID: item.ID, Name: item.Name, URI: result.FileURI(item.File), Line: item.Line, Tags: item.Tags}
		for julia, leg := range legs {
			if p.chosen.rerun != nil && len(legs) > 1 && p.chosen.runsOn(item, julia) {
				plan.Run.Items[i].Profiles = append(plan.Run.Items[i].Profiles, leg.Name)
			}
		}
	}
	if p.DryRun {
		plan.SkipAll = "--dry-run"
	} else if p.FailOnDetectionError && len(p.suite.Errors) > 0 {
		plan.SkipAll = "there are definition errors, and --fail-on-detection-error is on"
	}
	return plan, nil
}

// legs describes each Julia as a profile.
func (p *planner) legs() ([]result.Leg, error) {
	if len(p.julias) > 1 && p.ProfileName != "" {
		return nil, errors.New("--profile-name names one Julia; with several, each is named after its version")
	}
	relative, err := filepath.Rel(p.root, p.path)
	if err != nil {
		return nil, err
	}
	runAttempt, _ := strconv.Atoi(p.host.getenv("GITHUB_RUN_ATTEMPT"))
	var legs []result.Leg
	for _, julia := range p.julias {
		name := cmp.Or(p.ProfileName, "Default")
		if len(p.julias) > 1 {
			name = fmt.Sprintf("Julia %s~%s:%s", julia.Version, julia.Arch, julia.OS)
		}
		if slices.ContainsFunc(legs, func(leg result.Leg) bool { return leg.Name == name }) {
			return nil, fmt.Errorf("two of the Julias given are the same: %s", name)
		}
		p.log.Printf("profile %q is Julia %s, %s", name, julia.Version, julia.Path)
		legs = append(legs, result.Leg{
			Name: name, Root: p.root, Path: filepath.ToSlash(relative), Filter: p.chosen.filter,
			JuliaVersion: julia.Version.String(), OS: julia.OS, Arch: julia.Arch,
			AllowFailure: p.AllowFailure, RunAttempt: max(runAttempt, 1), Shard: p.chosen.shard,
		})
	}
	return legs, nil
}

// legsWithItems leaves out a Julia that --failed gives nothing to run, unless that is so of all.
func (p *planner) legsWithItems(legs []result.Leg) []result.Leg {
	var kept []result.Leg
	for julia, leg := range legs {
		if len(p.chosen.items) == 0 || slices.ContainsFunc(p.chosen.items, func(item *suite.Job) bool { return p.chosen.runsOn(item, julia) }) {
			kept = append(kept, leg)
		}
	}
	return kept
}

func (p *planner) settings() (*runner.Settings, error) {
	initFile, err := p.Workers.initFile()
	if err != nil {
		return nil, err
	}
	if p.LogDir != "" {
		if err := os.MkdirAll(p.LogDir, 0o777); err != nil {
			return nil, fmt.Errorf("--log-dir: %w", err)
		}
	}
	return &runner.Settings{
		CacheDir: p.cacheDir, Masker: p.masker, Coverage: p.Coverage || p.Outputs.wantsCoverage(),
		ForceLatestCompatible: p.Workers.ForceLatestCompatibleVersion, ActivationTimeout: time.Duration(p.Workers.ActivationTimeout),
		LogLevel: p.Workers.LogLevel, InitFile: initFile, GCBetweenItems: p.Workers.GCBetweenTestitems,
		MemoryThreshold: p.Workers.MemoryThreshold, LogDir: p.LogDir, Debug: p.log.Printf,
	}, nil
}

// jobs takes the profiles one after another, so that workers seldom have to be exchanged.
func (p *planner) jobs(legs []result.Leg, settings *runner.Settings) []runner.Job {
	items := p.chosen.items
	if p.Schedule == "duration" {
		past := history.Load(p.cacheDir, p.root)
		items = runner.ByDuration(items, func(id string) (time.Duration, bool) { return past[id].Duration, past[id].Failed })
	}
	var jobs []runner.Job
	for i, julia := range p.julias {
		flags := p.Workers.configure(julia)
		environments := map[*suite.Package]runner.Environment{}
		for _, item := range items {
			if !p.chosen.runsOn(item, i) {
				continue
			}
			if environments[item.Package] == nil {
				environments[item.Package] = runner.NewEnvironment(settings, julia, flags, item.Package)
			}
			jobs = append(jobs, runner.Job{Item: item, Profile: legs[i].Name, Environment: environments[item.Package]})
		}
	}
	return jobs
}

// rerunCommand repeats the flags that can decide an item's outcome.
func (p *planner) rerunCommand() string {
	words := []string{"jlci", "run"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag+"="+value)
			}
		}
	}
	if p.Path != "." {
		words = append(words, p.Path)
	}
	words = append(words, "--failed")
	add("--julia-cmd", p.Julia.JuliaCmd...)
	add("--juliaup-channel", p.Julia.JuliaupChannel...)
	add("--env", p.Julia.Env...)
	add("--env-json", p.Julia.EnvJSON)
	add("--julia-arg", p.Workers.JuliaArg...)
	add("--threads", p.Workers.Threads)
	add("--worker-init", p.Workers.WorkerInit)
	if p.Workers.CheckBounds == "yes" {
		add("--check-bounds", "yes")
	}
	if p.Timeout > 0 {
		add("--timeout", strconv.FormatFloat(time.Duration(p.Timeout).Seconds(), 'f', -1, 64))
	}
	if p.Workers.ForceLatestCompatibleVersion {
		words = append(words, "--force-latest-compatible-version")
	}
	// Masked before it is quoted, since quoting may respell a secret.
	for i, word := range words {
		words[i] = p.masker.Mask(word)
	}
	return shellquote.Join(words...)
}
