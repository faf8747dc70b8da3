package part

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
)

// Selectors are those that apply to a script's sets. A set must meet all that are given.
type Selectors struct {
	// Names must each match some part of its name.
	Names []*regexp.Regexp
	// Places are alternatives.
	Places []Place
	// Failed are the names of cases.
	Failed []string
	// Filter is asked about one set at a time.
	Filter func(name, file string) (bool, error)
}

// IsEmpty reports whether they take the whole script.
func (s Selectors) IsEmpty() bool {
	return len(s.Names)+len(s.Places)+len(s.Failed) == 0 && s.Filter == nil
}

// NewChoice applies selectors to a script. known are the cases of its last run.
func NewChoice(script *outline.Outline, selectors Selectors, known []Known) *Choice {
	c := &Choice{outline: script, filter: selectors.Filter, known: known, filtered: map[Known]bool{}}
	for _, pattern := range selectors.Names {
		name := &nameCriterion{pattern: pattern}
		name.start, c.pattern = literalsOf(pattern)
		c.criteria, c.wanted = append(c.criteria, name), append(c.wanted, name.start)
	}
	if len(selectors.Places) > 0 {
		c.places = newPlacesCriterion(script, selectors.Places)
		c.criteria = append(c.criteria, c.places)
		for _, place := range c.places.named {
			c.wanted, c.pattern = append(c.wanted, place.Name), place.Name
		}
	}
	if len(selectors.Failed) > 0 {
		c.criteria, c.pattern = append(c.criteria, &failedCriterion{slices.Sorted(slices.Values(selectors.Failed))}), selectors.Failed[0]
	}
	for _, k := range known {
		if c.Takes(k) {
			c.wanted = append(c.wanted, k.Name)
		}
	}
	slices.Sort(c.wanted)
	return c
}

// criterion is a selector that a set passes on to those inside it.
type criterion interface {
	// isMetBy is true of a position whose name is not all known if some name could meet it.
	isMetBy(position) bool
}

type nameCriterion struct {
	pattern *regexp.Regexp
	// start is the text that every matching name starts with.
	start string
}

func (c *nameCriterion) isMetBy(p position) bool {
	if p.isStart {
		return strings.HasPrefix(p.name, c.start) || strings.HasPrefix(c.start, p.name)
	}
	return c.pattern.MatchString(p.name)
}

// literalsOf gives the plain text that follows a pattern's ^, and all its plain text.
func literalsOf(pattern *regexp.Regexp) (start, all string) {
	parsed, _ := syntax.Parse(pattern.String(), syntax.Perl) // It has been compiled.
	if parsed.Op != syntax.OpConcat {
		return "", pattern.String()
	}
	for i, piece := range parsed.Sub {
		if piece.Op != syntax.OpLiteral {
			continue
		}
		if all += string(piece.Rune); i == 1 && parsed.Sub[0].Op == syntax.OpBeginText && piece.Flags&syntax.FoldCase == 0 {
			start = all
		}
	}
	return start, all
}

type failedCriterion struct {
	// names are in order.
	names []string
}

func (c *failedCriterion) isMetBy(p position) bool {
	at, found := slices.BinarySearch(c.names, p.name)
	return found || p.isStart && at < len(c.names) && strings.HasPrefix(c.names[at], p.name)
}

// ownName is a set's name without those of the sets around it.
func ownName(name string) string {
	if at := strings.LastIndex(name, result.SetSeparator); at >= 0 {
		return name[at+len(result.SetSeparator):]
	}
	return name
}
