package migrate

import (
	"cmp"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/matrix"
)

// usualTimeout is GitHub's limit, in minutes, for a job that sets none.
const usualTimeout = 360

// readTimeout takes the job's limit, or else that of its test step.
func (m *migration) readTimeout(leg *oldLeg, test *step) {
	leg.timeout = usualTimeout
	for _, node := range []yaml.Node{test.TimeoutMinutes, leg.job.TimeoutMinutes} {
		text, _ := leg.contexts.textOf(node)
		if minutes, err := strconv.Atoi(text); err == nil && minutes > 0 {
			leg.timeout = min(minutes, matrix.MaxTimeoutMinutes)
		} else if !node.IsZero() {
			m.note(leg.job.at(node.Line), "timeout-minutes is not a whole number, or could not be evaluated. Set the input of that name.")
		}
	}
}

// carryTimeouts gives each variant the longest limit of its legs. The input would win over those, so it is only for one that all share.
func (m *migration) carryTimeouts(variants []*variant) {
	var limits []int
	for _, v := range variants {
		longest := slices.MaxFunc(v.old, func(a, b *oldLeg) int { return cmp.Compare(a.timeout, b.timeout) }).timeout
		for _, leg := range v.old {
			if leg.timeout != longest {
				m.note(leg.job.at(cmp.Or(leg.job.TimeoutMinutes.Line, leg.job.line)),
					"The limit of %d minutes is %d now, since legs with the same settings share the longest. To change that, set timeout-minutes.", leg.timeout, longest)
			}
		}
		limits = append(limits, longest)
	}
	inherited := usualTimeout
	if at := slices.Index(variants, plainOf(variants)); slices.Min(limits) == slices.Max(limits) {
		if inherited = limits[0]; inherited != usualTimeout {
			m.set("timeout-minutes", strconv.Itoa(inherited))
		}
	} else if at >= 0 && limits[at] != usualTimeout {
		inherited, variants[at].TimeoutMinutes = limits[at], limits[at]
	}
	for i, v := range variants {
		if limits[i] != inherited {
			v.TimeoutMinutes = limits[i]
		}
	}
}
