package migrate

import (
	"cmp"
	"slices"
	"strings"
)

// carryAllowedFailures puts into the input what holds for every variant, and into a variant what holds only there.
func (m *migration) carryAllowedFailures(variants []*variant) {
	var wanted []cell
	for _, v := range variants {
		if mayFail, mustPass := byVerdict(v.old); v.isPlain || len(mustPass) > 0 {
			wanted = append(wanted, without(mayFail, wanted)...)
		}
	}
	mayFail, mustPass := byVerdict(m.legs)
	isEarly := func(c cell) bool { return isPrerelease(c.julia) }
	covered := where(mayFail, isEarly)
	if slices.ContainsFunc(mustPass, isEarly) || len(without(wanted, covered)) > 0 {
		patterns, missed := m.julias.patternsToMark(wanted, mustPass)
		m.set("allow-failure", cmp.Or(strings.Join(patterns, ","), "none"))
		covered = without(wanted, missed)
	}
	for _, v := range variants {
		m.allowOwnFailures(v, covered)
	}
}

func (m *migration) allowOwnFailures(v *variant, covered []cell) {
	mayFail, mustPass := byVerdict(v.old)
	patterns, missed := m.julias.patternsToMark(without(mayFail, covered), mustPass)
	// Every variant inherits the plain legs' allow-failure, so these need a variant to differ.
	v.AllowFailure, v.isPlain = patterns, v.isPlain && len(patterns) == 0
	for _, leg := range v.old {
		for _, c := range leg.cells {
			if leg.mayFail && slices.Contains(missed, c) {
				m.note(leg.job.at(leg.job.line), "Julia %s on %s may fail in one leg and must pass in another. It is one leg now, which must pass.", c.julia, c.platform)
			}
		}
	}
}

// byVerdict has a cell twice if its legs differ.
func byVerdict(legs []*oldLeg) (mayFail, mustPass []cell) {
	lenient := where(legs, func(leg *oldLeg) bool { return leg.mayFail })
	return cellsOf(lenient), cellsOf(where(legs, func(leg *oldLeg) bool { return !leg.mayFail }))
}
