package result

import (
	"fmt"
	"slices"
	"strings"
)

// MaxListed bounds RanAfter and FailedSeeds.
const MaxListed = 100

// RepositoryMark stands for the repository's root in Circumstances.Flags, and so in commands. No shell variable could:
// with one in a word, PowerShell evaluates the word's quoted parts too.
const RepositoryMark = "${repository}"

// Circumstances are what it takes, besides its seed, to see a failure again.
type Circumstances struct {
	// Flags are those of the run that can change an outcome, one word each. They hold no secret.
	Flags []string `json:"flags,omitempty"`
	// Process is a key of Result.ProcessOrders, and Position counts the entries there that came before the attempt.
	Process  string `json:"process,omitempty"`
	Position int    `json:"position,omitempty"`
	// RanAfter has the last of those entries.
	RanAfter []string `json:"ran_after,omitempty"`
	// Upstream is, for a test of a downstream package, the folder in the repository of the package that it was run against.
	Upstream string `json:"upstream,omitempty"`
	// Part is empty unless the failure is that of a test set, in a part of its script.
	Part PartKind `json:"part,omitempty"`
}

// Repeats is how an item or a test set did under --repeat.
type Repeats struct {
	Runs        int     `json:"runs"`
	Failed      int     `json:"failed"`
	FailedSeeds []int64 `json:"failed_seeds,omitempty"`
}

func (r *Repeats) String() string {
	if r.Failed == 0 {
		return fmt.Sprintf("passed %d of %d", r.Runs, r.Runs)
	}
	return fmt.Sprintf("failed %d of %d", r.Failed, r.Runs)
}

// FirstFailure is the earliest attempt that failed, if any did.
func (o *Outcome) FirstFailure() (first Attempt, failed bool) {
	if len(o.EarlierAttempts) > 0 {
		return o.EarlierAttempts[0], true
	}
	return Attempt{Status: o.Status, Messages: o.Messages, Seed: o.Seed, Circumstances: o.Circumstances}, o.Status.Failing()
}

// IsRepeat reports whether the attempt was made under --repeat. Its Flags then have the seed of the first.
func (c *Circumstances) IsRepeat() bool {
	return slices.ContainsFunc(c.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--repeat=") })
}

// WithoutOwnRepeats leaves out the entry for the earlier repeats of the item id, which ran just before the attempt.
func (c *Circumstances) WithoutOwnRepeats(earlier []string, id string) []string {
	if last := len(earlier) - 1; last >= 0 && earlier[last] == id && c.IsRepeat() {
		return earlier[:last]
	}
	return earlier
}

// WasKeptFromRunning tells a test that jlci skipped, as for --failfast, from one that skipped itself.
func (o *Outcome) WasKeptFromRunning() bool {
	return o.Status == Skipped && o.Attempts == 0
}
