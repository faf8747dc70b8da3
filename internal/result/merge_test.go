package result

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func pick[T any](random *rand.Rand, values ...T) T {
	return values[random.IntN(len(values))]
}

// randomResult draws from few enough values that results collide in every way.
func randomResult(random *rand.Rand) *Result {
	root := pick(random, "/home/runner/work/P/P", `D:\a\P\P`, "/srv/é p")
	uri := func() string { return FileURI(root + "/" + pick(random, "test/a.jl", "test/b.jl")) }
	text := func() *string { s := pick(random, "x", "y"); return pick(random, &s, nil) }
	name := pick(random, "A", "B", "C")
	r := &Result{ProcessOutputs: map[string]string{pick(random, "1", "2"): pick(random, "x", "y", "z")}}
	r.Legs = []Leg{{Name: name, Root: root, Complete: pick(random, true, false), Shard: pick(random, nil, &Shard{Index: 1, Count: 2})}}
	if random.IntN(3) == 0 {
		r.Legs = append(r.Legs, Leg{Name: pick(random, "A", "D"), Missing: true, Shard: pick(random, nil, &Shard{Count: 2})})
	}
	for range random.IntN(5) {
		duration := pick(random, 1.0, 2.0)
		outcome := Outcome{ProfileName: name, Status: pick(random, Passed, Skipped, Failed, Errored, Crash, "odd"), Duration: &duration, Output: text(), Flaky: pick(random, true, false)}
		for range random.IntN(3) {
			outcome.Messages = append(outcome.Messages, Message{Message: pick(random, "m", "n"), URI: uri(), Line: random.IntN(2), ActualOutput: text()})
		}
		r.Items = append(r.Items, Item{
			Name: pick(random, "i", "j"), ID: pick(random, "", "1", "2"), URI: uri(), Line: random.IntN(3),
			Tags: pick(random, nil, []string{}, []string{"t"}, []string{"u", "t"}), Profiles: []Outcome{outcome},
		})
	}
	for range random.IntN(3) {
		hits := pick[int64](random, 0, 1, math.MaxInt64)
		r.Coverage = append(r.Coverage, FileCoverage{uri(), pick(random, []*int64{&hits}, []*int64{nil, &hits})})
		r.DefinitionErrors = append(r.DefinitionErrors, Diagnostic{Message: pick(random, "bad", "see "+root+"/x.jl"), URI: uri(), AllowFailure: pick(random, true, false)})
	}
	return Adopt(r, "")
}

func encode(t *testing.T, r *Result) string {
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
		results := make([]*Result, 2+random.IntN(4))
		for i := range results {
			results[i] = randomResult(random)
		}
		first, before := results[0], encode(t, results[0])
		want := encode(t, Merge(results...))
		random.Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		cut := random.IntN(len(results))
		for way, merged := range map[string]*Result{
			"shuffled":     Merge(results...),
			"grouped":      Merge(Merge(results[:cut]...), Merge(results[cut:]...)),
			"merged again": Merge(Merge(results...)),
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

func TestWorseResultStandsAndKeepsEveryFailure(t *testing.T) {
	say := func(status Status, text string) *Result {
		return with(ran("A", status), func(r *Result) { r.Items[0].Profiles[0].Messages = []Message{{Message: text}} })
	}
	got := adoptAndMerge(say(Failed, "one"), say(Skipped, "reason"), say(Crash, "two"), ran("A", Passed)).Items[0].Profiles
	if len(got) != 1 || got[0].Status != Crash || len(got[0].Messages) != 2 || got[0].Messages[0].Message != "one" {
		t.Errorf("got %+v", got)
	}
}

func TestRootsOfOtherProducers(t *testing.T) {
	const id = "P@0123abcd/test/t.jl::x"
	for _, c := range []struct{ uri, id, workspace, want string }{
		{"file:///home/runner/work/R/R/lib/P/test/t.jl", id, "", "lib/P/test/t.jl"},
		{"file:///Users/runner/work/R/R/test/t.jl", "", "", "test/t.jl"},
		{"file:///d%3A/a/R/R/test/t.jl", "", "", "test/t.jl"},
		{"file:///__w/R/R/test/t.jl", "", "", "test/t.jl"},
		{"file:///srv/my%20repo/lib/P/test/t.jl", id, "/srv/my repo", "lib/P/test/t.jl"},
		{"file:///elsewhere/P/test/t.jl", id, "/srv/repo", "test/t.jl"},
		{"file:///home/runner/work/R/S/t.jl", "", "", "/home/runner/work/R/S/t.jl"},
		{`.\test\t.jl`, "", "", "test/t.jl"},
	} {
		r := Adopt(&Result{Items: []Item{{URI: c.uri, ID: c.id, Profiles: []Outcome{{ProfileName: "Default"}}}}}, c.workspace)
		if got, _ := RootsOf(r.Legs).Relative(c.uri); got != c.want {
			t.Errorf("%s is at %q, want %q", c.uri, got, c.want)
		}
	}
}

func TestItemsOfTwoPackagesStayApart(t *testing.T) {
	for _, withIDs := range []bool{true, false} {
		var files []*Result
		for _, root := range []string{"/home/runner/work/R/R", "/Users/runner/work/R/R"} {
			r := &Result{}
			for name, status := range map[string]Status{"A": Passed, "B": Failed} {
				item := Item{Name: "x", URI: FileURI(root + "/" + name + "/test/t.jl"), Profiles: []Outcome{{ProfileName: root, Status: status}}}
				if withIDs {
					item.ID = fmt.Sprintf("%s@0123abcd/test/t.jl::x", name)
				}
				r.Items = append(r.Items, item)
			}
			files = append(files, r)
		}
		if got, want := Judge(adoptAndMerge(files...), Policy{}).Counts, (Counts{Items: 2, Passed: 1, Failed: 1}); got != want {
			t.Errorf("with ids %v: got %+v", withIDs, got)
		}
	}
}

func TestCoverageAddsUpAcrossRoots(t *testing.T) {
	one, most := int64(1), int64(math.MaxInt64)
	got := adoptAndMerge(
		&Result{Legs: []Leg{{Root: `C:\r`}}, Coverage: []FileCoverage{{"file:///c%3A/r/src/P.jl", []*int64{&one, nil, &most}}}},
		&Result{Coverage: []FileCoverage{{"src/P.jl", []*int64{&one, nil, &one, &one}}}},
	).Coverage
	if len(got) != 1 || *got[0].Coverage[0] != 2 || got[0].Coverage[1] != nil || *got[0].Coverage[2] != most || *got[0].Coverage[3] != 1 {
		t.Errorf("got %s", encode(t, &Result{Coverage: got}))
	}
}

func TestStrip(t *testing.T) {
	roots := RootsOf([]Leg{{Root: "/app"}, {Root: `D:\a\P\P`}})
	for text, want := range map[string]string{
		`at /app/test/a.jl:3 and /app/b.jl`: `at test/a.jl:3 and b.jl`,
		`at d:\a\P\P\test\a.jl:3`:           `at test/a.jl:3`,
		`"D:\\a\\P\\P\\test\\a.jl"`:         `"test/a.jl"`,
		`/usr/app/x /application/x`:         `/usr/app/x /application/x`,
	} {
		if got := roots.Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}
