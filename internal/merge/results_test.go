package merge

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

func pick[T any](random *rand.Rand, values ...T) T {
	return values[random.IntN(len(values))]
}

// randomResult draws from few enough values that results collide in every way.
func randomResult(random *rand.Rand) *result.Result {
	root := pick(random, "/home/runner/work/P/P", `D:\a\P\P`, "/srv/é p")
	uri := func() string { return result.FileURI(root + "/" + pick(random, "test/a.jl", "test/b.jl")) }
	text := func() *string { s := pick(random, "x", "y"); return pick(random, &s, nil) }
	name := pick(random, "A", "B", "C")
	r := &result.Result{ProcessOutputs: map[string]string{pick(random, "1", "2"): pick(random, "x", "y", "z")}}
	r.Legs = []result.Leg{{Name: name, Root: root, Complete: pick(random, true, false), Shard: pick(random, nil, &result.Shard{Index: 1, Count: 2})}}
	if random.IntN(3) == 0 {
		r.Legs = append(r.Legs, result.Leg{Name: pick(random, "A", "D"), Missing: true, Shard: pick(random, nil, &result.Shard{Count: 2})})
	}
	for range random.IntN(5) {
		duration := pick(random, 1.0, 2.0)
		outcome := result.Outcome{ProfileName: name, Status: pick(random, result.Passed, result.Skipped, result.Failed, result.Errored, result.Crash, "odd"), Duration: &duration, Output: text(), Flaky: pick(random, true, false)}
		for range random.IntN(3) {
			outcome.Messages = append(outcome.Messages, result.Message{Message: pick(random, "m", "n"), URI: uri(), Line: random.IntN(2), ActualOutput: text()})
		}
		r.Items = append(r.Items, result.Item{
			Name: pick(random, "i", "j"), ID: pick(random, "", "1", "2"), URI: uri(), Line: random.IntN(3),
			Tags: pick(random, nil, []string{}, []string{"t"}, []string{"u", "t"}), Profiles: []result.Outcome{outcome},
		})
	}
	for range random.IntN(3) {
		hits := pick[int64](random, 0, 1, math.MaxInt64)
		r.Coverage = append(r.Coverage, result.FileCoverage{URI: uri(), Coverage: pick(random, []*int64{&hits}, []*int64{nil, &hits})})
		r.DefinitionErrors = append(r.DefinitionErrors, result.Diagnostic{Message: pick(random, "bad", "see "+root+"/x.jl"), URI: uri(), AllowFailure: pick(random, true, false)})
	}
	return ingest.Normalize(r, "")
}

func encode(t *testing.T, r *result.Result) string {
	t.Helper()
	data, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestMergeIsAssociativeAndIndependentOfOrder(t *testing.T) {
	for seed := range uint64(800) {
		random := rand.New(rand.NewPCG(seed, 0))
		results := make([]*result.Result, 2+random.IntN(4))
		for i := range results {
			results[i] = randomResult(random)
		}
		first, before := results[0], encode(t, results[0])
		want := encode(t, Results(results...))
		random.Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		cut := random.IntN(len(results))
		for way, merged := range map[string]*result.Result{
			"shuffled":     Results(results...),
			"grouped":      Results(Results(results[:cut]...), Results(results[cut:]...)),
			"merged again": Results(Results(results...)),
		} {
			if got := encode(t, merged); got != want {
				t.Fatalf("seed %d, %s:\n got %s\nwant %s", seed, way, got, want)
			}
		}
		if encode(t, first) != before {
			t.Fatalf("seed %d: merging changed its argument", seed)
		}
	}
}

func TestWorseResultWinsAndKeepsEveryFailure(t *testing.T) {
	ended := func(status result.Status, text string) *result.Result {
		outcome := result.Outcome{ProfileName: "A", Status: status, Messages: []result.Message{{Message: text}}}
		return &result.Result{Items: []result.Item{{ID: "a", Profiles: []result.Outcome{outcome}}}}
	}
	got := normalizeAndMerge(ended(result.Failed, "one"), ended(result.Skipped, "reason"), ended(result.Crash, "two"), ended(result.Passed, "fine")).Items[0].Profiles
	if len(got) != 1 || got[0].Status != result.Crash || len(got[0].Messages) != 2 || got[0].Messages[0].Message != "one" {
		t.Errorf("got %+v", got)
	}
}

func TestItemsOfTwoPackagesStayApart(t *testing.T) {
	for _, withIDs := range []bool{true, false} {
		var files []*result.Result
		for _, root := range []string{"/home/runner/work/R/R", "/Users/runner/work/R/R"} {
			r := &result.Result{}
			for name, status := range map[string]result.Status{"A": result.Passed, "B": result.Failed} {
				item := result.Item{Name: "x", URI: result.FileURI(root + "/" + name + "/test/t.jl"), Profiles: []result.Outcome{{ProfileName: root, Status: status}}}
				if withIDs {
					item.ID = fmt.Sprintf("%s@0123abcd/test/t.jl::x", name)
				}
				r.Items = append(r.Items, item)
			}
			files = append(files, r)
		}
		if got, want := result.Judge(normalizeAndMerge(files...), result.Policy{}).Counts, (result.Counts{Items: 2, Passed: 1, Failed: 1}); got != want {
			t.Errorf("with ids %v: got %+v", withIDs, got)
		}
	}
}

func TestCoverageAddsUpAcrossRoots(t *testing.T) {
	one, most := int64(1), int64(math.MaxInt64)
	got := normalizeAndMerge(
		&result.Result{Legs: []result.Leg{{Root: `C:\r`}}, Coverage: []result.FileCoverage{{URI: "file:///c%3A/r/src/P.jl", Coverage: []*int64{&one, nil, &most}}}},
		&result.Result{Coverage: []result.FileCoverage{{URI: "src/P.jl", Coverage: []*int64{&one, nil, &one, &one}}}},
	).Coverage
	if len(got) != 1 || *got[0].Coverage[0] != 2 || got[0].Coverage[1] != nil || *got[0].Coverage[2] != most || *got[0].Coverage[3] != 1 {
		t.Errorf("got %s", encode(t, &result.Result{Coverage: got}))
	}
}

func normalizeAndMerge(results ...*result.Result) *result.Result {
	for i, r := range results {
		results[i] = ingest.Normalize(r, "")
	}
	return Results(results...)
}
