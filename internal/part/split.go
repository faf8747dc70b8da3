package part

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
)

// MaxSets is how many sets of a script can be handed out.
const MaxSets = 100_000

// Sharing says how a script is to be split.
type Sharing struct {
	// Shard counts from 1. It and Shards are 1 for a run that has no shards.
	Shard, Shards int
	// Times has the time of each case of an earlier run, by what follows the job's id in the case's own. Every shard must have the same.
	Times map[string]time.Duration
}

// Split shares a script among processes. Each goes through the script from its top, and claims the sets that it runs.
// One goroutine at a time may use it and its processes.
type Split struct {
	Sharing
	outline *outline.Outline
	workers int
	now     func() time.Time
	plan    *plan

	root *node
	// nodes are in the order in which they were first reached, and byLabel has the same.
	nodes   []*node
	byLabel map[string]*node
	live    []*Process
	joined  int
	// visits are by the group of their cases, less 1.
	visits  []*visit
	lastKey int

	began, lastEnd time.Time
	// walkTime is how long the last process to end spent outside the sets that it had claimed.
	walkTime time.Duration
	// isStopped says that no set is to start, and isStuck that a further process would get no further.
	isStopped, isStuck bool
	problems           []result.Message
}

type nodeKind int

const (
	// leaf is a set with none inside it that could be left out. One process runs it.
	leaf nodeKind = iota
	// small is a set that holds others, and is given to one process unless that takes too long or ends early.
	small
	// enclosing is a set that every process enters, or the script's top level.
	enclosing
)

// node is a set, as all processes know it.
type node struct {
	Known
	// label is the name, with a number after each part that an earlier set has too.
	label    string
	kind     nodeKind
	parent   *node
	children map[string]*node
	// share is set for what is handed out as one: a leaf or a small set, directly in an enclosing one.
	share  *share
	visits []*visit
	// isDead says that a process ended in the set's own code, and isOpened that a small set may be entered by a second process.
	isDead, isOpened bool
	// shown has the cases that were passed on, by label.
	shown map[string]*visitCase
}

// visit is one process's time in a node.
type visit struct {
	*node
	process *Process
	// reached are the nodes directly inside, in order, and numbers has how often each name came.
	reached []*node
	numbers map[string]int
	cases   []*visitCase
	// caseNumbers has how often each case's label came.
	caseNumbers map[string]int
	started     time.Time
	// isComplete says that it went as far as the script does.
	isComplete bool
}

// Process is one of a split's.
type Process struct {
	split  *Split
	number int
	// open are the visits that have not ended, from the top level in.
	open []*visit
	top  *visit
	// cases are by the worker's key.
	cases map[int]*visitCase
	// hasClaimed says that it has entered a set which the others skip, and claimedTime is how long it was in those.
	hasClaimed  bool
	claimedTime time.Duration
	// isLate says that it started after another had gone through the whole script.
	isLate bool
	// endedEarly says that it ended inside a set, and endedFailing that it had a failure by then.
	hasEnded, endedEarly, endedFailing bool
}

// NewSplit begins to share a script among so many workers.
func NewSplit(choice *Choice, sharing Sharing, workers int, now func() time.Time) *Split {
	s := &Split{Sharing: sharing, outline: choice.outline, workers: workers, now: now, byLabel: map[string]*node{}, began: now()}
	s.root = &node{Known: Known{File: choice.outline.Script.Path, Line: 1}, kind: enclosing}
	s.plan = newPlan(choice, sharing, workers)
	return s
}

// Join adds a process that is about to start the script.
func (s *Split) Join() *Process {
	p := &Process{split: s, number: s.joined, cases: map[int]*visitCase{}, isLate: s.root.hasCompleteVisit()}
	s.joined, s.live = s.joined+1, append(s.live, p)
	p.enter(s.root)
	p.top = p.open[0]
	return p
}

func (p *Process) enter(n *node) (group int) {
	v := &visit{node: n, process: p, started: p.split.now()}
	n.visits, p.open, p.split.visits = append(n.visits, v), append(p.open, v), append(p.split.visits, v)
	return len(p.split.visits)
}

// Claim decides whether the process enters a set that it has reached.
func (p *Process) Claim(r Reached) (group int, isLeaf bool) {
	s, around := p.split, p.open[len(p.open)-1]
	n, isNew := s.nodeAt(around, r)
	if n == nil {
		return 0, false
	}
	// Another process has found another set here. Unless it comes to this one later, the two have diverged, and one run is enough.
	differs := isNew && slices.ContainsFunc(around.visits, func(other *visit) bool { return len(other.reached) > len(around.reached) })
	around.reached = append(around.reached, n)
	if s.isStopped || n.isDead || n.kind != enclosing && (differs || !p.takes(n)) {
		n.share.pass(p)
		return 0, false
	}
	p.hasClaimed = p.hasClaimed || n.kind == leaf || n.kind == small && !n.isRunning()
	s.plan.take(n.share)
	return p.enter(n), n.kind == leaf
}

func (p *Process) takes(n *node) bool {
	switch {
	case n.share != nil && n.share.shard != p.split.Shard:
		return false
	case n.isRunning():
		return n.kind == small && (n.isOpened || n.parent.isOpened)
	}
	return n.isWaiting() && (n.share == nil || p.split.plan.shouldTake(p, n.share))
}

// nodeAt finds or makes the node of the next set in a visit. It gives nil if there are too many.
func (s *Split) nodeAt(around *visit, r Reached) (n *node, isNew bool) {
	if around.numbers == nil {
		around.numbers = map[string]int{}
	}
	own := strings.TrimPrefix(r.Name, around.Name+result.SetSeparator)
	around.numbers[own]++
	key := fmt.Sprint(own, "\x00", r.File, ":", r.Line, "#", around.numbers[own])
	if n = around.children[key]; n != nil {
		return n, false
	}
	if len(s.nodes) == MaxSets {
		if !s.isStopped {
			s.addProblem(r.Known, "The script has more than %d test sets, which is too many to split. Run it without --split.", MaxSets)
		}
		s.isStopped = true
		return nil, false
	}
	n = &node{Known: r.Known, parent: around.node, label: s.freeLabel(joinNames(around.label, own), around.numbers[own])}
	if n.kind = s.plan.kindOf(n.label, r, around.kind); n.kind != enclosing && around.kind == enclosing {
		n.share = s.plan.shareOf(n.label)
	}
	if around.children == nil {
		around.children = map[string]*node{}
	}
	around.children[key], s.nodes, s.byLabel[n.label] = n, append(s.nodes, n), n
	return n, true
}

// freeLabel is name with the first number, from this one, that no node has.
func (s *Split) freeLabel(name string, number int) string {
	for s.byLabel[Numbered(name, number)] != nil {
		number++
	}
	return Numbered(name, number)
}

// Numbered tells a name from the earlier ones like it.
func Numbered(name string, number int) string {
	if number == 1 {
		return name
	}
	return name + "#" + strconv.Itoa(number)
}

// Leave notes that the set which the process last entered has run to its end.
func (p *Process) Leave() {
	v := p.open[len(p.open)-1]
	v.isComplete, p.open = true, p.open[:len(p.open)-1]
	if v.share != nil {
		p.claimedTime += p.split.now().Sub(v.started)
	}
}

// End takes the end of the process, after all its cases. wasCancelled says that jlci ended it.
func (p *Process) End(wasCancelled bool) {
	s, last := p.split, p.open[len(p.open)-1]
	s.live, p.hasEnded = slices.DeleteFunc(s.live, func(other *Process) bool { return other == p }), true
	// A stopped process skips or exits, so it has not seen all that there is.
	if p.endedEarly, p.endedFailing = wasCancelled || last != p.top, p.hasFailed(); wasCancelled || s.isStopped {
		return
	}
	s.lastEnd = s.now()
	s.walkTime = s.lastEnd.Sub(p.top.started) - p.claimedTime
	switch {
	// Every process would end here, as the whole script does.
	case last.kind == enclosing && (last == p.top || !last.hasFailed()):
		for _, v := range p.open {
			v.isComplete = true
		}
		s.isStuck = s.isStuck || p.isLate && !p.hasClaimed && len(s.live) == 0
	case p.endedFailing:
		last.isDead = true
	default:
		s.addProblem(last.Known, "The script exits inside the test set %s. Only the process that runs that set would stop there, so the script cannot be split.", quoted(last.Name))
		s.isStopped = true
	}
}

// Stop keeps any further set from starting.
func (s *Split) Stop() {
	s.isStopped = true
}

func (s *Split) addProblem(at Known, format string, args ...any) {
	s.problems = append(s.problems, result.Message{Message: fmt.Sprintf(format, args...), URI: result.FileURI(at.File), Line: at.Line, Column: 1})
}

func (n *node) hasCompleteVisit() bool {
	return slices.ContainsFunc(n.visits, func(v *visit) bool { return v.isComplete })
}

func (n *node) isRunning() bool {
	return slices.ContainsFunc(n.visits, func(v *visit) bool { return !v.isComplete && !v.process.hasEnded })
}

// isWaiting reports whether the node, or one inside it, is yet to be run and is not running.
func (n *node) isWaiting() bool {
	if n.isDead {
		return false
	}
	for _, child := range n.children {
		if child.isWaiting() {
			return true
		}
	}
	return !n.hasCompleteVisit() && !n.isRunning()
}

// isOurs reports whether this shard is to run the node, if anything is.
func (s *Split) isOurs(n *node) bool {
	for ; n != nil; n = n.parent {
		if n.isDead || n.share != nil && n.share.shard != s.Shard {
			return false
		}
	}
	return true
}
