package merge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// The search for a sum gives up after this many steps, or this many sums that were right only in their total.
const (
	maxSumSteps      = 1 << 12
	maxSumMismatches = 8
)

// lineHits is a file's coverage by repository path.
type lineHits struct {
	byPath map[string]result.FileCoverage
	total  uint64
}

func hitsOf(files []result.FileCoverage, roots *result.Roots) lineHits {
	h := lineHits{byPath: make(map[string]result.FileCoverage, len(files))}
	for _, file := range files {
		path, _ := roots.Relative(file.URI)
		if earlier, repeated := h.byPath[path]; repeated {
			both := []result.FileCoverage{earlier, {URI: earlier.URI, Coverage: file.Coverage}}
			h.byPath[path] = result.SumCoverage(roots, both)[0]
		} else {
			h.byPath[path] = file
		}
		for line := range file.Coverage {
			h.total += uint64(hitsAt(file.Coverage, line))
		}
	}
	return h
}

func hitsAt(lines []*int64, line int) int64 {
	if line >= len(lines) || lines[line] == nil {
		return 0
	}
	return max(*lines[line], 0)
}

func (h lineHits) files() []result.FileCoverage {
	return slices.AppendSeq(make([]result.FileCoverage, 0, len(h.byPath)), maps.Values(h.byPath))
}

// minus is h without the others' hits. No line goes below 0.
func (h lineHits) minus(others []lineHits) lineHits {
	if len(others) == 0 {
		return h
	}
	rest := lineHits{byPath: make(map[string]result.FileCoverage, len(h.byPath))}
	for path, file := range h.byPath {
		left := make([]int64, len(file.Coverage))
		for line := range left {
			left[line] = hitsAt(file.Coverage, line)
		}
		for _, other := range others {
			lines := other.byPath[path].Coverage
			for line := range left {
				left[line] = max(left[line]-hitsAt(lines, line), 0)
			}
		}
		lines := make([]*int64, len(left))
		for line := range lines {
			if file.Coverage[line] != nil {
				lines[line] = &left[line]
				rest.total += uint64(left[line])
			}
		}
		rest.byPath[path] = result.FileCoverage{URI: file.URI, Coverage: lines}
	}
	return rest
}

// duplicates reports whether h adds nothing to the others.
func (h lineHits) duplicates(others []lineHits) bool {
	return h.isSumOf(others) || h.total == 0 && h.hasOnlyLinesOf(others)
}

// isSumOf reports whether h has hits, and they equal on every line those of some of the candidates together.
func (h lineHits) isSumOf(candidates []lineHits) bool {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c lineHits) bool { return c.total == 0 || c.total > h.total })
	slices.SortStableFunc(candidates, func(a, b lineHits) int { return cmp.Compare(b.total, a.total) })
	// after has the total of the candidates from each one on.
	after := make([]uint64, len(candidates)+1)
	for i, c := range slices.Backward(candidates) {
		after[i] = after[i+1] + c.total
	}
	steps, mismatches := 0, 0
	var search func(chosen []lineHits, from int, wanted uint64) bool
	search = func(chosen []lineHits, from int, wanted uint64) bool {
		if wanted == 0 {
			mismatches++
			return h.minus(chosen).total == 0 && h.hasOnlyLinesOf(chosen)
		}
		for i := from; after[i] >= wanted && steps < maxSumSteps && mismatches < maxSumMismatches; i++ {
			if steps++; candidates[i].total <= wanted && search(append(chosen, candidates[i]), i+1, wanted-candidates[i].total) {
				return true
			}
		}
		return false
	}
	return h.total > 0 && search(nil, 0, h.total)
}

// hasOnlyLinesOf is false if h has a line that never ran and that none of the others has.
func (h lineHits) hasOnlyLinesOf(others []lineHits) bool {
	for path, file := range h.byPath {
		for line, hits := range file.Coverage {
			if hits != nil && *hits <= 0 && !slices.ContainsFunc(others, func(other lineHits) bool {
				lines := other.byPath[path].Coverage
				return line < len(lines) && lines[line] != nil
			}) {
				return false
			}
		}
	}
	return true
}
