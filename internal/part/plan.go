package part

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
)

const (
	// sharesPerWorker is how many shares each worker should get at least, so that they can end together.
	sharesPerWorker = 4
	// workersPerShard stands in for a number that may differ between runners, which must all make the same plan.
	workersPerShard = 4
	// maxLong is how many shares are planned for one by one. The rest fill the gaps.
	maxLong = 128
)

// share is a set that one process is to run, with all inside it.
type share struct {
	label string
	// length is its time in the earlier run, or 0.
	length  time.Duration
	shard   int
	isTaken bool
	// passedBy says, by the number of a process, that it has skipped the set and cannot come back to it.
	passedBy []bool
}

func (s *share) expected() time.Duration {
	if s == nil {
		return 0
	}
	return s.length
}

func (s *share) pass(p *Process) {
	if s != nil {
		s.passedBy = append(s.passedBy, make([]bool, max(p.number+1-len(s.passedBy), 0))...)
		s.passedBy[p.number] = true
	}
}

func (s *share) isAheadOf(p *Process) bool {
	return p.number >= len(s.passedBy) || !s.passedBy[p.number]
}

// plan divides a script into shares, and those among shards and processes. Its division among shards depends
// only on the source, the times and the order of the sets, so that every runner comes to the same.
type plan struct {
	shard    int
	hasTimes bool
	// times has that of each set of the earlier run, with the sets inside it.
	times map[string]time.Duration
	// A set that holds others is small up to smallTime or, if it has no time, up to smallLines.
	smallTime  time.Duration
	smallLines int
	sizes      map[*outline.Set]setSize
	// shares has those that the earlier run leads one to expect, by label.
	shares map[string]*share
	// loads has each shard's work, in which a set without a time counts as typical.
	loads   []time.Duration
	typical time.Duration
	// long are this shard's longest shares that are not taken, in order, and untaken the time of all that are not.
	long    []*share
	untaken time.Duration
}

type setSize struct {
	lines     int
	holdsSets bool
}

// numberSuffix matches what Numbered adds to a name.
var numberSuffix = regexp.MustCompile(`#\d+( / |$)`)

func newPlan(choice *Choice, sharing Sharing, workers int) *plan {
	shareCount := sharesPerWorker * max(workers, 2)
	if sharing.Shards > 1 {
		shareCount = sharesPerWorker * workersPerShard * sharing.Shards
	}
	p := &plan{
		shard: sharing.Shard, times: map[string]time.Duration{}, smallLines: choice.outline.Lines() / shareCount, sizes: map[*outline.Set]setSize{},
		shares: map[string]*share{}, loads: make([]time.Duration, sharing.Shards), typical: 1,
	}
	inner := map[string][]string{}
	for label, length := range sharing.Times {
		for ; label != ""; label = result.OuterName(label) {
			if _, isKnown := p.times[label]; !isKnown {
				inner[result.OuterName(label)] = append(inner[result.OuterName(label)], label)
			}
			p.times[label] += length
		}
		p.times[""] += length
	}
	p.smallTime, p.hasTimes = p.times[""]/time.Duration(shareCount), len(sharing.Times) > 0
	p.expectShares(choice, inner)
	p.divideAmongShards()
	return p
}

// expectShares goes down the earlier run's tree of sets, as far as kindOf will.
func (p *plan) expectShares(choice *Choice, inner map[string][]string) {
	var holders []*outline.Set
	for _, file := range choice.outline.Files {
		holders = append(holders, slices.DeleteFunc(slices.Clone(file.Sets), func(set *outline.Set) bool { return !p.sizeOf(set).holdsSets })...)
	}
	for pending := inner[""]; len(pending) > 0; pending = pending[1:] {
		label := pending[0]
		name := numberSuffix.ReplaceAllString(label, "$1")
		isNamed := func(set *outline.Set) bool { return set.MayBeNamed(ownName(name)) }
		if p.times[label] > p.smallTime && len(inner[label]) > 0 && slices.ContainsFunc(holders, isNamed) {
			pending = append(pending, inner[label]...)
		} else if choice.mayRun(name) {
			p.shares[label] = &share{label: label, length: p.times[label]}
		}
	}
}

// divideAmongShards gives each share, longest first, to the shard that has least so far.
func (p *plan) divideAmongShards() {
	longestFirst := slices.SortedFunc(maps.Values(p.shares), func(a, b *share) int { return cmp.Or(cmp.Compare(b.length, a.length), cmp.Compare(a.label, b.label)) })
	for _, s := range longestFirst {
		if s.shard = p.addToLightest(s.length); s.shard == p.shard {
			p.long, p.untaken = append(p.long, s), p.untaken+s.length
		}
	}
	if p.long = p.long[:min(len(p.long), maxLong)]; len(longestFirst) > 0 {
		p.typical = max(longestFirst[len(longestFirst)/2].length, 1)
	}
}

func (p *plan) addToLightest(length time.Duration) (shard int) {
	lightest := slices.Index(p.loads, slices.Min(p.loads))
	p.loads[lightest] += max(length, 1)
	return lightest + 1
}

func (p *plan) sizeOf(set *outline.Set) setSize {
	size, isKnown := p.sizes[set]
	if !isKnown {
		size.lines, size.holdsSets = set.Size()
		p.sizes[set] = size
	}
	return size
}

// kindOf is that of a set which is reached in one of the kind around.
func (p *plan) kindOf(label string, r Reached, around nodeKind) nodeKind {
	if r.Set == nil && !r.NamesSets || r.Set != nil && !p.sizeOf(r.Set).holdsSets {
		return leaf
	}
	length, hasTime := p.times[label]
	switch {
	case around == small, hasTime && length <= p.smallTime:
		return small
	// Each turn of a loop over files is best left to one process.
	case !hasTime && (r.Set == nil || r.Set.IsComputed || p.sizeOf(r.Set).lines <= p.smallLines):
		return small
	}
	return enclosing
}

// shareOf is for a set that is reached for the first time.
func (p *plan) shareOf(label string) *share {
	if expected := p.shares[label]; expected != nil {
		return expected
	}
	return &share{label: label, shard: p.addToLightest(cmp.Or(p.times[label], p.typical))}
}

func (p *plan) take(s *share) {
	if s != nil && !s.isTaken {
		s.isTaken, p.untaken = true, p.untaken-s.length
		p.long = slices.DeleteFunc(p.long, func(other *share) bool { return other == s })
	}
}

// shouldTake reports whether a process should run a share that it has come to. It should not if the run would end sooner with it
// going on to a longer one, which is how long sets start first although the script runs in order.
func (p *plan) shouldTake(asking *Process, s *share) bool {
	live := asking.split.live
	if s.length == 0 || s.isTaken || !slices.ContainsFunc(live, func(other *Process) bool { return other != asking && s.isAheadOf(other) }) {
		return true
	}
	loads, total := make([]time.Duration, len(live)), p.untaken
	for i, process := range live {
		loads[i] = process.timeLeft()
		total += loads[i]
	}
	ifTaken := p.expectedEnd(asking, slices.Clone(loads), s, true)
	evenEnd := total / time.Duration(len(live))
	return ifTaken <= evenEnd+evenEnd/50 || ifTaken <= p.expectedEnd(asking, loads, s, false)
}

// expectedEnd is when the last process would end if each long share went, longest first, to the least busy one that can still reach it.
func (p *plan) expectedEnd(asking *Process, loads []time.Duration, s *share, isTaken bool) time.Duration {
	live := asking.split.live
	give := func(given *share, except *Process) {
		least := -1
		for i, process := range live {
			if process != except && given.isAheadOf(process) && (least < 0 || loads[i] < loads[least]) {
				least = i
			}
		}
		if least >= 0 {
			loads[least] += given.length
		}
	}
	isGiven := isTaken
	if isTaken {
		loads[slices.Index(live, asking)] += s.length
	}
	for _, other := range p.long {
		if !isGiven && other.length <= s.length {
			isGiven = true
			give(s, asking)
		}
		if other != s {
			give(other, nil)
		}
	}
	if !isGiven {
		give(s, asking)
	}
	return slices.Max(loads)
}

// timeLeft is how long the process is expected to stay in its share.
func (p *Process) timeLeft() time.Duration {
	for _, v := range p.open {
		if v.share != nil {
			return max(v.share.length-p.split.now().Sub(v.started), time.Millisecond)
		}
	}
	return 0
}
