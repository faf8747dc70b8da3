package outline

import (
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// Listed is a set with the names of those around it.
type Listed struct {
	*Set
	// Path is the name of its case, with each computed description as it is written.
	Path string
	// IsExact says that no description in Path is computed.
	IsExact bool
	// Pattern is a regular expression for the names that it may have.
	Pattern string
}

func (around Listed) inside(s *Set) Listed {
	if around.Set != nil {
		around.Path, around.Pattern = around.Path+result.SetSeparator, around.Pattern+result.SetSeparator
	}
	pattern := regexp.QuoteMeta(strings.ToValidUTF8(s.Name, "\uFFFD"))
	if s.IsComputed {
		pattern += ".*"
	}
	return Listed{s, around.Path + s.Written, around.IsExact && !s.IsComputed, around.Pattern + pattern}
}

// maxListed bounds a list, in which the sets of a function stand once for each set that calls it.
const maxListed = 100_000

// List gives the sets in the order in which they are likely to run. A file that only a computed include leads to is listed once.
func (o *Outline) List() []Listed {
	l := &lister{isNamed: map[*File]bool{}, isListed: map[*File]bool{}, isOpen: map[*Block]bool{}}
	for _, file := range o.Files {
		for _, included := range file.includes {
			for _, target := range included {
				l.isNamed[target] = true
			}
		}
	}
	l.add(&o.Script.Block, Listed{IsExact: true})
	return l.sets
}

type lister struct {
	sets []Listed
	// isNamed has the files that are included by a literal path.
	isNamed, isListed map[*File]bool
	// isOpen keeps a block that leads to itself from being listed for ever.
	isOpen map[*Block]bool
	visits int
}

func (l *lister) add(b *Block, around Listed) {
	if l.visits++; b == nil || l.isOpen[b] || l.visits > 10*maxListed {
		return
	}
	l.isOpen[b] = true
	defer delete(l.isOpen, b)
	for _, step := range b.Steps {
		if l.add(step.Function, around); step.isSet() && len(l.sets) < maxListed {
			l.sets = append(l.sets, around.inside(step.Set))
			l.add(&step.Set.Block, l.sets[len(l.sets)-1])
		}
		for _, file := range step.Files {
			if !step.IsComputed || !l.isNamed[file] && !l.isListed[file] {
				l.isListed[file] = true
				l.add(&file.Block, around)
			}
		}
	}
}
