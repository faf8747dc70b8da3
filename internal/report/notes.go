package report

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// Note is a definition error, a warning or a lint finding.
type Note struct {
	Level   result.Level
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
	// Seed is that attempt's, or nil.
	Seed *int64
}

// Slow is an item with its longest duration on any leg, in milliseconds.
type Slow struct {
	Item     ItemRef
	Duration float64
	Leg      string
}

// The report lists up to slowestItems items that took at least slowMilliseconds.
const (
	slowestItems     = 5
	slowMilliseconds = 1000
)

func (v *view) notes(diagnostics []result.Diagnostic, level result.Level) []Note {
	var notes []Note
	for _, d := range diagnostics {
		note := Note{Level: level, Place: locate(v.roots, d.URI, d.Line), Message: v.roots.Strip(plaintext.Of(d.Message))}
		if d.AllowFailure {
			note.Level = result.LevelWarning
		}
		notes = append(notes, note)
	}
	return notes
}

// lintNotes puts the most serious findings first.
func lintNotes(findings []merge.Finding) []Note {
	var notes []Note
	for _, f := range findings {
		notes = append(notes, Note{f.Level, Place{f.Path, max(f.Line, 0), f.InRepository}, f.Rule, plaintext.Of(f.Message)})
	}
	rank := map[result.Level]int{result.LevelError: -2, result.LevelWarning: -1}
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
		var seed *int64
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			if !outcome.Flaky || outcome.Status != result.Passed {
				continue
			}
			if legs == nil {
				legs = v.describer.none()
			}
			legs[v.index[outcome.ProfileName]] = 1
			if attempts := outcome.EarlierAttempts; message == "" && len(attempts) > 0 && len(attempts[0].Messages) > 0 {
				message, seed = v.parser.parse(attempts[0].Messages[0].Message).text, attempts[0].Seed
			}
		}
		if legs != nil {
			ran := v.describer.none()
			v.addRan(ran, item)
			flakes = append(flakes, Flake{v.itemRef(item), v.describer.where(legs, ran), message, seed})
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
			longest.Item = v.itemRef(item)
			slow = append(slow, longest)
		}
	}
	slices.SortStableFunc(slow, func(a, b Slow) int { return cmp.Compare(b.Duration, a.Duration) })
	return slow[:min(len(slow), slowestItems)]
}
