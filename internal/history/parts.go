package history

import "slices"

// mergePartialRun adjusts the entry of a script that ran in part. The sets that did not run keep their earlier outcome.
// It reports whether the script's earlier failure stands.
func mergePartialRun(entry *Entry, earlier Entry) bool {
	hasFailed := func(c Case) bool { return c.Failed }
	entry.Duration = max(entry.Duration, earlier.Duration)
	failedAsJob := earlier.Failed && !slices.ContainsFunc(earlier.Cases(), hasFailed)
	stands := failedAsJob || earlier.Failed && slices.ContainsFunc(entry.Cases(), hasFailed)
	entry.Failed = entry.Failed || stands
	return stands
}
