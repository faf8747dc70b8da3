package result

import (
	"slices"
	"strconv"
	"strings"
)

// listedShards is how many missing shards a message names.
const listedShards = 8

// legs checks that every leg, and every shard of it, was heard from in full.
func (j *judge) legs() {
	var names []string
	byName := map[string][]Leg{}
	for _, leg := range j.result.Legs {
		if byName[leg.Name] == nil {
			names = append(names, leg.Name)
		}
		byName[leg.Name] = append(byName[leg.Name], leg)
	}
	for _, name := range names {
		j.profile(name, byName[name])
	}
	for _, file := range j.result.Unreadable {
		j.add(UnreadableFile, URIPath(file.URI), file.AllowFailure, "%s", file.Message)
	}
}

func (j *judge) profile(name string, legs []Leg) {
	heard := slices.DeleteFunc(slices.Clone(legs), func(leg Leg) bool { return leg.Missing })
	if len(heard) == 0 {
		j.add(MissingLeg, name, j.mayFail[name], "no results arrived")
		return
	}
	before := len(j.Problems)
	for _, leg := range heard {
		switch {
		case leg.Complete:
		case leg.Shard != nil:
			j.add(IncompleteLeg, name, j.mayFail[name], "shard %d/%d stopped before it had finished", leg.Shard.Index, leg.Shard.Count)
		default:
			j.add(IncompleteLeg, name, j.mayFail[name], "the run stopped before it had finished")
		}
	}
	if j.policy.SingleRun {
		return
	}
	sets := shardSets(heard)
	for _, shards := range sets {
		if j.evenlySplit(name, shards) && j.allPresent(name, shards) && len(j.Problems) == before {
			j.ranOnce(name, shards, len(sets) == 1 && len(shards) == len(heard))
		}
	}
	if len(j.Problems) == before {
		j.expectedSplit(name, legs)
	}
	if len(j.Problems) == before && j.Counts.Items > 0 && !j.policy.AllowEmpty {
		j.ranItems(name, heard)
	}
}

// ranItems catches a leg that ran nothing where others ran something. It vouches for nothing.
func (j *judge) ranItems(name string, legs []Leg) {
	if j.itemsRun[name] == 0 {
		j.add(NoItems, name, j.mayFail[name], "no test items ran")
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
		j.add(NoItems, name, leg.AllowFailure, "no test items ran %s", where)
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

// evenlySplit holds when the shards are parts of one split. No switch forgives its failing:
// every file arrived, and yet items may have been run by nobody.
func (j *judge) evenlySplit(name string, shards []Shard) bool {
	first := shards[0]
	for _, shard := range shards {
		switch {
		case shard.Index < 1 || shard.Index > shard.Count:
			j.add(UnsoundShards, name, j.mayFail[name], "there can be no shard %d/%d", shard.Index, shard.Count)
		case shard.Count != first.Count:
			j.add(UnsoundShards, name, j.mayFail[name], "shards %d/%d and %d/%d are parts of different splits",
				first.Index, first.Count, shard.Index, shard.Count)
		case shard.SelectionDigest != first.SelectionDigest || shard.Selected != first.Selected:
			j.add(UnsoundShards, name, j.mayFail[name],
				"shards %d/%d and %d/%d were split from different selections, so items may have been left out; give every shard the same commit, selectors and timings",
				first.Index, first.Count, shard.Index, shard.Count)
		default:
			continue
		}
		return false
	}
	return true
}

func (j *judge) allPresent(name string, shards []Shard) bool {
	count, present := shards[0].Count, map[int]bool{}
	for _, shard := range shards {
		present[shard.Index] = true
	}
	absent := count - len(present)
	if absent == 0 {
		return true
	}
	var listed []string
	for index := 1; len(listed) < min(absent, listedShards); index++ {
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

// ranOnce proves that each selected item ran exactly once: the shards' sizes add up to the selection,
// and as many different items have a result. The second is known only if these shards are alone under their name.
func (j *judge) ranOnce(name string, shards []Shard, alone bool) {
	selected := shards[0].Selected
	if selected == 0 {
		return
	}
	sizes, total := map[int]int{}, 0
	for _, shard := range shards {
		sizes[shard.Index] = max(sizes[shard.Index], shard.Items)
	}
	for _, size := range sizes {
		total += size
	}
	switch distinct := j.itemsRun[name]; {
	case alone && distinct != selected:
		j.add(UnsoundShards, name, j.mayFail[name], "its shards ran %s, but %d were selected", Plural(distinct, "different item"), selected)
	case total != selected:
		j.add(UnsoundShards, name, j.mayFail[name], "its shards hold %s for %s, so not every item ran exactly once",
			Plural(total, "result"), Plural(selected, "selected item"))
	}
}

// expectedSplit catches results that are whole in themselves but are not the shards that were expected.
func (j *judge) expectedSplit(name string, legs []Leg) {
	for _, leg := range legs {
		if leg.Missing && leg.Shard != nil {
			j.add(MissingShard, name, j.mayFail[name], "%d shards were expected, but its results are not split that way", leg.Shard.Count)
			return
		}
	}
}
