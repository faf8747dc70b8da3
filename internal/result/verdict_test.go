package result

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// ran is a complete leg whose items, named by letters from a, have the given statuses.
func ran(name string, statuses ...Status) *Result {
	r := &Result{Legs: []Leg{{Name: name, Root: "/repo", Complete: true}}}
	for i, status := range statuses {
		id := string(rune('a' + i))
		r.Items = append(r.Items, Item{ID: id, Name: id, Profiles: []Outcome{{ProfileName: name, Status: status}}})
	}
	return r
}

// shard is a shard of the leg L that passed the items with these one-letter ids.
func shard(index, count, selected int, digest, ids string) *Result {
	r := ran("L")
	r.Legs[0].Shard = &Shard{Index: index, Count: count, Selected: selected, SelectionDigest: digest}
	for _, id := range strings.Split(ids, "") {
		r.Items = append(r.Items, Item{ID: id, Profiles: []Outcome{{ProfileName: "L", Status: Passed}}})
	}
	return r
}

func with(r *Result, change func(*Result)) *Result {
	change(r)
	return r
}

func mayFail(r *Result)    { r.Legs[0].AllowFailure = true }
func incomplete(r *Result) { r.Legs[0].Complete = false }
func misdefined(r *Result) { r.DefinitionErrors = []Diagnostic{{Message: "no body"}} }

func adoptAndMerge(results ...*Result) *Result {
	adopted := make([]*Result, len(results))
	for i, r := range results {
		adopted[i] = Adopt(r, "")
	}
	return Merge(adopted...)
}

func TestJudge(t *testing.T) {
	type files = []*Result
	missing := func(leg Leg) *Result { leg.Missing = true; return &Result{Legs: []Leg{leg}} }
	damaged := &Result{Unreadable: []Diagnostic{{URI: "b.json", Message: "cut short"}}}
	forgiving := Policy{NoFailOnMissingResults: true, NoFailOnTestFailures: true, NoFailOnLintErrors: true}
	for name, c := range map[string]struct {
		files  files
		policy Policy
		red    bool
		says   string
	}{
		"passed and skipped":             {files{ran("A", Passed, Skipped)}, Policy{}, false, ""},
		"every failing status":           {files{ran("A", Failed, Errored, Timeout, Crash)}, Policy{}, true, "4 test items failed"},
		"unknown status":                 {files{ran("A", "pending", "", "Passed")}, Policy{}, true, "3 test items failed"},
		"an item with no result":         {files{with(ran("A", Passed), func(r *Result) { r.Items[0].Profiles = nil })}, Policy{}, true, "1 test item failed"},
		"one profile, red first":         {files{ran("Default", Failed), ran("Default", Passed)}, Policy{}, true, "1 test item failed"},
		"one profile, red last":          {files{ran("Default", Passed), ran("Default", Failed)}, Policy{}, true, "1 test item failed"},
		"a leg that may fail":            {files{ran("A", Passed), with(ran("B", Failed), mayFail)}, Policy{}, false, "1 test item failed on legs that may fail"},
		"a name that must pass once":     {files{ran("A", Failed), with(ran("A", Passed), mayFail)}, Policy{}, true, "1 test item failed"},
		"failures tolerated":             {files{with(ran("A", Failed), misdefined)}, Policy{NoFailOnTestFailures: true}, false, "1 test item failed; 1 definition error"},
		"definition error":               {files{with(ran("A", Passed), misdefined)}, Policy{}, true, "1 definition error"},
		"definition error, may fail":     {files{with(with(ran("A", Passed), misdefined), mayFail)}, Policy{}, false, "1 definition error"},
		"lint":                           {files{ran("A", Passed)}, Policy{LintErrors: 2}, true, "2 lint errors"},
		"lint tolerated":                 {files{ran("A", Passed)}, Policy{LintErrors: 2, NoFailOnLintErrors: true}, false, "2 lint errors"},
		"no items":                       {files{ran("A")}, forgiving, true, "no test items ran"},
		"no items allowed":               {files{ran("A")}, Policy{AllowEmpty: true}, false, ""},
		"no files":                       {nil, Policy{}, true, "no test results were found"},
		"no files tolerated":             {nil, Policy{NoFailOnMissingResults: true}, false, "no test results were found"},
		"one empty leg":                  {files{ran("A", Passed), ran("B")}, Policy{}, true, "B: no test items ran"},
		"one empty leg, allowed":         {files{ran("A", Passed), ran("B")}, Policy{AllowEmpty: true}, false, ""},
		"one empty leg that may fail":    {files{ran("A", Passed), with(ran("B"), mayFail)}, Policy{}, false, "B: no test items ran"},
		"items only where they may fail": {files{with(ran("A", Failed), mayFail), ran("B")}, Policy{}, true, "B: no test items ran"},
		"missing":                        {files{ran("A", Passed), missing(Leg{Name: "A"}), missing(Leg{Name: "B"})}, Policy{NoFailOnTestFailures: true}, true, "B: no results arrived"},
		"missing, may fail":              {files{ran("A", Passed), missing(Leg{Name: "B", AllowFailure: true})}, Policy{}, false, "B: no results arrived"},
		"incomplete":                     {files{with(ran("A", Passed), incomplete)}, Policy{}, true, "A: the run stopped before it had finished"},
		"unreadable":                     {files{ran("A", Passed), damaged}, Policy{}, true, "b.json: cut short"},
		"unreadable tolerated":           {files{ran("A", Passed), damaged}, Policy{NoFailOnMissingResults: true}, false, "b.json: cut short"},
		"shards, one empty":              {files{shard(1, 3, 2, "d", "a"), shard(2, 3, 2, "d", "b"), shard(3, 3, 2, "d", "")}, Policy{}, false, ""},
		"a lone shard's own run":         {files{shard(1, 3, 2, "d", "a")}, Policy{SingleRun: true}, false, ""},
		"an empty shard's own run":       {files{shard(3, 3, 2, "d", "")}, Policy{SingleRun: true}, false, ""},
		"a shard of nothing":             {files{shard(1, 3, 0, "d", "")}, Policy{SingleRun: true}, true, "no test items ran"},
		"missing shards":                 {files{shard(2, 3, 2, "d", "a")}, Policy{}, true, "L: no results arrived from shard 1/3, 3/3"},
		"a billion shards":               {files{shard(1, 1e9, 2, "d", "a")}, Policy{}, true, "and 999999991 more"},
		"incomplete shard":               {files{shard(1, 2, 2, "d", "a"), with(shard(2, 2, 2, "d", ""), incomplete)}, Policy{}, true, "L: shard 2/2 stopped before it had finished"},
		"different selections":           {files{shard(1, 2, 2, "d", "a"), shard(2, 2, 2, "e", "b")}, forgiving, true, "split from different selections"},
		"different counts":               {files{shard(1, 2, 2, "d", "a"), shard(2, 3, 2, "d", "b")}, Policy{}, true, "parts of different splits"},
		"impossible shard":               {files{shard(1, 2, 2, "d", "a"), shard(3, 2, 2, "d", "b")}, Policy{}, true, "there can be no shard 3/2"},
		"an item in no shard":            {files{shard(1, 2, 3, "d", "a"), shard(2, 2, 3, "d", "b")}, Policy{}, true, "ran 2 different items, but 3 were selected"},
		"one twice and another never":    {files{shard(1, 2, 2, "d", "a"), shard(2, 2, 2, "d", "a")}, Policy{}, true, "ran 1 different item, but 2 were selected"},
		"an item in two shards":          {files{shard(1, 2, 2, "d", "ab"), shard(2, 2, 2, "d", "b")}, Policy{}, true, "not every item ran exactly once"},
		"not the expected split":         {files{shard(1, 1, 1, "d", "a"), missing(Leg{Name: "L", Shard: &Shard{Count: 2}})}, Policy{}, true, "2 shards were expected"},
		"two folders, each in shards":    {files{shard(1, 1, 1, "d", "a"), with(shard(1, 1, 2, "e", "bc"), func(r *Result) { r.Legs[0].Path = "lib" })}, Policy{}, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := Judge(adoptAndMerge(c.files...), c.policy)
			var problems []string
			for _, problem := range verdict.Problems {
				problems = append(problems, problem.String())
			}
			said := strings.Join(problems, "; ")
			if verdict.Failed != c.red || !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("failed = %v with %q, want %v with %q", verdict.Failed, said, c.red, c.says)
			}
		})
	}
}

func TestCountsPartitionTheItems(t *testing.T) {
	first := ran("A", Passed, Passed, Passed, Crash, Passed, Skipped)
	first.Items[1].Profiles[0].Flaky = true
	got := Judge(adoptAndMerge(first, with(ran("B", Passed, Passed, Skipped, Failed, Failed, Skipped), mayFail)), Policy{}).Counts
	want := Counts{Items: 6, Passed: 2, Flaky: 1, PassedFlaky: 1, Failed: 1, AllowedFailures: 1, Skipped: 2}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
