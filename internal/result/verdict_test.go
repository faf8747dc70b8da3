package result_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/result"
)

// ran is a complete leg whose items, named by letters from a, have the given statuses.
func ran(name string, statuses ...result.Status) *result.Result {
	r := &result.Result{Legs: []result.Leg{{Name: name, Root: "/repo", Complete: true}}}
	for i, status := range statuses {
		id := string(rune('a' + i))
		r.Items = append(r.Items, result.Item{ID: id, Name: id, Profiles: []result.Outcome{{ProfileName: name, Status: status}}})
	}
	return r
}

// shard is a shard of the leg L that passed the items with these one-letter ids.
func shard(index, count, selected int, digest, ids string) *result.Result {
	r := ran("L")
	r.Legs[0].Shard = &result.Shard{Index: index, Count: count, Selected: selected, SelectionDigest: digest}
	for _, id := range strings.Split(ids, "") {
		r.Items = append(r.Items, result.Item{ID: id, Profiles: []result.Outcome{{ProfileName: "L", Status: result.Passed}}})
	}
	return r
}

func with(r *result.Result, change func(*result.Result)) *result.Result {
	change(r)
	return r
}

func mayFail(r *result.Result)    { r.Legs[0].AllowFailure = true }
func incomplete(r *result.Result) { r.Legs[0].Complete = false }
func definitionError(r *result.Result) {
	r.DefinitionErrors = []result.Diagnostic{{Message: "no body"}}
}

func merged(results ...*result.Result) *result.Result {
	normal := make([]*result.Result, len(results))
	for i, r := range results {
		normal[i] = ingest.Normalize(r, "")
	}
	return merge.Results(normal...)
}

func TestJudge(t *testing.T) {
	type files = []*result.Result
	missing := func(leg result.Leg) *result.Result {
		leg.Missing = true
		return &result.Result{Legs: []result.Leg{leg}}
	}
	damaged := &result.Result{Unreadable: []result.Diagnostic{{URI: "b.json", Message: "cut short"}}}
	allWaived := result.Policy{NoFailOnMissingResults: true, NoFailOnTestFailures: true, NoFailOnLintErrors: true}
	for name, c := range map[string]struct {
		files   files
		policy  result.Policy
		red     bool
		message string
	}{
		"passed and skipped":             {files{ran("A", result.Passed, result.Skipped)}, result.Policy{}, false, ""},
		"every failing status":           {files{ran("A", result.Failed, result.Errored, result.Timeout, result.Crash)}, result.Policy{}, true, "4 test items failed"},
		"unknown status":                 {files{ran("A", "pending", "", "Passed")}, result.Policy{}, true, "3 test items failed"},
		"an item with no result":         {files{with(ran("A", result.Passed), func(r *result.Result) { r.Items[0].Profiles = nil })}, result.Policy{}, true, "1 test item failed"},
		"one profile, red first":         {files{ran("Default", result.Failed), ran("Default", result.Passed)}, result.Policy{}, true, "1 test item failed"},
		"one profile, red last":          {files{ran("Default", result.Passed), ran("Default", result.Failed)}, result.Policy{}, true, "1 test item failed"},
		"a leg that may fail":            {files{ran("A", result.Passed), with(ran("B", result.Failed), mayFail)}, result.Policy{}, false, "1 test item failed on legs that may fail"},
		"a name that must pass once":     {files{ran("A", result.Failed), with(ran("A", result.Passed), mayFail)}, result.Policy{}, true, "1 test item failed"},
		"failures tolerated":             {files{with(ran("A", result.Failed), definitionError)}, result.Policy{NoFailOnTestFailures: true}, false, "1 test item failed; 1 definition error"},
		"definition error":               {files{with(ran("A", result.Passed), definitionError)}, result.Policy{}, true, "1 definition error"},
		"definition error, may fail":     {files{with(with(ran("A", result.Passed), definitionError), mayFail)}, result.Policy{}, false, "1 definition error"},
		"lint":                           {files{ran("A", result.Passed)}, result.Policy{LintErrors: 2}, true, "2 lint errors"},
		"lint tolerated":                 {files{ran("A", result.Passed)}, result.Policy{LintErrors: 2, NoFailOnLintErrors: true}, false, "2 lint errors"},
		"no items":                       {files{ran("A")}, allWaived, true, "no test items ran"},
		"no items allowed":               {files{ran("A")}, result.Policy{AllowEmpty: true}, false, ""},
		"no files":                       {nil, result.Policy{}, true, "no test results were found"},
		"no files tolerated":             {nil, result.Policy{NoFailOnMissingResults: true}, false, "no test results were found"},
		"one empty leg":                  {files{ran("A", result.Passed), ran("B")}, result.Policy{}, true, "B: no test items ran"},
		"one empty leg, allowed":         {files{ran("A", result.Passed), ran("B")}, result.Policy{AllowEmpty: true}, false, ""},
		"one empty leg that may fail":    {files{ran("A", result.Passed), with(ran("B"), mayFail)}, result.Policy{}, false, "B: no test items ran"},
		"items only where they may fail": {files{with(ran("A", result.Failed), mayFail), ran("B")}, result.Policy{}, true, "B: no test items ran"},
		"missing":                        {files{ran("A", result.Passed), missing(result.Leg{Name: "A"}), missing(result.Leg{Name: "B"})}, result.Policy{NoFailOnTestFailures: true}, true, "B: no results arrived"},
		"missing, may fail":              {files{ran("A", result.Passed), missing(result.Leg{Name: "B", AllowFailure: true})}, result.Policy{}, false, "B: no results arrived"},
		"incomplete":                     {files{with(ran("A", result.Passed), incomplete)}, result.Policy{}, true, "A: the run stopped before it had finished"},
		"unreadable":                     {files{ran("A", result.Passed), damaged}, result.Policy{}, true, "b.json: cut short"},
		"unreadable tolerated":           {files{ran("A", result.Passed), damaged}, result.Policy{NoFailOnMissingResults: true}, false, "b.json: cut short"},
		"shards, one empty":              {files{shard(1, 3, 2, "d", "a"), shard(2, 3, 2, "d", "b"), shard(3, 3, 2, "d", "")}, result.Policy{}, false, ""},
		"a lone shard's own run":         {files{shard(1, 3, 2, "d", "a")}, result.Policy{SingleRun: true}, false, ""},
		"an empty shard's own run":       {files{shard(3, 3, 2, "d", "")}, result.Policy{SingleRun: true}, false, ""},
		"a shard of nothing":             {files{shard(1, 3, 0, "d", "")}, result.Policy{SingleRun: true}, true, "no test items ran"},
		"missing shards":                 {files{shard(2, 3, 2, "d", "a")}, result.Policy{}, true, "L: no results arrived from shard 1/3, 3/3"},
		"a billion shards":               {files{shard(1, 1e9, 2, "d", "a")}, result.Policy{}, true, "and 999999991 more"},
		"incomplete shard":               {files{shard(1, 2, 2, "d", "a"), with(shard(2, 2, 2, "d", ""), incomplete)}, result.Policy{}, true, "L: shard 2/2 stopped before it had finished"},
		"different selections":           {files{shard(1, 2, 2, "d", "a"), shard(2, 2, 2, "e", "b")}, allWaived, true, "split from different selections"},
		"different counts":               {files{shard(1, 2, 2, "d", "a"), shard(2, 3, 2, "d", "b")}, result.Policy{}, true, "parts of different splits"},
		"impossible shard":               {files{shard(1, 2, 2, "d", "a"), shard(3, 2, 2, "d", "b")}, result.Policy{}, true, "there can be no shard 3/2"},
		"an item in no shard":            {files{shard(1, 2, 3, "d", "a"), shard(2, 2, 3, "d", "b")}, result.Policy{}, true, "ran 2 different items, but 3 were selected"},
		"one twice and another never":    {files{shard(1, 2, 2, "d", "a"), shard(2, 2, 2, "d", "a")}, result.Policy{}, true, "ran 1 different item, but 2 were selected"},
		"an item in two shards":          {files{shard(1, 2, 2, "d", "ab"), shard(2, 2, 2, "d", "b")}, result.Policy{}, true, "not every item ran exactly once"},
		"not the expected split":         {files{shard(1, 1, 1, "d", "a"), missing(result.Leg{Name: "L", Shard: &result.Shard{Count: 2}})}, result.Policy{}, true, "2 shards were expected"},
		"two folders, each in shards":    {files{shard(1, 1, 1, "d", "a"), with(shard(1, 1, 2, "e", "bc"), func(r *result.Result) { r.Legs[0].Path = "lib" })}, result.Policy{}, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := result.Judge(merged(c.files...), c.policy)
			var problems []string
			for _, problem := range verdict.Problems {
				problems = append(problems, problem.String())
			}
			problemText := strings.Join(problems, "; ")
			if verdict.Failed != c.red || !strings.Contains(problemText, c.message) || c.message == "" && problemText != "" {
				t.Errorf("failed = %v with %q, want %v with %q", verdict.Failed, problemText, c.red, c.message)
			}
		})
	}
}

func TestCountsPartitionTheItems(t *testing.T) {
	first := ran("A", result.Passed, result.Passed, result.Passed, result.Crash, result.Passed, result.Skipped)
	first.Items[1].Profiles[0].Flaky = true
	got := result.Judge(merged(first, with(ran("B", result.Passed, result.Passed, result.Skipped, result.Failed, result.Failed, result.Skipped), mayFail)), result.Policy{}).Counts
	want := result.Counts{Items: 6, Passed: 2, Flaky: 1, PassedFlaky: 1, Failed: 1, AllowedFailures: 1, Skipped: 2}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
