package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// selectorFlags choose among the items that were found. All of them must hold.
type selectorFlags struct {
	Filter     string   `placeholder:"EXPR" help:"Julia expression over name, tags, filename and package_name."`
	Name       []string `sep:"none" placeholder:"REGEX" help:"Only items whose name matches."`
	Tag        []string `placeholder:"TAG" help:"Only items with this tag. Repeat it to require several."`
	SkipTag    []string `placeholder:"TAG" help:"Leave out items with this tag. It can be repeated."`
	Failed     bool     `help:"Only items that failed when they last ran."`
	Shard      string   `placeholder:"K/N" help:"Only part K of N."`
	Timings    string   `placeholder:"PATH" help:"Results file of an earlier run, to balance the shards by."`
	AllowEmpty bool     `help:"Selecting no item is not a failure."`
}

// selectRequest is what a selection is made from.
type selectRequest struct {
	suite *suite.Suite
	// root and cacheDir locate the run history.
	root, cacheDir string
	// julias is called only for --filter, and for --failed if perJulia is set.
	julias   func() ([]*install.Julia, error)
	perJulia bool
}

// selected is the outcome of the selectors.
type selected struct {
	items []*suite.Job
	// rerun says, under --failed, which of the Julias are to run each item. Where it is nil, all of them are.
	rerun map[*suite.Job][]bool
	// filter describes the selectors in force, but for the shard. It is empty when there is none.
	filter string
	shard  *result.Shard
	// allowEmpty is --allow-empty, or that the items which were selected are all in other shards.
	allowEmpty bool
	// warnings are in addition to the suite's.
	warnings []result.Diagnostic
}

func (f *selectorFlags) apply(ctx context.Context, request selectRequest) (*selected, error) {
	criteria, err := f.criteria()
	if err != nil {
		return nil, err
	}
	part, timings, err := f.split()
	if err != nil {
		return nil, err
	}
	chosen := &selected{filter: f.describe(), allowEmpty: f.AllowEmpty}
	if chosen.filter == "" {
		chosen.warnings = slices.Clone(request.suite.OwnFilters)
	}
	var past history.History
	if f.Failed {
		past = history.Load(request.cacheDir, request.root)
		if chosen.rerun, err = request.failures(past); err != nil {
			return nil, err
		}
	}
	for _, item := range request.suite.Jobs {
		if criteria.Match(item) && (!f.Failed || chosen.rerun[item] != nil) {
			chosen.items = append(chosen.items, item)
		}
	}
	chosen.warnings = append(chosen.warnings, f.whyNothing(request.suite, criteria, len(past) > 0, len(chosen.rerun) > 0)...)
	if expression := strings.TrimSpace(f.Filter); expression != "" {
		julias, err := request.julias()
		if err != nil {
			return nil, err
		}
		if chosen.items, err = selection.Filter(ctx, julias[0], expression, chosen.items); err != nil {
			return nil, fmt.Errorf("the filter `%s` %w", expression, err)
		}
	}
	if f.Shard != "" {
		chosen.items, chosen.shard = selection.Shard(chosen.items, part, timings)
		chosen.allowEmpty = chosen.allowEmpty || chosen.shard.Selected > 0
	}
	return chosen, nil
}

// failures has the items that one of the Julias is to run again.
func (request selectRequest) failures(past history.History) (map[*suite.Job][]bool, error) {
	names := []string{"any"}
	if request.perJulia {
		julias, err := request.julias()
		if err != nil {
			return nil, err
		}
		names = nil
		for _, julia := range julias {
			names = append(names, history.JuliaName(julia.Version.String(), julia.Arch))
		}
	}
	failures := map[*suite.Job][]bool{}
	for _, item := range request.suite.Jobs {
		if rerun := past[item.ID].Rerun(names); slices.Contains(rerun, true) {
			failures[item] = rerun
		}
	}
	return failures, nil
}

// runsOn reports whether the Julia with this index is to run item.
func (s *selected) runsOn(item *suite.Job, julia int) bool {
	return s.rerun == nil || s.rerun[item][julia]
}

func (f *selectorFlags) criteria() (selection.Criteria, error) {
	criteria := selection.Criteria{Tags: tagNames(f.Tag), SkipTags: tagNames(f.SkipTag)}
	for _, pattern := range f.Name {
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

// split reads --shard and --timings. Timings that cannot be read are an error: a shard that
// went on without them would split differently from the others.
func (f *selectorFlags) split() (selection.Part, selection.Timings, error) {
	if f.Shard == "" {
		if f.Timings != "" {
			return selection.Part{}, nil, errors.New("--timings balances shards, so it needs --shard K/N")
		}
		return selection.Part{}, nil, nil
	}
	part, err := selection.ParsePart(f.Shard)
	if err != nil {
		return part, nil, fmt.Errorf("--shard %q: %w", f.Shard, err)
	}
	if f.Timings == "" {
		return part, nil, nil
	}
	earlier, err := ingest.ReadResults(f.Timings)
	if err != nil {
		return part, nil, fmt.Errorf("--timings: %w", err)
	}
	return part, selection.TimingsOf(earlier), nil
}

// describe writes the selectors as they would be typed, and a lone filter as just its expression.
func (f *selectorFlags) describe() string {
	var words []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	add("--name", f.Name...)
	add("--tag", tagNames(f.Tag)...)
	add("--skip-tag", tagNames(f.SkipTag)...)
	if f.Failed {
		words = append(words, "--failed")
	}
	expression := strings.TrimSpace(f.Filter)
	if len(words) == 0 {
		return expression
	}
	if expression != "" {
		add("--filter", expression)
	}
	return shellquote.Join(words...)
}

// whyNothing warns of selectors that no item could meet, which are likely to be slips.
func (f *selectorFlags) whyNothing(suite *suite.Suite, criteria selection.Criteria, hasHistory, hasFailures bool) []result.Diagnostic {
	var warnings []result.Diagnostic
	for _, tag := range criteria.Tags {
		if !slices.ContainsFunc(suite.Jobs, selection.Criteria{Tags: []string{tag}}.Match) {
			warnings = append(warnings, result.Diagnostic{Message: fmt.Sprintf("--tag: no item has the tag %q", tag)})
		}
	}
	switch {
	case f.Failed && !hasHistory:
		warnings = append(warnings, result.Diagnostic{Message: "--failed: no earlier run of this checkout is on record"})
	case f.Failed && !hasFailures:
		warnings = append(warnings, result.Diagnostic{Message: "--failed: none of these items failed when it last ran"})
	}
	return warnings
}
