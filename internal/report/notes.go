package report

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// Note is a definition error, a warning or a lint finding.
type Note struct {
	Level   Level
	Place   Place
	Rule    string
	Message string
}

// Flake is an item that passed only on a retry.
type Flake struct {
	Item  ItemRef
	Where string
	// Message is from an attempt that failed.
	Message string
}

// Slow is an item with its longest duration on any leg, in milliseconds.
type Slow struct {
	Item     ItemRef
	Duration float64
	Leg      string
}

// An item is worth a place among the slowest from slowMilliseconds up.
const (
	slowestItems     = 5
	slowMilliseconds = 1000
)

func (v *view) notes(diagnostics []result.Diagnostic, level Level) []Note {
	var notes []Note
	for _, d := range diagnostics {
		note := Note{Level: level, Place: locate(v.roots, d.URI, d.Line), Message: v.roots.Strip(plaintext.Of(d.Message))}
		if d.AllowFailure {
			note.Level = LevelWarning
		}
		notes = append(notes, note)
	}
	return notes
}

// lintNotes lists each finding once, the most serious first.
func lintNotes(files []File, legs []result.Leg, workspace string) []Note {
	roots := result.RootsOf(append(slices.Clone(legs), result.Leg{Root: workspace}))
	seen := map[Finding]bool{}
	var notes []Note
	for _, file := range files {
		for _, finding := range file.Lint {
			note := Note{finding.Level, locate(roots, finding.URI, finding.Line), finding.Rule, plaintext.Of(finding.Message)}
			if finding.URI = note.Place.Path; !seen[finding] {
				seen[finding] = true
				notes = append(notes, note)
			}
		}
	}
	rank := map[Level]int{LevelError: -2, LevelWarning: -1}
	slices.SortFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(rank[a.Level], rank[b.Level]), comparePlaces(a.Place, b.Place), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return notes
}

func (v *view) flakes() []Flake {
	var flakes []Flake
	for i := range v.result.Items {
		item := &v.result.Items[i]
		var legs legSet
		var message string
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			if !outcome.Flaky || outcome.Status != result.Passed {
				continue
			}
			if legs == nil {
				legs = v.locator.none()
			}
			legs[v.index[outcome.ProfileName]] = 1
			if attempts := outcome.EarlierAttempts; message == "" && len(attempts) > 0 && len(attempts[0].Messages) > 0 {
				message = v.reader.read(attempts[0].Messages[0].Message).text
			}
		}
		if legs != nil {
			ran := v.locator.none()
			v.addRan(ran, item)
			flakes = append(flakes, Flake{v.refer(item), v.locator.where(legs, ran), message})
		}
	}
	return flakes
}

func (v *view) slowest() []Slow {
	var slow []Slow
	for i := range v.result.Items {
		item := &v.result.Items[i]
		var longest Slow
		for k := range item.Profiles {
			if outcome := &item.Profiles[k]; outcome.Duration != nil && *outcome.Duration > longest.Duration {
				longest.Duration, longest.Leg = *outcome.Duration, outcome.ProfileName
			}
		}
		if longest.Duration >= slowMilliseconds {
			longest.Item = v.refer(item)
			slow = append(slow, longest)
		}
	}
	slices.SortStableFunc(slow, func(a, b Slow) int { return cmp.Compare(b.Duration, a.Duration) })
	return slow[:min(len(slow), slowestItems)]
}
