package watch

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// maxCodeBytes is the size above which a file of code is compared as any other is, by its size and time.
const maxCodeBytes = 4 << 20

var commentLine = regexp.MustCompile(`(?m)^\s*#([^=\n].*[^=#\n])?$\s*`)

type digest = [sha256.Size]byte

// file is a file as it was last seen.
type file struct {
	size     int64
	modified time.Time
	// The rest is known only of code.
	isCode  bool
	content digest
	// outsideItems is of the text outside its items and setups. It is zero if there is none.
	outsideItems digest
	hasItems     bool
	// hasTests is also true of test sets and single tests.
	hasTests bool
	// text is kept for a file in a package's test folder.
	text string
}

func isCode(path string) bool {
	return paths.IsJuliaFile(path) || strings.EqualFold(filepath.Ext(path), ".toml")
}

// isIn reports whether path is under a package's folder of one of these names.
func isIn(path string, folders ...string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, folder := range folders {
			if filepath.Base(dir) == folder && project.File(filepath.Dir(dir)) != "" {
				return true
			}
		}
	}
	return false
}

func readFile(path string, info os.FileInfo) *file {
	f := &file{size: info.Size(), modified: info.ModTime()}
	if !isCode(path) {
		return f
	}
	content, err := textfile.Read(path, maxCodeBytes)
	if err != nil {
		return f
	}
	f.isCode, f.content = true, sha256.Sum256(content)
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	if !paths.IsJuliaFile(path) {
		return f
	}
	if f.hasTests = strings.Contains(text, "@test"); f.hasTests && isIn(path, "test") {
		f.text = text
	}
	rest := text
	if f.hasTests {
		rest = withoutItems(text)
	}
	f.hasItems = len(rest) != len(text)
	// A comment above a new item should not call for every test.
	if f.hasItems && f.text != "" {
		rest = commentLine.ReplaceAllString(rest, "")
	}
	if rest = strings.TrimSpace(rest); rest != "" {
		f.outsideItems = sha256.Sum256([]byte(rest))
	}
	return f
}

// withoutItems cuts out each item and setup, with the white space after it.
func withoutItems(text string) string {
	var source syntax.File
	var rest strings.Builder
	source.Scan(text)
	from := 0
	source.Walk(func(call syntax.Call) bool {
		if !syntax.IsDefinition(call.Name) || call.Offset < from {
			return true
		}
		rest.WriteString(text[from:call.Offset])
		from = len(text) - len(strings.TrimLeft(text[call.Expr().End():], " \t\r\n"))
		return false
	})
	return rest.String() + text[from:]
}

// change is what has become of a file. One that is missing is nil.
type change struct {
	path          string
	before, after *file
	// within is the innermost folder around it that was there both before and after.
	within string
	// isTracked and isIgnored are as git says, for a file that is not code.
	isTracked, isIgnored bool
}

// then is c followed by a later change of the same file. c may be zero.
func (c change) then(later change) change {
	if c.path != "" {
		later.before, later.within = c.before, c.within
	}
	return later
}

// isSame is true of a file that was saved with the content that it had, or that came and went.
func (c change) isSame() bool {
	if c.before == nil || c.after == nil {
		return c.before == c.after
	}
	return c.before.isCode && c.after.isCode && c.before.content == c.after.content
}

// sides has an empty file for a missing one.
func (c change) sides() (before, after file) {
	before.isCode, after.isCode = true, true
	if c.before != nil {
		before = *c.before
	}
	if c.after != nil {
		after = *c.after
	}
	return before, after
}

func (c change) hasItems() bool {
	before, after := c.sides()
	return before.hasItems || after.hasItems
}

// isInItems reports whether only items and setups changed. A file that comes or goes matters to whatever includes it.
func (c change) isInItems() bool {
	return c.before != nil && c.after != nil && c.hasItems() && c.before.isCode && c.after.isCode && c.before.outsideItems == c.after.outsideItems
}

// maxChangedLines is how many are worth looking up one by one.
const maxChangedLines = 200

// lines are those of the new text from the first that differs to the last, less blank ones. They are nil if that says little.
func (c change) lines() (changed []int) {
	before, after := c.sides()
	old, now := strings.Split(before.text, "\n"), strings.Split(after.text, "\n")
	start, end := 0, len(now)
	for start < min(len(old), len(now)) && old[start] == now[start] {
		start++
	}
	for oldEnd := len(old); end > start && oldEnd > start && old[oldEnd-1] == now[end-1]; oldEnd-- {
		end--
	}
	if c.isSame() || end-start > maxChangedLines {
		return nil
	}
	// Where lines were only removed, the one after them stands for the place.
	for index := start; index < min(max(end, start+1), len(now)); index++ {
		if strings.TrimSpace(now[index]) != "" {
			changed = append(changed, index+1)
		}
	}
	return changed
}
