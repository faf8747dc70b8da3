package result

import (
	"fmt"
	"strings"
	"testing"
)

func TestShardsOfASplitScriptMustAgree(t *testing.T) {
	const job = "P@12345678/test/runtests.jl::runtests.jl"
	agreed := func() []SharedSet {
		return []SharedSet{{Tests: 1}, {Name: "P", Tests: 2}, {Name: "P / a", Shard: 1}, {Name: "P / b", Shard: 2}}
	}
	for want, change := range map[string]func(first, second *ScriptPart){
		"": func(_, _ *ScriptPart) {},
		`parted in test/runtests.jl: shard 1 found the test set "P / b", and shard 2 "P / c"`: func(_, p *ScriptPart) { p.Sets[3].Name = "P / c" },
		`shard 2 found the test set "P / c", and shard 1 did not`:                             func(_, p *ScriptPart) { p.Sets = append(p.Sets, SharedSet{Name: "P / c", Shard: 1}) },
		`"P / b" at line 0, and shard 2 at line 7`:                                            func(_, p *ScriptPart) { p.Sets[3].Line = 7 },
		`shards 1 and 2 disagree on which of them runs "P / a"`:                               func(_, p *ScriptPart) { p.Sets[2].Shard = 2 },
		`shard 1 counted 2 tests of "P" itself, and shard 2 3`:                                func(_, p *ScriptPart) { p.Sets[1].Tests = 3 },
		"ran 3 test sets of test/runtests.jl, but have results for only 2":                    func(_, p *ScriptPart) { p.Cases = 2 },
		"no test set is selected": func(first, second *ScriptPart) {
			first.NoMatch, second.NoMatch = "no test set is selected", "no test set is selected"
		},
	} {
		r := &Result{}
		for i, name := range []string{"P / a", "P / b"} {
			r.Items = append(r.Items, Item{ID: job + " / " + name, Job: job, Kind: TestSet, Profiles: []Outcome{{ProfileName: "L", Status: Passed}}})
			r.Legs = append(r.Legs, Leg{
				Name: "L", Complete: true, Shard: &Shard{Index: i + 1, Count: 2, Selected: 1, Split: []string{job}},
				Parts: []ScriptPart{{Job: job, Sets: agreed(), Cases: 1, NoMatch: map[int]string{1: "only this shard has none"}[i]}},
			})
		}
		change(&r.Legs[0].Parts[0], &r.Legs[1].Parts[0])
		verdict := Judge(r, Policy{NoFailOnMissingResults: true, NoFailOnTestFailures: true})
		if got := fmt.Sprint(verdict.Problems); verdict.Failed != (want != "") || !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
