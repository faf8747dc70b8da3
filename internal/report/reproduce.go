package report

import (
	"slices"

	"github.com/jlci/jlci/internal/reproduce"
	"github.com/jlci/jlci/internal/result"
)

// commands are for the group's first item, as it failed on the leg whose wording is shown.
func (g *grouper) commands(group *group) reproduce.Commands {
	failure := reproduce.Failure{Item: group.first}
	if group.outcome != nil {
		failure.Attempt, _ = group.outcome.FirstFailure()
		failure.Julia = reproduce.ChannelFlag(g.channel(group.outcome.ProfileName))
	}
	return failure.Commands(g.roots)
}

// channel is the juliaup channel of a leg, or "" if its Julia is not known.
func (v *view) channel(profile string) string {
	summary := v.legs[v.index[profile]]
	leg := v.result.Legs[slices.IndexFunc(v.result.Legs, func(leg result.Leg) bool { return leg.Name == profile })]
	switch {
	case summary.Julia == "":
		return ""
	// The report has several patch releases of one Julia, or only the leg's name says which it is.
	case summary.series != minorOf(summary.series) || leg.JuliaVersion == "":
		if summary.Arch == "x86" {
			return summary.series + "~x86"
		}
		return summary.series
	}
	return reproduce.Channel(leg)
}
