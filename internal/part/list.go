package part

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
)

// Listed is a test set of the source or of the last run.
type Listed struct {
	Known
	// IsPattern says that Name has a description as it is written, with what is computed left in it.
	IsPattern   bool
	FromLastRun bool
	IsChosen    bool
}

// List gives the sets of the source in order. The names that one had in the last run stand in for a computed description.
// Cases that the source does not show, such as Aqua's, follow the set around them.
func (c *Choice) List(known []Known) []Listed {
	written := c.outline.List()
	after, isReplaced := matchKnown(written, known)
	var sets []Listed
	// A set in a function may be written far from the chosen one that it runs in.
	isChosen := map[string]bool{}
	takes := func(k Known) bool {
		isChosen[k.Name] = c.Takes(k) || isChosen[result.OuterName(k.Name)] && c.passesFilter(k.Name, k.File)
		return isChosen[k.Name]
	}
	addKnown := func(cases []Known) {
		for _, k := range cases {
			sets = append(sets, Listed{Known: k, FromLastRun: true, IsChosen: takes(k)})
		}
	}
	for i, set := range written {
		if k := (Known{set.Path, set.File.Path, set.Line}); !isReplaced[i] {
			sets = append(sets, Listed{Known: k, IsPattern: !set.IsExact, IsChosen: takes(k)})
		}
		addKnown(after[i])
	}
	addKnown(after[-1])
	return sets
}

// matchKnown gives each case that is not in written the index of the set that it follows, or -1. It leaves out those of sets that are gone.
func matchKnown(written []outline.Listed, known []Known) (after map[int][]Known, isReplaced map[int]bool) {
	after, isReplaced = map[int][]Known{}, map[int]bool{}
	exact := map[string]int{}
	var patterns []namePattern
	for i, set := range slices.Backward(written) {
		if set.IsExact {
			exact[set.Path] = i
		} else {
			patterns = append(patterns, namePattern{i, regexp.MustCompile(`(?s)^` + set.Pattern + `$`)})
		}
	}
	for _, k := range known {
		if _, isWritten := exact[k.Name]; isWritten || k.isLoose() {
			continue
		}
		if at := closestPattern(patterns, written, k); at >= 0 {
			k.Line = written[at].Line
			after[at], isReplaced[at] = append(after[at], k), true
			continue
		}
		at := -1
		for name := result.OuterName(k.Name); name != "" && at < 0; name = result.OuterName(name) {
			if around, isWritten := exact[name]; isWritten {
				at = around
			}
		}
		// Only a call can have started a set that the source does not show.
		if at >= 0 && written[at].HasTests || at < 0 && !strings.Contains(k.Name, result.SetSeparator) {
			after[at] = append(after[at], k)
		}
	}
	return after, isReplaced
}

// isLoose reports whether the case is a file's tests outside any set.
func (k Known) isLoose() bool {
	return strings.HasSuffix(filepath.ToSlash(k.File), "/"+k.Name)
}

type namePattern struct {
	index int
	*regexp.Regexp
}

// closestPattern is the index of the set in the case's file that could have its name, and is nearest to its line. It is -1 if there is none.
func closestPattern(patterns []namePattern, written []outline.Listed, k Known) int {
	best := -1
	distance := func(index int) int { return max(written[index].Line-k.Line, k.Line-written[index].Line) }
	for _, p := range patterns {
		if (k.File == "" || k.File == written[p.index].File.Path) && (best < 0 || distance(p.index) <= distance(best)) && p.MatchString(k.Name) {
			best = p.index
		}
	}
	return best
}
