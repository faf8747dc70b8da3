package matrix

import "fmt"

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

	label, reason string
}

func (l Row) shard(index, count int) Row {
	if count > 1 {
		l.Shard = fmt.Sprintf("%d/%d", index, count)
		l.JobName += " (" + l.Shard + ")"
		l.Slug += fmt.Sprintf("-%dof%d", index, count)
	}
	return l
}
