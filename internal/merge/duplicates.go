package merge

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// dropDuplicateFormats drops the JUnit and LCOV files whose content is all in results files, which have more detail.
// A leg often writes all three. Only the content decides, so a file that adds anything still counts.
func dropDuplicateFormats(files []*File) {
	var originals []*File
	for _, f := range files {
		if f.Kind == ingest.KindResults && f.Result != nil {
			originals = append(originals, f)
		}
	}
	var outcomes outcomeIndex
	sums := coverageSums{originals: originals, known: map[string]*File{}}
	for _, f := range files {
		var original *File
		switch {
		case f.Kind == ingest.KindJUnit && len(f.Cases) > 0:
			if outcomes == nil {
				outcomes = indexOutcomes(originals)
			}
			original = outcomes.originalOf(f, originals)
		case f.Kind == ingest.KindLCOV && f.Result != nil:
			if index := slices.IndexFunc(originals, f.duplicatesCoverageOf); index >= 0 {
				original = originals[index]
			} else {
				original = sums.originalOf(f)
			}
		}
		if original != nil {
			f.Result, f.Remark = nil, "repeats "+original.Path
		}
	}
}

// outcomeIndex finds outcomes by their outcomeKey.
type outcomeIndex map[string][]indexedOutcome

type indexedOutcome struct {
	*result.Outcome
	file *File
	uri  string
}

func indexOutcomes(originals []*File) outcomeIndex {
	index := outcomeIndex{}
	for _, file := range originals {
		for i := range file.Result.Items {
			item := &file.Result.Items[i]
			key := outcomeKey(item.URI, item.ID, item.Name)
			for k := range item.Profiles {
				index[key] = append(index[key], indexedOutcome{&item.Profiles[k], file, item.URI})
			}
		}
	}
	return index
}

// outcomeKey is the same for an item in JUnit and in results: its file's name, and its own name
// without the characters that XML forbids and those that replace them.
func outcomeKey(uri, id, name string) string {
	if _, inID, ok := strings.Cut(id, ".jl::"); ok {
		name = inID
	}
	return path.Base(result.URIPath(uri)) + "/" + strings.Map(func(r rune) rune {
		if r <= ' ' || r >= 0x7f && unicode.In(r, unicode.C, unicode.So) {
			return -1
		}
		return r
	}, plaintext.Of(name))
}

// originalOf is a results file that junit duplicates, or nil if some case of it is in none.
// A case that names no profile can only duplicate a file in its own folder.
func (index outcomeIndex) originalOf(junit *File, originals []*File) *File {
	folder := path.Dir(junit.Path)
	beside := func(file *File) bool { return path.Dir(file.Path) == folder }
	// Dropping a file that must pass in favour of one that may fail would change the verdict.
	isStrictEnough := func(file *File) bool { return junit.AllowFailure || !file.AllowFailure }
	matched := map[*File]bool{}
	suites := map[string]bool{}
	for _, c := range junit.Cases {
		if c.Suite == result.DefinitionErrorsSuite || c.Suite == result.IncompleteSuite || c.Suite == result.CoverageSuite {
			suites[c.Suite] = true
			continue
		}
		found := false
		for _, match := range index[outcomeKey(c.URI, c.ID, c.Name)] {
			sameLeg := match.file.hasLegNamed(match.ProfileName, c.Outcome.ProfileName) || c.Outcome.ProfileName == "" && beside(match.file)
			sameVerdict := c.Outcome.Status == match.Status || c.Outcome.Status.Failing() && match.Status.Failing()
			if sameLeg && sameVerdict && isStrictEnough(match.file) && c.URI != "" && result.MayBeSameFile(c.URI, match.uri) {
				found, matched[match.file] = true, true
			}
		}
		if !found {
			return nil
		}
	}
	for _, file := range originals {
		r := file.Result
		incomplete := len(r.Unreadable) > 0 || slices.ContainsFunc(r.Legs, func(leg result.Leg) bool { return !leg.Complete })
		if (matched[file] || len(matched) == 0 && beside(file) && isStrictEnough(file)) &&
			(!suites[result.DefinitionErrorsSuite] || len(r.DefinitionErrors) > 0) && (!suites[result.IncompleteSuite] || incomplete) {
			return file
		}
	}
	return nil
}

// hasLegNamed reports whether a report may rename this file's leg from name to called.
func (f *File) hasLegNamed(name, called string) bool {
	return name == called || strings.HasPrefix(called, name) &&
		slices.ContainsFunc(f.Result.Legs, func(leg result.Leg) bool { return leg.Name == name && leg.MayBeCalled(called) })
}

// coverageSums caches the summed coverage of several results files, which is what a report's own LCOV has.
type coverageSums struct {
	originals []*File
	known     map[string]*File // by folder, or "" for all
}

// originalOf is the sum of the results files in lcov's folder, or of all of them, if lcov duplicates it. Otherwise it is nil.
func (c coverageSums) originalOf(lcov *File) *File {
	for _, folder := range []string{path.Dir(lcov.Path), ""} {
		if c.known[folder] == nil {
			c.known[folder] = c.sum(folder)
		}
		if lcov.duplicatesCoverageOf(c.known[folder]) {
			return c.known[folder]
		}
	}
	return nil
}

func (c coverageSums) sum(folder string) *File {
	var files []File
	for _, original := range c.originals {
		if folder == "" || path.Dir(original.Path) == folder {
			file := *original
			file.Result = &result.Result{Legs: ingest.Normalize(file.Result, "").Legs, Coverage: file.Result.Coverage}
			files = append(files, file)
		}
	}
	return &File{File: ingest.File{Path: "the sum of the results files", Result: Files(files, Options{}).Result}}
}

func (f *File) duplicatesCoverageOf(original *File) bool {
	byName := map[string][]result.FileCoverage{}
	for _, file := range original.Result.Coverage {
		name := path.Base(result.URIPath(file.URI))
		byName[name] = append(byName[name], file)
	}
	for _, file := range f.Result.Coverage {
		if !slices.ContainsFunc(byName[path.Base(result.URIPath(file.URI))], func(match result.FileCoverage) bool {
			return sameHits(file.Coverage, match.Coverage) && result.MayBeSameFile(file.URI, match.URI)
		}) {
			return false
		}
	}
	return true
}

// sameHits disregards the lines without code at a file's end, of which LCOV says nothing.
func sameHits(a, b []*int64) bool {
	shared := min(len(a), len(b))
	return slices.EqualFunc(a[:shared], b[:shared], func(x, y *int64) bool { return x == y || x != nil && y != nil && *x == *y }) &&
		!slices.ContainsFunc(slices.Concat(a[shared:], b[shared:]), func(hits *int64) bool { return hits != nil })
}
