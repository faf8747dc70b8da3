package result

import "math"

// WholeFile is every line of a file, whatever its length.
var WholeFile = LineRange{1, math.MaxInt32}

// Patch is the lines that were added or changed since a base, numbered as in the files that were tested.
type Patch struct {
	// Base is what the reader knows the base as, such as a branch.
	Base string `json:"base"`
	// Files has each file's lines in ascending order, by its path from the repository root.
	Files map[string][]LineRange `json:"files,omitempty"`
	// Unlisted are files that changed on lines that are not known.
	Unlisted []string `json:"unlisted,omitempty"`
	// Unknown, if not empty, says why nothing is known of the changes.
	Unknown string `json:"unknown,omitempty"`
}

// PatchCoverage is the coverage of a Patch. Its Total is 0 if no line of code changed.
type PatchCoverage struct {
	Base string
	CoverageSummary
	// Unknown, if not empty, says why there are no counts.
	Unknown string
}
