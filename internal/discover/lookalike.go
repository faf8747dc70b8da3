package discover

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// A look-alike looks to a reader like the start of a definition, but Julia sees other tokens in it: its @ is missing or
// full-width, its name is split, or it has a character that is invisible or from another script.

// longestLookAlike is how many bytes are looked at.
const longestLookAlike = 200

var (
	afterItemMacro  = regexp.MustCompile(`^[\s\pZ\p{Cf}]*(\(\s*)?"`)
	afterSetupMacro = regexp.MustCompile(`^[\s\pZ\p{Cf}]+((bare)?module\s|[\pL\w]+\s+begin\b)`)
)

// lookAlike checks whether source starts with a look-alike. It returns the macro that was meant and the text as written, or nothing.
func lookAlike(source string) (meant, written string) {
	if strings.HasPrefix(source, `@testitem "`) { // nearly every statement that is checked
		return "", ""
	}
	source = source[:min(len(source), longestLookAlike)]
	for _, name := range [...]string{syntax.TestItem, syntax.TestModule, syntax.TestSnippet, syntax.TestSetup} {
		end, hasAt := matchLoosely(source, name)
		if end == 0 {
			continue
		}
		// Julia takes a byte order mark for a space.
		rest := strings.TrimLeftFunc(source[end:], func(r rune) bool { return r != '\ufeff' && isInvisible(r) })
		written = source[:len(source)-len(rest)]
		switch {
		case written[0] == '@' && written[1:] == name:
			return "", ""
		case name != syntax.TestItem:
			if afterSetupMacro.MatchString(rest) {
				return name, written
			}
		case afterItemMacro.MatchString(rest):
			// test_item("a") and @test item("a") are ordinary calls.
			if rest[0] != '(' || hasAt && !strings.ContainsAny(written, " \t") {
				return name, written
			}
		}
	}
	return "", ""
}

// matchLoosely returns the length of the prefix of source that looks like name, or 0, and whether that prefix has an at sign.
func matchLoosely(source, name string) (end int, hasAt bool) {
	matched, foreign := 0, 0
	for i, r := range source {
		if '！' <= r && r <= '～' { // the full-width forms of ASCII
			r += '!' - '！'
		}
		switch {
		case r|0x20 == rune(name[matched]):
			matched++
		case matched == 0 && (r == '@' || r == '﹫'):
			hasAt = true
		case r == ' ' || r == '\t' || r == '-' || r == '_' || r == '.':
		case r < utf8.RuneSelf:
			return 0, false
		case isInvisible(r) || unicode.IsSpace(r):
		case unicode.IsLetter(r) && (hasAt || foreign < len(name)/2):
			matched, foreign = matched+1, foreign+1
		default:
			return 0, false
		}
		if matched == len(name) {
			_, size := utf8.DecodeRuneInString(source[i:])
			return i + size, hasAt
		}
	}
	return 0, false
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Mn, unicode.Other_Default_Ignorable_Code_Point)
}

// warnOfLookAlike warns if the statement at offset is a look-alike, and reports whether it is.
func (r *reader) warnOfLookAlike(offset int) bool {
	meant, written := lookAlike(r.scanned.Source[offset:])
	if meant == "" {
		return false
	}
	odd := ""
	if i := strings.IndexFunc(written, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
		character, _ := utf8.DecodeRuneInString(written[i:])
		odd = fmt.Sprintf(": it has the character %U", character)
	}
	shown := strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, written)
	r.warn(offset, "%s is not run%s; did you mean @%s?", shown, odd, meant)
	if r.lookAlikes == nil {
		r.lookAlikes = map[int]bool{}
	}
	r.lookAlikes[offset+max(strings.LastIndexByte(written, '@'), 0)] = true
	return true
}
