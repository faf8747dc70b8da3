package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// part is a results or LCOV file, ready to be compared with the files that it may have been merged from.
type part struct {
	*File
	legs   []result.Leg
	runs   map[string]bool // by runKey
	merged bool
	// hits is the coverage that the file adds.
	hits lineHits
}

// runKey is the same for a leg in its own file and in merged results.
func runKey(leg result.Leg) string {
	shard := result.Shard{}
	if leg.Shard != nil {
		shard = *leg.Shard
		shard.Items = 0
	}
	leg.Name, leg.Profile, leg.AllowFailure, leg.Empty, leg.Shard = leg.ProfileName(), "", false, false, nil
	return fmt.Sprintf("%#v %v", leg, shard)
}

// partsOf lists the results and LCOV files that count, each after all that it can have been merged from.
func partsOf(files []*File, workspace string) []*part {
	var parts []*part
	legs := []result.Leg{{Root: workspace}}
	var inferred []string
	for _, f := range files {
		if f.Result == nil || f.Kind == ingest.KindJUnit {
			continue
		}
		p := &part{File: f, legs: f.legs(workspace), runs: map[string]bool{}, merged: f.Result.IsMerged()}
		for _, leg := range p.legs {
			if !leg.Missing {
				p.runs[runKey(leg)] = true
			}
		}
		parts, legs = append(parts, p), append(legs, p.legs...)
		inferred = append(inferred, ingest.RunnerRoots(&result.Result{Coverage: f.Result.Coverage})...)
	}
	roots := result.RootsOf(legs, inferred...)
	for _, p := range parts {
		p.hits = hitsOf(p.Result.Coverage, roots)
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.hits.total, b.hits.total), cmp.Compare(len(a.Result.Items), len(b.Result.Items)))
	})
	return parts
}

func (p *part) rank() int {
	if p.merged {
		return 1 + len(p.runs)
	}
	return 0
}

// legs are those that a report will give the file.
func (f *File) legs(workspace string) []result.Leg {
	if legs := f.Result.Legs; len(legs) > 0 && !slices.ContainsFunc(legs, func(leg result.Leg) bool { return leg.Root == "" }) {
		return legs
	}
	return ingest.Normalize(f.Result, workspace).Legs
}

// dropAlreadyMerged keeps merged files and copies from counting again what the files beside them hold.
// Merged results that say more stay, less the hits that are counted already.
func dropAlreadyMerged(files []*File, workspace string) {
	var results, lcovs []*part
	digests, byRun := map[string]bool{}, map[string][]*part{}
	for _, p := range partsOf(files, workspace) {
		switch {
		case p.Kind == ingest.KindLCOV:
			// Another tool's LCOV that equals a sum does so by chance.
			if !digests[p.SHA256] && (digests[p.TextDigest] || p.InOwnLayout && p.hits.isSumOf(hitsOfAll(lcovs, results))) {
				p.Result, p.Remark = nil, "repeats the coverage of the other files"
				continue
			}
		case p.merged || p.hits.total > 0 || len(p.runs) > 1:
			if within := p.within(byRun); !p.reduce(within, lcovs) {
				p.Result, p.Remark = nil, "repeats "+within[0].Path
				if len(within) > 1 {
					p.Remark += " and " + result.Plural(len(within)-1, "other file")
				}
				continue
			}
		}
		// The report itself counts identical files once.
		if digests[p.SHA256] {
			continue
		}
		if digests[p.SHA256] = true; p.Kind == ingest.KindLCOV {
			lcovs, digests[p.TextDigest] = append(lcovs, p), true
			continue
		}
		results = append(results, p)
		if at := slices.IndexFunc(p.legs, func(leg result.Leg) bool { return !leg.Missing }); at >= 0 {
			key := runKey(p.legs[at])
			byRun[key] = append(byRun[key], p)
		}
	}
}

func hitsOfAll(groups ...[]*part) []lineHits {
	var all []lineHits
	for _, p := range slices.Concat(groups...) {
		all = append(all, p.hits)
	}
	return all
}

// within lists the other files whose legs are all among p's. byRun has each file under one of its legs.
func (p *part) within(byRun map[string][]*part) []*part {
	var within []*part
	for _, key := range slices.Sorted(maps.Keys(p.runs)) {
		for _, other := range byRun[key] {
			if other.SHA256 != p.SHA256 && p.hasRunsOf(other) {
				within = append(within, other)
			}
		}
	}
	return within
}

func (p *part) hasRunsOf(other *part) bool {
	for key := range other.runs {
		if !p.runs[key] {
			return false
		}
	}
	return true
}

// reduce takes from p the hits that the results within it, or LCOV files, have. It is false if nothing is left of p.
func (p *part) reduce(within, lcovs []*part) bool {
	others := hitsOfAll(within, lcovs)
	if !p.merged && len(within) > 0 {
		// Unless it is the same in everything, it is another run of the same leg.
		return !p.hits.repeats(others) || !p.repeatsResultsOf(within)
	}
	rest := p.hits.less(hitsOfAll(within))
	if rest.isSumOf(hitsOfAll(lcovs)) {
		rest = rest.less([]lineHits{rest})
	}
	if len(within) > 0 && rest.total == 0 && p.hits.hasOnlyLinesOf(others) && p.repeatsResultsOf(within) {
		return false
	}
	if rest.total != p.hits.total {
		p.hits, p.Result.Coverage = rest, rest.files()
	}
	return true
}

// repeatsResultsOf reports whether the others have every leg, outcome and error of p, and bind the verdict as much.
func (p *part) repeatsResultsOf(others []*part) bool {
	binding := map[string]bool{}
	var results []*result.Result
	for _, other := range others {
		results = append(results, other.Result)
		for _, leg := range other.legs {
			key := runKey(leg)
			binding[key] = binding[key] || !other.AllowFailure && !leg.AllowFailure
		}
	}
	for _, leg := range p.legs {
		if binds, known := binding[runKey(leg)]; !known || !binds && !p.AllowFailure && !leg.AllowFailure {
			return false
		}
	}
	return len(p.Result.Unreadable) == 0 && holdAll(results, p.Result, true)
}

// holdAll reports whether every outcome and definition error of r is in one of results.
// Unless exact is set, an outcome is compared only by what JUnit keeps of it.
func holdAll(results []*result.Result, r *result.Result, exact bool) bool {
	type key struct {
		item, profile string
		status        result.Status
		duration      float64
	}
	// keys visits each outcome under the name that its leg ran under.
	keys := func(r *result.Result, visit func(key)) {
		profiles := map[string]string{}
		for _, leg := range r.Legs {
			profiles[leg.Name] = leg.Profile
		}
		for i := range r.Items {
			item := &r.Items[i]
			name := outcomeKey(item.URI, item.ID, item.Name)
			if item.ID != "" && !exact {
				name = outcomeKey("", "", item.ID)
			}
			if len(item.Profiles) == 0 {
				visit(key{item: name})
			}
			for _, outcome := range item.Profiles {
				k := key{item: name, profile: cmp.Or(profiles[outcome.ProfileName], outcome.ProfileName), status: outcome.Status}
				if exact && outcome.Duration != nil {
					k.duration = *outcome.Duration
				}
				visit(k)
			}
		}
		for _, d := range r.DefinitionErrors {
			visit(key{item: outcomeKey(d.URI, "", fmt.Sprint(d.Line)), status: "definition error"})
		}
	}
	wanted := map[key]bool{}
	keys(r, func(k key) { wanted[k] = true })
	for _, other := range results {
		keys(other, func(k key) { delete(wanted, k) })
	}
	return len(wanted) == 0
}
