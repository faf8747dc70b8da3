package result

import (
	"slices"
	"strconv"
	"strings"
)

// maxListedShards is how many missing shards a message names.
const maxListedShards = 8

// checkLegs checks that the complete results of every leg, and of every shard of it, arrived.
func (j *judge) checkLegs() {
	var names []string
	byName := map[string][]Leg{}
	for _, leg := range j.result.Legs {
		if byName[leg.Name] == nil {
			names = append(names, leg.Name)
		}
		byName[leg.Name] = append(byName[leg.Name], leg)
	}
	for _, name := range names {
		j.checkProfile(name, byName[name])
	}
	for _, file := range j.result.Unreadable {
		j.add(UnreadableFile, URIPath(file.URI), file.AllowFailure, "%s", file.Message)
	}
}

func (j *judge) checkProfile(name string, legs []Leg) {
	arrived := slices.DeleteFunc(slices.Clone(legs), func(leg Leg) bool { return leg.Missing })
	if len(arrived) == 0 {
		j.add(MissingLeg, name, j.mayFail[name], "no results arrived")
		return
	}
	before := len(j.Problems)
	for _, leg := range arrived {
		switch {
		case leg.Complete:
		case leg.Shard != nil:
			j.add(IncompleteLeg, name, j.mayFail[name], "shard %d/%d stopped before it had finished", leg.Shard.Index, leg.Shard.Count)
		default:
			j.add(IncompleteLeg, name, j.mayFail[name], "the run stopped before it had finished")
		}
	}
	if len(j.Problems) == before {
		j.checkMatched(name, arrived)
	}
	if j.policy.SingleRun {
		return
	}
	sets := shardSets(arrived)
	for _, shards := range sets {
		if j.checkSameSplit(name, shards) && j.checkAllPresent(name, shards) && len(j.Problems) == before {
			j.checkRanOnce(name, shards, len(sets) == 1 && len(shards) == len(arrived))
		}
	}
	if len(j.Problems) == before {
		j.checkSplitScripts(name, arrived)
	}
	if len(j.Problems) == before {
		j.checkExpectedSplit(name, legs)
	}
	if len(j.Problems) == before && j.Counts.Items > 0 && !j.policy.AllowEmpty {
		j.checkRanItems(name, arrived)
	}
}

// checkRanItems catches a leg that ran nothing where others ran something. Such a leg has not shown that anything works.
func (j *judge) checkRanItems(name string, legs []Leg) {
	tests := j.Kinds.Choose("test items", "tests", "tests")
	if j.jobsRun[name] == 0 {
		j.add(NoItems, name, j.mayFail[name], "no %s ran", tests)
		return
	}
	for _, leg := range legs {
		if !leg.Empty {
			continue
		}
		where := "in one of its runs"
		if leg.Path != "" && leg.Path != "." {
			where = "in " + leg.Path
		}
		if leg.Filter != "" {
			where += ", selected by " + leg.Filter
		}
		j.add(NoItems, name, leg.AllowFailure, "no %s ran %s", tests, where)
	}
}

// shardSets groups the shards of one profile by the folder that they tested.
func shardSets(legs []Leg) [][]Shard {
	var paths []string
	var sets [][]Shard
	for _, leg := range legs {
		if leg.Shard == nil {
			continue
		}
		at := slices.Index(paths, leg.Path)
		if at < 0 {
			at, paths, sets = len(paths), append(paths, leg.Path), append(sets, nil)
		}
		sets[at] = append(sets[at], *leg.Shard)
	}
	return sets
}

// checkSameSplit reports whether the shards are parts of one split. No switch waives this problem:
// every file arrived, and yet some items may not have run.
func (j *judge) checkSameSplit(name string, shards []Shard) bool {
	first := shards[0]
	for _, shard := range shards {
		switch {
		case shard.Index < 1 || shard.Index > shard.Count:
			j.add(InconsistentShards, name, j.mayFail[name], "there can be no shard %d/%d", shard.Index, shard.Count)
		case shard.Count != first.Count:
			j.add(InconsistentShards, name, j.mayFail[name], "shards %d/%d and %d/%d are parts of different splits",
				first.Index, first.Count, shard.Index, shard.Count)
		case shard.SelectionDigest != first.SelectionDigest || shard.Selected != first.Selected:
			j.add(InconsistentShards, name, j.mayFail[name],
				"shards %d/%d and %d/%d were split from different selections, so items may have been left out; give every shard the same commit, selectors and timings",
				first.Index, first.Count, shard.Index, shard.Count)
		default:
			continue
		}
		return false
	}
	return true
}

func (j *judge) checkAllPresent(name string, shards []Shard) bool {
	count, present := shards[0].Count, map[int]bool{}
	for _, shard := range shards {
		present[shard.Index] = true
	}
	absent := count - len(present)
	if absent == 0 {
		return true
	}
	var listed []string
	for index := 1; len(listed) < min(absent, maxListedShards); index++ {
		if !present[index] {
			listed = append(listed, strconv.Itoa(index)+"/"+strconv.Itoa(count))
		}
	}
	list := strings.Join(listed, ", ")
	if absent > len(listed) {
		list += " and " + strconv.Itoa(absent-len(listed)) + " more"
	}
	j.add(MissingShard, name, j.mayFail[name], "no results arrived from shard %s", list)
	return false
}

// checkRanOnce checks that each selected job ran exactly once: the shards' sizes add up to the selection, and as many
// different jobs have a result. The second can be checked only if onlySet says that no other results have this name.
func (j *judge) checkRanOnce(name string, shards []Shard, onlySet bool) {
	selected := shards[0].Selected - len(shards[0].Split)
	if shards[0].Selected == 0 {
		return
	}
	sizes, total := map[int]int{}, 0
	for _, shard := range shards {
		sizes[shard.Index] = max(sizes[shard.Index], shard.Items)
	}
	for _, size := range sizes {
		total += size
	}
	job := j.Kinds.Choose("item", "job", "job")
	switch distinct := j.jobsRun[name]; {
	case onlySet && distinct != shards[0].Selected:
		j.add(InconsistentShards, name, j.mayFail[name], "its shards ran %s, but %d were selected", Plural(distinct, "different "+job), shards[0].Selected)
	case total != selected:
		j.add(InconsistentShards, name, j.mayFail[name], "its shards hold %s for %s, so not every %s ran exactly once",
			Plural(total, "result"), Plural(selected, "selected "+job), job)
	}
}

// checkExpectedSplit catches complete results that are not split into the expected shards.
func (j *judge) checkExpectedSplit(name string, legs []Leg) {
	for _, leg := range legs {
		if leg.Missing && leg.Shard != nil {
			j.add(MissingShard, name, j.mayFail[name], "%d shards were expected, but its results are not split that way", leg.Shard.Count)
			return
		}
	}
}
