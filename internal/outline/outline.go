// Package outline reads from a script's source where its test sets are, and what may lead to each.
//
// Only running a script shows what it does. So an outline errs toward too much: an include of a computed path may be of
// any test file, and naming a function may be calling it.
package outline

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

// Outline is that of a test/runtests.jl, and of the files that it may include.
type Outline struct {
	Script *File
	// Files are by path, as Julia would write it.
	Files map[string]*File
	// Workers is the first sign that the suite starts processes to run its tests in. It is nil without one.
	Workers *Sign
}

// Sign is a name in the source.
type Sign struct {
	Name, File string
	Line       int
}

// Block is the code of a file, a set or a function, without that of the sets and functions in it.
type Block struct {
	// Steps are in the order of the source.
	Steps []Step
	// HasTests says that it has a test of its own, or calls something that seems to run tests.
	HasTests bool
}

// Step is a test set, an include or a call. Only one of Set, Files and Function is set.
type Step struct {
	Line int
	Set  *Set
	// Files are all that an include may be of. IsComputed says that its path is known only as it runs.
	Files      []*File
	IsComputed bool
	// Function joins the methods of a function that may lead to a set.
	Function *Block

	// word is the name that may turn out to be such a function's.
	word string
}

// File is a Julia file.
type File struct {
	Block
	Path string
	// RealPath has its links resolved.
	RealPath string
	Lines    int
	// Sets has them at any depth, each before those inside it.
	Sets []*Set

	// looseTests are the lines of its tests outside any set or function.
	looseTests []lineRange
	// includes has the files that are included by a literal path, by line.
	includes map[int][]*File
}

type lineRange struct{ first, last int }

// Set is a @testset or a @safetestset. One in a loop or a function may run many times.
type Set struct {
	Block
	File           *File
	Line, LastLine int
	// Name is its description or, if IsComputed, as much of the start of that as is known.
	Name       string
	IsComputed bool
	// Written is the description as it stands in the source.
	Written string
	// Around is the set whose body it is in, if the two are expanded together.
	Around *Set
	// RunsAtOnce says that it runs when the statement that it is expanded with does, if at all. One in a function does not.
	RunsAtOnce bool
	// IsStatement says that it runs exactly once, and straight after it is expanded.
	IsStatement bool
	// IsUsed says that the suite uses its results or breaks out of it, so it must run wherever the code around it does. So must one that IsInTask.
	IsUsed, IsInTask bool

	// literal is Name if that is written as a plain string.
	literal string
	// isSafe marks a @safetestset, which Julia places at its body, if anywhere.
	isSafe bool
}

// IsFixed reports whether the set cannot be left out on its own.
func (s *Set) IsFixed() bool {
	return s.IsUsed || s.IsInTask
}

// MayBeNamed reports whether the set could have this description.
func (s *Set) MayBeNamed(name string) bool {
	return name == s.Name || s.IsComputed && strings.HasPrefix(name, s.Name)
}

// Site is what Julia says of a @testset.
type Site struct {
	File string
	Line int
	// IncludedFile is the file that is being evaluated.
	IncludedFile string
}

// Written is the set at site whose description is the plain string literal, or is none if that is "". It is nil if that is not clear.
func (o *Outline) Written(site Site, literal string) *Set {
	return o.only(site, func(s *Set) bool { return s.literal == literal })
}

// Started is the set at site that has started under this description. It is nil if that is not clear.
func (o *Outline) Started(site Site, name string) *Set {
	if s := o.only(site, func(s *Set) bool { return !s.IsComputed && s.Name == name }); s != nil {
		return s
	}
	return o.only(site, func(s *Set) bool { return s.MayBeNamed(name) })
}

func (o *Outline) only(site Site, fits func(*Set) bool) *Set {
	var found []*Set
	if file := o.Files[site.File]; file != nil {
		at, _ := slices.BinarySearchFunc(file.Sets, site.Line, func(s *Set, line int) int { return s.Line - line })
		for last := at; last < len(file.Sets) && file.Sets[last].Line == site.Line; last++ {
			found = append(found, file.Sets[last])
		}
		if at > 0 && file.Sets[at-1].isSafe && file.Sets[at-1].LastLine >= site.Line {
			found = append(found, file.Sets[at-1])
		}
	} else if file := o.Files[site.IncludedFile]; file != nil {
		found = slices.DeleteFunc(slices.Clone(file.Sets), func(s *Set) bool { return !s.isSafe })
	}
	if found = slices.DeleteFunc(found, func(s *Set) bool { return !fits(s) }); len(found) != 1 {
		return nil
	}
	return found[0]
}

// FilesUnder are those at a real path, or in that folder.
func (o *Outline) FilesUnder(path string) (files []*File) {
	for _, file := range o.Files {
		if paths.WithinReal(path, file.RealPath) {
			files = append(files, file)
		}
	}
	return files
}

// HasTestsUnder reports whether the script may run tests by including one of FilesUnder.
func (o *Outline) HasTestsUnder(path string) bool {
	return slices.ContainsFunc(o.FilesUnder(path), (*File).LeadsToTests)
}

// SetsAt are the innermost sets that have this line. There are several only if they start on it.
func (f *File) SetsAt(line int) (sets []*Set) {
	for _, s := range f.Sets {
		switch {
		case s.Line > line || s.LastLine < line:
		case len(sets) > 0 && sets[0].Line == line:
			sets = append(sets, s)
		default:
			sets = []*Set{s}
		}
	}
	return sets
}

// IncludedAt are the files that this line includes by a literal path.
func (f *File) IncludedAt(line int) []*File {
	return f.includes[line]
}

// HasLooseTestAt reports whether the line is part of a test outside any set.
func (f *File) HasLooseTestAt(line int) bool {
	return slices.ContainsFunc(f.looseTests, func(lines lineRange) bool { return lines.first <= line && line <= lines.last })
}

// LeadsToTests reports whether including the file may run any.
func (f *File) LeadsToTests() bool {
	found := len(f.Sets) > 0
	f.eachBlock(func(b *Block, _ int) { found = found || b.HasTests || slices.ContainsFunc(b.Steps, Step.isSet) })
	return found
}

func (s Step) isSet() bool {
	return s.Set != nil
}

// Size is how many lines the set has, with those of the files that it may include, and whether any of that is a set which can be left out.
func (s *Set) Size() (lines int, holdsSets bool) {
	lines = s.LastLine - s.Line + 1
	s.eachBlock(func(b *Block, fileLines int) {
		lines += fileLines
		holdsSets = holdsSets || slices.ContainsFunc(b.Steps, func(step Step) bool { return step.isSet() && !step.Set.IsFixed() })
	})
	return lines, holdsSets
}

// Lines counts those of all the files.
func (o *Outline) Lines() (lines int) {
	for _, file := range o.Files {
		lines += file.Lines
	}
	return lines
}

// eachBlock calls use once for b and for each block that it may lead to, with its lines if it is a file's.
func (b *Block) eachBlock(use func(b *Block, fileLines int)) {
	seen := map[*Block]bool{}
	var add func(b *Block, fileLines int)
	add = func(b *Block, fileLines int) {
		if b == nil || seen[b] {
			return
		}
		seen[b] = true
		use(b, fileLines)
		for _, step := range b.Steps {
			if add(step.Function, 0); step.isSet() {
				add(&step.Set.Block, 0)
			}
			for _, file := range step.Files {
				add(&file.Block, file.Lines)
			}
		}
	}
	add(b, 0)
}
