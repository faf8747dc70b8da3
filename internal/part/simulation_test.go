package part

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
	"github.com/jlci/jlci/internal/worker/protocol"
	"github.com/jlci/jlci/internal/worker/testsets"
)

// fakeSet is a test set that takes its time after those inside it, and then has one test.
type fakeSet struct {
	name   string
	line   int
	length time.Duration
	inner  []*fakeSet
	// crashes is how many more times it ends its process.
	crashes, runs int
	// rename makes it a turn of a loop, whose name depends on the process.
	rename func(process int) string
}

func writeSets(sets []*fakeSet, lines *[]string) {
	for _, set := range sets {
		*lines = append(*lines, fmt.Sprintf(`@testset "%s" begin`, set.name))
		set.line = len(*lines)
		writeSets(set.inner, lines)
		*lines = append(*lines, "end")
	}
}

func choiceOf(t *testing.T, sets []*fakeSet) *Choice {
	var lines []string
	writeSets(sets, &lines)
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{"runtests.jl": strings.Join(lines, "\n")})
	return NewChoice(outline.Read(filepath.Join(dir, "runtests.jl")), Selectors{}, nil)
}

// simulation runs a split on a clock of its own, as the runner would.
type simulation struct {
	*Split
	choice    *Choice
	sets      []*fakeSet
	clock     time.Time
	processes []*fakeProcess
	started   int
	// cases are those that were passed on, by label.
	cases map[string]Case
	t     *testing.T
}

type fakeProcess struct {
	*Process
	number, lastID int
	walk           *Walk
	wakes          time.Time
	// steps are what is left to do. Each returns how long it takes.
	steps []func() time.Duration
}

func simulate(t *testing.T, sets []*fakeSet, sharing Sharing, workers int) (*simulation, Ending) {
	s := &simulation{choice: choiceOf(t, sets), sets: sets, cases: map[string]Case{}, t: t}
	s.Split = NewSplit(s.choice, sharing, workers, func() time.Time { return s.clock })
	return s, s.attempt()
}

func (s *simulation) attempt() Ending {
	for s.start(); len(s.processes) > 0; {
		p := slices.MinFunc(s.processes, func(a, b *fakeProcess) int { return a.wakes.Compare(b.wakes) })
		switch {
		case p.wakes.Sub(s.clock) > time.Second:
			s.clock = s.clock.Add(time.Second)
		case len(p.steps) == 0:
			s.clock = p.wakes
			s.end(p, false)
		default:
			step := p.steps[0]
			s.clock, p.steps = p.wakes, p.steps[1:]
			p.wakes = s.clock.Add(step())
		}
		for range s.Wanted() {
			s.start()
		}
		for _, other := range slices.Clone(s.processes) {
			if slices.Contains(s.Needless(), other.Process) {
				s.end(other, true)
			}
		}
		if s.started > 1000 || len(s.processes) > s.workers {
			s.t.Fatalf("%d processes have started, and %d are running", s.started, len(s.processes))
		}
	}
	ending := s.End()
	for _, c := range ending.Cases {
		s.passOn(c)
	}
	return ending
}

func (s *simulation) start() {
	p := &fakeProcess{Process: s.Join(), number: s.started, wakes: s.clock.Add(300 * time.Millisecond)}
	p.walk, s.started, s.processes = NewWalk(s.choice, p.Process), s.started+1, append(s.processes, p)
	s.queue(p, s.sets, "")
}

func (s *simulation) end(p *fakeProcess, wasCancelled bool) {
	p.End(wasCancelled)
	s.processes = slices.DeleteFunc(s.processes, func(other *fakeProcess) bool { return other == p })
}

func (s *simulation) passOn(c Case) {
	if _, isRepeated := s.cases[c.Label]; isRepeated {
		s.t.Errorf("%q is reported twice", c.Label)
	}
	s.cases[c.Label] = c
}

// queue makes sets the process's next steps.
func (s *simulation) queue(p *fakeProcess, sets []*fakeSet, around string) {
	for _, set := range slices.Backward(sets) {
		p.steps = slices.Insert(p.steps, 0, func() time.Duration {
			name, line := joinNames(around, set.name), set.line
			if set.rename != nil {
				name, line = joinNames(around, set.rename(p.number)), sets[0].line
			}
			p.lastID++
			id := p.lastID
			answer, group := p.walk.Reaches(protocol.SetReached{Set: id, File: s.outline.Script.Path, Line: line}, name)
			if answer.Enters {
				finish := func() time.Duration {
					s.finish(p, set, testsets.Case{Key: id, Name: name, Group: group, Duration: set.length})
					return 0
				}
				p.steps = slices.Insert(p.steps, 0, func() time.Duration { return set.length }, finish)
				s.queue(p, set.inner, name)
			}
			return time.Millisecond
		})
	}
}

func (s *simulation) finish(p *fakeProcess, set *fakeSet, c testsets.Case) {
	if set.runs++; set.crashes > 0 {
		set.crashes, c.Status, p.steps = set.crashes-1, result.Crash, nil
	} else {
		c.Status, c.Counts.Passed = result.Passed, 1
		p.walk.Ended(protocol.SetEnded{Set: c.Key, IsComplete: true})
	}
	if shared, isPassedOn := p.Finished(c); isPassedOn {
		s.passOn(shared)
	}
}

func (s *simulation) times() map[string]time.Duration {
	times := map[string]time.Duration{}
	for label, c := range s.cases {
		times[label] = c.Duration
	}
	return times
}

func randomSets(random *rand.Rand, depth int, all *[]*fakeSet) (sets []*fakeSet) {
	for range 1 + random.IntN(5) {
		set := &fakeSet{name: fmt.Sprint("s", random.IntN(6)), length: time.Duration(random.IntN(1+random.IntN(3000))) * time.Millisecond}
		if depth > 0 && random.IntN(2) == 0 {
			set.inner, set.length = randomSets(random, depth-1, all), set.length/50
		}
		sets, *all = append(sets, set), append(*all, set)
	}
	return sets
}

func TestEverySetCountsOnce(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 15))
			var all []*fakeSet
			sets, shards := randomSets(random, 3, &all), 1+random.IntN(3)
			var times map[string]time.Duration
			for range 2 {
				wantRuns := map[*fakeSet]int{}
				for _, set := range all {
					if set.runs = 0; set.inner == nil {
						set.crashes = random.IntN(12) / 11
						wantRuns[set] = 1 + set.crashes
					}
				}
				merged, nextTimes := map[string]Case{}, map[string]time.Duration{}
				var firstSets []result.SharedSet
				for shard := range shards {
					s, ending := simulate(t, sets, Sharing{Shard: shard + 1, Shards: shards, Times: times}, 1+random.IntN(4))
					if len(ending.Problems) > 0 || ending.IsCutShort {
						t.Fatalf("the first attempt ends with %+v", ending)
					}
					standing := s.Retry()
					for label, c := range s.cases {
						if !standing[c.Key] {
							delete(s.cases, label)
						}
					}
					if ending = s.attempt(); shard == 0 {
						firstSets = ending.Sets
					}
					if len(ending.Problems) > 0 || ending.Sets == nil || !slices.Equal(ending.Sets, firstSets) {
						t.Fatalf("the second attempt ends with %+v, and in the first shard with %v", ending, firstSets)
					}
					for label, c := range s.cases {
						if _, isRepeated := merged[label]; isRepeated || c.Status != result.Passed {
							t.Errorf("%q is %s, and in another shard too: %t", label, c.Status, isRepeated)
						}
						merged[label], nextTimes[label] = c, c.Duration
					}
				}
				if times = nextTimes; len(merged) != len(all) {
					t.Errorf("%d sets have %d cases", len(all), len(merged))
				}
				for set, want := range wantRuns {
					if set.runs != want {
						t.Errorf("the set of line %d ran %d times, want %d", set.line, set.runs, want)
					}
				}
			}
		})
	}
}

func repeated(count int, length time.Duration) (sets []*fakeSet) {
	for i := range count {
		sets = append(sets, &fakeSet{name: fmt.Sprint(length, " ", i), length: length})
	}
	return sets
}

func TestWorkersEndTogether(t *testing.T) {
	const second = time.Second
	for name, c := range map[string]struct {
		sets         []*fakeSet
		workers      int
		first, later time.Duration
	}{
		"even sets":                   {repeated(64, second), 8, 9 * second, 9 * second},
		"a long set after short ones": {append(repeated(10, second), repeated(1, 10*second)...), 2, 16 * second, 11 * second},
		"a long set after many":       {append(repeated(1000, second/100), repeated(1, 10*second)...), 2, 17 * second, 12 * second},
		"all the time in a few lines": {append(repeated(200, 0), &fakeSet{name: "few", inner: repeated(10, 4*second)}), 2, 25 * second, 21 * second},
	} {
		sharing, sets := Sharing{Shard: 1, Shards: 1}, []*fakeSet{{name: "all", inner: c.sets}}
		for _, most := range []time.Duration{c.first, c.later} {
			s, ending := simulate(t, sets, sharing, c.workers)
			if took := s.clock.Sub(time.Time{}); took > most || len(ending.Problems) > 0 {
				t.Errorf("%s, with %d times: took %v, want at most %v; %v", name, len(sharing.Times), took, most, ending.Problems)
			}
			sharing.Times = s.times()
		}
	}
}

func TestShardsAreBalancedByTheirTimes(t *testing.T) {
	sets := []*fakeSet{{name: "all", inner: append(repeated(9, time.Second), repeated(1, 9*time.Second)...)}}
	whole, _ := simulate(t, sets, Sharing{Shard: 1, Shards: 1}, 1)
	for shard := range 2 {
		if s, _ := simulate(t, sets, Sharing{Shard: shard + 1, Shards: 2, Times: whole.times()}, 1); s.clock.Sub(time.Time{}) > 10*time.Second {
			t.Errorf("shard %d has %v", shard+1, s.times())
		}
	}
}

func TestNamesThatDifferBetweenProcesses(t *testing.T) {
	for name, c := range map[string]struct {
		rename func(set, process int) string
		want   string
	}{
		"another order": {func(set, process int) string { return fmt.Sprint("n", (set+process)%4) }, ""},
		"other names":   {func(set, process int) string { return fmt.Sprint("n", set, " of ", process) }, `The processes parted in "all": one found the test set "all / n0 of `},
	} {
		sets := repeated(4, 5*time.Second)
		for i, set := range sets {
			set.name, set.rename = "n$i", func(process int) string { return c.rename(i, process) }
		}
		s, ending := simulate(t, []*fakeSet{{name: "all", inner: sets}}, Sharing{Shard: 1, Shards: 1}, 2)
		got := ""
		for _, problem := range ending.Problems {
			got += problem.Message
		}
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") || len(s.cases) != 5 {
			t.Errorf("%s: the cases are %v, and the problems %q", name, s.times(), got)
		}
	}
}
