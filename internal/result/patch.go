package result

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"
)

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

// Changed lists the files that have changed lines, known or not.
func (p *Patch) Changed() []string {
	listed := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Files)), func(name string) bool { return len(p.Files[name]) == 0 })
	return append(listed, p.Unlisted...)
}

// Lookalike finds a changed file that r has no coverage of, and one of the doubtful paths of r's coverage that differs from it
// only in leading folders. Both are empty if there is none.
func (p *Patch) Lookalike(r *Result, doubtful []string) (measured, changed string) {
	roots, isMeasured, byName := r.Roots(), map[string]bool{}, map[string][]string{}
	for _, file := range r.Coverage {
		name, _ := roots.Relative(file.URI)
		isMeasured[comparablePath(name)] = true
	}
	for _, name := range p.Changed() {
		if !isMeasured[comparablePath(name)] {
			byName[path.Base(name)] = append(byName[path.Base(name)], name)
		}
	}
	for _, measured := range doubtful {
		for _, changed := range byName[path.Base(measured)] {
			if strings.HasSuffix(measured, "/"+changed) || strings.HasSuffix(changed, "/"+measured) {
				return measured, changed
			}
		}
	}
	return "", ""
}

// PatchCoverage is the coverage of a Patch. Its Total is 0 if no line of code changed.
type PatchCoverage struct {
	Base string
	CoverageSummary
	// Unknown, if not empty, says why there are no counts.
	Unknown string
}
