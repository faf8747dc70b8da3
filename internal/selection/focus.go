package selection

import (
	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/suite"
)

// Focus is the part of a script that matters most after an edit. The zero value is all of it.
type Focus struct {
	// Lines are those that changed, by file.
	Lines map[string][]int
	// Failed is the sets that failed when it last ran.
	Failed bool
}

// focus takes the sets at the lines, or all of a file if one of its lines is in no set. It leaves the script as it is if the user
// has named places in it, or if a file has no set that is known.
func (s *script) focus(focus Focus) {
	if len(s.places) > 0 && !s.isWhole {
		return
	}
	s.onlyFailed = focus.Failed
	s.isFocused = focus.Failed && len(s.failedSets()) > 0
	var places []part.Place
	for file, lines := range focus.Lines {
		inFile := len(places)
		for _, line := range lines {
			if places = append(places, part.Place{Path: file, Given: file, Line: line}); !s.has(places[len(places)-1]) {
				places = places[:inFile]
				break
			}
		}
		if len(places) == inFile {
			if places = append(places, part.Place{Path: file, Given: file}); file == s.job.File || !s.has(places[inFile]) {
				return
			}
		}
	}
	if places != nil {
		s.places, s.isWhole, s.isFocused = places, false, true
	}
}

func (s *script) has(place part.Place) bool {
	return part.Has(s.read().outline, place, s.known())
}

// IsFocused reports whether a Focus has left only a part of a job.
func (s *Selection) IsFocused(job *suite.Job) bool {
	script := s.scripts.byJob[job]
	return script != nil && script.isFocused
}
