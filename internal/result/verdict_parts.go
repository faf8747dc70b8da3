package result

import (
	"fmt"
	"slices"
)

// The checks of a profile whose scripts ran in parts.

// checkMatched catches selectors that asked for nothing. The tests around the sets still ran, and must not make that a pass.
func (j *judge) checkMatched(name string, legs []Leg) {
	isOneOfSeveral := j.policy.SingleRun && legs[0].ShardOrZero().Count > 1
	if j.policy.AllowEmpty || isOneOfSeveral {
		return
	}
	var message string
	unmatched := map[string]bool{}
	for _, leg := range legs {
		for _, part := range leg.Parts {
			if part.NoMatch == "" {
				return
			}
			message, unmatched[part.Job] = part.NoMatch, true
		}
	}
	ranOther := func(item Item) bool { return !unmatched[item.Script()] && item.hasOutcomeOn(name) }
	if message != "" && !slices.ContainsFunc(j.result.Items, ranOther) {
		j.add(NoMatch, name, j.mayFail[name], "%s", message)
	}
}

// checkSplitScripts checks that the shards of each split script found the same sets, and gave each to the same shard.
func (j *judge) checkSplitScripts(name string, legs []Leg) {
	type walk struct {
		shard int
		ScriptPart
	}
	var jobs []string
	walks := map[string][]walk{}
	for _, leg := range legs {
		for _, part := range leg.Parts {
			if part.Sets == nil || leg.Shard == nil {
				continue
			}
			if walks[part.Job] == nil {
				jobs = append(jobs, part.Job)
			}
			walks[part.Job] = append(walks[part.Job], walk{leg.Shard.Index, part})
		}
	}
	for _, job := range jobs {
		first, cases, difference := walks[job][0], map[int]int{}, ""
		for _, other := range walks[job] {
			if cases[other.shard] = other.Cases; difference == "" {
				difference = describeDifference(first.shard, first.Sets, other.shard, other.Sets)
			}
		}
		total := 0
		for _, count := range cases {
			total += count
		}
		if difference != "" {
			j.add(InconsistentShards, name, j.mayFail[name], "its shards parted in %s: %s", PathInID(job), difference)
		} else if distinct := j.result.casesOf(job, name); distinct < total {
			j.add(InconsistentShards, name, j.mayFail[name], "its shards ran %d test sets of %s, but have results for only %d different ones", total, PathInID(job), distinct)
		}
	}
}

// describeDifference is "" if two shards agree.
func describeDifference(shard int, sets []SharedSet, otherShard int, others []SharedSet) string {
	const sameRun = " Give every shard the same commit, seed and timings."
	byName := setsByName(others)
	onlyHere, onlyThere := firstNotAmong(sets, byName), firstNotAmong(others, setsByName(sets))
	switch {
	case onlyHere != nil && onlyThere != nil:
		return fmt.Sprintf("shard %d found the test set %q, and shard %d %q. %s", shard, onlyHere.Name, otherShard, onlyThere.Name, SameSetsRule+sameRun)
	case onlyThere != nil:
		return describeDifference(otherShard, others, shard, sets)
	case onlyHere != nil:
		return fmt.Sprintf("shard %d found the test set %q, and shard %d did not. %s", shard, onlyHere.Name, otherShard, SameSetsRule+sameRun)
	}
	for _, set := range sets {
		switch other := byName[set.Name]; {
		case set.Line != other.Line:
			return fmt.Sprintf("shard %d found the test set %q at line %d, and shard %d at line %d. %s", shard, set.Name, set.Line, otherShard, other.Line, SameSetsRule+sameRun)
		case set.Shard != other.Shard:
			return fmt.Sprintf("shards %d and %d disagree on which of them runs %q. The sets must come in the same order in each.%s", shard, otherShard, set.Name, sameRun)
		case set.Tests != other.Tests && set.Name == "":
			return fmt.Sprintf("shard %d counted %d tests outside the sets that are shared out, and shard %d %d", shard, set.Tests, otherShard, other.Tests)
		case set.Tests != other.Tests:
			return fmt.Sprintf("shard %d counted %d tests of %q itself, and shard %d %d", shard, set.Tests, set.Name, otherShard, other.Tests)
		}
	}
	return ""
}

func setsByName(sets []SharedSet) map[string]*SharedSet {
	byName := make(map[string]*SharedSet, len(sets))
	for i := range sets {
		byName[sets[i].Name] = &sets[i]
	}
	return byName
}

func firstNotAmong(sets []SharedSet, byName map[string]*SharedSet) *SharedSet {
	if at := slices.IndexFunc(sets, func(set SharedSet) bool { return byName[set.Name] == nil }); at >= 0 {
		return &sets[at]
	}
	return nil
}
