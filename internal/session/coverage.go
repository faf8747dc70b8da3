package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/jlci/jlci/internal/git"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// CoverageOptions say what is asked of the coverage, of a run or of a report.
type CoverageOptions struct {
	Base string `name:"base" setting:"-" placeholder:"REF" input:"" help:"Also give the coverage of the lines that changed since this branch or commit. Like the minimums, it has a run measure coverage." input-help:"Also give the coverage of the lines that changed since this branch or commit. A pull request needs none."`

	Minimum float64 `name:"min-coverage" whole-run:"" takes:"percent" placeholder:"PERCENT" input:"" workflow:"per-trigger" help:"Fail if a smaller share of all lines ran."`

	PatchMinimum float64 `name:"min-patch-coverage" whole-run:"" takes:"percent" placeholder:"PERCENT" input:"" workflow:"per-trigger" help:"Fail if a smaller share of the changed lines ran. It needs --base." input-help:"Fail if a smaller share of a pull request's changed lines ran."`

	// Patch stands in for Base, where a front end has found the changed lines itself.
	Patch *result.Patch `kong:"-"`
}

// MeasuresCoverage reports whether coverage is asked for, or any option that needs it.
func (r *Request) MeasuresCoverage() bool {
	return r.Workers.Coverage || len(r.Workers.Measuring.Folders) > 0 || r.Coverage != CoverageOptions{}
}

// Checks asks git for the lines that changed in the work tree around dir, and names its files from root.
func (o *CoverageOptions) Checks(ctx context.Context, dir, root string, env []string) (result.CoverageChecks, error) {
	checks := result.CoverageChecks{Minimum: o.Minimum, PatchMinimum: o.PatchMinimum, Patch: o.Patch}
	switch {
	case o.Patch != nil:
	case o.Base != "":
		files, err := changesSince(ctx, o.Base, dir, root, env)
		if err != nil {
			return checks, fmt.Errorf("--base %s: %w", o.Base, err)
		}
		checks.Patch = &result.Patch{Base: strings.ToValidUTF8(o.Base, "\uFFFD"), Files: files}
	case o.PatchMinimum > 0:
		return checks, errors.New("--min-patch-coverage needs --base, to know which lines changed")
	}
	return checks, nil
}

// changesSince counts an untracked file as new, since that is what it usually is about to be.
func changesSince(ctx context.Context, base, dir, root string, env []string) (git.Lines, error) {
	repository, err := git.Open(ctx, dir, root, env)
	if err != nil {
		return nil, err
	}
	files, err := repository.Changes(ctx, base)
	if err != nil {
		return nil, err
	}
	untracked, err := repository.Untracked(ctx)
	for _, path := range untracked {
		files[path] = []result.LineRange{result.WholeFile}
	}
	return files, err
}

// planCoverage comes before the tests, so that a wrong base costs no run, and the lines are those of what is tested.
func (p *planner) planCoverage(ctx context.Context) (err error) {
	options, workers := &p.request.Coverage, &p.request.Workers
	workers.Coverage = p.request.MeasuresCoverage()
	if shard := p.Selected.Shard; shard != nil && shard.Count > 1 && options.Minimum+options.PatchMinimum > 0 {
		return errors.New("one shard cannot be held to a minimum of coverage; give the minimum to the report of all shards")
	}
	packages := p.packageDirs()
	if p.downstream != nil {
		packages = []string{p.downstream.upstreamDir}
	}
	if err := workers.Measuring.Check(packages); err != nil {
		return err
	}
	p.coverage, err = options.Checks(ctx, paths.Folder(p.Path), p.root, p.session.config.Env)
	if err == nil && options.Base != "" && len(packages) > 0 {
		err = p.requireVisiblePackage(ctx, packages)
	}
	if p.coverage.Patch != nil {
		// The patch goes into the event log, which need not name files that a run never measures.
		patch := *p.coverage.Patch
		patch.Files = maps.Clone(patch.Files)
		maps.DeleteFunc(patch.Files, func(path string, _ []result.LineRange) bool { return !strings.HasSuffix(path, ".jl") })
		p.coverage.Patch = &patch
	}
	return err
}

// requireVisiblePackage refuses a base if it would seem that no line had changed, whatever is done to the packages.
func (p *planner) requireVisiblePackage(ctx context.Context, packages []string) error {
	repository, err := git.Open(ctx, paths.Folder(p.Path), p.root, p.session.config.Env)
	if err != nil {
		return err
	}
	if seen, err := repository.Sees(ctx, packages); seen || err != nil {
		return err
	}
	return fmt.Errorf("--base %s: git cannot tell what changed in %s, which is ignored or is a repository of its own; test one repository at a time",
		p.request.Coverage.Base, paths.FromWorkingFolder(packages[0]))
}
