package testsets

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// How a set that has ended becomes a case, and how failures come to count.

// endTree reports what has passed in a tree, and its failures too if they are expected to count.
func (t *Tracker) endTree(tr *tree, withFailures bool) {
	t.release(tr, withFailures)
	tr.members = slices.DeleteFunc(tr.members, func(s *set) bool {
		if s.state == running || s.state == cutShort {
			s.detach()
			return true
		}
		delete(t.sets, s.id)
		return s.state == gone || !s.Status.Failing()
	})
	if len(tr.members) > 0 {
		t.failing = append(t.failing, tr)
	}
}

// detach is for a set in a task that outlives its outermost set, so that Test no longer counts its failures.
func (s *set) detach() {
	if s.uncaught = false; s.parent.state == running {
		s.tree = s.parent.tree
	} else {
		s.parent, s.tree = nil, &tree{id: s.id, throws: true, inTask: true}
	}
	s.tree.members = append(s.tree.members, s)
}

// release reports a tree's held sets, each after those inside it.
func (t *Tracker) release(tr *tree, withFailures bool) {
	waiting := innerFirst(slices.DeleteFunc(tr.held, func(s *set) bool { return s.state != held }))
	tr.held = nil
	for _, s := range waiting {
		if s.Status.Failing() && !withFailures {
			tr.held = append(tr.held, s)
		} else {
			t.report(s)
		}
	}
}

// innerFirst keeps the order of sets, but for moving each after those inside it.
func innerFirst(sets []*set) []*set {
	if len(sets) < 2 {
		return sets
	}
	inner := map[*set][]*set{}
	for _, s := range sets {
		outer := s.parent
		for outer != nil && outer.state != held {
			outer = outer.parent
		}
		inner[outer] = append(inner[outer], s)
	}
	ordered := make([]*set, 0, len(sets))
	var add func(outer *set)
	add = func(outer *set) {
		for _, s := range inner[outer] {
			add(s)
			ordered = append(ordered, s)
		}
	}
	add(nil)
	return ordered
}

func (t *Tracker) report(s *set) {
	counts := s.Counts
	counts.Add(s.folded)
	waitedForFailure := slices.ContainsFunc(s.Messages, isFromFailedTask)
	if waitedForFailure {
		s.Messages, t.lostInTasks = append(t.lostInTasks, s.Messages...), nil
	}
	switch passed := !s.Status.Failing(); {
	case s.isLoose:
		t.merge(s, t.fileCase(s.File, s.Line))
	case passed && counts.Total() == 0 && !s.wasInterrupted || passed && s.tree != nil && t.reported >= MaxCases && s.foldsInGroup():
		t.fold(s, counts)
	default:
		s.state = reported
		t.countCase(s, 1)
		s.takeOutput()
		finished := s.Case
		finished.Counts, finished.Duration = counts, max(s.Duration, 1)
		t.Finished(finished)
	}
	if waitedForFailure {
		t.confirmAll(func(tr *tree) bool { return tr.inTask })
	}
}

// isFromFailedTask recognizes the error of having waited for a task whose tests failed.
func isFromFailedTask(m result.Message) bool {
	return strings.Contains(m.Message, "Some tests did not pass") || strings.Contains(m.Message, "There was an error during testing")
}

// unreportedParent is the nearest set around s that has not been reported, or nil.
func (s *set) unreportedParent() *set {
	into := s.parent
	for into != nil && into.state >= reported {
		into = into.parent
	}
	return into
}

func (s *set) foldsInGroup() bool {
	into := s.unreportedParent()
	return into == nil && s.Group == 0 || into != nil && into.Group == s.Group
}

// fold gives what s has to its unreported parent, or else to its file.
func (t *Tracker) fold(s *set, counts result.TestCounts) {
	into := s.unreportedParent()
	switch {
	case into != nil:
	case counts.Total() > 0:
		into = t.fileCase(s.File, s.Line)
	default:
		into = &t.outside
	}
	into.folded.Add(counts)
	into.Duration += s.Duration
	t.addOutput(into, s.takeOutput())
	s.state, s.Output, s.Duration, s.folded = gone, "", 0, result.TestCounts{}
	if s.tree != nil && len(t.sets) > maxRemembered {
		delete(t.sets, s.id)
		if last := len(s.tree.members) - 1; last >= 0 && s.tree.members[last] == s {
			s.tree.members = s.tree.members[:last]
		}
	}
}

// TestsFailed takes a failure that the script did not catch. It returns false if there is no such failure.
func (t *Tracker) TestsFailed(m protocol.TestsFailed) bool {
	t.testsFailed = true
	if s := t.sets[m.Set]; s != nil && s.state == running {
		s.tree.confirmed = true
		return true
	}
	for _, tr := range slices.Backward(t.failing) {
		if tr.id == m.Set {
			t.confirm(tr)
			return true
		}
	}
	return false
}

func (t *Tracker) confirmAll(which func(*tree) bool) {
	for _, tr := range t.failing {
		if !tr.confirmed && which(tr) {
			t.confirm(tr)
		}
	}
}

func (t *Tracker) confirm(tr *tree) {
	tr.confirmed = true
	t.release(tr, true)
}
