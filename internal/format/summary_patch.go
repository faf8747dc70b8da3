package format

import "github.com/jlci/jlci/internal/result"

// summaryPatch is the coverage of changed lines in the json format. Unlike the formats for people, it leaves out no range.
type summaryPatch struct {
	Base    string                        `json:"base"`
	Covered int                           `json:"covered"`
	Total   int                           `json:"total"`
	Missed  map[string][]result.LineRange `json:"missed"`
	Unknown string                        `json:"unknown,omitempty"`
}

func summarizePatch(patch *result.PatchCoverage) *summaryPatch {
	if patch == nil {
		return nil
	}
	missed := map[string][]result.LineRange{}
	for _, file := range patch.Incomplete {
		missed[file.Path] = file.Missed
	}
	return &summaryPatch{Base: patch.Base, Covered: patch.Covered, Total: patch.Total, Missed: missed, Unknown: patch.Unknown}
}
