package part

import (
	"fmt"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// The checks that a split has lost no test, and counted none twice.

// maxProblems is how many are worth showing, since one difference often leads to others.
const maxProblems = 5

// Ending is what is left of a split once all its processes have ended.
type Ending struct {
	// Cases are those that have not been passed on.
	Cases []Case
	// Problems say why the results may not be those of the whole script.
	Problems []result.Message
	// IsCutShort says that it was stopped, or left with work that no process was started for.
	IsCutShort bool
	// IsIdle says that the other shards have all that there is to run.
	IsIdle bool
	// Sets are for the report to compare between shards. They are nil unless the script ran to its end.
	Sets []result.SharedSet
}

// End is for when all processes have ended. Retry may follow.
func (s *Split) End() Ending {
	ending := Ending{IsCutShort: s.isStopped || s.Wanted() > 0}
	all := append([]*node{s.root}, s.nodes...)
	for _, n := range slices.Backward(all) {
		ending.Cases = append(ending.Cases, s.lastCases(n)...)
	}
	if !ending.IsCutShort {
		for _, n := range all {
			s.compareVisits(n)
		}
		s.checkAllRan()
		ending.Sets = s.sharedSets(all)
		isShare, isOurs := func(n *node) bool { return n.share != nil }, func(n *node) bool { return n.share != nil && n.share.shard == s.Shard }
		ending.IsIdle = ending.Sets != nil && !slices.ContainsFunc(all, isOurs) && (s.Shard > 1 || slices.ContainsFunc(all, isShare))
	}
	ending.Problems, s.problems = s.problems[:min(len(s.problems), maxProblems)], nil
	return ending
}

// compareVisits checks that the processes found the same in a set. One that failed or ended early may have found less.
func (s *Split) compareVisits(n *node) {
	if len(n.visits) < 2 {
		return
	}
	first := n.countedVisit()
	if !first.isComplete || first.hasFailed() {
		return
	}
	for _, other := range n.visits {
		onlyFirst, onlyOther := first.firstNotIn(other), other.firstNotIn(first)
		if onlyOther == nil && (!other.isComplete || other.process.endedFailing) {
			continue
		}
		if onlyFirst == nil {
			onlyFirst, onlyOther = onlyOther, nil
		}
		switch {
		case onlyOther != nil:
			s.addProblem(onlyFirst.Known, "The processes parted %s: one found the test set %s, and another %s. %s", n.where(), onlyFirst.withLine(), onlyOther.withLine(), result.SameSetsRule)
		case onlyFirst != nil:
			s.addProblem(onlyFirst.Known, "The processes parted %s: one found the test set %s, and another did not. %s", n.where(), quoted(onlyFirst.Name), result.SameSetsRule)
		case first.counts() != other.counts():
			s.addProblem(n.Known, "The processes parted %s: one counted %s there, outside the sets that are shared out, and another %d. Those tests may depend on which sets have run. Run the script without --split.",
				n.where(), result.Plural(int(first.counts().Total()), "test"), other.counts().Total())
		default:
			continue
		}
		return
	}
}

func (n *node) withLine() string {
	return fmt.Sprintf("%s at line %d", quoted(n.Name), n.Line)
}

func (n *node) where() string {
	if n.parent == nil {
		return "at the script's top level"
	}
	return "in " + quoted(n.Name)
}

func (v *visit) firstNotIn(other *visit) *node {
	isReached := make(map[*node]bool, len(other.reached))
	for _, n := range other.reached {
		isReached[n] = true
	}
	if at := slices.IndexFunc(v.reached, func(n *node) bool { return !isReached[n] }); at >= 0 {
		return v.reached[at]
	}
	return nil
}

// checkAllRan checks that each leaf ran once, and every other set at least once. It is skipped after another problem, which says more.
func (s *Split) checkAllRan() {
	if len(s.problems) > 0 {
		return
	}
	for _, n := range s.nodes {
		switch {
		case !s.isOurs(n):
		case !n.hasCompleteVisit():
			s.addProblem(n.Known, "The test set %s did not run: one process found it, and no later one did. %s", quoted(n.Name), result.SameSetsRule)
		case n.kind == leaf && len(n.visits) > 1:
			s.addProblem(n.Known, "The test set %s ran %d times.", quoted(n.Name), len(n.visits))
		}
	}
}

// sharedSets lists what every shard should have found. A failure in an enclosing set may have hidden some of that.
func (s *Split) sharedSets(all []*node) (sets []result.SharedSet) {
	for _, n := range all {
		switch {
		case n.share != nil:
			sets = append(sets, result.SharedSet{Name: n.label, Line: n.Line, Shard: n.share.shard})
		case n.kind != enclosing:
		case !n.hasCompleteVisit() || slices.ContainsFunc(n.visits, (*visit).hasFailed):
			return nil
		default:
			sets = append(sets, result.SharedSet{Name: n.label, Line: n.Line, Tests: n.countedVisit().counts().Total()})
		}
	}
	return sets
}
