package matrix

import (
	"fmt"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/result"
)

// Row is an entry of GitHub's job matrix. It says how to run one leg: a Julia on a platform, or a shard of that.
type Row struct {
	// Name is the profile that the leg reports under; shards share it.
	Name string `json:"name"`
	// JobName and Slug differ between shards. Slug is safe in the name of a file or an artifact.
	JobName string `json:"job-name"`
	Slug    string `json:"slug"`
	// OS is the label to run on. Name keeps the platform's label where an old Julia needs another runner.
	OS      string `json:"os"`
	Channel string `json:"juliaup-channel"`
	// Version is Channel without its architecture: a number, or a channel such as rc.
	Version      string `json:"version"`
	Arch         string `json:"arch"`
	Platform     string `json:"platform"`
	AllowFailure bool   `json:"allow-failure"`
	// Shard is K/N, or empty for a leg that runs every item.
	Shard string `json:"shard"`
	// Variant and TimeoutMinutes are left out where there is none.
	Variant        string `json:"variant,omitempty"`
	TimeoutMinutes int    `json:"timeout-minutes,omitempty"`
	// IsDownstream says that it runs the tests of another package.
	IsDownstream bool `json:"downstream,omitempty"`

	label, reason string
	// aliases and fallbacks are as in choice.
	aliases, fallbacks []string
}

func (o Options) row(julia *choice, platform juliaup.Platform, variant Variant) Row {
	leg := Row{
		Slug:         strings.TrimSuffix("julia-"+julia.channel+"-"+platform.Name+"-"+variant.Name, "-"),
		OS:           o.runner(platform, julia.version),
		Channel:      julia.channel + "~" + platform.Arch,
		Version:      julia.channel,
		Arch:         platform.Arch,
		Platform:     platform.Name,
		Variant:      variant.Name,
		IsDownstream: variant.IsDownstream,
		label:        o.label(platform),
		reason:       strings.Join(julia.reasons, ", "),
		aliases:      julia.aliases,
		fallbacks:    julia.fallbacks,
	}
	leg.Name = result.WithVariant("Julia "+leg.Channel+":"+leg.label, variant.Name)
	leg.JobName = leg.Name
	return leg
}

func (l Row) shard(index, count int) Row {
	if count > 1 {
		l.Shard = fmt.Sprintf("%d/%d", index, count)
		l.JobName += " (" + l.Shard + ")"
		l.Slug += fmt.Sprintf("-%dof%d", index, count)
	}
	return l
}
