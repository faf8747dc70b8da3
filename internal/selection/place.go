package selection

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// Place is a folder or a file, or one item or test set in a file.
type Place part.Place

var (
	// Editors and compilers may add a column, or end with a colon.
	fileAndLine = regexp.MustCompile(`(?is)^(.+\.jl):(\d+)(?::\d*){0,2}$`)
	fileAndName = regexp.MustCompile(`(?is)^(.+?\.jl)::(.+)$`)
)

// SplitPlace takes the line or the name off FILE:LINE or FILE::NAME, unless a file has that whole name.
func SplitPlace(text string) (path, line, name string) {
	if paths.Exists(text) {
		return text, "", ""
	}
	if match := fileAndName.FindStringSubmatch(text); match != nil {
		return match[1], "", match[2]
	}
	if match := fileAndLine.FindStringSubmatch(text); match != nil {
		return match[1], match[2], ""
	}
	return text, "", ""
}

// ParsePlaces reads each of PATH, FILE:LINE and FILE::NAME. The paths must exist.
func ParsePlaces(texts []string) ([]Place, error) {
	places := make([]Place, len(texts))
	for i, text := range texts {
		given, line, name := SplitPlace(text)
		path, err := paths.Real(given)
		if err != nil {
			return nil, err
		}
		places[i] = Place{Path: path, Given: given, Name: name}
		if line != "" {
			if places[i].Line, err = strconv.Atoi(line); err != nil || places[i].Line == 0 {
				return nil, fmt.Errorf("%s: %s is not the number of a line; they count from 1", text, line)
			}
		}
	}
	return places, nil
}

// Suffix is what follows the path when the place is written.
func (p Place) Suffix() string {
	switch {
	case p.Line > 0:
		return ":" + strconv.Itoa(p.Line)
	case p.Name != "":
		return "::" + p.Name
	}
	return ""
}

// Jobs are those at the place, in order. It is an error if a line or a name picks none.
func (p Place) Jobs(all []*suite.Job) ([]*suite.Job, error) {
	var under []*suite.Job
	for _, job := range all {
		if paths.WithinReal(p.Path, job.File) {
			under = append(under, job)
		}
	}
	if p.Suffix() == "" {
		return under, nil
	}
	picked := slices.DeleteFunc(slices.Clone(under), func(job *suite.Job) bool { return !p.picks(job) })
	// A line of an item is also one of the script that it stands in.
	if slices.ContainsFunc(picked, isItem) {
		picked = slices.DeleteFunc(picked, func(job *suite.Job) bool { return !isItem(job) })
	}
	if len(picked) == 0 {
		return nil, p.explainNoJob(under)
	}
	return picked, nil
}

func isItem(job *suite.Job) bool {
	return job.Script == nil
}

func (p Place) picks(job *suite.Job) bool {
	if p.Name != "" {
		return job.Name == p.Name || result.NameInID(job.ID) == p.Name
	}
	return !isItem(job) || job.Line <= p.Line && p.Line <= job.LastLine()
}

func (p Place) explainNoJob(inFile []*suite.Job) error {
	const listed = 5
	if len(inFile) == 0 {
		return fmt.Errorf("%s%s: this file has no test items, nor test sets that test/runtests.jl includes", p.Given, p.Suffix())
	}
	problem, nearest := "no test has this name; the file has", inFile[:min(len(inFile), listed)]
	if p.Line > 0 {
		next, _ := slices.BinarySearchFunc(inFile, p.Line, func(job *suite.Job, line int) int { return cmp.Compare(job.Line, line) })
		problem, nearest = "this line is in no test; the closest are", inFile[max(next-1, 0):min(next+1, len(inFile))]
	}
	var lines strings.Builder
	for _, job := range nearest {
		fmt.Fprintf(&lines, "\n  %s:%d  %q", p.Given, job.Line, job.Name)
	}
	if p.Line == 0 && len(inFile) > listed {
		fmt.Fprintf(&lines, "\n  … and %d more, which jlci list shows", len(inFile)-listed)
	}
	return fmt.Errorf("%s%s: %s%s", p.Given, p.Suffix(), problem, lines.String())
}

// jobsAt keeps the order of all, and tells the scripts which places are in them. It warns of a path that has no test.
func jobsAt(places []Place, all []*suite.Job, scripts *scripts) (jobs []*suite.Job, warnings []result.Diagnostic, err error) {
	chosen := map[*suite.Job]bool{}
	items := slices.DeleteFunc(slices.Clone(all), func(job *suite.Job) bool { return !isItem(job) })
	scriptJobs := slices.DeleteFunc(slices.Clone(all), isItem)
	for _, place := range places {
		found, noItem := place.Jobs(items)
		var noSet error
		// A line of an item may be in a set too.
		if place.Suffix() == "" || noItem != nil {
			for _, job := range scriptJobs {
				if has, miss := place.addTo(scripts.of(job)); has {
					found = append(found, job)
				} else {
					noSet = cmp.Or(noSet, miss)
				}
			}
		}
		for _, job := range found {
			chosen[job] = true
		}
		hasItems := func(item *suite.Job) bool { return item.File == place.Path }
		switch {
		case len(found) > 0:
		case noSet != nil && !slices.ContainsFunc(items, hasItems):
			return nil, nil, noSet
		case noItem != nil:
			return nil, nil, noItem
		case len(places) > 1:
			warnings = append(warnings, result.Diagnostic{Message: "no test is run from this path", URI: result.FileURI(place.Path)})
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(job *suite.Job) bool { return !chosen[job] }), warnings, nil
}

// addTo reports whether the place holds the script or is in it. If a line or a name only just misses, it says so.
func (p Place) addTo(s *script) (has bool, miss error) {
	if paths.WithinReal(p.Path, s.job.File) && p.Line == 0 && (p.Name == "" || p.picks(s.job)) {
		s.isWhole = true
		return true, nil
	}
	if !paths.WithinReal(s.job.Package.Dir, p.Path) {
		return false, nil
	}
	if part.Has(s.read().outline, part.Place(p), s.known()) {
		s.places = append(s.places, part.Place(p))
		return true, nil
	}
	if p.Suffix() == "" {
		return false, nil
	}
	return false, part.ExplainMiss(s.outline, part.Place(p), s.known())
}
