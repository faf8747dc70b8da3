package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// comparedFile is a results or LCOV file, ready to be compared with the files that it may have been merged from.
type comparedFile struct {
	*File
	legs   []result.Leg
	runs   map[string]bool // by runKey
	merged bool
	// hits is the coverage that the file adds.
	hits lineHits
}

// runKey is the same for a leg in its own file and in merged results.
func runKey(leg result.Leg) string {
	shard := leg.ShardOrZero()
	shard.Items = 0
	leg.Name, leg.Profile, leg.AllowFailure, leg.Empty, leg.Shard = leg.ProfileName(), "", false, false, nil
	return fmt.Sprintf("%#v %v", leg, shard)
}

// comparedFiles lists the results and LCOV files that count, each after all that it can have been merged from.
func comparedFiles(files []*File, workspace string) []*comparedFile {
	var parts []*comparedFile
	legs := []result.Leg{{Root: workspace}}
	var inferred []string
	for _, f := range files {
		if f.Result == nil || f.Kind == ingest.KindJUnit {
			continue
		}
		p := &comparedFile{File: f, legs: f.legs(workspace), runs: map[string]bool{}, merged: f.Result.IsMerged()}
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
	slices.SortStableFunc(parts, func(a, b *comparedFile) int {
		return cmp.Or(cmp.Compare(a.mergeDepth(), b.mergeDepth()), cmp.Compare(a.hits.total, b.hits.total), cmp.Compare(len(a.Result.Items), len(b.Result.Items)))
	})
	return parts
}

func (p *comparedFile) mergeDepth() int {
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

// dropAlreadyMerged drops the merged files and copies whose content is all in other files, so that nothing counts twice.
// Merged results that add something stay, without the hits that are counted already.
func dropAlreadyMerged(files []*File, workspace string) {
	var results, lcovs []*comparedFile
	digests, byRun := map[string]bool{}, map[string][]*comparedFile{}
	for _, p := range comparedFiles(files, workspace) {
		switch {
		case p.Kind == ingest.KindLCOV:
			// Another tool's LCOV that equals a sum does so by chance.
			if !digests[p.SHA256] && (digests[p.TextDigest] || p.InOwnLayout && p.hits.isSumOf(hitsOfAll(lcovs, results))) {
				p.Result, p.Remark = nil, "repeats the coverage of the other files"
				continue
			}
		case p.merged || p.hits.total > 0 || len(p.runs) > 1:
			if subsets := p.subsets(byRun); !p.subtractCounted(subsets, lcovs) {
				p.Result, p.Remark = nil, "repeats "+subsets[0].Path
				if len(subsets) > 1 {
					p.Remark += " and " + result.Plural(len(subsets)-1, "other file")
				}
				continue
			}
		}
		// Identical files are left for selectFiles, which counts them once.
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

func hitsOfAll(groups ...[]*comparedFile) []lineHits {
	var all []lineHits
	for _, p := range slices.Concat(groups...) {
		all = append(all, p.hits)
	}
	return all
}

// subsets lists the other files whose legs are all among p's. byRun has each file under one of its legs.
func (p *comparedFile) subsets(byRun map[string][]*comparedFile) []*comparedFile {
	var subsets []*comparedFile
	for _, key := range slices.Sorted(maps.Keys(p.runs)) {
		for _, other := range byRun[key] {
			if other.SHA256 != p.SHA256 && p.hasRunsOf(other) {
				subsets = append(subsets, other)
			}
		}
	}
	return subsets
}

func (p *comparedFile) hasRunsOf(other *comparedFile) bool {
	for key := range other.runs {
		if !p.runs[key] {
			return false
		}
	}
	return true
}

// subtractCounted takes from p the hits that its subsets, or LCOV files, have. It reports whether p still adds anything.
func (p *comparedFile) subtractCounted(subsets, lcovs []*comparedFile) bool {
	others := hitsOfAll(subsets, lcovs)
	if !p.merged && len(subsets) > 0 {
		// Unless it is the same in everything, it is another run of the same leg.
		return !p.hits.duplicates(others) || !p.duplicatesResultsOf(subsets)
	}
	rest := p.hits.minus(hitsOfAll(subsets))
	if rest.isSumOf(hitsOfAll(lcovs)) {
		rest = rest.minus([]lineHits{rest})
	}
	if len(subsets) > 0 && rest.total == 0 && p.hits.hasOnlyLinesOf(others) && p.duplicatesResultsOf(subsets) {
		return false
	}
	if rest.total != p.hits.total {
		p.hits, p.Result.Coverage = rest, rest.files()
	}
	return true
}

// duplicatesResultsOf reports whether the others have every leg, outcome and error of p, and each leg that must pass in p must pass in them too.
func (p *comparedFile) duplicatesResultsOf(others []*comparedFile) bool {
	mustPass := map[string]bool{}
	var results []*result.Result
	for _, other := range others {
		results = append(results, other.Result)
		for _, leg := range other.legs {
			key := runKey(leg)
			mustPass[key] = mustPass[key] || !other.AllowFailure && !leg.AllowFailure
		}
	}
	for _, leg := range p.legs {
		if must, known := mustPass[runKey(leg)]; !known || !must && !p.AllowFailure && !leg.AllowFailure {
			return false
		}
	}
	return len(p.Result.Unreadable) == 0 && containAll(results, p.Result, true)
}

// containAll reports whether every outcome and definition error of r is in one of results.
// Unless exact is set, an outcome is compared only by what JUnit keeps of it.
func containAll(results []*result.Result, r *result.Result, exact bool) bool {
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
