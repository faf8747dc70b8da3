// Package part decides which of a script's test sets run, and in which process.
//
// A Choice is what the selectors ask for. A Walk answers one process as it goes through the script. A Split hands the
// chosen sets out among several processes, and checks that their results add up to those of one.
package part

import (
	"slices"
	"strings"
	"sync"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
)

// maxSearched bounds a search of the outline. A set is entered if the search gives up on it.
const maxSearched = 200_000

// Known is a case of an earlier run.
type Known struct {
	Name, File string
	Line       int
}

// Choice is the test sets that selectors ask of one script. It is safe for concurrent use.
type Choice struct {
	outline *outline.Outline
	// criteria must each be met by a set, or by one around it. places is among them, unless it is nil.
	criteria []criterion
	places   *placesCriterion
	// filter must be true of the set itself. It may be nil.
	filter func(name, file string) (bool, error)
	known  []Known
	// wanted has, in order, names that are known to be chosen. The outline does not show every set.
	wanted []string
	// pattern is what the closest names are measured against.
	pattern string

	lock      sync.Mutex
	filtered  map[Known]bool
	filterErr error
}

// position is a set, or the script's top level, with what is decided on the way to it.
type position struct {
	name string
	// isStart says that name is only the start of the set's name.
	isStart bool
	// set is nil if the outline does not have it. file is where it is written.
	set  *outline.Set
	file string
	// inChosenFile says that a chosen file is being included.
	inChosenFile bool
	unmet        []criterion
}

func (c *Choice) top() position {
	return position{unmet: c.criteria}
}

// inside is the position of a set of the outline that stands in from.
func (c *Choice) inside(from position, set *outline.Set) position {
	if !from.isStart {
		from.name, from.isStart = joinNames(from.name, set.Name), set.IsComputed
	}
	from.set, from.file = set, set.File.Path
	return from.withoutMetCriteria()
}

// withoutMetCriteria is p without the criteria that it meets, or may.
func (p position) withoutMetCriteria() position {
	if isMet := func(c criterion) bool { return c.isMetBy(p) }; slices.ContainsFunc(p.unmet, isMet) {
		p.unmet = slices.DeleteFunc(slices.Clone(p.unmet), isMet)
	}
	return p
}

func joinNames(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + result.SetSeparator + inner
}

func (c *Choice) isChosen(p position) bool {
	return len(p.unmet) == 0 && (p.isStart || c.passesFilter(p.name, p.file))
}

// isAllChosen reports whether every set inside p is chosen.
func (c *Choice) isAllChosen(p position) bool {
	return len(p.unmet) == 0 && c.filter == nil
}

func (c *Choice) passesFilter(name, file string) bool {
	if c.filter == nil {
		return true
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	passes, isKnown := c.filtered[Known{Name: name, File: file}]
	if !isKnown && c.filterErr == nil {
		passes, c.filterErr = c.filter(name, file)
		c.filtered[Known{Name: name, File: file}] = passes
	}
	return passes
}

// Err is the filter's first error. No set is chosen after it.
func (c *Choice) Err() error {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.filterErr
}

// isNeeded reports whether the set at p is chosen, or may hold one that is.
func (c *Choice) isNeeded(p position) bool {
	return (&search{Choice: c}).needs(p)
}

// HasCandidates reports whether the source or the last run shows a test that may be chosen.
func (c *Choice) HasCandidates() bool {
	return slices.ContainsFunc(c.known, c.Takes) || (&search{Choice: c}).needsFile(c.outline.Script, c.top())
}

// MayHaveUnseen reports whether a name could be that of a case which only a run can show: the tests of a file outside
// its sets, or a set that another package starts there.
func (c *Choice) MayHaveUnseen() bool {
	for _, file := range c.outline.Files {
		if file.HasTests && len(c.known) == 0 && c.places == nil {
			return true
		}
	}
	return false
}

// search looks through the outline for what may be chosen.
type search struct {
	*Choice
	// open are the blocks that it is in.
	open   []*outline.Block
	visits int
}

func (s *search) needs(p position) bool {
	return s.isChosen(p) || s.leadsToWanted(p) || p.set != nil && s.needsBlock(&p.set.Block, p)
}

func (s *search) leadsToWanted(p position) bool {
	start := p.name
	if !p.isStart {
		start += result.SetSeparator
	}
	at, _ := slices.BinarySearch(s.wanted, start)
	return at < len(s.wanted) && strings.HasPrefix(s.wanted[at], start)
}

func (s *search) needsBlock(block *outline.Block, p position) bool {
	if block == nil || slices.Contains(s.open, block) {
		return false
	}
	s.open = append(s.open, block)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	return slices.ContainsFunc(block.Steps, func(step outline.Step) bool {
		if s.visits += 1 + len(step.Files); s.visits > maxSearched {
			return true
		}
		if step.Set == nil {
			return s.needsBlock(step.Function, p) || slices.ContainsFunc(step.Files, func(file *outline.File) bool { return s.needsFile(file, p) })
		}
		// Before Julia 1.13, a set in a task has no set around it.
		alone := position{inChosenFile: p.inChosenFile, unmet: p.unmet}
		return s.needs(s.inside(p, step.Set)) || step.Set.IsInTask && s.needs(s.inside(alone, step.Set))
	})
}

func (s *search) needsFile(file *outline.File, p position) bool {
	p.inChosenFile = p.inChosenFile || s.places.hasFile(file.Path)
	return s.takesLooseTests(file, p) || s.needsBlock(&file.Block, p)
}

// takesLooseTests reports whether the tests that a file has outside its sets are asked for, when it is included at p.
func (c *Choice) takesLooseTests(file *outline.File, p position) bool {
	onlyPlaceIsUnmet := len(p.unmet) == 1 && p.unmet[0] == criterion(c.places)
	return onlyPlaceIsUnmet && file.HasTests && (p.inChosenFile || c.places.looseTests[file])
}

// Takes reports whether a case is one that was asked for.
func (c *Choice) Takes(k Known) bool {
	p := c.top()
	for end := 0; end < len(k.Name); {
		if next := strings.Index(k.Name[end+1:], result.SetSeparator); next >= 0 {
			end += 1 + next
		} else {
			end = len(k.Name)
		}
		p.name = k.Name[:end]
		p = p.withoutMetCriteria()
	}
	if c.places.hasCase(k) {
		p.inChosenFile = true
	}
	p.file = k.File
	return c.isChosen(p.withoutMetCriteria())
}

// TakesAll reports whether there are no selectors.
func (c *Choice) TakesAll() bool {
	return c.isAllChosen(c.top())
}

// mayRun reports whether the set of this name is likely to be entered, by what the last run says.
func (c *Choice) mayRun(name string) bool {
	_, isWanted := slices.BinarySearch(c.wanted, name)
	return len(c.known) == 0 || c.TakesAll() || isWanted || (&search{Choice: c}).leadsToWanted(position{name: name})
}
