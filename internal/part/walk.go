package part

import (
	"maps"
	"strings"

	"github.com/jlci/jlci/internal/outline"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// maxNoted bounds the sets that a walk remembers having left out.
const maxNoted = 20_000

// Claimer is what a Walk asks of a Split, for one process.
type Claimer interface {
	// Claim is for a set in the one that was last entered and not left. It gives the group of the set's cases, or 0 if the process is not to enter it.
	Claim(Reached) (group int, isLeaf bool)
	// Leave is for the set that was last entered.
	Leave()
}

// Reached is a set that the selectors need.
type Reached struct {
	Known
	// Set is nil if the outline does not have it. NamesSets then says whether it may hold others.
	Set       *outline.Set
	NamesSets bool
}

// Walk follows one process through a script, as its worker.Guide.
type Walk struct {
	choice *Choice
	// claimer is nil unless the script is split.
	claimer Claimer
	// entered are the sets that the process was told to enter and has not left.
	entered []enteredSet
	// early is a set that was decided on as it was expanded, and has not started.
	early        *enteredSet
	earlySite    outline.Site
	isChosenFile map[string]bool
	Progress
}

// Progress is what a run has reached of the sets that the selectors ask for.
type Progress struct {
	// Matched says that something which they ask for was reached.
	Matched bool
	LeftOut []LeftOut

	// files were included, and sets reached.
	files map[*outline.File]bool
	sets  map[*outline.Set]bool
}

func (p *Progress) hasReached(set *outline.Set) bool {
	return p.sets[set]
}

// LeftOut is a set that the selectors did not need.
type LeftOut struct {
	Known
	// IsStart says that only the start of its name is known.
	IsStart bool
}

// Add merges in the progress of another process of the run.
func (p *Progress) Add(other Progress) {
	p.Matched, p.LeftOut = p.Matched || other.Matched, append(p.LeftOut, other.LeftOut...)
	if p.files == nil {
		p.files, p.sets = other.files, other.sets
	}
	maps.Copy(p.files, other.files)
	maps.Copy(p.sets, other.sets)
}

type enteredSet struct {
	position
	id, group int
	// isClaimed says that the claimer knows of it, and isSettled that it need not be asked about the sets inside.
	isClaimed, isSettled bool
	// runsAll says that the process need not ask about them at all.
	runsAll bool
}

// NewWalk starts at the script's top. claimer may be nil.
func NewWalk(choice *Choice, claimer Claimer) *Walk {
	w := &Walk{choice: choice, claimer: claimer, isChosenFile: map[string]bool{}}
	w.files, w.sets = map[*outline.File]bool{}, map[*outline.Set]bool{}
	w.Included(protocol.FileIncluded{File: choice.outline.Script.Path})
	return w
}

// IsSplit reports whether the walk is one of several.
func (w *Walk) IsSplit() bool {
	return w.claimer != nil
}

func (w *Walk) current() enteredSet {
	if len(w.entered) == 0 {
		return enteredSet{position: w.choice.top(), isSettled: w.claimer == nil}
	}
	return w.entered[len(w.entered)-1]
}

// Included notes whether the file is chosen, as it is if a chosen one includes it.
func (w *Walk) Included(m protocol.FileIncluded) {
	p := w.current().position
	p.inChosenFile = w.isChosenFile[m.From] || w.choice.places.hasFile(m.File)
	w.isChosenFile[m.File] = p.inChosenFile
	if file := w.choice.outline.Files[m.File]; file != nil {
		w.files[file], w.Matched = true, w.Matched || w.choice.takesLooseTests(file, p)
	}
}

// Expands reports whether a set could run. It errs toward yes, since the set is asked about again when it starts.
func (w *Walk) Expands(m protocol.SetExpands, parent string) bool {
	site := outline.Site{File: m.File, Line: m.Line, IncludedFile: m.IncludedFile}
	set := w.choice.outline.Written(site, m.Name)
	switch {
	case set == nil || !set.RunsAtOnce || set.IsFixed():
		return true
	// Deciding now spares the processes that do not get it from compiling it.
	case set.IsStatement:
		w.forgetEarly()
		w.early = w.enter(Reached{Known: Known{joinNames(parent, set.Name), m.File, m.Line}, Set: set}, m.IncludedFile)
		w.earlySite = site
		return w.early != nil
	}
	p := w.current().position
	p.name, p.inChosenFile = parent, w.isChosenFile[m.IncludedFile]
	if p = w.descend(p, set); w.choice.isNeeded(p) {
		return true
	}
	w.leaveOut(p, set.Line)
	return false
}

// descend goes through the sets that are expanded with set and have not started either.
func (w *Walk) descend(p position, set *outline.Set) position {
	if set.Around != nil {
		p = w.descend(p, set.Around)
	}
	return w.choice.inside(p, set)
}

// forgetEarly is for a set that never started, since its code could not be lowered.
func (w *Walk) forgetEarly() {
	if w.early != nil && w.early.isClaimed {
		w.claimer.Leave()
	}
	w.early = nil
}

// Reaches decides on a set that has started.
func (w *Walk) Reaches(m protocol.SetReached, name string) (answer protocol.Answer, group int) {
	entered := w.early
	if site := (outline.Site{File: m.File, Line: m.Line, IncludedFile: m.IncludedFile}); entered == nil || site != w.earlySite {
		w.forgetEarly()
		own := strings.TrimPrefix(name, w.current().name+result.SetSeparator)
		set := w.choice.outline.Started(site, own)
		if set == nil {
			set = w.choice.outline.Started(site, ownName(name))
		}
		entered = w.enter(Reached{Known{name, m.File, m.Line}, set, m.NamesSets}, m.IncludedFile)
	}
	if w.early = nil; entered == nil {
		return protocol.Answer{}, 0
	}
	entered.id, entered.name = m.Set, name
	w.entered = append(w.entered, *entered)
	return protocol.Answer{Enters: true, IsWhole: entered.runsAll}, entered.group
}

// enter gives nil if the process is to skip the set.
func (w *Walk) enter(r Reached, includedFile string) *enteredSet {
	if r.Set != nil {
		r.File, r.Line, w.sets[r.Set] = r.Set.File.Path, r.Set.Line, true
	}
	around := w.current()
	p := position{name: r.Name, set: r.Set, file: r.File, inChosenFile: w.isChosenFile[includedFile], unmet: around.unmet}.withoutMetCriteria()
	isChosen := w.choice.isChosen(p)
	// A filter may be true of a set and of none of the tests in it, so there it takes a case to match.
	w.Matched = w.Matched || isChosen && w.choice.filter == nil
	if r.Set != nil && r.Set.IsFixed() {
		return &enteredSet{position: p, runsAll: true}
	}
	if !isChosen && !w.choice.isNeeded(p) && (r.Set != nil || !r.NamesSets) {
		w.leaveOut(p, r.Line)
		return nil
	}
	entered := &enteredSet{position: p, isSettled: around.isSettled}
	if !around.isSettled {
		if entered.group, entered.isSettled = w.claimer.Claim(r); entered.group == 0 {
			return nil
		}
		entered.isClaimed = true
	}
	entered.runsAll = entered.isSettled && w.choice.isAllChosen(p)
	return entered
}

func (w *Walk) leaveOut(p position, line int) {
	if len(w.LeftOut) < maxNoted {
		w.LeftOut = append(w.LeftOut, LeftOut{Known{p.name, p.file, line}, p.isStart})
	} else {
		// Any set may be among the rest.
		w.LeftOut[maxNoted-1] = LeftOut{IsStart: true}
	}
}

// Ended notes the end of a set. One that the end of the process cut short stays entered.
func (w *Walk) Ended(m protocol.SetEnded) {
	if len(w.entered) == 0 || w.current().id != m.Set || !m.IsComplete {
		return
	}
	if w.forgetEarly(); w.current().isClaimed {
		w.claimer.Leave()
	}
	w.entered = w.entered[:len(w.entered)-1]
}
