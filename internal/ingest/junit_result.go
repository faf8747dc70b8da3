package ingest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// JUnitResult makes a Result of cases. Those that name no profile get the given one.
func JUnitResult(cases []Case, profile string) *result.Result {
	converted := &result.Result{Items: make([]result.Item, 0, len(cases))}
	seen := map[[3]string]int{}
	for _, c := range cases {
		if c.Suite == result.DefinitionErrorsSuite && c.failing() {
			converted.DefinitionErrors = append(converted.DefinitionErrors, c.diagnostic())
			continue
		}
		c.Outcome.ProfileName = cmp.Or(c.Outcome.ProfileName, profile)
		key := [...]string{c.Outcome.ProfileName, cmp.Or(c.ID, c.URI), c.Name}
		// Tests that share a name stay apart, as their tool counts them. A test item is one on any number of profiles.
		if seen[key]++; seen[key] > 1 && !c.isItem {
			suffix := fmt.Sprintf(" (%d)", seen[key])
			if c.Name += suffix; c.ID != "" {
				c.ID += suffix
			}
		}
		converted.Items = append(converted.Items, result.Item{
			Name: c.Name, URI: c.URI, ID: c.ID, Line: c.line, Kind: c.kind, Job: c.job, JobURI: c.jobURI, Profiles: []result.Outcome{c.Outcome},
		})
	}
	return converted
}

// diagnostic reads a definition error, whose case is named PATH:LINE:COLUMN.
func (c Case) diagnostic() result.Diagnostic {
	diagnostic := result.Diagnostic{Message: c.Outcome.Messages[0].Message, URI: c.URI}
	if parts := strings.Split(c.Name, ":"); len(parts) >= 3 {
		diagnostic.Line, _ = strconv.Atoi(parts[len(parts)-2])
		diagnostic.Column, _ = strconv.Atoi(parts[len(parts)-1])
	}
	return diagnostic
}
