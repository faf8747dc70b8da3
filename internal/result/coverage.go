package result

import (
	"maps"
	"math"
	"slices"
)

// SumCoverage adds up the hits of each line of each file, and sorts the files by path. A line has code if it does in any entry.
func SumCoverage(roots *Roots, files []FileCoverage) []FileCoverage {
	byPath := map[string]*FileCoverage{}
	for _, file := range files {
		path, _ := roots.Relative(file.URI)
		sum := byPath[path]
		if sum == nil {
			sum = &FileCoverage{Coverage: []*int64{}}
			byPath[path] = sum
		}
		sum.URI = PreferredURI(sum.URI, file.URI)
		sum.addHits(file.Coverage)
	}
	var sums []FileCoverage
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		sums = append(sums, *byPath[path])
	}
	return sums
}

func (f *FileCoverage) addHits(lines []*int64) {
	if longer := len(lines) - len(f.Coverage); longer > 0 {
		f.Coverage = append(f.Coverage, make([]*int64, longer)...)
	}
	for i, hits := range lines {
		if hits == nil {
			continue
		}
		if f.Coverage[i] == nil {
			f.Coverage[i] = new(int64)
		}
		*f.Coverage[i] += min(max(*hits, 0), math.MaxInt64-*f.Coverage[i])
	}
}
