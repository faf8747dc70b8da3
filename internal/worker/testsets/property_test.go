package testsets

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// randomScript sends the messages of a random script, and works out from the rules what must come of them.
type randomScript struct {
	*fakeWorker
	random *rand.Rand
	// counted has the tests that Test counts, by the id of their set. confirmed has those of them whose failures were not caught.
	counted   map[int]protocol.Counts
	confirmed map[int]bool
}

// family is what is known of the sets under an outermost one, until that ends.
type family struct {
	counted []int
	found   []protocol.SetFound
	dropped []int
}

func (s *randomScript) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *randomScript) counts() protocol.Counts {
	counts := protocol.Counts{Passed: s.random.Int64N(3), Broken: s.random.Int64N(2)}
	if s.oneIn(5) {
		counts.Failed, counts.Errored = s.random.Int64N(3), s.random.Int64N(2)
	}
	return counts
}

func (s *randomScript) innerSets(f *family, parent int, around setKind, isDropped bool) {
	for range s.random.IntN(max(5-len(s.open), 1)) {
		kind, dropped, counts := around, isDropped || s.oneIn(8), s.counts()
		if s.oneIn(5) {
			kind = ownType
		}
		var id int
		ranUnseen := !dropped && s.oneIn(8)
		if ranUnseen {
			id = s.nextID()
		} else {
			id = s.start("inner", kind)
			s.innerSets(f, id, kind, dropped)
			s.end(counts)
		}
		if dropped {
			f.dropped = append(f.dropped, id)
			continue
		}
		if ranUnseen || s.oneIn(8) {
			counts = s.counts()
			f.found = append(f.found, protocol.SetFound{Set: id, Parent: parent, Name: "found", Counts: counts})
		}
		s.counted[id], f.counted = counts, append(f.counted, id)
	}
}

func (s *randomScript) outermostSet() {
	kind := []setKind{usual, usual, inTry, ownType}[s.random.IntN(4)]
	id := s.start("outer", kind)
	f := &family{counted: []int{id}}
	s.innerSets(f, id, kind, false)
	for _, found := range f.found {
		s.sendFailures(found.Set, found.Counts)
		s.tracker.Found(found)
	}
	for _, dropped := range f.dropped {
		s.tracker.Dropped(protocol.SetDropped{Set: dropped})
	}
	s.counted[id] = s.counts()
	s.end(s.counted[id])
	s.perhapsConfirm(f.counted)
}

func (s *randomScript) looseTests() {
	id, file := s.nextID(), []string{scriptFile, "/P/test/a.jl"}[s.random.IntN(2)]
	s.counted[id] = []protocol.Counts{onePass, {Passed: 2, Broken: 1}, oneFailure}[s.random.IntN(3)]
	s.sendFailures(id, s.counted[id])
	s.tracker.Loose(protocol.LooseTests{Set: id, File: file, Line: 1, Counts: s.counted[id]}, "")
	s.perhapsConfirm([]int{id})
	if s.oneIn(2) {
		s.tracker.FileEnded(protocol.FileEnded{File: file})
	}
}

// perhapsConfirm does so whatever the worker expected, since that may have been wrong either way.
func (s *randomScript) perhapsConfirm(ids []int) {
	var failures int64
	for _, id := range ids {
		failures += s.counted[id].Failed + s.counted[id].Errored
	}
	if failures > 0 && s.oneIn(2) {
		s.confirm(ids[0])
		for _, id := range ids {
			s.confirmed[id] = true
		}
	}
}

// finish reports whether the script ended badly.
func (s *randomScript) finish() bool {
	ending, threw := exitsWell, s.oneIn(6)
	if threw {
		id := s.nextID()
		s.tracker.Failed(protocol.Failure{Set: id, IsError: true}, result.Message{Message: "an exception"})
		s.tracker.Loose(protocol.LooseTests{Set: id, File: scriptFile, Line: 1}, "")
		if !s.tracker.Threw(protocol.ScriptThrew{Set: id}) {
			s.Fatal("the exception was refused")
		}
	}
	if s.oneIn(6) {
		ending = Ending{Status: result.Crash, Message: result.Message{Message: "a crash"}}
	}
	s.tracker.End(ending)
	return threw || ending.Status.Failing()
}

// The fake worker itself checks that no case finishes twice or is withdrawn twice.
func TestRandomScripts(t *testing.T) {
	const seeds = 2000
	green := 0
	for seed := range uint64(seeds) {
		s := &randomScript{newFakeWorker(t), rand.New(rand.NewPCG(seed, 0)), map[int]protocol.Counts{}, map[int]bool{}}
		for range 1 + s.random.IntN(5) {
			if s.oneIn(3) {
				s.looseTests()
			} else {
				s.outermostSet()
			}
		}
		endedBadly := s.finish()

		shown, isRed := map[string]int64{}, false
		for _, c := range s.cases {
			isRed = isRed || c.Status.Failing()
			if c.Status.Failing() != (len(c.Messages) > 0) {
				t.Errorf("%s is %s with %d messages", c.Name, c.Status, len(c.Messages))
			}
			for _, message := range c.Messages {
				shown[message.Message]++
			}
		}
		var want result.TestCounts
		for id, counts := range s.counted {
			if !endedBadly && !s.confirmed[id] {
				counts.Failed, counts.Errored = 0, 0
			}
			want.Add(result.TestCounts(counts))
			if got := shown[fmt.Sprint("failure in ", id)]; got != counts.Failed+counts.Errored {
				t.Errorf("set %d counts %v, and shows %d failures", id, counts, got)
			}
		}
		if got := s.totals(); got != want || isRed != (endedBadly || len(s.confirmed) > 0) {
			t.Errorf("the cases count %v, want %v; red is %v", got, want, isRed)
		}
		if t.Failed() {
			t.Fatalf("seed %d: %+v", seed, s.cases)
		}
		if !isRed {
			green++
		}
	}
	if green < seeds/5 || green > seeds*4/5 {
		t.Errorf("%d of %d scripts are green", green, seeds)
	}
}
