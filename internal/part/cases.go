package part

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/testsets"
)

// Which of the processes' cases are the split's. A leaf runs once, so its cases are passed on as they come. Those of a set
// that several processes enter count once: a failure as soon as one has it, and else the first's when all have ended.

// Case is one of a split. Its Key tells it from those of all processes.
type Case struct {
	testsets.Case
	// Label is its name with the numbers that make it the same in every shard, whatever ran first.
	Label string
}

type visitCase struct {
	Case
	visit       *visit
	isWithdrawn bool
}

// Finished takes a case of the process, and returns it if it is to be passed on now.
func (p *Process) Finished(c testsets.Case) (Case, bool) {
	known := p.cases[c.Key]
	if known == nil {
		v := p.top
		if c.Group > 0 {
			v = p.split.visits[c.Group-1]
		}
		p.split.lastKey++
		known = &visitCase{Case: Case{testsets.Case{Key: p.split.lastKey}, v.labelOf(c.Name)}, visit: v}
		p.cases[c.Key], v.cases = known, append(v.cases, known)
	}
	c.Key, known.isWithdrawn = known.Key, false
	known.Case.Case = c
	return known.Case, (known.visit.kind == leaf || c.Status.Failing()) && known.show()
}

func (v *visit) labelOf(name string) string {
	label := joinNames(v.label, name)
	if rest, isInside := strings.CutPrefix(name+result.SetSeparator, v.Name+result.SetSeparator); isInside {
		label = strings.TrimSuffix(v.label+result.SetSeparator+rest, result.SetSeparator)
	}
	if v.caseNumbers == nil {
		v.caseNumbers = map[string]int{}
	}
	v.caseNumbers[label]++
	return Numbered(label, v.caseNumbers[label])
}

// show reports whether no other process's case has been passed on under this label.
func (c *visitCase) show() bool {
	n := c.visit.node
	if n.shown[c.Label] != nil {
		return false
	}
	if n.shown == nil {
		n.shown = map[string]*visitCase{}
	}
	n.shown[c.Label] = c
	return true
}

// Withdrawn takes back a case of the process. It returns the split's key for it, and whether it had been passed on.
func (p *Process) Withdrawn(key int) (int, bool) {
	c := p.cases[key]
	wasShown := c.visit.shown[c.Label] == c
	if c.isWithdrawn = true; wasShown {
		delete(c.visit.shown, c.Label)
	}
	return c.Key, wasShown
}

func (c *visitCase) hasFailed() bool {
	return !c.isWithdrawn && c.Status.Failing()
}

func (v *visit) hasFailed() bool {
	return slices.ContainsFunc(v.cases, (*visitCase).hasFailed)
}

func (p *Process) hasFailed() bool {
	for _, c := range p.cases {
		if c.hasFailed() {
			return true
		}
	}
	return false
}

func (v *visit) counts() (sum result.TestCounts) {
	for _, c := range v.cases {
		if !c.isWithdrawn {
			sum.Add(c.Counts)
		}
	}
	return sum
}

// lastCases are those of a set that several processes may have entered, and that have not been passed on.
func (s *Split) lastCases(n *node) (cases []Case) {
	if n.kind == leaf || len(n.visits) == 0 {
		return nil
	}
	var candidates []*visitCase
	for _, v := range n.visits {
		candidates = append(candidates, slices.DeleteFunc(slices.Clone(v.cases), func(c *visitCase) bool { return !c.hasFailed() })...)
	}
	// Every shard enters an enclosing set too.
	if n.kind == small || s.Shard == 1 {
		candidates = append(candidates, n.countedVisit().cases...)
	}
	for _, c := range candidates {
		if !c.isWithdrawn && c.show() {
			shown := c.Case
			// A set in another shard may have this name too.
			if other := s.byLabel[c.Label]; other != nil && other != n {
				shown.Label = s.freeLabel(c.Label, 2)
			}
			cases = append(cases, shown)
		}
	}
	return cases
}

// countedVisit is the one that is likeliest to have seen all of the set. A failure anywhere in a process may have ended a loop early.
func (n *node) countedVisit() *visit {
	rank := func(v *visit) int {
		switch {
		case !v.isComplete:
			return 0
		case v.process.endedFailing:
			return 1 + len(v.reached)
		}
		return math.MaxInt
	}
	return slices.MaxFunc(n.visits, func(a, b *visit) int { return cmp.Compare(rank(a), rank(b)) })
}

// CanRetry reports whether only leaves have failed. A failure in the code around them may be due to any set that ran in its process.
func (s *Split) CanRetry() bool {
	return !slices.ContainsFunc(s.visits, func(v *visit) bool { return v.kind != leaf && v.hasFailed() })
}

// Retry makes ready for the sets that have failed to run again, once all processes have ended. It returns the keys of the cases that stand.
func (s *Split) Retry() map[int]bool {
	standing := map[int]bool{}
	for _, n := range append([]*node{s.root}, s.nodes...) {
		// The results of a set of the suite's own type are lost with the process, if that ends before the set around it.
		isLost := func(v *visit) bool { return n.kind == leaf && len(v.cases) == 0 && v.process.endedEarly }
		n.visits = slices.DeleteFunc(n.visits, func(v *visit) bool { return v.hasFailed() || !v.isComplete || isLost(v) })
		if n.isDead = false; n.kind != leaf || len(n.visits) == 0 {
			n.shown = nil
		}
		for _, c := range n.shown {
			standing[c.Key] = true
		}
	}
	s.isStopped, s.isStuck, s.lastEnd = false, false, s.now()
	return standing
}
