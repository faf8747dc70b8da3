package history

import "slices"

// keepFromWhole adjusts the entry of a script of which a part has run. What that left out is as it was, and so may still have failed.
// It reports whether the script's earlier failure stands.
func keepFromWhole(entry *Entry, earlier Entry) bool {
	hasFailed := func(c Case) bool { return c.Failed }
	entry.Duration = max(entry.Duration, earlier.Duration)
	failedAsJob := earlier.Failed && !slices.ContainsFunc(earlier.Cases(), hasFailed)
	stands := failedAsJob || earlier.Failed && slices.ContainsFunc(entry.Cases(), hasFailed)
	entry.Failed = entry.Failed || stands
	return stands
}
