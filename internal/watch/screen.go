package watch

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// screen writes what the watch itself has to say, between the reports of its runs.
type screen struct {
	out      io.Writer
	hasColor bool
	hasKeys  bool
}

// The parameters of a terminal's colour codes.
const (
	faint  = "2"
	green  = "32"
	yellow = "33"
	red    = "1;31"
	banner = "1;37;41"
)

func (s *screen) line(style, text string) {
	if text = plaintext.Log.Printable(text); s.hasColor {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	fmt.Fprintln(s.out, text)
}

// heading starts each run but the first.
func (s *screen) heading(text string) {
	s.line(faint, "\n── "+text)
}

func (s *screen) note(text string) {
	s.line(faint, text)
}

func (s *screen) warn(text string) {
	s.line(yellow, "warning: "+text)
}

func (s *screen) problem(err error) {
	s.line(red, "jlci: "+err.Error())
}

func (s *screen) alert(text string) {
	fmt.Fprintln(s.out)
	s.line(banner, text)
}

// maxNamed is how many failures a confirmation names.
const maxNamed = 3

func (s *screen) confirmed(passed, passedProvisionally bool, failures []string) {
	var names []string
	for _, name := range failures[:min(len(failures), maxNamed)] {
		names = append(names, strconv.Quote(name))
	}
	list := strings.Join(names, ", ")
	if len(failures) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(failures)-maxNamed)
	}
	switch {
	case passed:
		s.line(green, "Confirmed in a fresh process: PASSED")
	case passedProvisionally:
		s.line(red, "Confirmed in a fresh process, but the suite has still FAILED: "+list)
	default:
		s.line(red, strings.TrimSuffix("Confirmed in a fresh process: FAILED: "+list, ": "))
	}
}

func (s *screen) waiting(filter string) {
	text := "Watching for changes."
	if filter != "" {
		text = fmt.Sprintf("Watching for changes, with the name filter %q.", filter)
	}
	if s.hasKeys {
		text += " Keys: a all · f failed · t filter by name · Enter again · q quit"
	}
	s.note(text)
}

// describeFiles names the first of some paths.
func describeFiles(all []string) string {
	text := paths.FromWorkingFolder(all[0])
	if len(all) > 1 {
		text += " and " + result.Plural(len(all)-1, "other file")
	}
	return text
}
