package selection

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// How selectors reach the test sets of a script.

// Part is how a script runs, if not whole in one process.
type Part struct {
	Choice *part.Choice
	// Sharing is nil unless it is split.
	Sharing *part.Sharing
}

// script is a script job, with the selectors that apply to it.
type script struct {
	job  *suite.Job
	past func() history.History
	// places are those in it. They do not count if another place holds the script whole.
	places  []part.Place
	isWhole bool
	// onlyFailed is --failed for this script alone. isFocused says that a Focus has narrowed it.
	onlyFailed, isFocused bool

	outline *outline.Outline
	cases   []history.Case
}

// scripts makes each script when it is first needed, since most runs need nothing of them.
type scripts struct {
	past  func() history.History
	byJob map[*suite.Job]*script
}

func (all *scripts) of(job *suite.Job) *script {
	if all.byJob[job] == nil {
		all.byJob[job] = &script{job: job, past: all.past}
	}
	return all.byJob[job]
}

// read fills in the outline and the cases of the last run.
func (s *script) read() *script {
	if s.outline == nil {
		s.outline, s.cases = outline.Read(s.job.File), s.past()[s.job.ID].Cases()
	}
	return s
}

func (s *script) known() []part.Known {
	known := make([]part.Known, len(s.read().cases))
	for i, c := range s.cases {
		known[i] = part.Known{Name: c.FullName(), File: c.File, Line: c.Line}
	}
	return known
}

// failedSets is empty if the script failed in a way that only all of it can show again.
func (s *script) failedSets() (names []string) {
	for _, c := range s.read().cases {
		if c.FailedOutsideSets {
			return nil
		}
		if c.Failed {
			names = append(names, c.FullName())
		}
	}
	return names
}

// setVariables are those of a filter that differ between the sets of a script.
var setVariables = regexp.MustCompile(`\b(name|filename)\b`)

// selectors are those that the script as a whole does not already meet.
func (s *script) selectors(criteria Criteria, onlyFailed bool) part.Selectors {
	var selectors part.Selectors
	for _, name := range criteria.Names {
		// A pattern such as "test" is meant for sets, although the script's name has it.
		if !strings.Contains(name.FindString(s.job.Name), "runtests") {
			selectors.Names = append(selectors.Names, name)
		}
	}
	if !s.isWhole {
		selectors.Places = s.places
	}
	if onlyFailed || s.onlyFailed {
		selectors.Failed = s.failedSets()
	}
	return selectors
}

// chooseSets keeps the items of jobs that f is true of, and the scripts that may have a chosen set. It returns the other
// scripts whose sets it looked at. f may be nil.
func (s *Selection) chooseSets(jobs []*suite.Job, criteria Criteria, onlyFailed bool, f *filter) (unlikely []*suite.Job, err error) {
	passing := jobs
	if f != nil {
		if passing, err = f.keep(jobs); err != nil {
			return nil, err
		}
	}
	passes := make(map[*suite.Job]bool, len(passing))
	for _, job := range passing {
		passes[job] = true
	}
	for _, job := range jobs {
		if isItem(job) {
			continue
		}
		script := s.scripts.of(job)
		selectors := script.selectors(criteria, onlyFailed)
		if f != nil && setVariables.MatchString(f.expression) {
			filtered := selectors
			filtered.Filter = f.forSets(job)
			// A filter that is true of the script, and of no set, takes it whole.
			choice := part.NewChoice(script.read().outline, filtered, script.known())
			if choice.HasCandidates() || !passes[job] {
				selectors, passes[job] = filtered, true
			}
		}
		if !passes[job] || selectors.IsEmpty() {
			continue
		}
		choice := part.NewChoice(script.read().outline, selectors, script.known())
		if s.Parts[job] = (Part{Choice: choice}); !choice.HasCandidates() {
			passes[job], unlikely = false, append(unlikely, job)
		}
		if err := choice.Err(); err != nil {
			return nil, err
		}
	}
	s.Jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *suite.Job) bool { return !passes[job] })
	return unlikely, nil
}

// explainNoSets is for when nothing is selected. With mayRun, it selects a script after all if only running it can tell.
func (s *Selection) explainNoSets(scripts []*suite.Job, mayRun bool) {
	for _, job := range scripts {
		if choice := s.Parts[job].Choice; mayRun && choice.MayHaveUnseen() {
			s.Jobs = append(s.Jobs, job)
		} else {
			s.Warnings = append(s.Warnings, result.Diagnostic{Message: choice.NoMatch(nil), URI: result.FileURI(job.File)})
		}
	}
}

// split marks the scripts that are to be split, and returns them. Without shards, the history has their times.
func (s *Selection) split(shard ShardNumber, earlier *result.Result) (split []*suite.Job) {
	for _, job := range s.Jobs {
		if isItem(job) {
			continue
		}
		script := s.scripts.of(job).read()
		if sign := script.outline.Workers; sign != nil {
			s.Warnings = append(s.Warnings, result.Diagnostic{
				Message: fmt.Sprintf("--split: the script of %s is not split, since it starts its own workers with %s", job.Package.Name, sign.Name),
				URI:     result.FileURI(sign.File), Line: sign.Line, Column: 1,
			})
			continue
		}
		p := s.Parts[job]
		if p.Choice == nil {
			p.Choice = part.NewChoice(script.outline, part.Selectors{}, nil)
		}
		p.Sharing = &part.Sharing{Shard: shard.Index, Shards: shard.Count, Times: caseTimes(earlier, job)}
		if shard.Count == 1 && len(p.Sharing.Times) == 0 {
			p.Sharing.Times = map[string]time.Duration{}
			for _, c := range script.cases {
				p.Sharing.Times[c.ID] = c.Duration
			}
		}
		s.Parts[job], split = p, append(split, job)
	}
	return split
}

// ListedSet is a test set that a script is expected to have.
type ListedSet struct {
	part.Known
	// ID is empty if the set's name is known only as it runs.
	ID string
	// FromLastRun says that the source does not show it under this name.
	FromLastRun bool
}

// Sets lists those of a selected script that the selectors take.
func (s *Selection) Sets(job *suite.Job) []ListedSet {
	script, choice := s.scripts.of(job).read(), s.Parts[job].Choice
	if choice == nil {
		choice = part.NewChoice(script.outline, part.Selectors{}, nil)
	}
	var sets []ListedSet
	numbers := map[string]int{}
	for _, listed := range choice.List(script.known()) {
		set := ListedSet{Known: listed.Known, FromLastRun: listed.FromLastRun}
		if numbers[set.Name]++; !listed.IsPattern {
			set.ID = job.ID + result.SetSeparator + part.Numbered(set.Name, numbers[set.Name])
		}
		if listed.IsChosen {
			sets = append(sets, set)
		}
	}
	return sets
}
