package merge

import (
	"cmp"
	"path"
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// assignJUnitLegs makes results of each JUnit file. Cases that name no profile belong to the leg that the file's
// path names, else to the one leg whose results lie in the same folder, else to that folder.
func assignJUnitLegs(files []*File, expected []ExpectedProfile) {
	// A sharded leg is checked by its number of jobs, so another tool's tests must not be added to it.
	unsharded := slices.DeleteFunc(slices.Clone(expected), func(profile ExpectedProfile) bool { return profile.Shards > 1 })
	var folderLegs map[string][]result.Leg
	var withoutItems map[bool][]*File
	for _, f := range files {
		if f.Kind != ingest.KindJUnit || f.Err != nil || f.Remark != "" {
			continue
		}
		if folderLegs == nil {
			folderLegs, withoutItems = legsByFolder(files), resultsWithoutItems(files)
		}
		folder := path.Dir(f.Path)
		owner, beside := OwnerOf(f.Path, unsharded), folderLegs[folder]
		if candidates := withoutItems[f.AllowFailure]; len(f.Cases) == 0 && len(candidates) > 0 {
			f.Remark, withoutItems[f.AllowFailure] = "repeats "+candidates[0].Path, candidates[1:]
			continue
		}
		if len(f.Cases) > 0 && len(beside) == 1 && beside[0].Shard == nil && (owner == "" || owner == beside[0].Name) {
			f.Result = ingest.JUnitResult(f.Cases, beside[0].Name)
			f.Result.Legs = beside
			continue
		}
		if folder == "." {
			folder = "JUnit"
		}
		f.Result = ingest.JUnitResult(f.Cases, cmp.Or(owner, folder))
		// A file without cases still counts as a leg, unless it is a shard's or an earlier report's.
		if len(f.Cases) == 0 && !f.Marked && owner == OwnerOf(f.Path, expected) {
			leg := result.NamedLeg(cmp.Or(owner, folder))
			leg.Complete = true
			f.Result.Legs = []result.Leg{leg}
		}
	}
}

// resultsWithoutItems lists the results files without items, by whether they may fail. Each may be the original of one JUnit file without cases.
func resultsWithoutItems(files []*File) map[bool][]*File {
	withoutItems := map[bool][]*File{}
	for _, f := range files {
		if f.Kind == ingest.KindResults && f.Result != nil && len(f.Result.Items) == 0 {
			withoutItems[f.AllowFailure] = append(withoutItems[f.AllowFailure], f)
		}
	}
	return withoutItems
}

func legsByFolder(files []*File) map[string][]result.Leg {
	legs := map[string][]result.Leg{}
	for _, f := range files {
		if f.Kind == ingest.KindResults && f.Result != nil {
			folder := path.Dir(f.Path)
			legs[folder] = append(legs[folder], ingest.Normalize(f.Result, "").Legs...)
		}
	}
	return legs
}
