package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// maxBases is the longest chain of base folders that is followed.
const maxBases = 16

// The parts of SARIF 2.1.0 that decide a finding's level, text and place.
type (
	sarifRun struct {
		Tool struct {
			Driver     sarifComponent
			Extensions []sarifComponent
		}
		Invocations        []struct{ ExecutionSuccessful *bool }
		OriginalURIBaseIDs map[string]sarifFile
		Artifacts          []struct{ Location sarifFile }
		Results            []sarifResult
	}
	sarifComponent struct {
		Name  string
		Rules []sarifRule
	}
	sarifRule struct {
		ID                   string
		DefaultConfiguration struct{ Level string }
		MessageStrings       map[string]struct{ Text string }
	}
	sarifResult struct {
		RuleID    string
		RuleIndex *int
		Rule      struct {
			ID            string
			Index         *int
			ToolComponent struct{ Index *int }
		}
		Kind, Level, BaselineState string
		Message                    struct {
			Text, ID  string
			Arguments []string
		}
		Suppressions []sarifSuppression
		Locations    []struct {
			PhysicalLocation struct {
				ArtifactLocation sarifFile
				Region           struct{ StartLine, StartColumn int }
			}
		}
	}
	sarifSuppression struct{ Status string }
	sarifFile        struct {
		URI, URIBaseID string
		Index          *int
	}
)

func parseSARIF(text []byte, workspace string) ([]result.Finding, error) {
	var log struct{ Runs []sarifRun }
	if err := json.Unmarshal(text, &log); err != nil {
		return nil, explainJSON(text, err)
	}
	if log.Runs == nil {
		return nil, errors.New(`it has no list of "runs", as SARIF must`)
	}
	var findings []result.Finding
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			if ok := invocation.ExecutionSuccessful; ok != nil && !*ok {
				findings = append(findings, result.Finding{Level: result.LevelError, Message: cmp.Or(run.Tool.Driver.Name, "The linter") + " did not run to its end"})
			}
		}
		rules := map[string]sarifRule{}
		for _, component := range append(run.Tool.Extensions, run.Tool.Driver) {
			for _, rule := range component.Rules {
				rules[rule.ID] = rule
			}
		}
		for _, entry := range run.Results {
			if entry.isActive() {
				entry.RuleID = cmp.Or(entry.RuleID, entry.Rule.ID)
				component := elementAt(run.Tool.Extensions, entry.Rule.ToolComponent.Index, run.Tool.Driver)
				rule := elementAt(component.Rules, cmp.Or(entry.RuleIndex, entry.Rule.Index), rules[entry.RuleID])
				findings = append(findings, run.finding(entry, rule, workspace))
			}
		}
	}
	return findings, nil
}

// isActive is false for a check that passed, a finding that is gone, and one that was suppressed.
func (r sarifResult) isActive() bool {
	disputed := slices.ContainsFunc(r.Suppressions, func(s sarifSuppression) bool { return s.Status != "" && s.Status != "accepted" })
	return r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent" && (len(r.Suppressions) == 0 || disputed)
}

func (run *sarifRun) finding(entry sarifResult, rule sarifRule, workspace string) result.Finding {
	finding := result.Finding{Rule: cmp.Or(entry.RuleID, rule.ID), Message: cmp.Or(entry.Message.Text, rule.MessageStrings[entry.Message.ID].Text)}
	var placeholders []string
	for i, argument := range entry.Message.Arguments {
		placeholders = append(placeholders, fmt.Sprintf("{%d}", i), argument)
	}
	if placeholders != nil {
		finding.Message = strings.NewReplacer(append(placeholders, "{{", "{", "}}", "}")...).Replace(finding.Message)
	}
	level := cmp.Or(entry.Level, rule.DefaultConfiguration.Level)
	if entry.Level == "" && entry.Kind != "" && entry.Kind != "fail" {
		level = "none"
	}
	switch strings.ToLower(level) {
	case "error":
		finding.Level = result.LevelError
	case "note", "none":
		finding.Level = result.LevelNotice
	default:
		finding.Level = result.LevelWarning
	}
	if len(entry.Locations) > 0 {
		place := entry.Locations[0].PhysicalLocation
		finding.URI, finding.Line, finding.Column = run.locate(place.ArtifactLocation, workspace), place.Region.StartLine, place.Region.StartColumn
	}
	return finding
}

// locate gives a path from the repository root where it can. A base outside the workspace is taken for that root.
func (run *sarifRun) locate(file sarifFile, workspace string) string {
	if file.URI == "" {
		file = elementAt(run.Artifacts, file.Index, struct{ Location sarifFile }{}).Location
	}
	uri := file.URI
	for range min(len(run.OriginalURIBaseIDs), maxBases) { // A base may refer to another, even in a cycle.
		file = run.OriginalURIBaseIDs[file.URIBaseID]
		if _, inside := result.RelativePath(workspace, file.URI); strings.HasPrefix(uri, "file:") || strings.HasPrefix(file.URI, "file:") && !inside {
			break
		}
		uri = file.URI + uri
	}
	if path, inside := result.RelativePath(workspace, uri); inside {
		return path
	}
	if decoded, err := url.PathUnescape(uri); err == nil && !strings.HasPrefix(uri, "file:") {
		uri = decoded
	}
	return sourceURI(uri)
}

func elementAt[T any](list []T, index *int, otherwise T) T {
	if index == nil || *index < 0 || *index >= len(list) {
		return otherwise
	}
	return list[*index]
}
