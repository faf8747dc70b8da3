package markdown

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// Every text of a user's goes through one of text, code, tag and fence. A backslash does not keep GitHub from
// finding mentions, issue numbers, emoji or formulas, but it looks for none of them in code.

// inlineBytes is the most that is shown of a name or of a message on one line.
const inlineBytes = 400

var lineBreaks = regexp.MustCompile(`\s*\n\s*`)

func oneLine(s string) string {
	s = plaintext.Markdown.Printable(plaintext.Shorten(s, inlineBytes))
	if strings.Contains(s, "\n") {
		return lineBreaks.ReplaceAllString(s, " ")
	}
	return s
}

var listMarker = regexp.MustCompile(`^\d+[.)](\s|$)`)

// needsNoEscaping is whether Markdown and GitHub take s literally, anywhere on a line.
func needsNoEscaping(s string) bool {
	previous := ' '
	for i, r := range s {
		alphanumeric := unicode.IsLetter(r) || unicode.IsDigit(r)
		switch {
		case alphanumeric:
		case i == 0:
			return false
		case r == ':':
			if !strings.HasPrefix(s[i:], ": ") || strings.Count(s, ":") != strings.Count(s, ": ") {
				return false
			}
		case r == '_':
			// Between two letters or digits it emphasizes nothing.
			if next, _ := utf8.DecodeRuneInString(s[i+1:]); !isAlphanumeric(previous) || !isAlphanumeric(next) {
				return false
			}
		case !strings.ContainsRune(` .,;-+=/()'"?!%…`, r):
			return false
		}
		previous = r
	}
	if previous == ' ' || strings.Contains(s, "  ") || s[0] <= '9' && listMarker.MatchString(s) {
		return false
	}
	lower := strings.ToLower(s)
	return !strings.Contains(lower, "www.") && !strings.Contains(lower, "gh-")
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// text is s on one line: as it is if it needs no escaping, else as code.
func text(s string) string {
	if s = oneLine(s); needsNoEscaping(s) {
		return s
	}
	return span(s)
}

// code is s on one line, as code.
func code(s string) string {
	return span(oneLine(s))
}

func span(s string) string {
	if s == "" {
		return "` `"
	}
	ticks := strings.Repeat("`", longestTicks(s)+1)
	if trimmed := strings.Trim(s, "` "); trimmed != s && strings.Trim(s, " ") != "" {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// tag is s on one line, as code inside HTML.
func tag(s string) string {
	return "<code>" + html.EscapeString(oneLine(s)) + "</code>"
}

// fence is s as a block of code.
func fence(language, s string) string {
	s = strings.TrimRight(plaintext.Markdown.Printable(s), "\n")
	ticks := strings.Repeat("`", max(longestTicks(s)+1, 3))
	return ticks + language + "\n" + s + "\n" + ticks + "\n\n"
}

func longestTicks(s string) int {
	longest, run := 0, 0
	for i := range len(s) {
		if s[i] != '`' {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
	}
	return longest
}

// clip keeps about limit bytes of s, from its start and its end, and counts the rest.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := s[:limit/2], s[len(s)-limit/2:]
	if at := strings.LastIndexByte(head, '\n'); at > len(head)/2 {
		head = head[:at]
	}
	if at := strings.IndexByte(tail, '\n'); at >= 0 && at < len(tail)/2 {
		tail = tail[at+1:]
	}
	omitted := number(len(s) - len(head) - len(tail))
	return strings.ToValidUTF8(head, "") + "\n[… " + omitted + " bytes left out …]\n" + strings.ToValidUTF8(tail, "")
}

var addressEscaper = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60", "\n", "", "\r", "")

func link(label, address string) string {
	if address == "" {
		return label
	}
	return "[" + label + "](" + addressEscaper.Replace(address) + ")"
}

// place links to a line. A path with a bracket is not linked: some parsers would end the label there.
func (p *page) place(at report.Place) string {
	if strings.ContainsAny(at.Path, "[]") {
		return code(at.String())
	}
	return link(code(at.String()), p.Links.To(at))
}

// item is an item's name, and its place if it has one.
func (p *page) item(ref report.ItemRef) string {
	if ref.Place.Path == "" {
		return text(ref.Name)
	}
	return text(ref.Name) + " · " + p.place(ref.Place)
}

// tableRow keeps a bar within a cell from ending it, in code too.
func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "|" + strings.Join(cells, "|") + "|\n"
}

func openDetails(summary string) string {
	return "<details><summary>" + summary + "</summary>\n\n"
}

const closeDetails = "</details>\n\n"

// number writes a count with commas.
func number[N int | int64](n N) string {
	if n < 1000 {
		return strconv.FormatInt(int64(n), 10)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// cases counts items and test sets, each with an adjective unless that is empty: "2 flaky items and 1 flaky test set".
func cases(kinds result.Kinds, adjective string) string {
	return kinds.Describe(plural, strings.TrimSpace(adjective+" item"), strings.TrimSpace(adjective+" test set"))
}

func duration(milliseconds float64) string {
	switch {
	case milliseconds < 999.5:
		return fmt.Sprintf("%.0f ms", milliseconds)
	case milliseconds < 120_000:
		return fmt.Sprintf("%.1f s", milliseconds/1000)
	}
	return fmt.Sprintf("%.1f min", milliseconds/60_000)
}

func joinWithDots(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}
