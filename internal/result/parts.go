package result

import "slices"

// ScriptPart says that a leg ran only some of a script's test sets, or ran them in several processes.
type ScriptPart struct {
	// Job and URI are the script's.
	Job string `json:"job"`
	URI string `json:"uri"`
	// LeftOut says that selectors kept some of its sets from running.
	LeftOut bool `json:"left_out,omitempty"`
	// NoMatch, if not empty, says that they asked for nothing in it, and names the closest sets.
	NoMatch string `json:"no_match,omitempty"`
	// Sets are what a shard found on its way through the whole script. Cases counts those of which no other shard should have a result.
	Sets  []SharedSet `json:"sets,omitempty"`
	Cases int         `json:"cases,omitempty"`
}

// SharedSet is a test set that every shard comes to.
type SharedSet struct {
	// Name is empty for the script's top level.
	Name string `json:"name"`
	Line int    `json:"line"`
	// Shard is the one that runs it. It is 0 for a set that all enter, and Tests then counts the set's own.
	Shard int   `json:"shard,omitempty"`
	Tests int64 `json:"tests,omitempty"`
}

// PartKind is why a failed test set did not follow all those that come before it in its script.
type PartKind string

// The kinds of part.
const (
	Selected PartKind = "selected"
	Split    PartKind = "split"
)

// SameSetsRule ends a message that says where the processes or the shards of a split script differ.
const SameSetsRule = "A split script must have the same test sets in every process, so a name or a loop's range must not depend on the time, " +
	"the process, or another set having run."

// InPartNote goes with a failure that has a PartKind.
const InPartNote = "It ran in a part of its script, and may need an earlier test set."

// PartlyRun lists the URIs of the scripts of which selectors left out some test sets.
func (r *Result) PartlyRun() (uris []string) {
	var jobs []string
	for _, leg := range r.Legs {
		for _, part := range leg.Parts {
			if part.LeftOut && !slices.Contains(jobs, part.Job) {
				jobs, uris = append(jobs, part.Job), append(uris, part.URI)
			}
		}
	}
	return uris
}

// SplitJobsRun counts the jobs that every shard of a leg has a part of, and that have an outcome on its profile.
func (r *Result) SplitJobsRun(leg Leg) (count int) {
	for _, job := range leg.ShardOrZero().Split {
		if slices.ContainsFunc(r.Items, func(item Item) bool { return item.Script() == job && item.hasOutcomeOn(leg.Name) }) {
			count++
		}
	}
	return count
}

// casesOf counts a script's cases on a profile, with the script itself if it is listed.
func (r *Result) casesOf(job, profile string) (count int) {
	for i := range r.Items {
		if item := &r.Items[i]; item.Script() == job && item.hasOutcomeOn(profile) {
			count++
		}
	}
	return count
}

func (item *Item) hasOutcomeOn(profile string) bool {
	return slices.ContainsFunc(item.Profiles, func(o Outcome) bool { return o.ProfileName == profile })
}
