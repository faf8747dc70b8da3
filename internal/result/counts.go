package result

import (
	"cmp"
	"slices"
	"strings"
)

// TestCounts count single tests, such as each @test, as Julia's Test does.
type TestCounts struct {
	Passed  int64 `json:"passed"`
	Failed  int64 `json:"failed"`
	Errored int64 `json:"errored"`
	// Broken includes those of @test_skip.
	Broken int64 `json:"broken"`
}

// Add adds other to c.
func (c *TestCounts) Add(other TestCounts) {
	c.Passed += other.Passed
	c.Failed += other.Failed
	c.Errored += other.Errored
	c.Broken += other.Broken
}

// Total is the number of tests.
func (c TestCounts) Total() int64 {
	return c.Passed + c.Failed + c.Errored + c.Broken
}

// maxTests is more than any case can run, and so few that no sum over a file's cases overflows.
const maxTests = 1 << 34

// Tests is the outcome's Counts, or nil if it has none or they cannot be true.
func (o *Outcome) Tests() *TestCounts {
	c := o.Counts
	if c == nil || min(c.Passed, c.Failed, c.Errored, c.Broken) < 0 || max(c.Passed, c.Failed, c.Errored, c.Broken) > maxTests {
		return nil
	}
	return c
}

// Tests counts the item's tests once, however many legs ran them, or is nil if no leg counted them. It takes a leg
// that must pass if it can, and of those the one where most tests failed, and then the one that ran most.
func (item *Item) Tests(mayFail map[string]bool) *TestCounts {
	var chosen *TestCounts
	chosenMayFail := true
	for i := range item.Profiles {
		outcome := &item.Profiles[i]
		c := outcome.Tests()
		if c == nil || outcome.Status == Skipped && c.Total() == 0 {
			continue
		}
		may := mayFail[outcome.ProfileName]
		if chosen == nil || chosenMayFail && !may ||
			may == chosenMayFail && cmp.Or(cmp.Compare(c.Failed+c.Errored, chosen.Failed+chosen.Errored), cmp.Compare(c.Total(), chosen.Total())) > 0 {
			chosen, chosenMayFail = c, may
		}
	}
	if chosen == nil && len(item.Profiles) > 0 && !slices.ContainsFunc(item.Profiles, func(o Outcome) bool { return o.Status != Skipped }) {
		return item.Profiles[0].Tests()
	}
	return chosen
}

// TestTotal is a sum over cases, some of which may not have counted their tests.
type TestTotal struct {
	TestCounts
	Counted, Uncounted int
}

// Include adds a case's counts, which are nil if it has none.
func (t *TestTotal) Include(counts *TestCounts) {
	if counts == nil {
		t.Uncounted++
		return
	}
	t.Counted++
	t.Add(*counts)
}

// Exact is the sum if every case is in it, and otherwise nil.
func (t TestTotal) Exact() *TestCounts {
	if t.Counted == 0 || t.Uncounted > 0 {
		return nil
	}
	return &t.TestCounts
}

// Size is "12 tests", or "at least 12 tests" if some cases are not in the sum, or "" if nothing is known.
func (t TestTotal) Size(number func(int64) string) string {
	text := number(t.Total()) + " tests"
	if t.Total() == 1 {
		text = "1 test"
	}
	switch {
	case t.Exact() != nil:
		return text
	case t.Total() > 0:
		return "at least " + text
	}
	return ""
}

// Describe is the Size, and how many of the tests did not pass: "12 tests (2 failed, 1 broken)".
func (t TestTotal) Describe(number func(int64) string) string {
	var parts []string
	add := func(count int64, word string) {
		if count > 0 {
			parts = append(parts, number(count)+" "+word)
		}
	}
	add(t.Failed, "failed")
	add(t.Errored, "errored")
	add(t.Broken, "broken")
	if parts == nil {
		return t.Size(number)
	}
	return t.Size(number) + " (" + strings.Join(parts, ", ") + ")"
}

// MaxScriptCases is how many cases a script may have before its passing sets fold into their parents.
const MaxScriptCases = 10_000
