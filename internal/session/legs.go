package session

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// legs describes each Julia as a profile.
func (p *planner) legs() ([]result.Leg, error) {
	if len(p.julias) > 1 && cmp.Or(p.request.ProfileName, "Default") != "Default" {
		return nil, errors.New("--profile-name names one Julia; with several, each is named after its version")
	}
	relative, err := filepath.Rel(p.root, p.Path)
	if err != nil {
		return nil, err
	}
	var legs []result.Leg
	for _, julia := range p.julias {
		name := p.profileName(julia)
		if slices.ContainsFunc(legs, func(leg result.Leg) bool { return leg.Name == name }) {
			return nil, fmt.Errorf("two of the Julias given are the same: %s", name)
		}
		p.session.log.Printf("profile %q is Julia %s, %s", name, julia.Version, julia.Path)
		legs = append(legs, result.Leg{
			Name: name, Variant: p.variant, Root: p.root, Path: filepath.ToSlash(relative), Filter: p.Selected.Filter,
			JuliaVersion: julia.Version.String(), OS: julia.OS, Arch: julia.Arch, DownstreamRoot: cmp.Or(p.downstream, &downstream{}).root,
			AllowFailure: p.request.AllowFailure, RunAttempt: max(p.session.config.RunAttempt, 1), Shard: p.Selected.Shard,
		})
	}
	return legs, nil
}

func (p *planner) profileName(julia *install.Julia) string {
	switch given := cmp.Or(p.request.ProfileName, "Default"); {
	case len(p.julias) > 1:
		return result.WithVariant(fmt.Sprintf("Julia %s~%s:%s", julia.Version, julia.Arch, julia.OS), p.variant)
	case given == "Default" && (p.variant != "" || p.hasSiblings):
		return p.variantName()
	default:
		return result.WithVariant(given, p.variant)
	}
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
