// Package selection chooses among the jobs that were found: by name, tag and Julia expression, and by shard.
package selection

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// Options choose among the jobs that were found. A job must match all of them.
type Options struct {
	Filter string `name:"filter" takes:"expression" placeholder:"EXPR" input:"" workflow:"per-trigger" help:"Only tests for which this Julia expression is true. It sees name, tags, filename and package_name."`

	Name []string `name:"name" takes:"pattern" sep:"none" placeholder:"REGEX" help:"Only items and test sets whose name matches. A set's name is its path, such as outer / inner."`

	Tag []string `name:"tag" setting:"tags" placeholder:"TAG" help:"Only items with this tag. Repeat it to require several."`

	SkipTag []string `name:"skip-tag" setting:"skip-tags" placeholder:"TAG" help:"Leave out items with this tag. It can be repeated."`

	Failed bool `name:"failed" setting:"-" help:"Only items and test sets that failed when they last ran."`

	Split bool `name:"split" input:"" workflow:"" help:"Share the test sets of a test/runtests.jl among the workers and the shards. They must not depend on each other."`

	Shard string `name:"shard" setting:"-" takes:"shard" placeholder:"K/N" input:"" help:"Only part K of N."`

	Timings string `name:"timings" setting:"-" takes:"path" placeholder:"PATH" input:"timings-path" help:"Results file of an earlier run, to balance the shards by. Give every shard the same one."`

	AllowEmpty bool `name:"allow-empty" whole-run:"" input:"" workflow:"" help:"Pass when no test is found or selected."`
}

// Source is what a selection is made from.
type Source struct {
	Suite *suite.Suite
	// Places narrow the suite to their tests, unless there are none. PlaceNames is for Filter, if they are more than one whole path.
	Places     []Place
	PlaceNames []string
	// History is called only for --failed, and for the test sets of a script.
	History func() history.History
	// Julias is called only for --filter, and for --failed if PerJulia is set.
	Julias   func() ([]*install.Julia, error)
	PerJulia bool
	// Focus, if not nil, narrows a script that nothing else narrows.
	Focus func(script *suite.Job) Focus
	// IsListing says that nothing will run, so a script cannot turn out to have a set that is not known of.
	IsListing bool
}

// Selection is the jobs that are to run.
type Selection struct {
	Jobs []*suite.Job
	// Parts has the scripts that do not run whole in one process.
	Parts map[*suite.Job]Part
	// Filter describes the options in force, but for the shard. It is empty when there is none.
	Filter string
	Shard  *result.Shard
	// AllowEmpty is --allow-empty, or that the jobs which were selected are all in other shards.
	AllowEmpty bool
	// Warnings are in addition to the suite's.
	Warnings []result.Diagnostic

	// rerun says, under --failed, which of the Julias are to run each job. Where it is nil, all of them are.
	rerun   map[*suite.Job][]bool
	scripts scripts
	// filter is nil without --filter.
	filter *filter
}

// Close ends the Julia of --filter. Until then, that can be asked about the sets of a script as it runs.
func (s *Selection) Close() {
	if s != nil {
		s.filter.close()
	}
}

// Select applies options, which have been through option.Check. The caller closes the selection.
func (o *Options) Select(ctx context.Context, source Source) (*Selection, error) {
	criteria, err := o.criteria()
	if err != nil {
		return nil, err
	}
	earlier, err := o.readTimings()
	if err != nil {
		return nil, err
	}
	loadHistory := sync.OnceValue(source.History)
	chosen := &Selection{
		Filter: o.describe(source.PlaceNames), AllowEmpty: o.AllowEmpty, Parts: map[*suite.Job]Part{}, scripts: scripts{loadHistory, map[*suite.Job]*script{}},
	}
	if chosen.Filter == "" {
		chosen.Warnings = slices.Clone(source.Suite.OwnFilters)
	}
	candidates := source.Suite.Jobs
	if source.Places != nil {
		var warnings []result.Diagnostic
		if candidates, warnings, err = jobsAt(source.Places, candidates, &chosen.scripts); err != nil {
			return nil, err
		}
		chosen.Warnings = append(chosen.Warnings, warnings...)
	}
	var past history.History
	if o.Failed {
		past = loadHistory()
		if chosen.rerun, err = source.failures(past); err != nil {
			return nil, err
		}
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(job *suite.Job) bool { return !criteria.Match(job) || o.Failed && chosen.rerun[job] == nil })
	chosen.Warnings = append(chosen.Warnings, o.warnOfNoMatch(source.Suite, criteria, len(past) > 0, len(chosen.rerun) > 0)...)
	if expression := strings.TrimSpace(o.Filter); expression != "" {
		julias, err := source.Julias()
		if err != nil {
			return nil, err
		}
		if chosen.filter, err = startFilter(ctx, julias[0], expression); err != nil {
			return nil, err
		}
	}
	if source.Focus != nil && len(criteria.Names) == 0 && chosen.filter == nil && !o.Failed {
		for _, job := range slices.DeleteFunc(slices.Clone(candidates), isItem) {
			chosen.scripts.of(job).focus(source.Focus(job))
		}
	}
	unlikely, err := chosen.chooseSets(candidates, criteria, o.Failed, chosen.filter)
	if len(chosen.Jobs) == 0 {
		chosen.explainNoSets(unlikely, !o.AllowEmpty && !source.IsListing)
	}
	if err != nil || len(chosen.Parts) == 0 {
		chosen.Close()
	}
	if err != nil {
		return nil, err
	}
	o.divide(chosen, earlier)
	return chosen, nil
}

// divide applies --split and --shard. earlier may be nil.
func (o *Options) divide(chosen *Selection, earlier *result.Result) {
	index, count, sharded := option.ParseShard(o.Shard)
	if !sharded {
		index, count = 1, 1
	}
	var split []*suite.Job
	if o.Split {
		split = chosen.split(ShardNumber{index, count}, earlier)
	}
	if sharded {
		chosen.Jobs, chosen.Shard = Shard(chosen.Jobs, split, ShardNumber{index, count}, TimingsOf(earlier))
		chosen.AllowEmpty = chosen.AllowEmpty || chosen.Shard.Selected > 0 && len(split) == 0
	}
}

// failures has the jobs that one of the Julias is to run again.
func (source Source) failures(past history.History) (map[*suite.Job][]bool, error) {
	names := []string{"any"}
	if source.PerJulia {
		julias, err := source.Julias()
		if err != nil {
			return nil, err
		}
		names = nil
		for _, julia := range julias {
			names = append(names, history.JuliaName(julia.Version.String(), julia.Arch))
		}
	}
	failures := map[*suite.Job][]bool{}
	for _, job := range source.Suite.Jobs {
		if rerun := past[job.ID].Rerun(names); slices.Contains(rerun, true) {
			failures[job] = rerun
		}
	}
	return failures, nil
}

// RunsOn reports whether the Julia with this index is to run job.
func (s *Selection) RunsOn(job *suite.Job, julia int) bool {
	return s.rerun == nil || s.rerun[job][julia]
}

// PerJulia reports whether the jobs may differ from one Julia to another.
func (s *Selection) PerJulia() bool {
	return s.rerun != nil
}

func (o *Options) criteria() (Criteria, error) {
	criteria := Criteria{Tags: tagNames(o.Tag), SkipTags: tagNames(o.SkipTag)}
	for _, pattern := range o.Name {
		name, err := regexp.Compile(pattern)
		if err != nil {
			return criteria, fmt.Errorf("--name %q: %w", pattern, err)
		}
		criteria.Names = append(criteria.Names, name)
	}
	return criteria, nil
}

// tagNames takes a tag with or without the colon that it has in Julia.
func tagNames(written []string) []string {
	var names []string
	for _, tag := range written {
		if name := strings.TrimPrefix(strings.TrimSpace(tag), ":"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// readTimings fails if they cannot be read: a shard that went on without them would split differently from the others.
func (o *Options) readTimings() (*result.Result, error) {
	if o.Timings == "" {
		return nil, nil
	}
	if o.Shard == "" {
		return nil, errors.New("--timings balances shards, so it needs --shard K/N")
	}
	earlier, err := ingest.ReadResults(o.Timings)
	if err != nil {
		return nil, fmt.Errorf("--timings: %w", err)
	}
	return earlier, nil
}

// describe writes the selectors as they would be typed, and a lone filter as just its expression.
func (o *Options) describe(places []string) string {
	words := slices.Clone(places)
	add := func(flag string, values ...string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	add("--name", o.Name...)
	add("--tag", tagNames(o.Tag)...)
	add("--skip-tag", tagNames(o.SkipTag)...)
	if o.Failed {
		words = append(words, "--failed")
	}
	expression := strings.TrimSpace(o.Filter)
	if len(words) == 0 {
		return expression
	}
	if expression != "" {
		add("--filter", expression)
	}
	return shellquote.Join(words...)
}

// warnOfNoMatch warns of selectors that no job could meet, which are likely to be mistakes.
func (o *Options) warnOfNoMatch(found *suite.Suite, criteria Criteria, hasHistory, hasFailures bool) []result.Diagnostic {
	var warnings []result.Diagnostic
	for _, tag := range criteria.Tags {
		if !slices.ContainsFunc(found.Jobs, Criteria{Tags: []string{tag}}.Match) {
			warnings = append(warnings, result.Diagnostic{Message: fmt.Sprintf("--tag: no item has the tag %q", tag)})
		}
	}
	hasScript := slices.ContainsFunc(found.Jobs, func(job *suite.Job) bool { return job.Script != nil })
	switch {
	case o.Failed && !hasHistory:
		warnings = append(warnings, result.Diagnostic{Message: "--failed: no earlier run of this checkout is on record"})
	case o.Failed && !hasFailures && hasScript:
		warnings = append(warnings, result.Diagnostic{Message: "--failed: none of these tests failed when it last ran"})
	case o.Failed && !hasFailures:
		warnings = append(warnings, result.Diagnostic{Message: "--failed: none of these items failed when it last ran"})
	}
	return warnings
}
