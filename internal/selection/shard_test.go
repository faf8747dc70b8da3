package selection

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

func itemsWithIDs(ids ...string) []*suite.Job {
	var items []*suite.Job
	for _, id := range ids {
		items = append(items, &suite.Job{ID: id})
	}
	return items
}

func TestShardsHoldEveryItemOnce(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var items []*suite.Job
		timings := Timings{"an item that is gone": 5}
		for i := range random.IntN(60) {
			items = append(items, &suite.Job{ID: fmt.Sprint("P/t.jl::", i), Line: i})
			if seed%4 != 0 && random.IntN(5) > 0 {
				timings[items[i].ID] = 1 << random.IntN(16)
			}
		}
		count, weights := 1+random.IntN(9), weigh(items, timings)
		var all []*suite.Job
		var loads []int64
		var heaviest int64
		_, first := Shard(items, nil, ShardNumber{1, count}, timings)
		for index := 1; index <= count; index++ {
			// Another machine may find the items in another order.
			shuffled := slices.Clone(items)
			random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			part, shard := Shard(shuffled, nil, ShardNumber{index, count}, timings)
			if want := (result.Shard{Index: index, Count: count, SelectionDigest: first.SelectionDigest, Selected: len(items)}); !reflect.DeepEqual(*shard, want) {
				t.Fatalf("seed %d: got %+v, want %+v", seed, shard, want)
			}
			all, loads = append(all, part...), append(loads, 0)
			for _, item := range part {
				loads[index-1] += weights[item.ID]
				heaviest = max(heaviest, weights[item.ID])
			}
		}
		slices.SortFunc(all, func(a, b *suite.Job) int { return a.Line - b.Line })
		if !slices.Equal(all, items) {
			t.Fatalf("seed %d: the shards hold %d items of %d, or some twice", seed, len(all), len(items))
		}
		if slices.Max(loads)-slices.Min(loads) > heaviest {
			t.Fatalf("seed %d: the loads %v differ by more than the longest item, %d", seed, loads, heaviest)
		}
	}
}

// The shards of one run are split on different machines, so the split itself is pinned.
func TestSplitIsFixed(t *testing.T) {
	items, timings := itemsWithIDs("e", "d", "c", "b", "a"), Timings{"a": 10, "b": 900, "c": 300, "d": 400}
	var got []string
	for index := range 2 {
		part, shard := Shard(items, nil, ShardNumber{index + 1, 2}, timings)
		for _, item := range part {
			got = append(got, item.ID)
		}
		got = append(got, shard.SelectionDigest[:12])
	}
	if want := "b a a6844e0f0750 e d c a6844e0f0750"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestDigestTellsSplitsApart(t *testing.T) {
	seen := map[string]string{}
	for name, split := range map[string]struct {
		ids     []string
		count   int
		timings Timings
	}{
		"plain":         {[]string{"a", "b", "c"}, 2, nil},
		"fewer items":   {[]string{"a", "b"}, 2, nil},
		"another item":  {[]string{"a", "b", "d"}, 2, nil},
		"three parts":   {[]string{"a", "b", "c"}, 3, nil},
		"an empty part": {[]string{"a", "b", "c"}, 4, nil},
		"other timings": {[]string{"a", "b", "c"}, 2, Timings{"a": 9, "b": 1, "c": 1}},
	} {
		_, shard := Shard(itemsWithIDs(split.ids...), nil, ShardNumber{1, split.count}, split.timings)
		if other, ok := seen[shard.SelectionDigest]; ok {
			t.Errorf("%s and %s have one digest", name, other)
		}
		seen[shard.SelectionDigest] = name
	}
}

func TestTimingsOf(t *testing.T) {
	took := func(milliseconds float64, attempts int) result.Outcome {
		return result.Outcome{Status: result.Passed, Duration: &milliseconds, Attempts: attempts}
	}
	got := TimingsOf(&result.Result{Items: []result.Item{
		{ID: "legs", Profiles: []result.Outcome{took(9000, 1), took(10, 1), took(20, 1)}},
		{ID: "retried", Profiles: []result.Outcome{took(300, 3)}},
		{ID: "instant", Profiles: []result.Outcome{took(0.2, 0)}},
		{ID: "absurd", Profiles: []result.Outcome{took(1e300, 1)}},
		{ID: "never ran", Profiles: []result.Outcome{{Status: result.Skipped, Duration: new(float64)}, {Status: result.Crash}}},
	}})
	if diff := cmp.Diff(Timings{"legs": 20, "retried": 100, "instant": 1, "absurd": longestTiming}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAJobTakesAsLongAsItsCases(t *testing.T) {
	taking := func(milliseconds time.Duration) []result.Outcome {
		return []result.Outcome{{Status: result.Passed, Duration: result.Milliseconds(milliseconds * time.Millisecond)}}
	}
	timings := TimingsOf(&result.Result{Items: []result.Item{
		{ID: "script / a", Job: "script", Profiles: taking(30)}, {ID: "script / b", Job: "script", Profiles: taking(12)}, {ID: "item", Profiles: taking(5)},
	}})
	if want := (Timings{"script": 42, "item": 5}); !maps.Equal(timings, want) {
		t.Errorf("got %v, want %v", timings, want)
	}
}
