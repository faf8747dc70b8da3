package selection

import (
	"regexp"
	"slices"

	"github.com/jlci/jlci/internal/suite"
)

// Criteria are the selectors that need no Julia. An item must meet all of them.
type Criteria struct {
	// Names must each match some part of the item's name.
	Names []*regexp.Regexp
	// Tags must all be on the item, and SkipTags none.
	Tags, SkipTags []string
}

// Match reports whether item meets the criteria. Names are left to the test sets of a script.
func (c Criteria) Match(item *suite.Job) bool {
	has := func(tag string) bool { return slices.Contains(item.Tags, tag) }
	return !slices.ContainsFunc(c.Names, func(name *regexp.Regexp) bool { return isItem(item) && !name.MatchString(item.Name) }) &&
		!slices.ContainsFunc(c.Tags, func(tag string) bool { return !has(tag) }) &&
		!slices.ContainsFunc(c.SkipTags, has)
}
