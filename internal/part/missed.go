package part

import (
	"slices"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

const maxMissed = 10

// Missed warns of what the selectors name and a run did not get to, which the rest that they name would otherwise hide.
func (c *Choice) Missed(progress Progress) (warnings []result.Diagnostic) {
	if len(c.criteria) == 0 {
		return nil
	}
	if c.places != nil {
		for _, path := range c.places.paths {
			isRun := func(file *outline.File) bool {
				return progress.files[file] || slices.ContainsFunc(file.Sets, progress.hasReached)
			}
			if !slices.ContainsFunc(c.outline.FilesUnder(path), isRun) {
				warnings = append(warnings, result.Diagnostic{Message: "the script did not include " + paths.FromWorkingFolder(path), URI: result.FileURI(path)})
			}
		}
	}
	isChosen, isWarnedOf := map[string]bool{}, map[*outline.Set]bool{}
	for _, set := range c.outline.List() {
		k := Known{set.Path, set.File.Path, set.Line}
		isChosen[k.Name] = c.Takes(k)
		// A file's sets are often for other Julias or systems.
		if isChosen[k.Name] && !isChosen[result.OuterName(k.Name)] && !c.places.hasFile(k.File) && !set.IsFixed() && !progress.hasReached(set.Set) && !isWarnedOf[set.Set] {
			isWarnedOf[set.Set] = true
			warnings = append(warnings, result.Diagnostic{Message: "the test set " + quoted(set.Written) + " is selected, but the script did not reach it", URI: result.FileURI(k.File), Line: k.Line, Column: 1})
		}
	}
	return warnings[:min(len(warnings), maxMissed)]
}
