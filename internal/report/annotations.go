package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// GitHub shows ten annotations of each level for a step, and cuts their text.
const (
	annotationsPerLevel = 10
	annotationBytes     = 4096
	titleBytes          = 255
)

// EndedScriptNote goes with a Failure that has EndedScript.
const EndedScriptNote = "The script ended here, so any later test sets did not run."

// Annotation is a note on a line of the repository. Path is empty if it has no such line.
type Annotation struct {
	Level   result.Level
	Title   string
	Message string
	Path    string
	Line    int
	// EndLine is the last of several lines, or 0.
	EndLine int
}

// AnnotationsOf is the Annotations of one run's results, for a caller that has the run's verdict and needs no report.
func AnnotationsOf(merged *result.Result) (chosen []Annotation, omitted int) {
	v := newView(merged, result.Verdict{})
	r := Report{Failures: findFailures(v, newHistory(v)), DefinitionErrors: v.notes(merged.DefinitionErrors, result.LevelError)}
	return r.Annotations()
}

// Annotations chooses what to annotate within GitHub's caps, and counts what that leaves out.
// Each file gets its first annotation before any gets its second.
func (r *Report) Annotations() (chosen []Annotation, omitted int) {
	type candidate struct {
		Annotation
		round int
	}
	type file struct {
		level result.Level
		path  string
	}
	var candidates []candidate
	rounds := map[file]int{}
	add := func(a Annotation, place Place) {
		if place.InRepository {
			a.Path, a.Line = place.Path, place.Line
		}
		candidates = append(candidates, candidate{a, rounds[file{a.Level, a.Path}]})
		rounds[file{a.Level, a.Path}]++
	}
	if note := r.NothingCanFail; note != nil {
		add(Annotation{Level: note.Level, Title: "Nothing can fail", Message: note.Message}, note.Place)
	}
	for i := range r.Failures {
		add(r.Failures[i].annotation(), r.Failures[i].Place)
	}
	for _, note := range r.DefinitionErrors {
		add(Annotation{Level: note.Level, Title: "Definition error", Message: note.Message}, note.Place)
	}
	byRound := func(a, b candidate) int { return cmp.Compare(a.round, b.round) }
	slices.SortStableFunc(candidates, byRound)
	// Coverage gets only the places that the failures leave.
	failures := len(candidates)
	clear(rounds)
	r.annotateCoverage(add)
	slices.SortStableFunc(candidates[failures:], byRound)
	used := map[result.Level]int{}
	for _, c := range candidates {
		if used[c.Level]++; used[c.Level] <= annotationsPerLevel {
			c.Title, c.Message = plaintext.Shorten(strings.Join(strings.Fields(plaintext.Of(c.Title)), " "), titleBytes), plaintext.Shorten(c.Message, annotationBytes)
			chosen = append(chosen, c.Annotation)
		}
	}
	return chosen, len(candidates) - len(chosen)
}

func (f *Failure) annotation() Annotation {
	a := Annotation{Level: result.LevelError, Title: f.Items[0].Name, Message: cmp.Or(f.Variants[0].Text, f.Verb())}
	if f.MayFail {
		a.Level = result.LevelWarning
	}
	if len(f.Items) > 1 {
		a.Title += " and " + KindsOf(f.Items[1:]).Describe(result.Plural, "other item", "other test set")
	}
	if f.EndedScript {
		a.Message += "\n\n" + EndedScriptNote
	}
	if f.Where != "" {
		a.Title += " (" + f.Where + ")"
	}
	return a
}

// Verb says how a failure came about.
func (f *Failure) Verb() string {
	switch f.Status {
	case result.Errored:
		return "errored"
	case result.Timeout:
		return "timed out"
	case result.Crash:
		return "crashed"
	}
	return "failed"
}
