package ingest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// attributeJUnit makes results of each JUnit file. Cases that name no profile belong to the leg that the file's
// path names, else to the one leg whose results lie in the same folder, else to that folder.
func attributeJUnit(sources []*source, expected []report.ExpectedProfile) {
	// Tests of another tool would upset the count by which a leg's shards are checked.
	unsharded := slices.DeleteFunc(slices.Clone(expected), func(profile report.ExpectedProfile) bool { return profile.Shards > 1 })
	var neighbours map[string][]result.Leg
	var itemless map[bool][]*source
	for _, s := range sources {
		if s.Kind != report.KindJUnit || s.Err != nil || s.Remark != "" {
			continue
		}
		if neighbours == nil {
			neighbours, itemless = legsByFolder(sources), itemlessResults(sources)
		}
		folder := path.Dir(s.Path)
		owner, beside := report.OwnerOf(s.Path, unsharded), neighbours[folder]
		if twins := itemless[s.AllowFailure]; len(s.cases) == 0 && len(twins) > 0 {
			s.Remark, itemless[s.AllowFailure] = "repeats "+twins[0].Path, twins[1:]
			continue
		}
		if len(s.cases) > 0 && len(beside) == 1 && beside[0].Shard == nil && (owner == "" || owner == beside[0].Name) {
			s.Result = resultOf(s.cases, beside[0].Name)
			s.Result.Legs = beside
			continue
		}
		if folder == "." {
			folder = "JUnit"
		}
		s.Result = resultOf(s.cases, cmp.Or(owner, folder))
		// A file without cases still stands for a leg, unless it is a shard's or an earlier report's.
		if len(s.cases) == 0 && !s.marked && owner == report.OwnerOf(s.Path, expected) {
			leg := result.NamedLeg(cmp.Or(owner, folder))
			leg.Complete = true
			s.Result.Legs = []result.Leg{leg}
		}
	}
}

// itemlessResults lists the results files without items, by whether they may fail. Each explains one JUnit file without cases.
func itemlessResults(sources []*source) map[bool][]*source {
	itemless := map[bool][]*source{}
	for _, s := range sources {
		if s.Kind == report.KindResults && s.Result != nil && len(s.Result.Items) == 0 {
			itemless[s.AllowFailure] = append(itemless[s.AllowFailure], s)
		}
	}
	return itemless
}

func legsByFolder(sources []*source) map[string][]result.Leg {
	legs := map[string][]result.Leg{}
	for _, s := range sources {
		if s.Kind == report.KindResults && s.Result != nil {
			folder := path.Dir(s.Path)
			legs[folder] = append(legs[folder], result.Adopt(s.Result, "").Legs...)
		}
	}
	return legs
}

func resultOf(cases []testCase, profile string) *result.Result {
	converted := &result.Result{Items: make([]result.Item, 0, len(cases))}
	seen := map[[3]string]int{}
	for _, c := range cases {
		if c.suite == definitionErrorsSuite && c.failing() {
			converted.DefinitionErrors = append(converted.DefinitionErrors, c.diagnostic())
			continue
		}
		c.outcome.ProfileName = cmp.Or(c.outcome.ProfileName, profile)
		key := [...]string{c.outcome.ProfileName, cmp.Or(c.id, c.uri), c.name}
		// Tests that share a name stay apart, as their tool counts them. A test item is one on any number of profiles.
		if seen[key]++; seen[key] > 1 && !c.isItem {
			suffix := fmt.Sprintf(" (%d)", seen[key])
			if c.name += suffix; c.id != "" {
				c.id += suffix
			}
		}
		converted.Items = append(converted.Items, result.Item{Name: c.name, URI: c.uri, ID: c.id, Line: c.line, Profiles: []result.Outcome{c.outcome}})
	}
	return converted
}

// diagnostic reads a definition error, whose case is named PATH:LINE:COLUMN.
func (c testCase) diagnostic() result.Diagnostic {
	diagnostic := result.Diagnostic{Message: c.outcome.Messages[0].Message, URI: c.uri}
	if parts := strings.Split(c.name, ":"); len(parts) >= 3 {
		diagnostic.Line, _ = strconv.Atoi(parts[len(parts)-2])
		diagnostic.Column, _ = strconv.Atoi(parts[len(parts)-1])
	}
	return diagnostic
}
