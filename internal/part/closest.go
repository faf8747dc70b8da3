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
	maxClosest = 3
	// maxCompared is how many characters of a name or a pattern are compared.
	maxCompared  = 200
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

// closest goes on from a sentence. It is "" if there are no sets.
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
			r := ranked{k, 1, editsToMatch(c.pattern, k.Name), editsToMatch(c.pattern, ownName(k.Name))}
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

// editsToMatch is how many letters of pattern must be changed, added or dropped to find it in name, whatever their case.
func editsToMatch(pattern, name string) int {
	wanted, text := []rune(strings.ToLower(pattern)), []rune(strings.ToLower(name))
	wanted, text = wanted[max(len(wanted)-maxCompared, 0):], text[max(len(text)-maxCompared, 0):]
	// A match may start and end anywhere in name, so the first row is all 0, and the least of the last counts.
	row := make([]int, len(text)+1)
	for i, letter := range wanted {
		diagonal := row[0]
		row[0] = i + 1
		for k := range text {
			if text[k] != letter {
				diagonal++
			}
			diagonal, row[k+1] = row[k+1], min(diagonal, row[k]+1, row[k+1]+1)
		}
	}
	return slices.Min(row)
}
