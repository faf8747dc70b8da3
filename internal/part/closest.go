package part

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/plaintext"
)

const (
	maxClosest   = 3
	maxShownName = 200
)

// NoMatch says that nothing is chosen, and names the closest sets. leftOut are those that a run has seen.
func (c *Choice) NoMatch(leftOut []LeftOut) string {
	known := slices.Clone(c.known)
	for _, set := range leftOut {
		if !set.IsStart {
			known = append(known, set.Known)
		}
	}
	return "no test set is selected" + c.closest(known)
}

// closest is a clause that names the sets most like the selectors. It is "" if there are no sets.
func (c *Choice) closest(known []Known) string {
	type ranked struct {
		Known
		// elsewhere is 1 for a set outside the places, and else 0.
		elsewhere, edits, ownEdits int
	}
	var ranking []ranked
	isRanked := map[string]bool{}
	for _, listed := range c.List(known) {
		if k := listed.Known; !isRanked[k.Name] {
			isRanked[k.Name] = true
			r := ranked{k, 1, plaintext.EditsToFind(c.pattern, k.Name), plaintext.EditsToFind(c.pattern, ownName(k.Name))}
			if c.places.hasFile(k.File) || c.places.hasCase(k) {
				r.elsewhere = 0
			}
			ranking = append(ranking, r)
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int {
		return cmp.Or(a.elsewhere-b.elsewhere, a.edits-b.edits, a.ownEdits-b.ownEdits, len(a.Name)-len(b.Name))
	})
	var text strings.Builder
	for i, r := range ranking[:min(len(ranking), maxClosest)] {
		if i == 0 {
			text.WriteString("; the closest are")
		}
		text.WriteString("\n  " + r.describe())
	}
	return text.String()
}

func (k Known) describe() string {
	if k.File == "" {
		return quoted(k.Name)
	}
	return fmt.Sprintf("%s:%d  %s", paths.FromWorkingFolder(k.File), k.Line, quoted(k.Name))
}

func quoted(name string) string {
	return fmt.Sprintf("%q", plaintext.Shorten(name, maxShownName))
}
