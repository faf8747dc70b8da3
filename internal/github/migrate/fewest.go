package migrate

import "slices"

// chooser finds the fewest patterns that match some cells. wordOf is how a pattern has to name a cell's Julia.
type chooser struct{ wordOf func(cell) string }

// fewest chooses among all, which has the widest first. It also gives the cells that none of those match.
func (ch chooser) fewest(all []pattern, cells []cell) (chosen []pattern, missed []cell) {
	missed = ch.unmatched(cells, all...)
	cells, all = without(cells, missed), ch.withoutNarrower(all, cells)
	// Only patterns with * tie the versions together, and there are no more of those left than there are platforms.
	wild := where(all, func(p pattern) bool { return p.word == "*" })
	named := without(all, wild)
	chosen = all
	for set := range 1 << len(wild) {
		tried := where(wild, func(p pattern) bool { return set>>slices.Index(wild, p)&1 == 0 })
		left := ch.unmatched(cells, tried...)
		if len(ch.unmatched(left, named...)) > 0 {
			continue
		}
		for len(left) > 0 {
			same := where(left, func(c cell) bool { return ch.wordOf(c) == ch.wordOf(left[0]) })
			tried, left = append(tried, ch.search(named, same)...), without(left, same)
		}
		if len(tried) < len(chosen) {
			chosen = tried
		}
	}
	return chosen, missed
}

// search tries every way to match a few cells, each of which one of the patterns matches.
func (ch chooser) search(all []pattern, cells []cell) (best []pattern) {
	for _, p := range all {
		if len(cells) > 0 && ch.matches(p, cells[0]) {
			if tried := append([]pattern{p}, ch.search(all, ch.unmatched(cells, p))...); best == nil || len(tried) < len(best) {
				best = tried
			}
		}
	}
	return best
}

// withoutNarrower drops a pattern if another matches all of its cells. Of two that match the same, the first stays.
func (ch chooser) withoutNarrower(all []pattern, cells []cell) (kept []pattern) {
	covers := func(wide, narrow pattern) bool {
		return !slices.ContainsFunc(cells, func(c cell) bool { return ch.matches(narrow, c) && !ch.matches(wide, c) })
	}
	for _, p := range all {
		if !slices.ContainsFunc(kept, func(other pattern) bool { return covers(other, p) }) {
			kept = append(slices.DeleteFunc(kept, func(other pattern) bool { return covers(p, other) }), p)
		}
	}
	return kept
}

func (ch chooser) matches(p pattern, c cell) bool {
	return (p.word == "*" || p.word == ch.wordOf(c)) && p.hasPlatform(c)
}

func (ch chooser) unmatched(cells []cell, patterns ...pattern) []cell {
	return where(cells, func(c cell) bool {
		return !slices.ContainsFunc(patterns, func(p pattern) bool { return ch.matches(p, c) })
	})
}
