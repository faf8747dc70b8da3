package part

import (
	"slices"
	"time"
)

// How many processes a split can use.

// startTime is about what a Julia process takes to start. Less work than that is not worth another.
const startTime = 500 * time.Millisecond

// Wanted is how many more processes should start now.
func (s *Split) Wanted() int {
	room := s.workers - len(s.live)
	switch {
	case s.isStopped || s.isStuck:
		return 0
	case s.root.hasCompleteVisit():
		return min(s.wantedForRest(), room)
	case len(s.live) == 0:
		return 1
	// The first process loads the packages alone, so that they are precompiled once.
	case len(s.nodes) == 0:
		return 0
	case s.plan.hasTimes && s.plan.untaken+s.now().Sub(s.began) < startTime:
		return 0
	}
	return room
}

// wantedForRest is for when a process has gone through the whole script. What it has skipped may still be waiting for a busy one.
func (s *Split) wantedForRest() int {
	waiting, length := s.waiting()
	if len(s.live) == 0 {
		return min(waiting, 1)
	}
	cost := startTime + s.walkTime
	if length < cost && s.now().Sub(s.lastEnd) < cost {
		return 0
	}
	for _, p := range s.live {
		if !p.hasClaimed {
			waiting--
		}
		for _, v := range p.open {
			// It has turned out not to be small.
			if v.kind == small && s.now().Sub(v.started) > max(cost, v.share.expected()) {
				v.isOpened = true
			}
			if v.isOpened && !v.hasCompleteVisit() {
				waiting++
			}
		}
	}
	return max(waiting, 0)
}

// waiting counts the shares that have a set which is yet to start, and adds up their expected times.
func (s *Split) waiting() (count int, length time.Duration) {
	for _, n := range s.nodes {
		if s.isOurs(n) && (n.share != nil && n.isWaiting() || n.kind == enclosing && !n.hasCompleteVisit() && !n.isRunning()) {
			count, length = count+1, length+n.share.expected()
		}
	}
	return count, length
}

// Needless are the processes that have claimed nothing, when nothing is left to claim. They can be cancelled.
func (s *Split) Needless() []*Process {
	if !s.isStopped {
		isExplored := func(n *node) bool { return !n.isOpened || n.hasCompleteVisit() }
		if !s.root.hasCompleteVisit() || slices.ContainsFunc(s.nodes, func(n *node) bool { return !isExplored(n) }) {
			return nil
		}
		if waiting, _ := s.waiting(); waiting > 0 {
			return nil
		}
	}
	isFirst := func(v *visit) bool { return !s.isStopped && !v.hasCompleteVisit() }
	return slices.DeleteFunc(slices.Clone(s.live), func(p *Process) bool { return p.hasClaimed || p.hasFailed() || slices.ContainsFunc(p.open, isFirst) })
}
