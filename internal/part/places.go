package part

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// Place is a folder or a file, or one test in a file.
type Place struct {
	// Path is real, and Given is how it was written.
	Path, Given string
	// Line or Name picks a test. They are 0 and "" for all of Path.
	Line int
	Name string
}

// placesCriterion is met at any of some places. Its methods take nil for no places.
type placesCriterion struct {
	outline *outline.Outline
	// paths are chosen whole.
	paths []string
	sets  []*outline.Set
	// looseTests has the files of which only the tests outside sets are chosen.
	looseTests map[*outline.File]bool
	named      []Place
}

func newPlacesCriterion(script *outline.Outline, places []Place) *placesCriterion {
	c := &placesCriterion{outline: script, looseTests: map[*outline.File]bool{}}
	for _, place := range places {
		switch {
		case place.Name != "":
			c.named = append(c.named, place)
		case place.Line == 0:
			c.paths = append(c.paths, place.Path)
		}
		for _, file := range script.FilesUnder(place.Path) {
			if place.Line > 0 {
				c.addLine(file, place.Line)
			}
		}
	}
	return c
}

func (c *placesCriterion) addLine(file *outline.File, line int) {
	sets := file.SetsAt(line)
	included := slices.DeleteFunc(slices.Clone(file.IncludedAt(line)), func(file *outline.File) bool { return !file.LeadsToTests() })
	switch {
	case len(sets) > 0 && (sets[0].Line == line || len(included) == 0):
		c.sets = append(c.sets, sets...)
	case len(included) > 0:
		for _, file := range included {
			c.paths = append(c.paths, file.RealPath)
		}
	case file.HasLooseTestAt(line):
		c.looseTests[file] = true
	}
}

func (c *placesCriterion) realPath(path string) string {
	if file := c.outline.Files[path]; file != nil {
		return file.RealPath
	}
	return path
}

func (c *placesCriterion) hasFile(path string) bool {
	return c != nil && path != "" && slices.ContainsFunc(c.paths, func(chosen string) bool { return paths.WithinReal(chosen, c.realPath(path)) })
}

// hasCase reports whether a case is in a chosen set.
func (c *placesCriterion) hasCase(k Known) bool {
	return c != nil && slices.ContainsFunc(c.sets, func(set *outline.Set) bool {
		return set.File.Path == k.File && set.Line <= k.Line && k.Line <= set.LastLine
	})
}

func (c *placesCriterion) isMetBy(p position) bool {
	return p.inChosenFile || c.hasFile(p.file) || slices.Contains(c.sets, p.set) || slices.ContainsFunc(c.named, func(place Place) bool { return c.isNamedBy(place, p) })
}

// isNamedBy takes a whole name in any file that may lead to the set, and the end of a name in the set's own file.
func (c *placesCriterion) isNamedBy(place Place, p position) bool {
	isInFile := c.realPath(p.file) == place.Path
	if p.isStart {
		return strings.HasPrefix(place.Name, p.name) || isInFile && (p.set.MayBeNamed(ownName(place.Name)) || place.Name != ownName(place.Name))
	}
	return p.name == place.Name || isInFile && strings.HasSuffix(p.name, result.SetSeparator+place.Name)
}

// Has reports whether a place may be that of any of the script's tests.
func Has(script *outline.Outline, place Place, known []Known) bool {
	switch {
	case !script.HasTestsUnder(place.Path):
		return false
	case place.Line == 0 && place.Name == "":
		return true
	case place.Line > 0:
		c := newPlacesCriterion(script, []Place{place})
		return len(c.paths)+len(c.sets)+len(c.looseTests) > 0
	}
	return NewChoice(script, Selectors{Places: []Place{place}}, known).HasCandidates()
}

// NoSetError says that a line or a name is that of no test set.
type NoSetError struct {
	message string
}

func (e *NoSetError) Error() string {
	return e.message
}

// ExplainMiss is the error for a line or a name that the script does not have. It is nil if the file is not one of the script's tests.
func ExplainMiss(script *outline.Outline, place Place, known []Known) error {
	files := script.FilesUnder(place.Path)
	if len(files) != 1 || !files[0].LeadsToTests() {
		return nil
	}
	if place.Name != "" {
		choice := NewChoice(script, Selectors{Places: []Place{place}}, known)
		return &NoSetError{fmt.Sprintf("%s::%s: no test set has this name%s", place.Given, place.Name, choice.closest(known))}
	}
	sets := files[0].Sets
	next, _ := slices.BinarySearchFunc(sets, place.Line, func(set *outline.Set, line int) int { return cmp.Compare(set.Line, line) })
	message := fmt.Sprintf("%s:%d: this line is in no test set", place.Given, place.Line)
	for i, set := range sets[max(next-1, 0):min(next+1, len(sets))] {
		if i == 0 {
			message += "; the closest are"
		}
		message += fmt.Sprintf("\n  %s:%d  %s", place.Given, set.Line, quoted(set.Written))
	}
	return &NoSetError{message}
}
